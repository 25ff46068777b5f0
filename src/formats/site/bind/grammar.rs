//! Finds the statements of named.conf that named refuses whatever they mean: an unknown keyword,
//! two statements with no `;` between them, and a setting that is repeated or misplaced.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::conf_tokens::{Token, TokenKind};
use super::statements::{Part, Statement, syntax_fault};
use crate::diagnostic::prose::{nearest, quote};
use crate::formats::site::{MAX_REFUSALS, Refusal};
use crate::net::parse_range;
use crate::source::Field;

/// The words that start a statement in any version from 9.9 on, less the removed ones.
const KEYWORDS: &str = include_str!("keywords.txt");
/// The words that older versions take, and on which 9.18 stops.
const REMOVED_KEYWORDS: &str = include_str!("removed_keywords.txt");
static ALL_KEYWORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| KEYWORDS.lines().chain(REMOVED_KEYWORDS.lines()).collect());

/// The blocks that hold statements with keywords, and not lists.
const CHECKED_BLOCKS: [&str; 6] = ["channel", "key", "logging", "options", "view", "zone"];
/// The keywords that are also found in the middle of a statement.
const ARGUMENT_WORDS: [&str; 5] = ["dscp", "http", "port", "suffix", "tls"];
/// The usual settings, of those that a block may have only once.
const SINGLE_SETTINGS: [&str; 14] = [
    "allow-query",
    "allow-recursion",
    "allow-transfer",
    "allow-update",
    "directory",
    "dnssec-validation",
    "file",
    "forward",
    "forwarders",
    "logging",
    "match-clients",
    "options",
    "recursion",
    "type",
];

#[derive(Default)]
pub struct GrammarFaults {
    pub refusals: Vec<Refusal>,
    pub removed_options: Vec<Field<String>>,
}

impl GrammarFaults {
    /// `block` is the keyword of the statement that holds `statements`, or empty at the top.
    pub fn check(&mut self, statements: &[Statement], block: &str) {
        let mut seen = HashSet::new();
        for statement in statements {
            if self.refusals.len() >= MAX_REFUSALS {
                return;
            }
            let keyword = statement.keyword();
            if !ALL_KEYWORDS.contains(keyword.as_str()) {
                self.refusals.push(unknown_keyword(statement, block));
                continue;
            }
            if let Some(part) = part_without_semicolon(statement) {
                self.refusals.push(part.lacks_semicolon());
                continue;
            }
            self.check_place(statement, block, &mut seen);
            if CHECKED_BLOCKS.contains(&keyword.as_str()) {
                self.check(statement.block().unwrap_or_default(), &keyword);
            }
        }
    }

    /// `seen` has the keywords that came earlier in the block.
    fn check_place(&mut self, statement: &Statement, block: &str, seen: &mut HashSet<String>) {
        let keyword = statement.keyword();
        let at = statement.at().named(&keyword);
        let is_first = seen.insert(keyword.clone());
        if !is_first && SINGLE_SETTINGS.contains(&keyword.as_str()) {
            let cause = format!("`{keyword}` is given twice");
            let help = "merge the two, or remove one";
            self.refusals.push(Refusal::new(&at, cause, help));
        }
        let is_section = ["acl", "options", "view", "zone"].contains(&keyword.as_str());
        if is_section && ["options", "zone"].contains(&block) {
            let cause = format!("`{keyword}` is inside `{block}`");
            let help = format!("move it below the `}};` that ends `{block}`");
            self.refusals.push(Refusal::new(&at, cause, help));
        }
        if is_first && REMOVED_KEYWORDS.lines().any(|removed| removed == keyword) {
            self.removed_options.push(Field::new(keyword, at));
        }
    }
}

/// The word may be the stray rest of a key, so it is shown only if it is nearly a keyword.
fn unknown_keyword(statement: &Statement, block: &str) -> Refusal {
    let word = statement.keyword();
    if block != "key"
        && let Some(meant) = nearest(&word, KEYWORDS.lines())
    {
        let cause = format!("BIND has no option {}", quote(&word));
        return syntax_fault(statement.at(), cause, format!("write `{meant}`"));
    }
    let refusal = syntax_fault(
        &statement.at().clone().without_excerpt(),
        "a statement on this line starts with a word that is not an option of BIND",
        "correct it or remove it; `named-checkconf` shows whether your version takes it",
    );
    let is_keyword_character = |c: char| c.is_ascii_alphanumeric() || c == '-';
    if word.starts_with(char::is_alphabetic) && word.chars().all(is_keyword_character) {
        return refusal.by_some_versions();
    }
    refusal
}

/// The part after which a further statement starts, or a further entry of a list.
fn part_without_semicolon(statement: &Statement) -> Option<&Part> {
    let keyword = statement.keyword();
    // Its block is followed by settings of its own.
    if keyword == "response-policy" {
        return None;
    }
    let ends_with_block = CHECKED_BLOCKS.contains(&keyword.as_str()) || keyword == "acl";
    for pair in statement.parts[1..].windows(2) {
        let is_past_end = ends_with_block && pair[0].statements().is_some();
        if is_past_end || pair[1].word().is_some_and(starts_statement) {
            return Some(&pair[0]);
        }
    }
    let entries = statement.block()?;
    let entry = entries.iter().find(|entry| has_two_addresses(entry))?;
    entry.parts.first()
}

fn starts_statement(word: &Token) -> bool {
    let text = word.text.to_ascii_lowercase();
    word.kind == TokenKind::Word
        && ALL_KEYWORDS.contains(text.as_str())
        && !ARGUMENT_WORDS.contains(&text.as_str())
}

fn has_two_addresses(entry: &Statement) -> bool {
    let is_address = |word: &Token| parse_range(word.text.trim_end_matches(',')).is_some();
    entry.word(0).is_some_and(is_address) && entry.word(1).is_some_and(is_address)
}
