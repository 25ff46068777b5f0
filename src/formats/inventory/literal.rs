//! Python 2's `ast.literal_eval`, through which Ansible passes every INI value.

use super::Value;

pub const MAX_DEPTH: usize = 32;

#[derive(Debug, PartialEq)]
pub enum Fault {
    NotLiteral,
    TooDeep,
}

type Parsed<T> = Result<T, Fault>;

pub fn parse(text: &str) -> Parsed<Value> {
    let mut parser = Parser { rest: text };
    let value = parser.tuple(0, None)?;
    // What follows a whole literal may be a Python comment.
    if parser.is_at(None) {
        Ok(value)
    } else {
        Err(Fault::NotLiteral)
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn is_at(&mut self, end: Option<char>) -> bool {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        self.rest.chars().next().filter(|&next| next != '#') == end
    }

    fn take(&mut self, mark: char) -> bool {
        let is_there = self.is_at(Some(mark));
        self.rest = &self.rest[usize::from(is_there)..];
        is_there
    }

    /// Items with commas between them, and whether there was a comma.
    fn series<T>(
        &mut self,
        end: Option<char>,
        item: impl Fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<(Vec<T>, bool)> {
        let (mut items, mut has_comma) = (Vec::new(), false);
        while !self.is_at(end) {
            items.push(item(self)?);
            if !self.take(',') {
                break;
            }
            has_comma = true;
        }
        if end.is_none_or(|end| self.take(end)) {
            Ok((items, has_comma))
        } else {
            Err(Fault::NotLiteral)
        }
    }

    fn tuple(&mut self, depth: usize, end: Option<char>) -> Parsed<Value> {
        match self.series(end, |parser| parser.value(depth))? {
            (items, _) if items.is_empty() && end.is_none() => Err(Fault::NotLiteral),
            (mut items, false) if items.len() == 1 => Ok(items.remove(0)),
            (items, _) => Ok(Value::List(items.into())),
        }
    }

    fn value(&mut self, depth: usize) -> Parsed<Value> {
        if depth > MAX_DEPTH {
            Err(Fault::TooDeep)
        } else if self.take('(') {
            self.tuple(depth + 1, Some(')'))
        } else if self.take('[') {
            Ok(Value::List(
                self.series(Some(']'), |parser| parser.value(depth + 1))?
                    .0
                    .into(),
            ))
        } else if self.take('{') {
            let entry = |parser: &mut Self| {
                let key = parser.value(depth + 1)?.to_string();
                if parser.take(':') {
                    Ok((key, parser.value(depth + 1)?))
                } else {
                    Err(Fault::NotLiteral)
                }
            };
            Ok(Value::Map(self.series(Some('}'), entry)?.0.into()))
        } else if let Some(mut text) = self.string() {
            text.extend(std::iter::from_fn(|| self.string()));
            Ok(Value::Text(text.into()))
        } else {
            let (word, rest) = self.rest.split_at(
                self.rest
                    .find([' ', '\t', ',', ':', ')', ']', '}', '#'])
                    .unwrap_or(self.rest.len()),
            );
            self.rest = rest;
            constant(word).ok_or(Fault::NotLiteral)
        }
    }

    fn string(&mut self) -> Option<String> {
        let text = self.rest.trim_start_matches([' ', '\t']);
        let plain = text.strip_prefix(['u', 'U', 'b', 'B']).unwrap_or(text);
        let quoted = plain.strip_prefix(['r', 'R']).unwrap_or(plain);
        let quote = ["\"\"\"", "'''", "\"", "'"]
            .into_iter()
            .find(|quote| quoted.starts_with(quote))?;
        let (mut rest, mut value) = (&quoted[quote.len()..], String::new());
        while !rest.starts_with(quote) {
            let mut characters = rest.chars();
            match characters.next()? {
                '\\' if quoted.len() < plain.len() => value.extend(['\\', characters.next()?]),
                '\\' => unescape(&mut characters, &mut value)?,
                other => value.push(other),
            }
            rest = characters.as_str();
        }
        self.rest = &rest[quote.len()..];
        Some(value)
    }
}

fn unescape(characters: &mut std::str::Chars, value: &mut String) -> Option<()> {
    let rest = characters.as_str();
    let octal = rest
        .bytes()
        .take(3)
        .take_while(|byte| (b'0'..=b'7').contains(byte))
        .count();
    let (code, length) = match characters.next()? {
        'x' => (u8::from_str_radix(rest.get(1..3)?, 16).ok()?, 3),
        _ if octal > 0 => (u8::from_str_radix(&rest[..octal], 8).ok()?, octal),
        mark => match "abtnvfr".find(mark) {
            Some(place) => (7 + u8::try_from(place).ok()?, 1),
            None => {
                value.extend(
                    (!"\\'\"".contains(mark))
                        .then_some('\\')
                        .into_iter()
                        .chain([mark]),
                );
                return Some(());
            }
        },
    };
    value.push(code.into());
    *characters = rest[length..].chars();
    Some(())
}

fn constant(word: &str) -> Option<Value> {
    match word {
        "True" | "False" => return Some(Value::Bool(word == "True")),
        "None" => return Some(Value::Null),
        _ => {}
    }
    let unsigned = word.strip_prefix('-').unwrap_or(word);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return None;
    }
    let lower = unsigned.to_ascii_lowercase();
    if lower.contains(['.', 'e']) && !lower.starts_with("0x") {
        return word
            .parse()
            .ok()
            .filter(|float: &f64| float.is_finite())
            .map(Value::Float);
    }
    integer(lower.strip_suffix('l').unwrap_or(&lower))
        .map(|number| Value::Int(if unsigned == word { number } else { -number }))
}

/// With no sign.
pub(super) fn integer(digits: &str) -> Option<i64> {
    crate::source::magnitude(digits)?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_are_python_2s() {
        for (text, shown) in [
            ("3.10", "3.1"),
            ("017", "15"),
            ("-0x10", "-16"),
            ("2e2", "200.0"),
            ("7#note", "7"),
            ("'x' \"y\"", "xy"),
            ("4,5", "[4, 5]"),
            ("(4)", "4"),
            ("{'k': [None, True],}", "{'k': [None, True]}"),
            (r"'\x41\101\q'", r"AA\q"),
            (r"r'\n'", r"\n"),
        ] {
            assert_eq!(parse(text).unwrap().to_string(), shown, "{text}");
        }
        for text in [
            "", "true", "08", "2_0", "{3,4}", "10.0.0.1", "'open", "[1 2]", "x,y", "inf", "#",
        ] {
            assert_eq!(parse(text), Err(Fault::NotLiteral), "{text}");
        }
        assert_eq!(parse(&"[".repeat(9000)), Err(Fault::TooDeep));
    }
}
