//! Builds a tree with positions from YAML or JSON text.
//!
//! It works on the parser's events, because the installer's verdict depends on what typed
//! deserialization hides: whether a scalar was quoted, which keys repeat, and which came in
//! through `<<`.

mod as_json;
mod builder;
mod embedded;
mod go_scanner;
pub(super) mod list_names;
mod nearest_key;
mod syntax_errors;
mod tab_edits;
mod tabs;
pub mod tokens;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::scalar::Scalar;
use super::{File, Location, Notation, Unreadable};

pub use embedded::{parse_embedded, refused_tab_in_embedded};
pub use tab_edits::tab_edits;
pub use tabs::{Documents, refused_tab};

/// A scalar, list or mapping, with its place in the file. Clones share their contents.
#[derive(Debug, Clone)]
pub struct Node {
    pub(super) value: NodeValue,
    /// For a list or a mapping, this is only its start.
    pub(super) span: Range<usize>,
    /// The offset after its last character. It is 0 for a value that is left out, as in `key:`.
    pub(super) end: usize,
    pub(super) notation: Notation,
    pub form: NodeStyle,
}

/// How a node was written. Ansible needs this, because it gives scalars other types than Go does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NodeStyle {
    /// A scalar with no quotes, whose type depends on its text.
    Plain,
    /// A scalar that is always a string: it has quotes or `!!str`, or is a block.
    Quoted,
    /// `{{ name }}` with no quotes around it.
    BareTemplate,
    /// Ansible's `!unsafe`.
    Unsafe,
    /// Ansible's `!vault`.
    Vault,
    List,
    Map,
}

#[derive(Debug, Clone)]
pub(super) enum NodeValue {
    /// The text as written, and what it means to Go.
    Scalar(Arc<str>, Scalar),
    List(Arc<[Node]>),
    /// Keys and values as written, repeats included.
    Map(Arc<[(Node, Node)]>),
}

impl Node {
    /// A mapping with no entries, for a block that no file holds.
    pub fn empty_mapping_at(offset: usize) -> Self {
        Self {
            value: NodeValue::Map(Arc::new([])),
            span: offset..offset,
            end: offset,
            notation: Notation::Uneditable,
            form: NodeStyle::Map,
        }
    }

    /// A scalar's text as written, without quotes.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            NodeValue::Scalar(text, _) => Some(text),
            _ => None,
        }
    }

    /// The text of a scalar that is a string, and not a number or a boolean.
    pub fn string(&self) -> Option<&str> {
        match &self.value {
            NodeValue::Scalar(text, Scalar::Text) => Some(text),
            _ => None,
        }
    }

    /// The JSON that Kubernetes converts this node to.
    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            NodeValue::Scalar(_, Scalar::Null) => serde_json::Value::Null,
            NodeValue::Scalar(_, Scalar::Bool(flag)) => (*flag).into(),
            NodeValue::Scalar(_, Scalar::Int(number)) => {
                serde_json::Number::from_i128(*number).into()
            }
            NodeValue::Scalar(_, Scalar::Float(number)) => (*number).into(),
            NodeValue::Scalar(text, Scalar::Text) => (**text).into(),
            NodeValue::List(items) => items.iter().map(Self::to_json).collect(),
            NodeValue::Map(entries) => entries
                .iter()
                .map(|(key, value)| (key.text().unwrap_or_default(), value.to_json()))
                .collect(),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, NodeValue::Scalar(_, Scalar::Null))
    }

    /// Whether it is a list or a mapping that is written between brackets or braces.
    pub(super) fn has_brackets(&self) -> bool {
        self.text().is_none() && !self.span.is_empty()
    }

    /// The items of a list. Any other node has none.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            NodeValue::List(items) => items,
            _ => &[],
        }
    }

    /// The keys and values of a mapping. Any other node has none.
    pub fn entries(&self) -> &[(Node, Node)] {
        match &self.value {
            NodeValue::Map(entries) => entries,
            _ => &[],
        }
    }

    /// The value of `key`. If the key is repeated, the last one counts.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries()
            .iter()
            .rfind(|(name, _)| name.text() == Some(key))
            .map(|(_, value)| value)
    }

    /// The first key that this mapping writes for a second time. A key that overrides a merged one
    /// does not count.
    pub fn repeated_key(&self) -> Option<&Node> {
        let mut seen = HashSet::new();
        for (key, _) in self.entries() {
            // A merged key keeps the position of its anchor, which is earlier in the file.
            let is_written_here = key.span.start >= self.span.start;
            if is_written_here && !seen.insert(key.text()) {
                return Some(key);
            }
        }
        None
    }

    /// The items of a Kubernetes list, or else the document itself.
    pub fn objects(&self) -> &[Node] {
        match self.get("items") {
            Some(list) => list.items(),
            None => std::slice::from_ref(self),
        }
    }

    /// The node's place, with nothing of its text shown.
    pub fn location(&self, file: &Arc<File>) -> Location {
        self.shown(file).without_excerpt()
    }

    /// The node's place, with its text shown in excerpts.
    pub fn shown(&self, file: &Arc<File>) -> Location {
        Location::new(file, self.span.clone()).written_in(self.notation)
    }
}

/// The documents before the first error in a file, and that error.
pub struct YamlStream {
    pub documents: Vec<Node>,
    pub fault: Option<Unreadable>,
}

/// Writes `value` as YAML, with no long string folded over several lines.
pub fn render(value: &serde_json::Value) -> anyhow::Result<String> {
    let options = serde_saphyr::ser_options! { folded_wrap_chars: usize::MAX };
    Ok(serde_saphyr::to_string_with_options(value, options)?)
}

pub fn parse(file: &Arc<File>) -> YamlStream {
    let Err(mut fault) = file.require_text() else {
        return builder::build(file, &file.text, &|span| span);
    };
    if let Unreadable::Malformed(fault) = &mut fault {
        fault.cause = nearest_key::with_nearest_key(&fault.cause, &file.text, fault.at.offset());
    }
    YamlStream {
        documents: Vec::new(),
        fault: Some(fault),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error_in(text: &str) -> String {
        match parse(&File::of("f.yaml", text)).fault {
            Some(Unreadable::Malformed(fault)) => format!("{}: {}", fault.at, fault.cause),
            Some(Unreadable::Limit(limit)) => limit,
            None => panic!("no fault in {text}"),
        }
    }

    #[test]
    fn keeps_merged_and_repeated_keys() {
        let file = File::of("f.yaml", "a: &a {x: 1}\nb: {<<: *a, x: 2}");
        let root = parse(&file).documents.remove(0);
        let entries = root.get("b").unwrap().entries();
        let values: Vec<_> = entries
            .iter()
            .map(|(_, value)| value.text().unwrap())
            .collect();
        assert_eq!(values, ["1", "2"]);
    }

    #[test]
    fn keeps_the_documents_before_an_error() {
        let stream = parse(&File::of("f.yaml", "a: 1\n---\nb: [\n"));
        assert_eq!(stream.documents.len(), 1);
        assert!(stream.fault.is_some());
    }

    #[test]
    fn an_error_has_its_position_and_cause() {
        assert!(
            error_in("a: 1\nb: *.corp").starts_with("f.yaml:2:4: invalid YAML: an unquoted `*`")
        );
        assert!(error_in("a: {{ x }}-1").contains("unrendered template"));
        assert!(error_in("a: \0").starts_with("f.yaml:1:4: it holds a control character"));
        assert!(error_in("a: &a [*a]").contains("alias"));
    }

    #[test]
    fn refuses_documents_that_expand_past_the_limits() {
        let wide: String = (1..12)
            .map(|n| format!("k{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)))
            .collect();
        assert!(error_in(&format!("k0: &a0 x\n{wide}")).contains("limit of 1000000 values"));
        let tall: String = (1..99)
            .map(|n| format!("k{n}: &a{n} [*a{}]\n", n - 1))
            .collect();
        assert!(error_in(&format!("k0: &a0 x\n{tall}")).contains("limit of 64 levels"));
        assert!(error_in(&"[".repeat(50_000)).contains("limit of 64 levels"));
    }
}
