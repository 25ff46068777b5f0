//! The part of a line that a report may show: one key and one value, masked. Neighbouring values and comments are
//! left out, because nothing is known about what they hold.

use std::ops::Range;

use super::location::{Exposure, Location};
use super::secret::{self, MASK};

/// Characters kept on each side of the underlined part, and of that part itself.
const CONTEXT: usize = 60;

#[derive(Debug)]
pub struct Excerpt {
    pub text: String,
    pub underline: Range<usize>,
}

impl Location {
    pub fn excerpt(&self) -> Option<Excerpt> {
        let (file, span) = (&self.file, &self.span);
        let token = if self.token.contains(&span.start) {
            &self.token
        } else {
            span
        };
        let hidden = match self.exposure {
            Exposure::Nothing => return None,
            Exposure::KeyOnly if *token == self.token => token.clone(),
            _ => secret::find(file.slice(token.clone()))
                .map_or(0..0, |at| token.start + at.start..token.start + at.end),
        };
        let show = |range: Range<usize>| match (
            range.start.max(hidden.start),
            range.end.min(hidden.end),
        ) {
            (from, to) if from < to => [
                file.slice(range.start..from),
                MASK,
                file.slice(to..range.end),
            ]
            .concat(),
            _ => file.slice(range).to_owned(),
        };

        let (_, line_start) = file.line_of(span.start);
        let rest = file.slice(span.start..file.text.len());
        let line_end = span.start + rest.find(['\r', '\n']).unwrap_or(rest.len());
        // In flow style, whatever stands before the last comma belongs to another key.
        let (lead, start) = match file.slice(line_start..token.start).rfind(',') {
            _ if !file.slice(line_start..self.floor).trim().is_empty() => ("… ", self.floor),
            Some(comma) => ("…", line_start + comma + 1),
            None => ("", line_start),
        };
        let (span_end, end) = (span.end.min(line_end), token.end.min(line_end));
        let trail = match file.slice(end..line_end).trim_end() {
            rest if rest.chars().all(|c| ":]}".contains(c)) => rest,
            rest if rest.starts_with(':') => ": …",
            _ => "",
        };

        let before = format!("{lead}{}", keep_last(&show(start..span.start)));
        let marked = keep_first(&show(span.start..span_end));
        let after = keep_first(&show(span_end..end));
        let underline = before.len()..before.len() + marked.len();
        Some(Excerpt {
            text: [&before, &marked, &after, trail].concat(),
            underline,
        })
    }
}

fn keep_first(text: &str) -> String {
    text.char_indices()
        .nth(CONTEXT)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

fn keep_last(text: &str) -> String {
    text.char_indices().nth_back(CONTEXT).map_or_else(
        || text.to_owned(),
        |(start, _)| format!("…{}", &text[start..]),
    )
}

#[cfg(test)]
mod tests {
    use crate::source::{File, Keys, Reader, yaml};

    fn excerpt(text: &str, key: &'static str) -> String {
        let file = File::of("f.yaml", text);
        let root = yaml::parse(&file).documents.remove(0);
        Reader::new(&file, Keys::Exact)
            .root(&root)
            .get(key)
            .at
            .excerpt()
            .unwrap()
            .text
    }

    #[test]
    fn shows_one_key_and_its_value() {
        assert_eq!(excerpt("name: démo # hunter2\r\n", "name"), "name: démo");
        assert_eq!(
            excerpt(r#"{"a": "hunter2", "name": "x", "b": "hunter2"}"#, "name"),
            r#"… "name": "x""#
        );
        assert_eq!(excerpt("proxy: {a: hunter2}", "proxy"), "proxy: …");
    }

    #[test]
    fn masks_secrets() {
        assert_eq!(
            excerpt("url: http://me:hunter2@proxy", "url"),
            "url: http://me:***@proxy"
        );
        assert_eq!(
            excerpt("pullSecret: hunter2", "pullSecret"),
            "pullSecret: ***"
        );
        assert_eq!(
            excerpt("pullSecret: |\n  hunter2\n", "pullSecret"),
            "pullSecret: …"
        );
    }
}
