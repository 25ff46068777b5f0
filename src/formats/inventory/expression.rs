//! The part of Jinja that only passes values on: references, literals, `~`, `+` and a few filters.

use super::Value;
use super::template::{Expanded, Scope, Unknown};

/// The value of the expression with which `text` starts, and what follows its `}}`.
pub fn evaluate<'a>(scope: &mut Scope, text: &'a str) -> Result<(Value, &'a str), Unknown> {
    let mut parser = Parser { rest: text };
    let value = parser.sum(scope);
    match (value, parser.take("}}")) {
        (Ok(_) | Err(Unknown::Undefined(_)), false) => Err(Unknown::Elaborate),
        (value, _) => Ok((value?, parser.rest)),
    }
}

struct Parser<'a> {
    rest: &'a str,
}

/// An undefined name is a value like any other until it is used, because `default` may yet replace it.
fn or_undefined(value: Expanded) -> Result<Expanded, Unknown> {
    match value {
        Ok(_) | Err(Unknown::Undefined(_)) => Ok(value),
        Err(other) => Err(other),
    }
}

impl<'a> Parser<'a> {
    fn take(&mut self, mark: &str) -> bool {
        self.rest
            .trim_start()
            .strip_prefix(mark)
            .inspect(|rest| self.rest = rest)
            .is_some()
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let (word, rest) = text.split_at(
            text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .unwrap_or(text.len()),
        );
        self.rest = rest;
        word
    }

    fn sum(&mut self, scope: &mut Scope) -> Expanded {
        let mut left = or_undefined(self.filtered(scope))?;
        while let Some(operator) = ["~", "+"].into_iter().find(|operator| self.take(operator)) {
            let right = or_undefined(self.filtered(scope))?;
            left = or_undefined(left.and_then(|left| {
                let right = right?;
                let text = format!("{left}{right}");
                scope.spend(text.len())?;
                match (left.items(), right.items()) {
                    _ if operator == "~" || (left.text().is_some() && right.text().is_some()) => {
                        Ok(Value::Text(text.into()))
                    }
                    (Some(left), Some(right)) => Ok(Value::List([left, right].concat().into())),
                    _ => Err(Unknown::Elaborate),
                }
            }))?;
        }
        left
    }

    /// Up to and with `end`.
    fn arguments(&mut self, scope: &mut Scope, end: &str) -> Result<Vec<Expanded>, Unknown> {
        let mut arguments = Vec::new();
        while !self.take(end) {
            if !arguments.is_empty() && !self.take(",") {
                return Err(Unknown::Elaborate);
            }
            arguments.push(or_undefined(scope.nested(|scope| self.sum(scope)))?);
        }
        Ok(arguments)
    }

    fn single(&mut self, scope: &mut Scope, end: &str) -> Expanded {
        let [only] = self
            .arguments(scope, end)?
            .try_into()
            .map_err(|_| Unknown::Elaborate)?;
        only
    }

    fn filtered(&mut self, scope: &mut Scope) -> Expanded {
        let mut value = or_undefined(self.atom(scope))?;
        while let Some(key) = self.key(scope)? {
            value = value.and_then(|value| {
                let item = key
                    .parse()
                    .ok()
                    .and_then(|index: usize| value.items()?.get(index));
                item.or_else(|| value.get(&key))
                    .cloned()
                    .ok_or(Unknown::Undefined(key))
            });
        }
        while self.take("|") {
            let name = self.word();
            let arguments = if self.take("(") {
                self.arguments(scope, ")")?
            } else {
                Vec::new()
            };
            value = or_undefined(filter(name, value, &arguments, scope))?;
        }
        value
    }

    /// The `name` of `.name` or `['name']`.
    fn key(&mut self, scope: &mut Scope) -> Result<Option<String>, Unknown> {
        if self.take(".") {
            Ok(Some(self.word().to_owned()))
        } else {
            self.take("[")
                .then(|| self.single(scope, "]").map(|key| key.to_string()))
                .transpose()
        }
    }

    fn atom(&mut self, scope: &mut Scope) -> Expanded {
        if self.take("(") {
            return self.single(scope, ")");
        }
        if self.take("[") {
            return Ok(Value::List(
                self.arguments(scope, "]")?
                    .into_iter()
                    .collect::<Result<_, _>>()?,
            ));
        }
        if let Some(quote) = ["'", "\""].into_iter().find(|quote| self.take(quote)) {
            let (text, rest) = self
                .rest
                .split_once(quote)
                .filter(|(text, _)| !text.contains('\\'))
                .ok_or(Unknown::Elaborate)?;
            self.rest = rest;
            return Ok(text.into());
        }
        match self.word() {
            "" => Err(Unknown::Elaborate),
            "true" | "True" => Ok(Value::Bool(true)),
            "false" | "False" => Ok(Value::Bool(false)),
            "none" | "None" => Ok(Value::Null),
            "groups" => self
                .key(scope)?
                .map_or(Err(Unknown::Elaborate), |name| scope.group(&name)),
            digits if digits.starts_with(|c: char| c.is_ascii_digit()) => digits
                .parse()
                .ok()
                .filter(|_| !self.rest.starts_with('.'))
                .map(Value::Int)
                .ok_or(Unknown::Elaborate),
            name => scope.variable(name),
        }
    }
}

fn filter(name: &str, value: Expanded, arguments: &[Expanded], scope: &mut Scope) -> Expanded {
    let first = || arguments.first().cloned().unwrap_or_else(|| Ok("".into()));
    if let "default" | "d" = name {
        let replaces_empty = arguments.get(1) == Some(&Ok(Value::Bool(true)));
        return value
            .ok()
            .filter(|value| !replaces_empty || !(value.is_blank() || *value == Value::Bool(false)))
            .map_or_else(first, Ok);
    }
    let value = value?;
    let text = value.to_string();
    scope.spend(text.len())?;
    match (name, value.items()) {
        ("join", Some(items)) => {
            let separator = first()?.to_string();
            scope.spend(separator.len().saturating_mul(items.len()))?;
            Ok(Value::Text(
                Vec::from_iter(items.iter().map(Value::to_string))
                    .join(&separator)
                    .into(),
            ))
        }
        ("first", Some([item, ..])) | ("last", Some([.., item])) => Ok(item.clone()),
        ("list", Some(_)) => Ok(value),
        ("lower", _) => Ok(Value::Text(text.to_lowercase().into())),
        ("upper", _) => Ok(Value::Text(text.to_uppercase().into())),
        ("trim", _) => Ok(text.trim().into()),
        ("string", _) => Ok(text.as_str().into()),
        ("bool", _) => Ok(Value::Bool(value.is_true())),
        ("int", _) => text.parse().map(Value::Int).map_err(|_| Unknown::Elaborate),
        _ => Err(Unknown::Elaborate),
    }
}
