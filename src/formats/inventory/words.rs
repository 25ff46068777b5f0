//! Splits a host line as Python's `shlex` does, keeping each word's place.

use std::ops::Range;

#[derive(Debug, Default)]
pub struct Word {
    /// Without its quotes and backslashes.
    pub text: String,
    /// In the line. For a word that was cut, up to where its author meant it to end.
    pub span: Range<usize>,
    /// A `#` in it has ended the line.
    pub is_cut: bool,
    pub lost_backslash: bool,
}

/// `None` if a quote or a backslash is left open.
pub fn split(line: &str) -> Option<Vec<Word>> {
    let (mut words, mut characters) = (Vec::new(), line.char_indices().peekable());
    loop {
        while characters
            .next_if(|(_, c)| matches!(c, ' ' | '\t'))
            .is_some()
        {}
        let Some(&(start, _)) = characters.peek().filter(|(_, c)| *c != '#') else {
            return Some(words);
        };
        let (mut word, mut quote) = (Word::default(), None);
        while let Some((_, c)) =
            characters.next_if(|(_, c)| quote.is_some() || !matches!(c, ' ' | '\t'))
        {
            match (quote, c) {
                (None, '#') => {
                    let rest = characters.peek().map_or("", |&(at, _)| &line[at..]);
                    let end =
                        line.len() - rest.trim_start_matches(|c| !matches!(c, ' ' | '\t')).len();
                    words.push(Word {
                        span: start..end,
                        is_cut: true,
                        ..word
                    });
                    return Some(words);
                }
                (None, '"' | '\'') => quote = Some(c),
                (Some(open), _) if open == c => quote = None,
                (None, '\\') => {
                    let (_, next) = characters.next()?;
                    word.lost_backslash |= next.is_alphanumeric();
                    word.text.push(next);
                }
                (Some('"'), '\\') => word.text.push(
                    characters
                        .next_if(|(_, c)| matches!(c, '"' | '\\'))
                        .map_or(c, |(_, c)| c),
                ),
                _ => word.text.push(c),
            }
        }
        if quote.is_some() {
            return None;
        }
        words.push(Word {
            span: start..characters.peek().map_or(line.len(), |&(end, _)| end),
            ..word
        });
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn quotes_go_and_a_hash_ends_the_line() {
        let words = super::split(r#"n1 a="x \"y\t" b=C\d c=p#q d=1"#).unwrap();
        assert_eq!(
            Vec::from_iter(words.iter().map(|word| word.text.as_str())),
            ["n1", r#"a=x "y\t"#, "b=Cd", "c=p"]
        );
        assert!(words[2].lost_backslash && words[3].is_cut);
        assert!(super::split("n1 a=it's").is_none());
    }
}
