//! Parses the expression language of ARM templates: calls, literals, `.member` and `[index]`.

/// Deeper nesting could overflow the stack.
const MAX_DEPTH: usize = 64;

#[derive(Debug, PartialEq)]
pub enum ArmExpression {
    Text(String),
    Number(f64),
    Call {
        /// In lower case, as the language ignores case.
        function: String,
        arguments: Vec<Self>,
    },
    /// `container.key` or `container[key]`.
    Member {
        container: Box<Self>,
        key: Box<Self>,
    },
}

/// `text` is what stands between the square brackets.
pub fn parse(text: &str) -> Option<ArmExpression> {
    let mut parser = ArmParser { rest: text };
    let expression = parser.expression(0)?;
    if !parser.rest.trim().is_empty() {
        return None;
    }
    Some(expression)
}

struct ArmParser<'t> {
    /// The text that is left to read.
    rest: &'t str,
}

impl<'t> ArmParser<'t> {
    /// Reads an operand, and any members that follow it.
    fn expression(&mut self, mut depth: usize) -> Option<ArmExpression> {
        let mut expression = self.operand(depth)?;
        loop {
            depth += 1;
            let key = if self.skip('.') {
                ArmExpression::Text(self.word()?.to_owned())
            } else if self.skip('[') {
                self.index(depth)?
            } else {
                return Some(expression);
            };
            if depth >= MAX_DEPTH {
                return None;
            }
            expression = ArmExpression::Member {
                container: Box::new(expression),
                key: Box::new(key),
            };
        }
    }

    /// Reads what follows a `[`.
    fn index(&mut self, depth: usize) -> Option<ArmExpression> {
        let index = self.expression(depth)?;
        if self.skip(']') { Some(index) } else { None }
    }

    /// Reads a string, a number or a call.
    fn operand(&mut self, depth: usize) -> Option<ArmExpression> {
        if self.skip('\'') {
            return self.string().map(ArmExpression::Text);
        }
        if depth >= MAX_DEPTH {
            return None;
        }
        let word = self.word()?;
        if !self.skip('(') {
            let number: i32 = word.parse().ok()?;
            return Some(ArmExpression::Number(number.into()));
        }

        let mut arguments = Vec::new();
        while !self.skip(')') {
            if !arguments.is_empty() && !self.skip(',') {
                return None;
            }
            arguments.push(self.expression(depth + 1)?);
        }
        Some(ArmExpression::Call {
            function: word.to_ascii_lowercase(),
            arguments,
        })
    }

    /// Reads what follows an opening quote. A quote inside the string is written as two.
    fn string(&mut self) -> Option<String> {
        let mut text = String::new();
        loop {
            let (piece, after_quote) = self.rest.split_once('\'')?;
            text += piece;
            let Some(after_second_quote) = after_quote.strip_prefix('\'') else {
                self.rest = after_quote;
                return Some(text);
            };
            text.push('\'');
            self.rest = after_second_quote;
        }
    }

    fn word(&mut self) -> Option<&'t str> {
        let text = self.rest.trim_start();
        let ends_word = |c: char| !c.is_alphanumeric() && !"_-$".contains(c);
        let (word, rest) = text.split_at(text.find(ends_word).unwrap_or(text.len()));
        self.rest = rest;
        if word.is_empty() { None } else { Some(word) }
    }

    /// Moves past `token` if it comes next, and returns whether it did.
    fn skip(&mut self, token: char) -> bool {
        let Some(rest) = self.rest.trim_start().strip_prefix(token) else {
            return false;
        };
        self.rest = rest;
        true
    }
}

#[cfg(test)]
mod tests {
    use super::ArmExpression::{Call, Member, Number, Text};
    use super::parse;
    use crate::testing::check_property;

    #[test]
    fn reads_calls_members_and_quotes() {
        let call = Call {
            function: "concat".into(),
            arguments: vec![Text("it's".into()), Number(-1.0)],
        };
        let member = Member {
            container: Box::new(call),
            key: Box::new(Text("a".into())),
        };
        assert_eq!(parse(" Concat ( 'it''s', -1 ).a"), Some(member));
    }

    #[test]
    fn refuses_deep_nesting() {
        assert_eq!(parse(&"a(".repeat(100_000)), None);
        assert_eq!(parse(&format!("a(){}", ".b".repeat(100_000))), None);
    }

    #[test]
    fn no_text_makes_it_panic() {
        check_property(2000, "[a1é'(),.\\[\\] -]{0,12}", |text| drop(parse(&text)));
    }
}
