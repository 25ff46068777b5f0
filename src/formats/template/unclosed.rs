//! Finds a block that is never closed, because of which no engine can render the template.

use std::sync::Arc;

use super::tags::{self, Tag, TagKind};
use crate::source::{File, Location, Unreadable};

/// The fault at the first block of `file` that nothing closes, if there is one.
pub fn unclosed_block(file: &Arc<File>) -> Option<Unreadable> {
    let text = &file.text;
    let tags = tags::find(text);
    if has_unknown_closing_tag(text, &tags) {
        return None;
    }
    let mut open_tags = Vec::new();
    for tag in &tags {
        match tag.kind {
            TagKind::Open(_) => open_tags.push(tag),
            TagKind::Close => _ = open_tags.pop(),
            _ => {}
        }
    }
    let tag = open_tags
        .into_iter()
        .find(|tag| starts_statement(text, tag))?;
    let start = tag.range.start;
    let keyword = keyword_of(&text[tag.range.clone()])?;
    Some(Unreadable::malformed(
        Location::new(file, start..start),
        format!("the `{keyword}` on this line is never closed, so the template cannot be rendered"),
        "end the block, as with `{% endif %}`, `{% endfor %}` or `{{ end }}`",
    ))
}

/// A comment or a password may hold the same characters as a tag.
fn starts_statement(text: &str, tag: &Tag) -> bool {
    let before = text[tag.line_start..tag.range.start].trim();
    before.is_empty() || (before.ends_with([':', '=']) && !before.starts_with('#'))
}

/// Another engine may close a block with a word that is not known here, such as `{% end %}`.
fn has_unknown_closing_tag(text: &str, tags: &[Tag]) -> bool {
    for opening in ["{%", "{{", "%{"] {
        for (start, _) in text.match_indices(opening) {
            let body = text[start + opening.len()..].trim_start_matches([' ', '-', '~', '+']);
            let is_known = tags
                .binary_search_by_key(&start, |tag| tag.range.start)
                .is_ok();
            let is_variable = opening == "{{" && !body.starts_with("end ");
            if body.starts_with("end") && !is_known && !is_variable {
                return true;
            }
        }
    }
    false
}

/// Only a known word is returned, so that no text of the file reaches a message.
fn keyword_of(tag: &str) -> Option<&'static str> {
    let body = tag.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
    let keywords = [
        "if", "for", "range", "with", "each", "unless", "define", "block", "macro", "raw",
    ];
    keywords
        .into_iter()
        .find(|keyword| body.starts_with(keyword))
}
