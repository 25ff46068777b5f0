//! A JSON tree for cloud exports, which can be large. Strings borrow from the file, and so know their own position.

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::Arc;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::{File, Location, Unreadable};

const MAX_VALUES: usize = 4_000_000;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Json<'a> {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    Text(Cow<'a, str>),
    List(Vec<Self>),
    Map(Vec<(Cow<'a, str>, Self)>),
    /// A value that is not settled until deployment, with the reason.
    Unknown(Box<str>),
}

impl<'a> Json<'a> {
    /// Null if absent. APIs, command lines and Terraform spell a key alike but for case and underscores.
    pub fn get(&self, key: &str) -> &Self {
        self.entries()
            .iter()
            .rfind(|(name, _)| is_same_key(name, key))
            .map_or(&Json::Null, |(_, value)| value)
    }

    pub fn has(&self, key: &str) -> bool {
        !self.get(key).is_null()
    }

    pub fn set(&mut self, key: &str, value: Self) {
        if let Self::Map(entries) = self {
            match entries.iter_mut().rfind(|(name, _)| is_same_key(name, key)) {
                Some((_, old)) => *old = value,
                None => entries.push((key.to_owned().into(), value)),
            }
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true)) || self.is("true")
    }

    /// In any letter case.
    pub fn is(&self, text: &str) -> bool {
        self.text()
            .is_some_and(|own| own.eq_ignore_ascii_case(text))
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self {
            Some(text)
        } else {
            None
        }
    }

    /// Empty if it is not a string.
    pub fn string(&self) -> String {
        self.text().unwrap_or_default().to_owned()
    }

    /// A string, number or boolean as text.
    pub fn scalar(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Text(text) => Some(Cow::Borrowed(text)),
            Self::Number(number) => Some(number.to_string().into()),
            Self::Bool(flag) => Some(flag.to_string().into()),
            _ => None,
        }
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self {
            items
        } else {
            &[]
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.items().iter().filter_map(Self::text)
    }

    pub fn entries(&self) -> &[(Cow<'a, str>, Self)] {
        if let Self::Map(entries) = self {
            entries
        } else {
            &[]
        }
    }

    /// A string's own place; for an object, that of its name or else its first key. Failing all, the file's start.
    pub fn location(&self, file: &Arc<File>) -> Location {
        let place = |text: &str| {
            let quote = text
                .as_ptr()
                .addr()
                .checked_sub(file.text.as_ptr().addr() + 1)?;
            (quote + 1 < file.text.len())
                .then(|| Location::new(file, quote..quote + text.len() + 2))
        };
        let own = self.text().or(self.get("name").text()).and_then(place);
        let key = || self.entries().iter().find_map(|(key, _)| place(key));
        own.or_else(key)
            .unwrap_or_else(|| Location::new(file, 0..0).without_excerpt())
    }
}

impl From<serde_json::Value> for Json<'_> {
    fn from(value: serde_json::Value) -> Self {
        Builder(&Cell::new(0))
            .deserialize(value)
            .unwrap_or_default()
    }
}

fn is_same_key(a: &str, b: &str) -> bool {
    fn letters(key: &str) -> impl Iterator<Item = u8> {
        key.bytes()
            .filter(|&byte| byte != b'_')
            .map(|byte| byte.to_ascii_lowercase())
    }
    // Nearly all keys differ in their first or last letter, which is quick to see.
    let ends = |key: &str| {
        (
            key.bytes().next().map(|byte| byte | 0x20),
            key.bytes().last().map(|byte| byte | 0x20),
        )
    };
    ends(a) == ends(b) && (a == b || letters(a).eq(letters(b)))
}

/// Every document in the file, as `cat` of several replies leaves them.
pub fn parse(file: &Arc<File>) -> Result<Vec<Json<'_>>, Unreadable> {
    file.require_text()?;
    let (mut input, values, mut documents) = (
        serde_json::Deserializer::from_str(&file.text),
        Cell::new(0),
        Vec::new(),
    );
    while documents.is_empty() || input.end().is_err() {
        documents.push(
            Builder(&values)
                .deserialize(&mut input)
                .map_err(|error| refusal(file, &error))?,
        );
    }
    Ok(documents)
}

fn refusal(file: &Arc<File>, error: &serde_json::Error) -> Unreadable {
    let line_start: usize = file
        .text
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1))
        .map(str::len)
        .sum();
    let offset = file
        .text
        .floor_char_boundary(line_start + error.column().saturating_sub(1));
    let at = Location::new(file, offset..offset);
    // Syntax errors name what was expected, and never quote the input.
    let message = error.to_string();
    match message.split(" at line").next().unwrap_or_default() {
        _ if error.is_data() => Unreadable::Limit(format!(
            "it holds more than the limit of {MAX_VALUES} values"
        )),
        "recursion limit exceeded" => {
            Unreadable::Limit("it is nested deeper than the limit of 128 levels".to_owned())
        }
        _ if file.text.trim().is_empty() => Unreadable::malformed(
            at,
            "it is empty, as a failed export leaves it",
            "export it again",
        ),
        _ if error.is_eof() => Unreadable::malformed(
            at,
            "the JSON ends early, so the file was cut short",
            "export it again, whole",
        ),
        cause => Unreadable::malformed(
            at,
            format!("invalid JSON: {cause}"),
            "save the command's JSON output, with no other text and no comments",
        ),
    }
}

/// Holds the number of values built so far.
#[derive(Clone, Copy)]
struct Builder<'c>(&'c Cell<usize>);

impl<'a> DeserializeSeed<'a> for Builder<'_> {
    type Value = Json<'a>;

    fn deserialize<D: de::Deserializer<'a>>(self, input: D) -> Result<Json<'a>, D::Error> {
        self.0.set(self.0.get() + 1);
        if self.0.get() > MAX_VALUES {
            Err(de::Error::custom("too many values"))
        } else {
            input.deserialize_any(self)
        }
    }
}

impl<'a> Visitor<'a> for Builder<'_> {
    type Value = Json<'a>;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Json<'a>, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Json<'a>, E> {
        Ok(Json::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Json<'a>, E> {
        Ok(Json::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Json<'a>, E> {
        Ok(Json::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Json<'a>, E> {
        Ok(Json::Number(number))
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Json<'a>, E> {
        Ok(Json::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Json<'a>, E> {
        Ok(Json::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Json<'a>, A::Error> {
        let mut list: Vec<_> = std::iter::from_fn(|| items.next_element_seed(self).transpose())
            .collect::<Result<_, _>>()?;
        list.shrink_to_fit();
        Ok(Json::List(list))
    }

    fn visit_map<A: MapAccess<'a>>(self, mut entries: A) -> Result<Json<'a>, A::Error> {
        let mut map = Vec::new();
        while let Some((Json::Text(key), value)) = entries.next_entry_seed(self, self)? {
            map.push((key, value));
        }
        Ok(Json::Map(map))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_keys_in_any_spelling_and_knows_where_they_are() {
        let file = File::of(
            "a.json",
            "{\"é\": 1,\n \"source_ranges\": [{\"name\": \"x\"}]} []",
        );
        let documents = parse(&file).unwrap();
        assert_eq!(documents.len(), 2);
        assert_eq!(
            documents[0].get("sourceRanges").items()[0]
                .location(&file)
                .position(),
            (2, 29)
        );
    }

    #[test]
    fn refuses_what_is_cut_short_or_too_deep() {
        let cause = |text: &str| {
            format!(
                "{:?}",
                parse(&File::of("a.json", text)).map(drop).unwrap_err()
            )
        };
        assert!(cause("[{\"a\": \"é").contains("cut short"));
        assert!(cause(&"[".repeat(50_000)).starts_with("Limit"));
    }
}
