//! Finds the statements and comments of Jinja, Go, Handlebars and Terraform templates in a text.
//!
//! No engine's parser is used, because each knows one dialect and refuses the others.

use std::ops::Range;

/// One statement or comment, with its delimiters.
pub struct Tag {
    pub range: Range<usize>,
    pub kind: TagKind,
    /// The offset of the line on which the tag starts.
    pub line_start: usize,
    /// Something other than tags and white space stands before it on its line.
    pub has_text_before: bool,
    /// Something other than tags, white space and a comment stands after it on its line.
    pub has_text_after: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TagKind {
    Open(BlockKind),
    /// It ends one branch of a block and starts the next.
    Else,
    Close,
    /// It writes nothing, as a comment or an assignment does.
    Silent,
    /// It writes text that is kept elsewhere.
    Include,
}

/// What becomes of the text inside a block.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    /// It may be left out, or repeated.
    Conditional,
    /// It is written as it stands.
    Raw,
    /// It is not written here, as with a macro.
    Stored,
    /// It is changed before it is written.
    Filtered,
}

/// Every tag in `text`, in order.
pub fn find(text: &str) -> Vec<Tag> {
    let mut tags: Vec<Tag> = Vec::new();
    let mut end_of_last_tag = 0;
    let mut is_in_raw_block = false;
    for (start, _) in text.match_indices(['{', '%']) {
        if start < end_of_last_tag {
            continue;
        }
        let Some((length, kind)) = tag_at(text, start) else {
            continue;
        };
        let range = start..start + length;
        if is_in_raw_block && !text[range.clone()].contains("endraw") {
            continue;
        }
        is_in_raw_block = kind == TagKind::Open(BlockKind::Raw);
        end_of_last_tag = range.end;
        tags.push(Tag::new(text, range, kind, tags.last()));
    }
    mark_text_after(text, &mut tags);
    tags
}

impl Tag {
    fn new(text: &str, range: Range<usize>, kind: TagKind, previous: Option<&Tag>) -> Self {
        let gap_start = previous.map_or(0, |tag| tag.range.end);
        let mut line_start = previous.map_or(0, |tag| tag.line_start);
        let mut has_text_before = previous.is_some_and(|tag| tag.has_text_before);
        let mut gap = &text[gap_start..range.start];
        if let Some(newline) = gap.rfind('\n') {
            line_start = gap_start + newline + 1;
            has_text_before = false;
            gap = &gap[newline + 1..];
        }
        Self {
            range,
            kind,
            line_start,
            has_text_before: has_text_before || !gap.trim().is_empty(),
            has_text_after: false,
        }
    }
}

fn mark_text_after(text: &str, tags: &mut [Tag]) {
    let mut next_start = text.len();
    let mut next_has_text_after = false;
    for tag in tags.iter_mut().rev() {
        let gap = &text[tag.range.end..next_start];
        let rest_of_line = gap.lines().next().unwrap_or_default().trim();
        tag.has_text_after = if rest_of_line.is_empty() {
            next_has_text_after && !gap.contains('\n')
        } else {
            !rest_of_line.starts_with('#')
        };
        next_start = tag.range.start;
        next_has_text_after = tag.has_text_after;
    }
}

/// The length and the kind of the tag that starts at `start`, if one does.
fn tag_at(text: &str, start: usize) -> Option<(usize, TagKind)> {
    let rest = &text[start..];
    if rest.starts_with("{%") {
        let body = between(rest, "{%", "%}")?;
        return Some((body.len() + "{%%}".len(), jinja_kind(body)?));
    }
    if rest.starts_with("{{") {
        if let Some(length) = go_comment_length(rest) {
            return Some((length, TagKind::Silent));
        }
        let body = between(rest, "{{", "}}")?;
        return Some((body.len() + "{{}}".len(), go_kind(body)?));
    }
    if rest.starts_with("%{") {
        let body = between(rest, "%{", "}")?;
        return Some((body.len() + "%{}".len(), terraform_kind(body)?));
    }
    // The shell's `${#list}` and a password may hold the same two characters.
    let starts_word = !text[..start].ends_with(|c: char| !c.is_whitespace() && c != '}');
    if rest.starts_with("{#") && starts_word {
        let body = between(rest, "{#", "#}")?;
        return Some((body.len() + "{##}".len(), TagKind::Silent));
    }
    None
}

/// The text between `open`, with which `text` starts, and `close`. The search ends at the next
/// `open`, which keeps it linear.
fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    let rest = text.strip_prefix(open)?;
    let limit = rest.find(open).unwrap_or(rest.len());
    let (body, _) = rest[..limit].split_once(close)?;
    Some(body)
}

/// A Go comment may hold other tags.
fn go_comment_length(text: &str) -> Option<usize> {
    let comment = text.strip_prefix("{{")?.trim_start_matches(['-', ' ']);
    let body = between(comment, "/*", "*/")?;
    let after_comment = &comment[body.len() + "/**/".len()..];
    let after_tag = after_comment
        .trim_start_matches(['-', ' '])
        .strip_prefix("}}")?;
    Some(text.len() - after_tag.len())
}

/// The first word of a statement and the rest, without the signs that control white space.
fn split_keyword(body: &str) -> (&str, &str) {
    let body = body.trim_matches(|c: char| c.is_whitespace() || "-+~".contains(c));
    let is_word_character = |c: char| c.is_ascii_alphanumeric() || c == '_';
    body.split_at(body.find(|c| !is_word_character(c)).unwrap_or(body.len()))
}

fn jinja_kind(body: &str) -> Option<TagKind> {
    let (keyword, arguments) = split_keyword(body);
    Some(match keyword {
        "if" | "for" | "with" | "block" => TagKind::Open(BlockKind::Conditional),
        "raw" => TagKind::Open(BlockKind::Raw),
        "macro" => TagKind::Open(BlockKind::Stored),
        "set" if !arguments.contains('=') => TagKind::Open(BlockKind::Stored),
        "filter" | "call" => TagKind::Open(BlockKind::Filtered),
        "elif" | "else" => TagKind::Else,
        "endif" | "endfor" | "endwith" | "endblock" | "endraw" | "endmacro" | "endset"
        | "endfilter" | "endcall" => TagKind::Close,
        "set" | "do" | "import" | "from" | "break" | "continue" => TagKind::Silent,
        "include" => TagKind::Include,
        _ => return None,
    })
}

/// Returns `None` for an expression, which writes a value. Handlebars has the same braces as Go.
fn go_kind(body: &str) -> Option<TagKind> {
    let (keyword, arguments) = split_keyword(body);
    // A Jinja variable may be named like a keyword, as in `{{ range | first }}`.
    let has_operand = arguments.starts_with([' ', '(']) && !arguments.starts_with(" |");
    Some(match keyword {
        "if" | "range" | "with" | "define" | "block" if has_operand => {
            TagKind::Open(BlockKind::Conditional)
        }
        "else" => TagKind::Else,
        "end" if arguments.is_empty() => TagKind::Close,
        "break" | "continue" | "fail" => TagKind::Silent,
        "" if is_go_assignment(arguments) => TagKind::Silent,
        "" if arguments.starts_with('#') => TagKind::Open(BlockKind::Conditional),
        "" if arguments.starts_with('/') => TagKind::Close,
        _ => return None,
    })
}

fn is_go_assignment(statement: &str) -> bool {
    let Some(variable) = statement.strip_prefix('$') else {
        return false;
    };
    let (_, rest) = split_keyword(variable);
    let operator = rest.trim_start();
    operator.starts_with(":=") || operator.starts_with('=')
}

fn terraform_kind(body: &str) -> Option<TagKind> {
    let (keyword, _) = split_keyword(body);
    Some(match keyword {
        "if" | "for" => TagKind::Open(BlockKind::Conditional),
        "else" => TagKind::Else,
        "endif" | "endfor" => TagKind::Close,
        _ => return None,
    })
}
