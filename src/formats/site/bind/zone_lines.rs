//! Splits a zone file into lines of words. Brackets join several lines into one.

use std::ops::Range;

/// One record or directive.
#[derive(Default)]
pub struct Line<'a> {
    /// It starts with a blank, so it has the owner of the record before it.
    pub is_indented: bool,
    pub words: Vec<Word<'a>>,
    /// A quote or a bracket that has no partner.
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy)]
pub struct Word<'a> {
    /// With its quotes, if it has any.
    pub text: &'a str,
    /// Its offset in the file.
    pub start: usize,
}

/// Why named refuses a line.
pub struct Fault {
    /// The bytes to point at.
    pub span: Range<usize>,
    /// The line may hold a secret up to the end of `span`, so it gets no excerpt.
    pub is_hidden: bool,
    pub cause: String,
    pub help: String,
}

/// The lines that have a word or a fault.
pub struct Lines<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Word<'a> {
    pub fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn is(self, keyword: &str) -> bool {
        self.text.eq_ignore_ascii_case(keyword)
    }

    pub fn unquoted(self) -> &'a str {
        let inner = self.text.strip_prefix('"');
        let inner = inner.and_then(|rest| rest.strip_suffix('"'));
        inner.unwrap_or(self.text)
    }

    /// A fault that shows the line up to this word.
    pub fn fault(self, cause: impl Into<String>, help: impl Into<String>) -> Fault {
        Fault {
            span: self.span(),
            is_hidden: false,
            cause: cause.into(),
            help: help.into(),
        }
    }

    /// A fault at this word that shows nothing of the line.
    pub fn hidden_fault(self, cause: impl Into<String>, help: impl Into<String>) -> Fault {
        Fault {
            is_hidden: true,
            ..self.fault(cause, help)
        }
    }
}

impl<'a> Lines<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, position: 0 }
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.position).copied()
    }

    fn read_line(&mut self) -> Line<'a> {
        let mut line = Line {
            is_indented: matches!(self.peek(), Some(b' ' | b'\t')),
            ..Line::default()
        };
        let mut open_brackets = Vec::new();
        while let Some(byte) = self.peek() {
            match byte {
                b'\r' | b'\n' if open_brackets.is_empty() => {
                    self.position += 1;
                    break;
                }
                b' ' | b'\t' | b'\r' | b'\n' => self.position += 1,
                b';' => self.skip_comment(),
                b'(' => open_brackets.push(self.take(1)),
                b')' => {
                    let bracket = self.take(1);
                    if open_brackets.pop().is_none() {
                        let cause = "a `)` on this line closes nothing";
                        let help = "remove it, or add the `(` on the record's first line";
                        line.fault = Some(bracket.hidden_fault(cause, help));
                    }
                }
                b'"' => self.read_quoted(&mut line),
                _ => line.words.push(self.take(self.length_before(b" \t;()\""))),
            }
        }
        if let Some(bracket) = open_brackets.first() {
            let cause = "the `(` on this line is never closed";
            let help = "add `)` after the record's last value, and before any `;` on that line";
            line.fault = Some(bracket.hidden_fault(cause, help));
        }
        line
    }

    fn skip_comment(&mut self) {
        let rest = &self.text[self.position..];
        self.position += rest.find('\n').unwrap_or(rest.len());
    }

    fn read_quoted(&mut self, line: &mut Line<'a>) {
        let length = self.length_before(b"\"");
        if self.text.as_bytes().get(self.position + length) == Some(&b'"') {
            line.words.push(self.take(length + 1));
        } else {
            let cause = "a quote on this line is not closed";
            let help = "add the missing `\"` on the same line";
            line.fault = Some(self.take(length).hidden_fault(cause, help));
        }
    }

    /// The number of bytes before the end of the line or the next of `ends`. The first byte is
    /// never an end, and nor is one after a backslash.
    fn length_before(&self, ends: &[u8]) -> usize {
        let rest = &self.text.as_bytes()[self.position..];
        let mut is_escaped = rest.starts_with(b"\\");
        for (offset, &byte) in rest.iter().enumerate().skip(1) {
            let is_end = !byte.is_ascii_alphanumeric()
                && (byte == b'\r' || byte == b'\n' || ends.contains(&byte));
            if is_end && !is_escaped {
                return offset;
            }
            is_escaped = byte == b'\\' && !is_escaped;
        }
        rest.len()
    }

    fn take(&mut self, length: usize) -> Word<'a> {
        let start = self.position;
        self.position += length;
        let text = &self.text[start..self.position];
        Word { text, start }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        while self.peek().is_some() {
            let line = self.read_line();
            if !line.words.is_empty() || line.fault.is_some() {
                return Some(line);
            }
        }
        None
    }
}
