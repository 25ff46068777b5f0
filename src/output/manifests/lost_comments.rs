//! Finds the comments that a file's new text no longer has.

use crate::diagnostic::prose;
use crate::source::File;
use crate::source::yaml::tokens;

/// It names lines and not their text, as a comment may hold a secret.
pub fn warning(old: &File, new_text: &str) -> Option<String> {
    let mut new_comments = String::new();
    for range in tokens::comments(new_text) {
        new_comments += new_text.get(range)?;
        new_comments += "\n";
    }
    let mut lines = Vec::new();
    for range in tokens::comments(&old.text) {
        let before = old.text.get(..range.start)?;
        let comment = old.text.get(range)?;
        // Two comments may have come to share a line.
        let mut endings = ["\n", " #"].into_iter();
        match endings.find_map(|ending| new_comments.find(&format!("{comment}{ending}"))) {
            Some(start) => new_comments.replace_range(start..start + comment.len(), ""),
            None => lines.push(before.matches('\n').count() + 1),
        }
    }
    let lost = match lines.as_slice() {
        [] => return None,
        [line] => format!("comment on line {line}"),
        _ => format!("comments on lines {}", prose::and(&lines)),
    };
    Some(format!("warning: {} loses the {lost}", old.name))
}
