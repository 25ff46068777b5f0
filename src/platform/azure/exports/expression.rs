//! Parses the expression language of ARM templates: calls, literals, `.member` and `[index]`.

const MAX_DEPTH: usize = 64;

#[derive(Debug, PartialEq)]
pub enum Expression {
    Text(String),
    Number(f64),
    /// The name is in lower case, as the language ignores case.
    Call(String, Vec<Self>),
    Member(Box<Self>, Box<Self>),
}

/// `text` is what stands between the brackets.
pub fn parse(text: &str) -> Option<Expression> {
    let mut parser = Parser(text);
    parser.expression(0).filter(|_| parser.0.trim().is_empty())
}

/// Holds what is left to read.
struct Parser<'t>(&'t str);

impl<'t> Parser<'t> {
    fn expression(&mut self, mut depth: usize) -> Option<Expression> {
        let mut value = self.operand(depth)?;
        loop {
            depth += 1;
            let member = if self.eat('.') {
                Expression::Text(self.word()?.to_owned())
            } else if self.eat('[') {
                self.expression(depth).filter(|_| self.eat(']'))?
            } else {
                return Some(value);
            };
            value = Some(Expression::Member(value.into(), member.into()))
                .filter(|_| depth < MAX_DEPTH)?;
        }
    }

    fn operand(&mut self, depth: usize) -> Option<Expression> {
        if self.eat('\'') {
            return self.text();
        }
        let word = self.word().filter(|_| depth < MAX_DEPTH)?;
        if !self.eat('(') {
            return word
                .parse::<i32>()
                .ok()
                .map(|number| Expression::Number(number.into()));
        }
        let mut arguments = Vec::new();
        while !self.eat(')') {
            if !arguments.is_empty() && !self.eat(',') {
                return None;
            }
            arguments.push(self.expression(depth + 1)?);
        }
        Some(Expression::Call(word.to_ascii_lowercase(), arguments))
    }

    /// A quote is written as two.
    fn text(&mut self) -> Option<Expression> {
        let mut text = String::new();
        loop {
            let (piece, rest) = self.0.split_once('\'')?;
            text += piece;
            self.0 = rest.strip_prefix('\'').unwrap_or(rest);
            if self.0.len() == rest.len() {
                return Some(Expression::Text(text));
            }
            text.push('\'');
        }
    }

    fn word(&mut self) -> Option<&'t str> {
        let rest = self.0.trim_start();
        let word;
        (word, self.0) = rest.split_at(
            rest.find(|c: char| !c.is_alphanumeric() && !"_-$".contains(c))
                .unwrap_or(rest.len()),
        );
        Some(word).filter(|word| !word.is_empty())
    }

    fn eat(&mut self, token: char) -> bool {
        self.0
            .trim_start()
            .strip_prefix(token)
            .map(|rest| self.0 = rest)
            .is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::Expression::*;
    use super::*;

    #[test]
    fn reads_calls_members_and_quotes() {
        let call = Call("concat".into(), vec![Text("it's".into()), Number(-1.0)]);
        assert_eq!(
            parse(" Concat ( 'it''s', -1 ).a"),
            Some(Member(call.into(), Text("a".into()).into()))
        );
    }

    #[test]
    fn no_text_makes_it_panic() {
        assert_eq!(parse(&"a(".repeat(100_000)), None);
        assert_eq!(parse(&format!("a(){}", ".b".repeat(100_000))), None);
        crate::testing::check_property(2000, "[a1é'(),.\\[\\] -]{0,12}", |text| {
            drop(parse(&text))
        });
    }
}
