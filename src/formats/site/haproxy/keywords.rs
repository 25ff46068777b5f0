//! The words that HAProxy knows, and the refusal of one that it does not.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use super::line::Line;
use crate::diagnostic::prose::{self, quote};
use crate::formats::site::Refusal;

/// For each list in keywords.txt, its words and whether each takes a value.
static LISTS: LazyLock<HashMap<&str, BTreeMap<&str, bool>>> = LazyLock::new(|| {
    let mut lists = HashMap::<_, BTreeMap<_, _>>::new();
    let mut heading = "";
    for line in include_str!("keywords.txt").lines() {
        if line.starts_with('[') {
            heading = line.trim_matches(['[', ']']);
        } else if !line.starts_with('#') {
            for word in line.split_whitespace() {
                let list = lists.entry(heading).or_default();
                list.insert(word.trim_end_matches('='), word.ends_with('='));
            }
        }
    }
    lists
});

/// One list of keywords.txt.
#[derive(Clone, Copy)]
pub struct Keywords {
    heading: &'static str,
    /// What a message calls one of the words.
    noun: &'static str,
}

pub const SECTIONS: Keywords = Keywords::new("sections", "kind of section");
pub const GLOBAL: Keywords = Keywords::new("global", "keyword of the `global` section");
pub const PROXY: Keywords = Keywords::new("proxy", "keyword of this kind of section");
pub const REMOVED: Keywords = Keywords::new("removed", "keyword");
pub const OPTIONS: Keywords = Keywords::new("option", "`option`");
pub const TIMEOUTS: Keywords = Keywords::new("timeout", "`timeout`");
pub const ALGORITHMS: Keywords = Keywords::new("balance", "algorithm for `balance`");
pub const MODES: Keywords = Keywords::new("mode", "`mode`");
pub const BIND: Keywords = Keywords::new("bind", "option of `bind`");
pub const SERVER: Keywords = Keywords::new("server", "option of `server`");

impl Keywords {
    const fn new(heading: &'static str, noun: &'static str) -> Self {
        Self { heading, noun }
    }

    pub fn has(self, word: &str) -> bool {
        LISTS[self.heading].contains_key(without_arguments(word))
    }

    pub fn takes_value(self, word: &str) -> bool {
        LISTS[self.heading].get(without_arguments(word)) == Some(&true)
    }

    pub fn nearest(self, word: &str) -> Option<&'static str> {
        prose::nearest(word, LISTS[self.heading].keys().copied())
    }

    /// For the word at `index`, which is not in this list. It is shown only if it is close to a
    /// keyword, because it may be the stray rest of a line with a password.
    pub fn refusal(self, line: &Line, index: usize) -> Refusal {
        let word = line.word(index);
        let at = line.at(index);
        let noun = self.noun;
        if let Some(refusal) = stray_text(line, index) {
            return refusal;
        }
        if index == 0 && (SERVER.has(word) || PROXY.has(word) || GLOBAL.has(word)) {
            let cause = format!("{} is not a valid {noun}", quote(word));
            return Refusal::new(
                &at,
                cause,
                "move it to the line or section where it belongs",
            );
        }
        if let Some(meant) = self.nearest(word) {
            let cause = format!("{} is not a valid {noun}", quote(word));
            return Refusal::new(&at, cause, format!("write `{meant}`"));
        }
        let refusal = Refusal::new(
            &at.without_excerpt(),
            format!("the word here is not a known {noun}"),
            "correct or remove it; `haproxy -c -f FILE` tests the file",
        );
        if looks_like_keyword(word) {
            refusal.by_some_versions()
        } else {
            refusal
        }
    }
}

/// Whether another version or edition of HAProxy could have this word.
pub fn looks_like_keyword(word: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_.".contains(c);
    word.contains(|c: char| c.is_ascii_lowercase()) && word.chars().all(is_allowed)
}

/// Names what people copy from a web page or bring from a shell script.
pub fn stray_text(line: &Line, index: usize) -> Option<Refusal> {
    let word = line.word(index);
    let inside_brackets = word.trim_matches(['<', '>', '(', ')']);
    let is_call_out = word.len() <= 4 && inside_brackets != word;
    if is_call_out && inside_brackets.parse::<u8>().is_ok() {
        let cause = "a call-out of the documentation, such as `<1>`, was left in";
        return Some(Refusal::new(&line.at(index), cause, "remove it"));
    }
    if word == "\\" {
        let cause = "a line cannot be continued with `\\`";
        return Some(Refusal::new(&line.at(index), cause, "join the two lines"));
    }
    if word.contains('\u{a0}') {
        return Some(Refusal::new(
            &line.at(index).without_excerpt(),
            "a no-break space stands in place of a blank",
            "replace each no-break space (U+00A0) with an ordinary one",
        ));
    }
    None
}

/// `hdr` of `hdr(host)`.
fn without_arguments(word: &str) -> &str {
    word.split('(').next().unwrap_or(word)
}
