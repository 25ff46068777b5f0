//! Splits a host line as Python's `shlex` does, and keeps the position of each word.

use std::iter::Peekable;
use std::ops::Range;
use std::str::CharIndices;

/// One word of a host line: the host pattern, or a `name=value`.
#[derive(Debug, Default)]
pub struct ShellWord {
    /// The word without its quotes and backslashes.
    pub text: String,
    /// The word's bytes in the line. If a `#` cut the word, this includes the part that is lost.
    pub span: Range<usize>,
    /// An unquoted `#` inside the word started a comment, which ends the line.
    pub is_cut_at_hash: bool,
    /// An unquoted backslash before a letter or a digit was removed, as in `DOMAIN\user`.
    pub lost_backslash: bool,
}

/// Returns `None` if a quote is not closed, or if the line ends in an unquoted backslash.
pub fn split(line: &str) -> Option<Vec<ShellWord>> {
    let mut words = Vec::new();
    let mut characters = line.char_indices().peekable();
    while let Some(&(start, c)) = characters.peek() {
        if is_blank(c) {
            characters.next();
            continue;
        }
        if c == '#' {
            break;
        }
        let word = read_word(line, start, &mut characters)?;
        let ends_line = word.is_cut_at_hash;
        words.push(word);
        if ends_line {
            break;
        }
    }
    Some(words)
}

/// Reads the word at the offset `start`, which is where `characters` stands in `line`.
fn read_word(
    line: &str,
    start: usize,
    characters: &mut Peekable<CharIndices>,
) -> Option<ShellWord> {
    let mut word = ShellWord {
        span: start..line.len(),
        ..ShellWord::default()
    };
    let mut open_quote = None;
    while let Some((offset, c)) = characters.next() {
        match open_quote {
            None => match c {
                ' ' | '\t' => {
                    word.span.end = offset;
                    break;
                }
                '#' => {
                    if let Some(lost_bytes) = line[offset..].find(is_blank) {
                        word.span.end = offset + lost_bytes;
                    }
                    word.is_cut_at_hash = true;
                    break;
                }
                '"' | '\'' => open_quote = Some(c),
                '\\' => {
                    let (_, escaped) = characters.next()?;
                    word.lost_backslash |= escaped.is_alphanumeric();
                    word.text.push(escaped);
                }
                _ => word.text.push(c),
            },
            Some(quote) if c == quote => open_quote = None,
            // In double quotes, a backslash escapes only a double quote or another backslash.
            Some('"') if c == '\\' => {
                match characters.next_if(|(_, next)| matches!(next, '"' | '\\')) {
                    Some((_, escaped)) => word.text.push(escaped),
                    None => word.text.push('\\'),
                }
            }
            Some(_) => word.text.push(c),
        }
    }
    if open_quote.is_some() {
        return None;
    }
    Some(word)
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_are_removed_and_a_hash_ends_the_line() {
        let words = split(r#"n1 a="x \"y\t" b=C\d c=p#q d=1"#).unwrap();
        let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
        assert_eq!(texts, ["n1", r#"a=x "y\t"#, "b=Cd", "c=p"]);
        assert!(words[2].lost_backslash);
        assert!(words[3].is_cut_at_hash);
    }

    #[test]
    fn an_unclosed_quote_is_an_error() {
        assert!(split("n1 a=it's").is_none());
    }
}
