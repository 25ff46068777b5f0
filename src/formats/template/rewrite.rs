//! Overwrites template syntax with text that YAML and INI accept. No position or line number moves.

use super::placeholders;

/// How the substitute for an expression starts, as the second character of each is a sign.
const SUBSTITUTE_START: &str = "<_";
const SHORTEST_SUBSTITUTE: usize = "<_>".len();

/// Writes a placeholder as one plain word, so that `{{ a.b }}` becomes `<__a_b__>`.
///
/// Of several lines, the first with room gets the word and the others are blanked. Returns false
/// if none has room.
pub fn write_substitute(placeholder: &mut [u8]) -> bool {
    let mut is_written = false;
    for line in placeholder.split_mut(|&byte| is_line_break(byte)) {
        let indent = line.len() - line.trim_ascii_start().len();
        let content = &mut line[indent..];
        if is_written || content.len() < SHORTEST_SUBSTITUTE {
            blank(line);
        } else {
            write_word(content);
            is_written = true;
        }
    }
    is_written
}

fn write_word(bytes: &mut [u8]) {
    let [open, name @ .., close] = bytes else {
        return;
    };
    *open = b'<';
    *close = b'>';
    for byte in name {
        if !byte.is_ascii_alphanumeric() {
            *byte = b'_';
        }
    }
}

/// As [`write_substitute`], for text of which nothing is to be kept.
pub(super) fn write_nameless_substitute(bytes: &mut [u8]) -> bool {
    fill_lines(bytes, b'_');
    write_substitute(bytes)
}

/// Whether an expression in `text` was rewritten.
pub fn holds_substitute(text: &str) -> bool {
    text.contains(SUBSTITUTE_START)
}

/// Rewrites only the expressions that span lines, so that `text` can be read line by line.
pub fn with_one_line_expressions(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for range in placeholders(text) {
        if text[range.clone()].contains('\n') {
            write_substitute(&mut bytes[range]);
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Writes spaces over all but the line breaks.
pub fn blank(bytes: &mut [u8]) {
    fill_lines(bytes, b' ');
}

fn fill_lines(bytes: &mut [u8], filler: u8) {
    for byte in bytes {
        if !is_line_break(*byte) {
            *byte = filler;
        }
    }
}

pub(super) fn is_line_break(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_substitute_keeps_the_length_and_the_lines() {
        for (placeholder, expected) in [
            ("{{ a.é }}", "<__a_____>"),
            ("{{ a |\r\n b }}", "<__a_>\r\n     "),
            ("{{\n  a }}", "  \n  <__>"),
        ] {
            let mut bytes = placeholder.as_bytes().to_vec();
            assert!(write_substitute(&mut bytes));
            assert_eq!(String::from_utf8_lossy(&bytes), expected);
        }
    }
}
