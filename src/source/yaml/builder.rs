//! Turns the parser's events into nodes, within limits on depth and size.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use serde_saphyr::granit_parser::{
    ErrorKind, Event, Options, Parser, ScalarStyle, ScanError, Span, StrInput,
};

use super::nearest_key::with_nearest_key;
use super::tabs::{self, Documents};
use super::{Node, NodeStyle, NodeValue, YamlStream, go_scanner};
use crate::source::scalar::{self, Scalar};
use crate::source::{File, Location, OddSpace, Unreadable};

const MAX_DEPTH: usize = 64;
/// Values are counted with aliases expanded.
const MAX_VALUES: usize = 1_000_000;
/// A long scalar counts as one more value for each run of this many bytes.
const BYTES_PER_VALUE: usize = 64;
/// In bytes. The end of an unquoted `{{ name }}` is looked for only this far.
const LONGEST_TEMPLATE: usize = 200;
/// The anchor id that the parser gives to a node without an anchor.
const NO_ANCHOR: usize = 0;

/// Turns a range of the text that is parsed into a range of the file.
type ToFileSpan<'a> = &'a dyn Fn(Range<usize>) -> Range<usize>;

/// Parses `text`, which is the text of `file` or is embedded in it.
pub(super) fn build(file: &Arc<File>, text: &str, to_file_span: ToFileSpan) -> YamlStream {
    let stream = build_documents(file, text, to_file_span);
    if matches!(stream.fault, Some(Unreadable::Malformed(_)))
        && let Some(blanked) = blank_what_go_skips(text)
    {
        return build_documents(file, &blanked, to_file_span);
    }
    stream
}

/// Go accepts a comment that touches a quote or a bracket, and tabs as indentation inside brackets.
/// Our parser does not, so they become spaces. No position moves.
fn blank_what_go_skips(text: &str) -> Option<String> {
    let skipped = go_scanner::scan(text).skipped;
    if skipped.is_empty() {
        return None;
    }
    let mut bytes = text.as_bytes().to_vec();
    for range in skipped {
        bytes.get_mut(range)?.fill(b' ');
    }
    String::from_utf8(bytes).ok()
}

fn build_documents(file: &Arc<File>, text: &str, to_file_span: ToFileSpan) -> YamlStream {
    let mut builder = YamlBuilder::new(file, text, to_file_span);
    let mut documents = Vec::new();
    let fault = loop {
        match builder.next_node(0) {
            Ok(Some(document)) => documents.push(document),
            Ok(None) => break None,
            Err(fault) => break Some(fault),
        }
    };
    YamlStream { documents, fault }
}

struct YamlBuilder<'a> {
    file: &'a Arc<File>,
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    to_file_span: ToFileSpan<'a>,
    /// The nodes that have an anchor, by the parser's anchor id.
    anchors: HashMap<usize, AnchoredNode>,
    /// The number of values so far, which `MAX_VALUES` limits.
    value_count: usize,
    /// The greatest depth that has been reached inside the node that is being built.
    deepest: usize,
}

/// A node that aliases can refer to, with what each of them counts against the limits.
#[derive(Clone)]
struct AnchoredNode {
    node: Node,
    /// The number of values in it, with aliases expanded.
    value_count: usize,
    /// The number of levels below it.
    height: usize,
}

impl<'a> YamlBuilder<'a> {
    fn new(file: &'a Arc<File>, text: &'a str, to_file_span: ToFileSpan<'a>) -> Self {
        let mut options = Options::default();
        options.block_scalar_eof_without_line_feed = true;
        options.emit_comments = false;
        Self {
            file,
            text,
            parser: Parser::new_from_str_with_options(text, options),
            to_file_span,
            anchors: HashMap::new(),
            value_count: 0,
            deepest: 0,
        }
    }

    /// The next node, or `None` at the end of the enclosing collection or of the stream.
    fn next_node(&mut self, depth: usize) -> Result<Option<Node>, Unreadable> {
        let values_before = self.value_count;
        let deepest_outside = std::mem::take(&mut self.deepest);

        let (node, anchor_id) = loop {
            let Some(next) = self.parser.next() else {
                return Ok(None);
            };
            let (event, span) = next.map_err(|error| self.syntax_error(&error))?;
            match event {
                Event::Scalar {
                    value,
                    style,
                    anchor_id,
                    tag,
                    ..
                } => {
                    self.count_against_limits(1 + value.len() / BYTES_PER_VALUE, depth)?;
                    let form = scalar_form(tag.as_ref().map(|tag| tag.suffix()), &style);
                    break (self.scalar(value.into(), form, &span), anchor_id);
                }
                Event::Alias { anchor_id, .. } => {
                    let node = self.alias(anchor_id, &span, depth)?;
                    break (node, NO_ANCHOR);
                }
                Event::SequenceStart { anchor_id, .. } => {
                    let items = self.children(depth)?;
                    let value = NodeValue::List(items.into());
                    break (
                        self.node(value, NodeStyle::List, byte_range(&span)),
                        anchor_id,
                    );
                }
                Event::MappingStart { anchor_id, .. } => {
                    let children = self.children(depth)?;
                    break (self.mapping(children, &span), anchor_id);
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                    self.deepest = deepest_outside;
                    return Ok(None);
                }
                _ => {}
            }
        };

        if anchor_id != NO_ANCHOR {
            let anchored = AnchoredNode {
                node: node.clone(),
                value_count: self.value_count - values_before,
                height: self.deepest - depth,
            };
            self.anchors.insert(anchor_id, anchored);
        }
        self.deepest = self.deepest.max(deepest_outside);
        Ok(Some(node))
    }

    /// The nodes in the collection that has just started. In a mapping, keys and values alternate.
    fn children(&mut self, depth: usize) -> Result<Vec<Node>, Unreadable> {
        self.count_against_limits(1, depth)?;
        let mut children = Vec::new();
        while let Some(child) = self.next_node(depth + 1)? {
            children.push(child);
        }
        Ok(children)
    }

    fn node(&self, value: NodeValue, form: NodeStyle, span_in_text: Range<usize>) -> Node {
        Node {
            value,
            span: (self.to_file_span)(span_in_text),
            form,
        }
    }

    fn scalar(&self, text: Arc<str>, form: NodeStyle, span: &Span) -> Node {
        let meaning = if form == NodeStyle::Plain {
            scalar::resolve(&text)
        } else {
            Scalar::Text
        };
        self.node(NodeValue::Scalar(text, meaning), form, byte_range(span))
    }

    /// The anchored node's value, at the position of the alias.
    fn alias(&mut self, anchor_id: usize, span: &Span, depth: usize) -> Result<Node, Unreadable> {
        // The parser refuses an unknown anchor, so one that is missing here is still being built.
        let Some(anchored) = self.anchors.get(&anchor_id).cloned() else {
            return Err(self.malformed(
                byte_range(span),
                "an alias refers to the value that holds it",
                "remove the alias",
            ));
        };
        self.count_against_limits(anchored.value_count, depth + anchored.height)?;
        Ok(self.node(anchored.node.value, anchored.node.form, byte_range(span)))
    }

    fn mapping(&self, children: Vec<Node>, start_span: &Span) -> Node {
        let span = byte_range(start_span);
        if let Some(template) = self.bare_template_at(&span) {
            let value = NodeValue::Scalar(template.into(), Scalar::Text);
            let template_span = span.start..span.start + template.len();
            return self.node(value, NodeStyle::BareTemplate, template_span);
        }
        let entries = merged_entries(children);
        self.node(NodeValue::Map(entries.into()), NodeStyle::Map, span)
    }

    /// To YAML an unquoted `{{ name }}` is a mapping in a mapping, but to its author it is one
    /// value. `opening` is where the mapping starts, which is empty unless it has braces.
    fn bare_template_at(&self, opening: &Range<usize>) -> Option<&'a str> {
        let rest = self.text.get(opening.start..)?;
        if opening.is_empty() || !rest.starts_with("{{") {
            return None;
        }
        let closing = rest
            .bytes()
            .take(LONGEST_TEMPLATE)
            .position(|byte| byte == b'}')?;
        if !rest[closing..].starts_with("}}") {
            return None;
        }
        Some(&rest[..closing + "}}".len()])
    }

    fn count_against_limits(&mut self, values: usize, depth: usize) -> Result<(), Unreadable> {
        self.value_count += values;
        self.deepest = self.deepest.max(depth);
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        if self.value_count > MAX_VALUES {
            return Err(Unreadable::Limit(format!(
                "with aliases expanded it holds more than the limit of {MAX_VALUES} values, \
                 at one for each {BYTES_PER_VALUE} bytes of text"
            )));
        }
        Ok(())
    }

    fn syntax_error(&self, error: &ScanError) -> Unreadable {
        let kind = error.kind();
        if matches!(kind, ErrorKind::RecursionLimitExceeded) {
            return too_deep();
        }

        let offset = error.marker().byte_offset().unwrap_or(0);
        let (before, after) = self.text.split_at_checked(offset).unwrap_or_default();
        let line_before = before.rsplit('\n').next().unwrap_or_default();
        let line_after = after.lines().next().unwrap_or_default();
        let line = format!("{line_before}{line_after}");
        let line_range = offset - line_before.len()..=offset + line_after.len();
        let malformed = |cause: &str, help: &str| self.malformed(offset..offset, cause, help);

        if line.contains("{{") || line.contains("{%") {
            malformed(
                "this line holds an unrendered template",
                "render the template, and check the result",
            )
        } else if let Some(fault) = self.tab_behind(kind, line_range) {
            fault
        } else if let Some(space) = odd_space_near(before, line_after) {
            let cause = format!(
                "this line or the one before it holds {space}, which YAML does not take for a space"
            );
            malformed(&cause, OddSpace::HELP)
        } else if after.starts_with('*') {
            malformed(
                "an unquoted `*` starts an alias, and there is no such anchor",
                "put the value in quotes: \"*\"",
            )
        } else if matches!(kind, ErrorKind::UnexpectedCharacter { .. }) {
            // The parser's message would quote the character, which may be part of a secret.
            malformed(
                "an unquoted value cannot start with this character",
                "put the value in quotes",
            )
        } else {
            malformed(
                &kind.to_string(),
                "look at the indentation, colons and quotes here and on the line before",
            )
        }
    }

    /// The fault to report if a tab explains the parser's error, which is on `line`.
    fn tab_behind(&self, kind: &ErrorKind, line: RangeInclusive<usize>) -> Option<Unreadable> {
        let tabs = tabs::refused_tabs(self.text, Documents::All);
        let is_explained = match kind {
            // The parser puts this error at the value before the line that has the tab.
            ErrorKind::TabInPlainScalar => true,
            // A tab moves a key to another column, and the parser stumbles on a later line.
            ErrorKind::ExpectedBlockMappingKey
            | ErrorKind::ExpectedBlockSequenceEntry
            | ErrorKind::ExpectedDocumentStart
            | ErrorKind::MappingValueNotAllowed => tabs.first()? <= line.end(),
            _ => tabs.iter().any(|tab| line.contains(tab)),
        };
        if !is_explained {
            return None;
        }
        let locate = |tab| Location::new(self.file, (self.to_file_span)(tab..tab));
        let fault = tabs::describe(self.text, &tabs, &locate)?;
        Some(Unreadable::Malformed(Box::new(fault)))
    }

    fn malformed(&self, span_in_text: Range<usize>, cause: &str, help: &str) -> Unreadable {
        let cause = with_nearest_key(cause, self.text, span_in_text.start);
        let at = Location::new(self.file, (self.to_file_span)(span_in_text));
        Unreadable::malformed(at, format!("invalid YAML: {cause}"), help)
    }
}

/// The parser takes such a space for text, and often stumbles only on the next line.
fn odd_space_near(before_error: &str, rest_of_line: &str) -> Option<OddSpace> {
    let lines = before_error.rsplit('\n').take(2).chain([rest_of_line]);
    lines
        .filter_map(|line| line.split('#').next())
        .find_map(OddSpace::first_in)
}

fn scalar_form(tag: Option<&str>, style: &ScalarStyle) -> NodeStyle {
    match tag {
        Some("unsafe") => NodeStyle::Unsafe,
        Some("vault") => NodeStyle::Vault,
        Some("str") => NodeStyle::Quoted,
        _ if matches!(style, ScalarStyle::Plain { .. }) => NodeStyle::Plain,
        _ => NodeStyle::Quoted,
    }
}

/// Pairs each key with its value. A `<<` key is replaced by the entries that it merges in.
fn merged_entries(children: Vec<Node>) -> Vec<(Node, Node)> {
    let mut entries = Vec::new();
    let mut children = children.into_iter();
    while let Some(key) = children.next()
        && let Some(value) = children.next()
    {
        if key.text() != Some("<<") {
            entries.push((key, value));
            continue;
        }
        match &value.value {
            NodeValue::Map(merged) => entries.extend_from_slice(merged),
            NodeValue::List(mappings) => {
                for mapping in mappings.iter() {
                    entries.extend_from_slice(mapping.entries());
                }
            }
            NodeValue::Scalar(..) => entries.push((key, value)),
        }
    }
    entries
}

fn too_deep() -> Unreadable {
    Unreadable::Limit(format!(
        "it is nested deeper than the limit of {MAX_DEPTH} levels"
    ))
}

fn byte_range(span: &Span) -> Range<usize> {
    span.byte_range().unwrap_or_default()
}
