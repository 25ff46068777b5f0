//! Groups the tokens of named.conf into statements, which end in `;` and nest in braces.

use std::sync::Arc;

use super::MAX_DEPTH;
use super::conf_tokens::{Token, TokenKind};
use crate::formats::site::Refusal;
use crate::source::Location;

/// Words and blocks, up to a `;`. It has at least one.
#[derive(Debug)]
pub struct Statement {
    pub parts: Vec<Part>,
}

#[derive(Debug)]
pub enum Part {
    Word(Token),
    Block {
        open_at: Location,
        statements: Vec<Statement>,
        close_at: Location,
    },
}

/// A block whose `}` has not come yet.
struct OpenBlock {
    open_at: Location,
    /// The finished statements around the block.
    outer_statements: Vec<Statement>,
    /// The start of the statement that has the block.
    outer_parts: Vec<Part>,
}

impl Statement {
    /// The first word in lower case. It is empty if the statement starts with anything else.
    pub fn keyword(&self) -> String {
        match self.word(0) {
            Some(word) if word.kind == TokenKind::Word => word.text.to_ascii_lowercase(),
            _ => String::new(),
        }
    }

    /// The part at `position`, unless it is a block. The keyword is at 0.
    pub fn word(&self, position: usize) -> Option<&Token> {
        self.parts.get(position)?.word()
    }

    /// The word after the keyword, in lower case.
    pub fn value(&self) -> String {
        let value = self.word(1).map(|word| word.text.to_ascii_lowercase());
        value.unwrap_or_default()
    }

    /// The statements in the first pair of braces.
    pub fn block(&self) -> Option<&[Statement]> {
        self.parts.iter().find_map(Part::statements)
    }

    /// The first word or brace.
    pub fn at(&self) -> &Location {
        self.parts[0].start()
    }

    /// For a statement that ends in a list, all of it. If it has a comment or a quote, either of
    /// which may hold anything, just the keyword.
    pub fn with_its_list(&self) -> Location {
        let at = self.at();
        if let Some(Part::Block { close_at, .. }) = self.parts.last()
            && Arc::ptr_eq(&close_at.file, &at.file)
            && let Some(text) = at.file.text.get(at.offset()..close_at.offset())
            && !["#", "//", "/*", "\""]
                .iter()
                .any(|mark| text.contains(mark))
        {
            let span = at.offset()..close_at.offset() + 1;
            return Location::new(&at.file, span).shown_from(at.offset());
        }
        at.clone()
    }
}

impl Part {
    pub fn word(&self) -> Option<&Token> {
        match self {
            Self::Word(word) => Some(word),
            Self::Block { .. } => None,
        }
    }

    pub fn statements(&self) -> Option<&[Statement]> {
        match self {
            Self::Word(_) => None,
            Self::Block { statements, .. } => Some(statements),
        }
    }

    fn start(&self) -> &Location {
        match self {
            Self::Word(word) => &word.at,
            Self::Block { open_at, .. } => open_at,
        }
    }

    /// The fault of a statement that should end after this part.
    pub fn lacks_semicolon(&self) -> Refusal {
        match self {
            Self::Word(word) => syntax_fault(
                &word.at.clone().without_excerpt(),
                "a `;` is missing on this line",
                "end each statement, and each entry of a list, with `;`",
            ),
            Self::Block { close_at, .. } => {
                syntax_fault(close_at, "a `;` is missing after this `}`", "write `};`")
            }
        }
    }
}

/// Stops at the first fault, as named does.
pub fn parse(tokens: Vec<Token>) -> Result<Vec<Statement>, Box<Refusal>> {
    let mut open_blocks = Vec::new();
    let mut statements = Vec::new();
    let mut parts = Vec::new();
    for token in tokens {
        match token.kind {
            TokenKind::Word | TokenKind::Quoted => parts.push(Part::Word(token)),
            TokenKind::Semicolon if parts.is_empty() => {
                let help = "remove it; in named.conf a comment starts with `//` or `#`";
                return Err(syntax_fault(&token.at, "this `;` ends no statement", help).into());
            }
            TokenKind::Semicolon => statements.push(Statement {
                parts: std::mem::take(&mut parts),
            }),
            TokenKind::Open if open_blocks.len() >= MAX_DEPTH => break,
            TokenKind::Open => open_blocks.push(OpenBlock {
                open_at: token.at,
                outer_statements: std::mem::take(&mut statements),
                outer_parts: std::mem::take(&mut parts),
            }),
            TokenKind::Close => {
                if let Some(last) = parts.last() {
                    return Err(last.lacks_semicolon().into());
                }
                let Some(block) = open_blocks.pop() else {
                    let help = "remove it, or add the `{` that it should close";
                    return Err(syntax_fault(&token.at, "this `}` closes nothing", help).into());
                };
                parts = block.outer_parts;
                parts.push(Part::Block {
                    open_at: block.open_at,
                    statements: std::mem::replace(&mut statements, block.outer_statements),
                    close_at: token.at,
                });
            }
        }
    }
    if let Some(block) = open_blocks.last() {
        let help = "end the block, or the one inside it that is open, with `};`";
        return Err(syntax_fault(&block.open_at, "this `{` is never closed", help).into());
    }
    match parts.last() {
        Some(last) => Err(last.lacks_semicolon().into()),
        None => Ok(statements),
    }
}

pub fn syntax_fault(at: &Location, cause: impl Into<String>, help: impl Into<String>) -> Refusal {
    Refusal::new(&at.named("syntax"), cause, help)
}
