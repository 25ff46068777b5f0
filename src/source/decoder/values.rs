//! Reads the value under a cursor as a string, a number or a boolean.

use std::ops::RangeInclusive;

use super::{Cursor, DecodeIssue, ExpectedType, FoundType, Grammar};
use crate::source::scalar::{self, Scalar};
use crate::source::secret::{self, Secret, Shown};
use crate::source::yaml::{Node, NodeValue};
use crate::source::{Field, Location};

impl<'a> Cursor<'a> {
    /// A scalar's text before YAML gives it a type: `4.20` stays `4.20`. It may be a secret.
    pub fn written(&self) -> Option<&'a str> {
        self.node?.text()
    }

    /// Whether YAML reads the value as a string, and not as a number or a boolean.
    pub fn is_string(&self) -> bool {
        self.node.and_then(Node::string).is_some()
    }

    /// Logs whatever is odd about the value as that of a string field.
    pub fn expect_text(&self) {
        self.log_coercion();
        if self.written().is_none() {
            self.log_wrong_type(ExpectedType::String);
        }
    }

    /// Logs a value that is not a whole number within `allowed`.
    pub fn expect_int(&self, allowed: RangeInclusive<i64>) {
        let Some(value) = self.value() else {
            return;
        };
        if type_of(value) != FoundType::Number {
            self.log_wrong_type(ExpectedType::Integer);
        } else if !whole_number(value).is_some_and(|number| allowed.contains(&number)) {
            let at = self.at.clone();
            self.decoder.log(DecodeIssue::OutOfRange { at, allowed });
        }
    }

    /// A string field that holds one name or address, in the form in which it may be printed. It
    /// is empty if the field is absent.
    pub fn text(&self) -> Field<String> {
        self.log_coercion();
        self.field(Shown::new(&self.decode_string()).into())
    }

    /// Like `text`, for a list with commas, which may have any number of entries.
    pub fn comma_list(&self) -> Field<String> {
        self.log_coercion();
        self.field(secret::mask_list(&self.decode_string()))
    }

    /// Like `text`, for a consumer such as the Kubernetes API, which does not turn a number or a
    /// boolean into a string.
    pub fn string_only(&self) -> Field<String> {
        if self.non_string_scalar().is_some() {
            self.log_wrong_type(ExpectedType::String);
        }
        self.field(Shown::new(&self.decode_string()).into())
    }

    /// A list of strings, each read as by `text`.
    pub fn texts(&self) -> Vec<Field<String>> {
        self.items().iter().map(Self::text).collect()
    }

    /// A string field that may hold a credential.
    pub fn secret(&self) -> Field<Secret> {
        self.field(Secret::new(self.decode_string()))
    }

    /// A string field with a grammar of its own. `expected` names that grammar in messages.
    pub fn parsed<T>(
        &self,
        expected: impl Into<Grammar>,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Option<Field<T>> {
        let expected = expected.into();
        let node = self.node?;
        let Some(written) = node.text() else {
            self.log_wrong_type(ExpectedType::Parsed(expected.name));
            return None;
        };
        let Some(value) = parse(written) else {
            self.decoder.log(DecodeIssue::Unparsed {
                at: self.at.clone(),
                expected,
                written: Shown::new(written).into(),
            });
            return None;
        };
        Some(self.field(value))
    }

    /// A whole number, which may be written as a float such as `3.0`.
    pub fn int(&self) -> Option<Field<i64>> {
        let value = self.value()?;
        let Some(number) = whole_number(value) else {
            self.log_wrong_type(ExpectedType::Integer);
            return None;
        };
        Some(self.field(number))
    }

    /// A number for which Go does not tell an absent value from 0.
    pub fn int_or_zero(&self) -> Field<i64> {
        self.int().unwrap_or_else(|| self.field(0))
    }

    /// A number for which 0 means that it is not set.
    pub fn nonzero_int(&self) -> Option<Field<i64>> {
        self.int().filter(|number| number.value != 0)
    }

    /// Like `text`, for a string in which an empty value is not the same as an absent one.
    pub fn text_if_present(&self) -> Option<Field<String>> {
        self.exists().then(|| self.text())
    }

    /// Where the setting is, for one whose presence is all that counts.
    pub fn place_if_present(&self) -> Option<Location> {
        self.exists().then(|| self.at.clone())
    }

    /// A boolean. It is false if the field is absent or has another type.
    pub fn flag(&self) -> Field<bool> {
        if let Some(NodeValue::Scalar(_, Scalar::Bool(flag))) = self.value() {
            return self.field(*flag);
        }
        self.log_wrong_type(ExpectedType::Boolean);
        self.field(false)
    }

    /// Gives `value` this cursor's location.
    pub fn field<T>(&self, value: T) -> Field<T> {
        Field::new(value, self.at.clone())
    }

    /// What Go's decoder puts into a string field. It is not masked.
    fn decode_string(&self) -> String {
        let Some(value) = self.value() else {
            return String::new();
        };
        match value {
            NodeValue::Scalar(_, Scalar::Bool(flag)) => flag.to_string(),
            NodeValue::Scalar(_, Scalar::Int(number)) => number.to_string(),
            NodeValue::Scalar(_, Scalar::Float(number)) => scalar::float_as_text(*number),
            NodeValue::Scalar(text, _) => text.to_string(),
            NodeValue::List(_) | NodeValue::Map(_) => {
                self.log_wrong_type(ExpectedType::String);
                String::new()
            }
        }
    }

    /// The text of the value, if YAML reads it as a number or a boolean.
    fn non_string_scalar(&self) -> Option<&'a str> {
        match self.value() {
            Some(NodeValue::Scalar(text, meaning)) if *meaning != Scalar::Text => Some(text),
            _ => None,
        }
    }

    /// Logs nothing for an absent field, which is valid for every type.
    pub(super) fn log_wrong_type(&self, expected: ExpectedType) {
        let Some(value) = self.value() else {
            return;
        };
        let written = if self.is_hidden {
            None
        } else {
            masked_text(value)
        };
        self.decoder.log(DecodeIssue::WrongType {
            at: self.at.clone(),
            expected,
            found: type_of(value),
            written,
        });
    }

    fn log_coercion(&self) {
        let Some(written) = self.non_string_scalar() else {
            return;
        };
        let read = self.decode_string();
        if written.eq_ignore_ascii_case(&read) {
            return;
        }
        let at = self.at.clone();
        if self.is_secret() {
            self.decoder.log(DecodeIssue::CoercedSecret { at });
        } else {
            let written = Shown::new(written).into();
            self.decoder.log(DecodeIssue::Coerced { at, written, read });
        }
    }
}

fn whole_number(value: &NodeValue) -> Option<i64> {
    match *value {
        NodeValue::Scalar(_, Scalar::Int(number)) => i64::try_from(number).ok(),
        NodeValue::Scalar(_, Scalar::Float(number)) if is_exact_integer(number) => {
            Some(number as i64)
        }
        _ => None,
    }
}

/// A float of more than 15 digits may have lost its last ones.
fn is_exact_integer(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() < 1e15
}

fn type_of(value: &NodeValue) -> FoundType {
    match value {
        NodeValue::Scalar(_, Scalar::Text) => FoundType::String,
        NodeValue::Scalar(_, Scalar::Bool(_)) => FoundType::Boolean,
        NodeValue::Scalar(_, Scalar::Float(number)) if number.fract() != 0.0 => FoundType::Fraction,
        NodeValue::Scalar(..) => FoundType::Number,
        NodeValue::List(_) => FoundType::List,
        NodeValue::Map(_) => FoundType::Mapping,
    }
}

/// The text of a scalar, or of a list of scalars joined with commas.
fn masked_text(value: &NodeValue) -> Option<String> {
    match value {
        NodeValue::Scalar(text, _) => Some(secret::mask_list(text)),
        NodeValue::List(items) => {
            let texts: Vec<&str> = items.iter().map(Node::text).collect::<Option<_>>()?;
            Some(secret::mask_list(&texts.join(",")))
        }
        NodeValue::Map(_) => None,
    }
}
