//! Reports the tabs that Go's reader refuses. YAML 1.2 allows many of them, so a file that holds
//! one may still parse here. Only the readers of files that Go will read ask for these.

use std::sync::Arc;

use super::go_scanner;
use super::nearest_key::with_nearest_key;
use crate::diagnostic::prose;
use crate::source::{File, Location, Malformed, MalformedKind};

const WHITE_SPACE: [char; 4] = [' ', '\t', '\r', '\n'];
/// A template tag that starts in one of these ways removes the white space before it.
const TRIMMING_TAG_STARTS: [&str; 4] = ["{%-", "{{-", "{#-", "%{~"];
/// A template tag that ends in one of these ways removes the white space after it.
const TRIMMING_TAG_ENDS: [&str; 4] = ["-%}", "-}}", "-#}", "~}"];

/// How much of a file its consumer reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Documents {
    First,
    All,
}

/// The first tab in `file` at which Go stops.
pub fn refused_tab(file: &Arc<File>, documents: Documents) -> Option<Malformed> {
    let mut tabs = refused_tabs(&file.text, documents);
    let as_written = file.slice(0..file.text.len());
    tabs.retain(|&tab| !may_vanish_when_rendered(as_written, tab));
    describe(&file.text, &tabs, &|tab| Location::new(file, tab..tab))
}

pub(super) fn refused_tabs(text: &str, documents: Documents) -> Vec<usize> {
    if !text.contains('\t') {
        return Vec::new();
    }
    let mut scan = go_scanner::scan(text);
    if documents == Documents::First
        && let Some(end) = scan.first_document_end
    {
        scan.refused_tabs.retain(|&tab| tab < end);
    }
    scan.refused_tabs
}

pub(super) fn may_vanish_when_rendered(template: &str, tab: usize) -> bool {
    let (before, after) = template.split_at_checked(tab).unwrap_or_default();
    // Jinja can be set to remove the indentation of every statement and comment.
    let rest_of_line = after.trim_start_matches([' ', '\t']);
    if rest_of_line.starts_with("{%") || rest_of_line.starts_with("{#") {
        return true;
    }
    let before = before.trim_end_matches(WHITE_SPACE);
    let after = after.trim_start_matches(WHITE_SPACE);
    TRIMMING_TAG_ENDS.iter().any(|end| before.ends_with(end))
        || TRIMMING_TAG_STARTS.iter().any(|tag| after.starts_with(tag))
}

/// Makes one fault of all the `tabs`, at the first of them. `locate` gives the place in the file
/// of an offset in `text`.
pub(super) fn describe(
    text: &str,
    tabs: &[usize],
    locate: &dyn Fn(usize) -> Location,
) -> Option<Malformed> {
    let &first = tabs.first()?;
    let cause = format!("invalid YAML: {}", describe_place(text, first));

    // A tab cannot be seen, so the user would otherwise need one run for each.
    let mut lines = Vec::new();
    for &tab in tabs {
        let at = locate(tab);
        lines.push(at.file.line_at(at.offset()).number);
    }
    lines.dedup();
    let mut help = "replace the tab with spaces, or remove it".to_owned();
    if lines.len() > 1 {
        help += &format!("; lines {} each have such a tab", prose::and(&lines));
    }
    Some(Malformed {
        at: locate(first).without_excerpt(),
        cause: with_nearest_key(&cause, text, first),
        help,
        kind: MalformedKind::Tab,
    })
}

fn describe_place(text: &str, tab: usize) -> &'static str {
    let (before, after) = text.split_at_checked(tab).unwrap_or_default();
    let previous = before.trim_end_matches(' ').chars().next_back();
    let next = after.trim_start_matches([' ', '\t']).chars().next();
    match (previous, next) {
        (Some('-'), _) => "a tab follows the dash",
        (None | Some('\n' | '\r'), None | Some('\n' | '\r')) => {
            "this line looks empty, but holds a tab"
        }
        (None | Some('\n' | '\r'), Some('#')) => "this comment is indented with a tab",
        (None | Some('\n' | '\r'), _) => "this line is indented with a tab",
        _ => "a tab stands where only a space may",
    }
}
