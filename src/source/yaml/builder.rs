//! Turns the parser's events into nodes, within limits on depth and size.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use serde_saphyr::granit_parser::{Event, Options, Parser, ScalarStyle, Span, StrInput};

use super::{Node, NodeStyle, NodeValue, YamlStream, go_scanner};
use crate::source::scalar::{self, Scalar};
use crate::source::{File, Notation, Unreadable};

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

pub(super) struct YamlBuilder<'a> {
    pub file: &'a Arc<File>,
    pub text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    pub to_file_span: ToFileSpan<'a>,
    /// The nodes that have an anchor, by the parser's anchor id.
    anchors: HashMap<usize, AnchoredNode>,
    /// The number of values so far, which `MAX_VALUES` limits.
    value_count: usize,
    /// The greatest depth that has been reached inside the node that is being built.
    deepest: usize,
    /// The notation of the nodes in the collection that is being built.
    notation: Notation,
    /// The offset in `text` at which the latest collection ended.
    collection_end: usize,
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
            notation: Notation::YamlBlock,
            collection_end: 0,
        }
    }

    /// The next node, or `None` at the end of the enclosing collection or of the stream.
    fn next_node(&mut self, depth: usize) -> Result<Option<Node>, Unreadable> {
        let values_before = self.value_count;
        let deepest_outside = std::mem::take(&mut self.deepest);

        let (mut node, anchor_id) = loop {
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
                    let mut node = self.scalar(value.into(), form, &span);
                    if tag.is_some() {
                        node.notation = Notation::Uneditable;
                    } else if is_block(&style) && node.notation == Notation::YamlBlock {
                        node.notation = Notation::YamlBlockScalar;
                    }
                    break (node, anchor_id);
                }
                Event::Alias { anchor_id, .. } => {
                    let mut node = self.alias(anchor_id, &span, depth)?;
                    node.notation = Notation::Uneditable;
                    break (node, NO_ANCHOR);
                }
                Event::SequenceStart { anchor_id, .. } => {
                    let items = self.children(&span, anchor_id, depth)?;
                    let end = self.end_of_collection(&span, &items);
                    let value = NodeValue::List(items.into());
                    let list = self.node(value, NodeStyle::List, byte_range(&span));
                    break (Node { end, ..list }, anchor_id);
                }
                Event::MappingStart { anchor_id, .. } => {
                    let children = self.children(&span, anchor_id, depth)?;
                    let end = self.end_of_collection(&span, &children);
                    let mapping = self.mapping(children, &span);
                    break (Node { end, ..mapping }, anchor_id);
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                    self.collection_end = byte_range(&span).start;
                    self.deepest = deepest_outside;
                    return Ok(None);
                }
                _ => {}
            }
        };

        if anchor_id != NO_ANCHOR {
            node.notation = Notation::Uneditable;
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
    fn children(
        &mut self,
        start: &Span,
        anchor_id: usize,
        depth: usize,
    ) -> Result<Vec<Node>, Unreadable> {
        self.count_against_limits(1, depth)?;
        let outer_notation = self.notation;
        if anchor_id != NO_ANCHOR {
            self.notation = Notation::Uneditable;
        } else if opens_brackets(start) && outer_notation != Notation::Uneditable {
            self.notation = Notation::YamlFlow;
        }
        let mut children = Vec::new();
        while let Some(child) = self.next_node(depth + 1)? {
            children.push(child);
        }
        self.notation = outer_notation;
        Ok(children)
    }

    /// Where in the file the collection ends whose `children` have just been built.
    fn end_of_collection(&self, start: &Span, children: &[Node]) -> usize {
        if opens_brackets(start) {
            let closing_bracket = self.collection_end..self.collection_end + 1;
            return (self.to_file_span)(closing_bracket).end;
        }
        match children {
            // The last value is left out, and the key's colon ends the mapping.
            [.., key, value] if value.end == 0 => key.end + ":".len(),
            [.., last] => last.end,
            [] => 0,
        }
    }

    fn node(&self, value: NodeValue, form: NodeStyle, span_in_text: Range<usize>) -> Node {
        let span = (self.to_file_span)(span_in_text.clone());
        let written = self.file.text.get(span.clone()).unwrap_or_default();
        // The nodes of an encoded document all have the position of the value that holds it.
        let notation = if self.text.get(span_in_text) == Some(written) {
            self.notation
        } else {
            Notation::Uneditable
        };
        let end = match written.trim_end().len() {
            0 => 0,
            length => span.start + length,
        };
        Node {
            value,
            span,
            end,
            notation,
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
}

/// The start of a collection that is laid out by indentation has no width.
fn opens_brackets(start: &Span) -> bool {
    !byte_range(start).is_empty()
}

fn is_block(style: &ScalarStyle) -> bool {
    matches!(
        style,
        ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. }
    )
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

pub(super) fn too_deep() -> Unreadable {
    Unreadable::Limit(format!(
        "it is nested deeper than the limit of {MAX_DEPTH} levels"
    ))
}

fn byte_range(span: &Span) -> Range<usize> {
    span.byte_range().unwrap_or_default()
}
