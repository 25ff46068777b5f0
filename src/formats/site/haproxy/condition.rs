//! Reads what follows `if` or `unless`.

use super::context::Context;
use super::line::Line;
use super::section::is_valid_name;
use super::{Section, Test, acl};
use crate::diagnostic::prose::quote;
use crate::formats::site::Refusal;

#[derive(Debug, Clone)]
pub struct Condition {
    /// It is written with `unless`.
    pub is_negated: bool,
    /// All the terms of one alternative must hold.
    pub alternatives: Vec<Vec<Term>>,
}

#[derive(Debug, Clone)]
pub struct Term {
    pub is_negated: bool,
    pub operand: Operand,
}

#[derive(Debug, Clone)]
pub enum Operand {
    /// The name of one of the section's ACLs.
    Acl(String),
    Inline(Box<Test>),
}

/// Reads `line` from `start`, where it has `if` or `unless`, or has ended. Returns `None` if
/// HAProxy refuses it.
pub fn read(
    section: &Section,
    line: &Line,
    start: usize,
    context: &mut Context,
) -> Option<Condition> {
    if start < line.len() && !["if", "unless"].contains(&line.word(start)) {
        let cause = "a condition must start with `if` or `unless`";
        context.refuse_word(
            line,
            0,
            cause,
            "add the word, or remove the rest of the line",
        );
        return None;
    }
    let mut alternatives = Vec::new();
    let mut terms = Vec::new();
    let mut is_negated = false;
    let mut index = start + 1;
    while index < line.len() {
        let word = line.word(index).trim_start_matches('!');
        let exclamation_marks = line.word(index).len() - word.len();
        is_negated ^= exclamation_marks % 2 == 1;
        if word == "||" || word.eq_ignore_ascii_case("or") {
            alternatives.push(std::mem::take(&mut terms));
        } else if !word.is_empty() {
            let operand = if word == "{" {
                let end = closing_brace(line, index, context)?;
                let test = acl::read(line, index + 1..end, context);
                index = end;
                Operand::Inline(Box::new(test))
            } else {
                named_acl(section, line, index, context)?
            };
            terms.push(Term {
                is_negated: std::mem::take(&mut is_negated),
                operand,
            });
        }
        index += 1;
    }
    alternatives.push(terms);
    Some(Condition {
        is_negated: line.word(start) == "unless",
        alternatives,
    })
}

fn closing_brace(line: &Line, opening: usize, context: &mut Context) -> Option<usize> {
    let end = line.find(opening, &["}"]);
    if end.is_none() {
        let help = "close it with a blank and then `}`";
        context.refuse_word(line, 0, "a `{` is never closed", help);
    }
    end
}

fn named_acl(
    section: &Section,
    line: &Line,
    index: usize,
    context: &mut Context,
) -> Option<Operand> {
    let name = line.word(index).trim_start_matches('!');
    if section.acls.contains_key(name) {
        return Some(Operand::Acl(name.to_owned()));
    }
    if let Some(test) = acl::predefined(name, line) {
        return Some(Operand::Inline(Box::new(test)));
    }
    // The ACL may be on a line that could not be followed.
    if section.settings.doubt.is_some() {
        return None;
    }
    // Beside braces, the word may be a value that has slipped out of them, such as a token.
    let has_braces = (0..line.len()).any(|index| line.word(index).contains(['{', '}']));
    let help = "define it with `acl` above this line, in the same section";
    let refusal = if name.starts_with('{') {
        let help = "write a blank on each side of `{` and of `}`";
        Refusal::new(&line.at(0), "`{` is not followed by a blank", help)
    } else if has_braces || !is_valid_name(name) {
        let at = line.at(index).without_excerpt();
        Refusal::new(&at, "the word here is not a defined ACL", help)
    } else {
        let cause = format!("the ACL {} is not defined", quote(name));
        Refusal::new(&line.at(index), cause, help)
    };
    context.refuse(line, refusal);
    None
}
