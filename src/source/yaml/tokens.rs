//! Finds comments, scalars and aliases in YAML text, whether or not it parses.

use std::ops::Range;
use std::sync::Arc;

use super::go_scanner;
use crate::source::{File, Location};

/// Each comment, from its `#` to the end of its line.
pub fn comments(text: &str) -> Vec<Range<usize>> {
    go_scanner::scan(text).comments
}

/// The keys and the values as they are written, without their quotes. Blocks are left out.
pub fn scalars(text: &str) -> Vec<&str> {
    let ranges = go_scanner::scan(text).scalars.into_iter();
    let written = ranges.filter_map(|range| text.get(range));
    written.map(|it| it.trim_matches(['"', '\''])).collect()
}

/// The place of the `*` of each alias.
pub fn aliases(file: &Arc<File>) -> Vec<Location> {
    let offsets = go_scanner::scan(&file.text).aliases.into_iter();
    offsets
        .map(|start| Location::new(file, start..start))
        .collect()
}

pub fn without_comments(text: &str) -> String {
    let mut rest = String::new();
    let mut kept_from = 0;
    for comment in comments(text) {
        rest += text.get(kept_from..comment.start).unwrap_or_default();
        kept_from = comment.end;
    }
    rest + text.get(kept_from..).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_blocks_hold_no_comments_or_keys() {
        let text = "a: 'x #y: z' # one\nb: | # two\n  # text\n";
        assert_eq!(without_comments(text), "a: 'x #y: z' \nb: | \n  # text\n");
        assert_eq!(scalars(text), ["a", "x #y: z", "b"]);
    }
}
