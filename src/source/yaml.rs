//! Builds a tree with positions from YAML or JSON text.
//!
//! It works on the parser's events, because the installer's verdict depends on what typed deserialization hides:
//! whether a scalar was quoted, which keys repeat, and which came in through `<<`.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use serde_saphyr::granit_parser::{
    ErrorKind, Event, Options, Parser, ScalarStyle, ScanError, Span, StrInput,
};

use super::scalar::{self, Scalar};
use super::{File, Location, Unreadable};

const MAX_DEPTH: usize = 64;
/// Counted with aliases expanded, a long scalar counting once for each 64 bytes.
const MAX_VALUES: usize = 1_000_000;

#[derive(Debug, Clone)]
pub struct Node {
    pub(super) value: Value,
    pub(super) span: Range<usize>,
    pub form: Form,
}

/// How a node was written, for readers whose scalars mean something else than Go's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Plain,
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
pub(super) enum Value {
    Scalar(Arc<str>, Scalar),
    List(Arc<[Node]>),
    /// Keys and values as written, repeats included.
    Map(Arc<[(Node, Node)]>),
}

impl Node {
    /// A scalar's text as written, without quotes.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar(text, _) => Some(text),
            _ => None,
        }
    }

    /// The text of a scalar that is a string, and not a number or a boolean.
    pub fn string(&self) -> Option<&str> {
        self.text()
            .filter(|_| matches!(self.value, Value::Scalar(_, Scalar::Text)))
    }

    /// As Kubernetes reads it.
    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Scalar(_, Scalar::Null) => serde_json::Value::Null,
            Value::Scalar(_, Scalar::Bool(flag)) => (*flag).into(),
            Value::Scalar(_, Scalar::Int(number)) => serde_json::Number::from_i128(*number).into(),
            Value::Scalar(_, Scalar::Float(number)) => (*number).into(),
            Value::Scalar(text, Scalar::Text) => (**text).into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(entries) => entries
                .iter()
                .map(|(key, value)| (key.text().unwrap_or_default(), value.to_json()))
                .collect(),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Scalar(_, Scalar::Null))
    }

    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => &[],
        }
    }

    pub fn entries(&self) -> &[(Node, Node)] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries()
            .iter()
            .rfind(|(name, _)| name.text() == Some(key))
            .map(|(_, value)| value)
    }

    /// The first key that this mapping writes for a second time. One that overrides a merged key does not count.
    pub fn repeated_key(&self) -> Option<&Node> {
        let mut seen = HashSet::new();
        let mut written_here = self
            .entries()
            .iter()
            .map(|(key, _)| key)
            .filter(|key| key.span.start >= self.span.start);
        written_here.find(|key| !seen.insert(key.text()))
    }

    /// The items of a Kubernetes list, or else the document itself.
    pub fn objects(&self) -> &[Node] {
        self.get("items")
            .map_or(std::slice::from_ref(self), Node::items)
    }

    /// The node's place, with nothing of its text shown.
    pub fn location(&self, file: &Arc<File>) -> Location {
        self.shown(file).without_excerpt()
    }

    pub fn shown(&self, file: &Arc<File>) -> Location {
        Location::new(file, self.span.clone())
    }
}

/// The documents before the first fault, and that fault.
pub struct Stream {
    pub documents: Vec<Node>,
    pub fault: Option<Unreadable>,
}

pub fn render(value: &serde_json::Value) -> anyhow::Result<String> {
    Ok(serde_saphyr::to_string_with_options(
        value,
        serde_saphyr::ser_options! { folded_wrap_chars: usize::MAX },
    )?)
}

pub fn parse(file: &Arc<File>) -> Stream {
    match file.require_text() {
        Ok(()) => Builder::run(file, &file.text, &|span| span),
        Err(fault) => Stream {
            documents: Vec::new(),
            fault: Some(fault),
        },
    }
}

/// Parses `text`, which `holder` contains. Positions are exact where `holder` is a literal block, which the flag
/// reports; otherwise (base64, escapes) they are all the holder's.
pub fn parse_embedded(file: &Arc<File>, holder: &Node, text: &str) -> (Stream, bool) {
    let Some(lines) = align(file, holder, text) else {
        return (Builder::run(file, text, &|_| holder.span.clone()), false);
    };
    let place = |offset: usize| {
        let line = lines
            .partition_point(|&(inner, _)| inner <= offset)
            .saturating_sub(1);
        lines.get(line).map_or(holder.span.start, |(inner, outer)| {
            (outer + offset - inner).min(holder.span.end)
        })
    };
    (
        Builder::run(file, text, &|span| place(span.start)..place(span.end)),
        true,
    )
}

/// Pairs the start of each non-blank line of `text` with the place in the file where that line stands verbatim.
fn align(file: &File, holder: &Node, text: &str) -> Option<Vec<(usize, usize)>> {
    let start_of = |whole: &str, part: &str| part.as_ptr().addr() - whole.as_ptr().addr();
    let (_, first_line) = file.line_of(holder.span.start);
    let filled = |line: &&str| !line.trim().is_empty();
    let written = file
        .text
        .get(first_line..holder.span.end)?
        .lines()
        .filter(filled);
    let first = text.lines().find(filled)?.trim();
    let mut written = written.skip_while(|line| line.trim() != first);
    let pair = |line: &str| {
        let indent = written.next()?.strip_suffix(line)?;
        Some((
            start_of(text, line),
            start_of(&file.text, indent) + indent.len(),
        ))
    };
    text.lines().filter(filled).map(pair).collect()
}

struct Builder<'a> {
    file: &'a Arc<File>,
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    /// Turns a range of `text` into one of the file.
    place: &'a dyn Fn(Range<usize>) -> Range<usize>,
    /// Each anchored node, with its expanded size and height.
    anchors: HashMap<usize, (Node, usize, usize)>,
    values: usize,
    deepest: usize,
}

impl<'a> Builder<'a> {
    fn run(
        file: &'a Arc<File>,
        text: &'a str,
        place: &'a dyn Fn(Range<usize>) -> Range<usize>,
    ) -> Stream {
        let mut options = Options::default();
        options.block_scalar_eof_without_line_feed = true;
        options.emit_comments = false;
        let parser = Parser::new_from_str_with_options(text, options);
        let mut builder = Self {
            file,
            text,
            parser,
            place,
            anchors: HashMap::new(),
            values: 0,
            deepest: 0,
        };
        let mut documents = Vec::new();
        loop {
            match builder.node(0) {
                Ok(Some(document)) => documents.push(document),
                end => {
                    return Stream {
                        documents,
                        fault: end.err(),
                    };
                }
            }
        }
    }

    /// The next node, or `None` at the end of the enclosing collection or of the stream.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, Unreadable> {
        let values_before = self.values;
        let deepest_outside = std::mem::take(&mut self.deepest);
        let (value, form, anchor, span) = loop {
            let (event, span) = match self.parser.next() {
                Some(next) => next.map_err(|error| self.syntax_error(&error))?,
                None => return Ok(None),
            };
            match event {
                Event::Scalar {
                    value,
                    style,
                    anchor_id,
                    tag,
                    ..
                } => {
                    self.spend(1 + value.len() / 64, depth)?;
                    let form = match tag.as_ref().map(|tag| tag.suffix()) {
                        Some("unsafe") => Form::Unsafe,
                        Some("vault") => Form::Vault,
                        tag if tag != Some("str") && matches!(style, ScalarStyle::Plain { .. }) => {
                            Form::Plain
                        }
                        _ => Form::Quoted,
                    };
                    let meaning = if form == Form::Plain {
                        scalar::resolve(&value)
                    } else {
                        Scalar::Text
                    };
                    break (
                        Value::Scalar(value.into(), meaning),
                        form,
                        anchor_id,
                        bytes(&span),
                    );
                }
                Event::Alias { anchor_id, .. } => {
                    let (node, size, height) =
                        self.anchors.get(&anchor_id).cloned().ok_or_else(|| {
                            self.malformed(
                                bytes(&span),
                                "an alias refers to the value that holds it",
                                "remove the alias",
                            )
                        })?;
                    self.spend(size, depth + height)?;
                    break (node.value, node.form, 0, bytes(&span));
                }
                Event::SequenceStart { anchor_id, .. } => {
                    break (
                        Value::List(self.children(depth)?.into()),
                        Form::List,
                        anchor_id,
                        bytes(&span),
                    );
                }
                Event::MappingStart { anchor_id, .. } => {
                    let children = self.children(depth)?;
                    let (value, span) = self.mapping(children, bytes(&span));
                    let form = if matches!(value, Value::Map(_)) {
                        Form::Map
                    } else {
                        Form::BareTemplate
                    };
                    break (value, form, anchor_id, span);
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                    self.deepest = deepest_outside;
                    return Ok(None);
                }
                _ => {}
            }
        };
        let node = Node {
            value,
            span: (self.place)(span),
            form,
        };
        if anchor != 0 {
            self.anchors.insert(
                anchor,
                (
                    node.clone(),
                    self.values - values_before,
                    self.deepest - depth,
                ),
            );
        }
        self.deepest = self.deepest.max(deepest_outside);
        Ok(Some(node))
    }

    fn children(&mut self, depth: usize) -> Result<Vec<Node>, Unreadable> {
        self.spend(1, depth)?;
        std::iter::from_fn(|| self.node(depth + 1).transpose()).collect()
    }

    fn mapping(&self, children: Vec<Node>, start: Range<usize>) -> (Value, Range<usize>) {
        // To YAML an unquoted `{{ name }}` is a mapping in a mapping; to its author it is one value.
        let rest = self.text.get(start.start..).unwrap_or_default();
        if !start.is_empty()
            && rest.starts_with("{{")
            && let Some(end) = rest
                .bytes()
                .take(200)
                .position(|byte| byte == b'}')
                .filter(|&i| rest[i..].starts_with("}}"))
        {
            return (
                Value::Scalar(rest[..end + 2].into(), Scalar::Text),
                start.start..start.start + end + 2,
            );
        }
        let mut entries = Vec::new();
        let mut children = children.into_iter();
        while let (Some(key), Some(value)) = (children.next(), children.next()) {
            match (key.text(), &value.value) {
                (Some("<<"), Value::Map(merged)) => entries.extend_from_slice(merged),
                (Some("<<"), Value::List(maps)) => {
                    entries.extend(maps.iter().flat_map(Node::entries).cloned())
                }
                _ => entries.push((key, value)),
            }
        }
        (Value::Map(entries.into()), start)
    }

    fn spend(&mut self, values: usize, depth: usize) -> Result<(), Unreadable> {
        self.values += values;
        self.deepest = self.deepest.max(depth);
        if depth > MAX_DEPTH {
            Err(too_deep())
        } else if self.values > MAX_VALUES {
            Err(Unreadable::Limit(format!(
                "with aliases expanded it holds more than the limit of {MAX_VALUES} values, at one for each 64 bytes of text"
            )))
        } else {
            Ok(())
        }
    }

    fn syntax_error(&self, error: &ScanError) -> Unreadable {
        let offset = error.marker().byte_offset().unwrap_or(0);
        let (before, after) = self.text.split_at_checked(offset).unwrap_or_default();
        let line = [before.rsplit('\n').next(), after.lines().next()]
            .map(Option::unwrap_or_default)
            .concat();
        let (cause, help) = match error.kind() {
            ErrorKind::RecursionLimitExceeded => return too_deep(),
            _ if line.contains("{{") || line.contains("{%") => (
                "this line holds an unrendered template".into(),
                "render the template, and check the result",
            ),
            _ if after.starts_with('*') => (
                "an unquoted `*` starts an alias, and there is no such anchor".into(),
                "put the value in quotes: \"*\"",
            ),
            // The parser's own words would quote the character, which may be part of a secret.
            ErrorKind::UnexpectedCharacter { .. } => (
                "an unquoted value cannot start with this character".into(),
                "put the value in quotes",
            ),
            kind if line.contains('\t') => (kind.to_string(), "indent with spaces, not tabs"),
            kind => (
                kind.to_string(),
                "look at the indentation, colons and quotes here and on the line before",
            ),
        };
        self.malformed(offset..offset, &cause, help)
    }

    fn malformed(&self, span: Range<usize>, cause: &str, help: &str) -> Unreadable {
        Unreadable::malformed(
            Location::new(self.file, (self.place)(span)),
            format!("invalid YAML: {cause}"),
            help,
        )
    }
}

fn too_deep() -> Unreadable {
    Unreadable::Limit(format!(
        "it is nested deeper than the limit of {MAX_DEPTH} levels"
    ))
}

fn bytes(span: &Span) -> Range<usize> {
    span.byte_range().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(text: &str) -> String {
        match parse(&File::of("f.yaml", text)).fault {
            Some(Unreadable::Malformed(fault)) => format!("{}: {}", fault.at, fault.cause),
            Some(Unreadable::Limit(limit)) => limit,
            None => panic!("no fault in {text}"),
        }
    }

    #[test]
    fn keeps_merged_and_repeated_keys() {
        let root = parse(&File::of("f.yaml", "a: &a {x: 1}\nb: {<<: *a, x: 2}"))
            .documents
            .remove(0);
        let values: Vec<_> = root
            .get("b")
            .unwrap()
            .entries()
            .iter()
            .map(|(_, value)| value.text().unwrap())
            .collect();
        assert_eq!(values, ["1", "2"]);
    }

    #[test]
    fn keeps_the_documents_before_a_fault() {
        let stream = parse(&File::of("f.yaml", "a: 1\n---\nb: [\n"));
        assert_eq!((stream.documents.len(), stream.fault.is_some()), (1, true));
    }

    #[test]
    fn names_place_and_cause() {
        assert!(fault("a: 1\nb: *.corp").starts_with("f.yaml:2:4: invalid YAML: an unquoted `*`"));
        assert!(fault("a: {{ x }}-1").contains("unrendered template"));
        assert!(fault("a: \0").starts_with("f.yaml:1:4: it holds a control character"));
        assert!(fault("a: &a [*a]").contains("alias"));
    }

    #[test]
    fn refuses_bombs() {
        let wide: String = (1..12)
            .map(|n| format!("k{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)))
            .collect();
        assert!(fault(&format!("k0: &a0 x\n{wide}")).contains("limit of 1000000 values"));
        let tall: String = (1..99)
            .map(|n| format!("k{n}: &a{n} [*a{}]\n", n - 1))
            .collect();
        assert!(fault(&format!("k0: &a0 x\n{tall}")).contains("limit of 64 levels"));
        assert!(fault(&"[".repeat(50_000)).contains("limit of 64 levels"));
    }

    #[test]
    fn places_an_embedded_block_in_the_outer_file() {
        let file = File::of(
            "f.yaml",
            "data:\r\n  k: |\r\n    a: 1\r\n\r\n    b:\r\n      c: é2\r\n",
        );
        let root = parse(&file).documents.remove(0);
        let holder = root.get("data").unwrap().get("k").unwrap();
        let (inner, exact) = parse_embedded(&file, holder, holder.text().unwrap());
        let c = inner.documents[0].get("b").unwrap().get("c").unwrap();
        assert_eq!(
            (
                exact,
                c.location(&file).position(),
                file.slice(c.span.clone())
            ),
            (true, (6, 10), "é2")
        );
    }
}
