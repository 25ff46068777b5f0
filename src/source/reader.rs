//! Takes typed values out of a YAML tree as Go's decoder would, and logs whatever is odd on the way.
//!
//! The code that asks for keys is the schema: a key that nobody asked for is unknown.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::scalar::{self, Scalar};
use super::secret::{self, MASK, Secret, Shown};
use super::yaml::{Node, Value};
use super::{Field, File, Location};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keys {
    Exact,
    /// Go's `encoding/json` matches a key to a field in any letter case.
    AnyCase,
}

#[derive(Debug, Clone)]
pub enum DecodeIssue {
    WrongType {
        at: Location,
        expected: &'static str,
        found: &'static str,
        written: Option<String>,
    },
    /// A string that does not parse as what the field holds.
    Unparsed {
        at: Location,
        expected: &'static str,
        written: String,
    },
    /// `beside` are the keys that are known here; `home` is where this key would be known.
    UnknownKey {
        at: Location,
        key: String,
        beside: Vec<&'static str>,
        home: Option<String>,
    },
    DuplicateKey {
        at: Location,
        first: Location,
    },
    /// One field under two spellings, of which `winner` counts.
    ShadowedKey {
        at: Location,
        winner: Location,
    },
    /// An unquoted number or boolean that changes on its way into a string field.
    Coerced {
        at: Location,
        written: String,
        read: String,
    },
}

pub struct Reader {
    file: Arc<File>,
    keys: Keys,
    /// The text was encoded inside the file, so that no part of it can be shown.
    opaque: bool,
    decode_issues: RefCell<Vec<DecodeIssue>>,
    /// For each key that was asked for, its first path.
    homes: RefCell<BTreeMap<String, String>>,
}

impl Reader {
    pub fn new(file: &Arc<File>, keys: Keys) -> Self {
        Self {
            file: Arc::clone(file),
            keys,
            opaque: false,
            decode_issues: RefCell::default(),
            homes: RefCell::default(),
        }
    }

    pub fn opaque(self, opaque: bool) -> Self {
        Self { opaque, ..self }
    }

    pub fn root<'a>(&'a self, node: &'a Node) -> Cursor<'a> {
        let root = self.cursor(String::new(), None, node, false);
        root.walk(&mut Cursor::log_duplicate_keys);
        root
    }

    pub fn finish(self) -> Vec<DecodeIssue> {
        let (mut decode_issues, homes) = (self.decode_issues.into_inner(), self.homes.into_inner());
        for issue in &mut decode_issues {
            if let DecodeIssue::UnknownKey { key, home, .. } = issue {
                *home = homes
                    .get(&key.to_ascii_lowercase().replace(['_', '-'], ""))
                    .cloned();
            }
        }
        decode_issues
    }

    fn log(&self, issue: DecodeIssue) {
        self.decode_issues.borrow_mut().push(issue);
    }

    fn cursor<'a>(
        &'a self,
        path: String,
        key: Option<&'a Node>,
        node: &'a Node,
        secret: bool,
    ) -> Cursor<'a> {
        let secret =
            secret || self.opaque || key.and_then(Node::text).is_some_and(secret::is_secret_key);
        let mut at = Location::new(&self.file, node.span.clone()).named(path);
        // Only a scalar that starts on its key's line is worth underlining; anything else is known by its key.
        let first_key = node.entries().first().map(|(key, _)| key);
        let below = |key: &Node| {
            self.file
                .slice(key.span.end..node.span.start)
                .contains(['\n', '\r', '|', '>'])
        };
        if let Some(key) = key
            .filter(|key| node.text().is_none() || node.is_null() || below(key))
            .or(first_key)
        {
            at.span = key.span.clone();
        }
        if node.text().is_none() || node.is_null() {
            at.token = 0..0;
        }
        // A lost colon may have run a secret into the key.
        let is_key_damaged = key.is_some_and(|key| !key.text().is_some_and(is_plain_key));
        let at = if self.opaque || is_key_damaged {
            at.without_excerpt()
        } else if secret {
            at.concealed()
        } else {
            at
        };
        Cursor {
            reader: self,
            key,
            node: Some(node).filter(|node| !node.is_null()),
            at,
            secret,
            asked: RefCell::default(),
        }
    }
}

/// A place in the tree, which may hold nothing. Null and absent are the same.
pub struct Cursor<'a> {
    reader: &'a Reader,
    key: Option<&'a Node>,
    node: Option<&'a Node>,
    pub at: Location,
    secret: bool,
    asked: RefCell<Vec<&'static str>>,
}

impl<'a> Cursor<'a> {
    pub fn exists(&self) -> bool {
        self.node.is_some()
    }

    pub fn is_mapping(&self) -> bool {
        self.node
            .is_some_and(|node| matches!(node.value, Value::Map(_)))
    }

    pub fn is_empty_list(&self) -> bool {
        self.node
            .is_some_and(|node| matches!(&node.value, Value::List(items) if items.is_empty()))
    }

    pub fn get(&self, name: &'static str) -> Self {
        let path = self.path_to(name);
        if self.asked.borrow().is_empty() {
            self.expect_mapping();
        }
        self.asked.borrow_mut().push(name);
        self.reader
            .homes
            .borrow_mut()
            .entry(name.to_ascii_lowercase())
            .or_insert_with(|| path.clone());

        // The keys reach Go's decoder sorted, so the spelling that sorts last wins.
        let mut spellings: Vec<_> = self
            .pairs()
            .iter()
            .filter(|(key, _)| self.spells(key, name))
            .collect();
        spellings.sort_by_key(|(key, _)| key.text());
        let Some((key, value)) = spellings.pop() else {
            return self.missing(path);
        };
        for (loser, _) in spellings
            .into_iter()
            .filter(|(other, _)| other.text() != key.text())
        {
            self.reader.log(DecodeIssue::ShadowedKey {
                at: self.key_at(loser, &path),
                winner: self.key_at(key, &path),
            });
        }
        self.reader.cursor(path, Some(key), value, self.secret)
    }

    /// Logs each key that was not asked for as unknown, but for those in `unread`, whose paths it returns.
    pub fn close(&self, unread: &[&'static str]) -> Vec<String> {
        let set = unread
            .iter()
            .map(|name| self.get(name))
            .filter(Self::exists)
            .map(|cursor| cursor.at.path)
            .collect();
        let beside = self.asked.borrow();
        for (key, value) in self
            .pairs()
            .iter()
            .filter(|(key, _)| !beside.iter().any(|name| self.spells(key, name)))
        {
            let is_hidden = self.is_rest_of_value(key, value);
            let name = if is_hidden {
                MASK.to_owned()
            } else {
                key_name(key)
            };
            let at = self.key_at(key, &self.path_to(&name));
            let at = if is_hidden { at.without_excerpt() } else { at };
            self.reader.log(DecodeIssue::UnknownKey {
                at,
                key: name,
                beside: beside.clone(),
                home: None,
            });
        }
        set
    }

    pub fn items(&self) -> Vec<Self> {
        if self
            .node
            .is_some_and(|node| !matches!(node.value, Value::List(_)))
        {
            self.wrong_type("a list");
        }
        self.elements().collect()
    }

    /// The place of an item that a default adds to this list.
    pub fn appended(&self, index: usize) -> Self {
        self.missing(format!("{}[{index}]", self.at.path))
    }

    /// The entries of a mapping whose keys are the user's to choose.
    pub fn entries(&self) -> Vec<(String, Self)> {
        self.expect_mapping();
        self.pairs()
            .iter()
            .map(|(key, value)| (key_name(key), self.child(key, value)))
            .collect()
    }

    /// Visits this place and all below it.
    pub fn walk(&self, visit: &mut dyn FnMut(&Self)) {
        visit(self);
        let values = self
            .pairs()
            .iter()
            .map(|(key, value)| self.child(key, value));
        values
            .chain(self.elements())
            .for_each(|child| child.walk(visit));
    }

    /// A scalar's text before YAML gives it a type: `4.20` stays `4.20`. It may be a secret.
    pub fn written(&self) -> Option<&'a str> {
        self.node?.text()
    }

    pub fn is_secret(&self) -> bool {
        self.secret && !self.reader.opaque
            || self
                .key
                .and_then(Node::text)
                .is_some_and(secret::is_secret_key)
    }

    /// A string field that holds one name or address, in the form in which it may be printed. Empty when absent.
    pub fn text(&self) -> Field<String> {
        self.log_coercion();
        self.field(Shown::new(&self.string()).into())
    }

    /// As `text`, for a list with commas, which may have any number of entries.
    pub fn comma_list(&self) -> Field<String> {
        self.log_coercion();
        self.field(secret::mask_list(&self.string()))
    }

    /// As `text`, for a consumer that converts nothing, as the Kubernetes API does not.
    pub fn string_only(&self) -> Field<String> {
        if self.node.is_some_and(
            |node| matches!(node.value, Value::Scalar(_, meaning) if meaning != Scalar::Text),
        ) {
            self.wrong_type("a string");
        }
        self.field(Shown::new(&self.string()).into())
    }

    pub fn texts(&self) -> Vec<Field<String>> {
        self.items().iter().map(Self::text).collect()
    }

    pub fn secret(&self) -> Field<Secret> {
        self.field(Secret::new(self.string()))
    }

    /// A string field with a grammar of its own.
    pub fn parsed<T>(
        &self,
        expected: &'static str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Option<Field<T>> {
        let Some(written) = self.node?.text() else {
            self.wrong_type(expected);
            return None;
        };
        let value = parse(written);
        if value.is_none() {
            let written = Shown::new(written).into();
            self.reader.log(DecodeIssue::Unparsed {
                at: self.at.clone(),
                expected,
                written,
            });
        }
        Some(self.field(value?))
    }

    pub fn int(&self) -> Option<Field<i64>> {
        let number = match self.node?.value {
            Value::Scalar(_, Scalar::Int(number)) => i64::try_from(number).ok(),
            Value::Scalar(_, Scalar::Float(number))
                if number.fract() == 0.0 && number.abs() < 1e15 =>
            {
                Some(number as i64)
            }
            _ => None,
        };
        if number.is_none() {
            self.wrong_type("a whole number");
        }
        Some(self.field(number?))
    }

    pub fn flag(&self) -> Field<bool> {
        match self.node.map(|node| &node.value) {
            Some(Value::Scalar(_, Scalar::Bool(flag))) => return self.field(*flag),
            Some(_) => self.wrong_type("true or false"),
            None => {}
        }
        self.field(false)
    }

    pub fn field<T>(&self, value: T) -> Field<T> {
        Field::new(value, self.at.clone())
    }

    fn missing(&self, path: String) -> Self {
        let at = Location {
            path,
            absent: true,
            ..self.at.clone()
        };
        Self {
            key: None,
            node: None,
            at,
            asked: RefCell::default(),
            ..*self
        }
    }

    fn string(&self) -> String {
        match self.node.map(|node| &node.value) {
            Some(Value::Scalar(_, Scalar::Bool(flag))) => flag.to_string(),
            Some(Value::Scalar(_, Scalar::Int(number))) => number.to_string(),
            Some(Value::Scalar(_, Scalar::Float(number))) => scalar::float_as_text(*number),
            Some(Value::Scalar(text, _)) => text.to_string(),
            Some(_) => {
                self.wrong_type("a string");
                String::new()
            }
            None => String::new(),
        }
    }

    pub fn expect_mapping(&self) {
        if !self.is_mapping() {
            self.wrong_type("a mapping");
        }
    }

    fn wrong_type(&self, expected: &'static str) {
        let Some(node) = self.node else { return };
        let (found, written) = match &node.value {
            Value::Scalar(text, Scalar::Text) => ("a string", Some(text.to_string())),
            Value::Scalar(text, Scalar::Bool(_)) => ("a boolean", Some(text.to_string())),
            Value::Scalar(text, _) => ("a number", Some(text.to_string())),
            Value::List(items) => (
                "a list",
                items
                    .iter()
                    .map(Node::text)
                    .collect::<Option<Vec<_>>>()
                    .map(|texts| texts.join(",")),
            ),
            Value::Map(_) => ("a mapping", None),
        };
        let written = written
            .filter(|_| !self.secret)
            .map(|text| secret::mask_list(&text));
        self.reader.log(DecodeIssue::WrongType {
            at: self.at.clone(),
            expected,
            found,
            written,
        });
    }

    fn log_coercion(&self) {
        let Some(Node {
            value: Value::Scalar(written, meaning),
            ..
        }) = self.node
        else {
            return;
        };
        if *meaning == Scalar::Text {
            return;
        }
        let read = self.string();
        if **written != read {
            self.reader.log(DecodeIssue::Coerced {
                at: self.at.clone(),
                written: Shown::new(written).into(),
                read,
            });
        }
    }

    fn log_duplicate_keys(&self) {
        let mut seen = HashMap::new();
        for (key, _) in self.pairs() {
            if let Some(first) = key.text().and_then(|name| seen.insert(name, key)) {
                // Inside a secret, the keys are secret too.
                let path = if self.is_secret() {
                    self.at.path.clone()
                } else {
                    self.path_to(&key_name(key))
                };
                self.reader.log(DecodeIssue::DuplicateKey {
                    at: self.key_at(key, &path),
                    first: self.key_at(first, &path),
                });
            }
        }
    }

    fn pairs(&self) -> &'a [(Node, Node)] {
        self.node.map_or(&[], Node::entries)
    }

    fn elements(&self) -> impl Iterator<Item = Self> {
        let items = self.node.map_or(&[][..], Node::items).iter().enumerate();
        items.map(|(i, item)| {
            self.reader
                .cursor(format!("{}[{i}]", self.at.path), None, item, self.secret)
        })
    }

    fn child(&self, key: &'a Node, value: &'a Node) -> Self {
        self.reader
            .cursor(self.path_to(&key_name(key)), Some(key), value, self.secret)
    }

    /// Between braces, a comma ends a value. What follows a comma in a password is then read as a key with no value.
    fn is_rest_of_value(&self, key: &Node, value: &Node) -> bool {
        value.is_null() && self.reader.file.slice(0..key.span.start).ends_with(',')
    }

    fn spells(&self, key: &Node, name: &str) -> bool {
        key.text().is_some_and(|key| {
            key == name || (self.reader.keys == Keys::AnyCase && key.eq_ignore_ascii_case(name))
        })
    }

    fn key_at(&self, key: &Node, path: &str) -> Location {
        let at = Location::new(&self.reader.file, key.span.clone()).named(path);
        if self.secret || key.text() != Some(&key_name(key)) {
            at.without_excerpt()
        } else {
            at
        }
    }

    fn path_to(&self, name: &str) -> String {
        if self.at.path.is_empty() {
            name.to_owned()
        } else {
            format!("{}.{name}", self.at.path)
        }
    }
}

/// A key as it may be printed. A lost colon can run a key and its secret value together, so it ends at the first
/// character that keys do not have.
fn key_name(key: &Node) -> String {
    let text = key.text().unwrap_or("?");
    let name: String = text
        .chars()
        .take_while(|&c| is_key_character(c))
        .take(253)
        .collect();
    if name.len() < text.len() {
        name + "…"
    } else {
        name
    }
}

fn is_plain_key(key: &str) -> bool {
    key.chars().all(is_key_character)
}

fn is_key_character(c: char) -> bool {
    c.is_alphanumeric() || "._-/*".contains(c)
}
