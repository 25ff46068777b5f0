//! Random typos, of the kinds that people and templates make.

use std::ops::Range;

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::{SECRET, URL_WITH_SECRET};

const PUNCTUATION: &[&str] = &[
    "", "\n", "\t", " ", "'", "\"", "[", "{", "#", ": ", "é", "\0",
];

const WHITE_SPACE: &[&str] = &[
    "\u{a0}", "\u{2003}", "\u{3000}", "\u{200b}", "\t", "  ", " ", "\r", "\n", "\n    ", "",
];

const PLACEHOLDERS: &[&str] = &[
    "{{ .Values.name }}",
    "{{ .Values.name }}-x",
    "'{{ name }}'",
    "${NAME}",
    "[${NAME}]",
    "<name>",
];

const KEY_TYPOS: &[KeyTypo] = &[
    KeyTypo::LostLetter,
    KeyTypo::DoubledLetter,
    KeyTypo::WrongLetter,
    KeyTypo::SwappedLetters,
];

/// Stands for `URL_WITH_SECRET` while a text is damaged. A URL that lost its `@` or its `:` would
/// no longer say which part is the password.
const URL_STAND_IN: &str = "\u{1}";

/// One typo.
#[derive(Debug, Clone)]
pub struct Damage {
    /// Chooses among the places in a text where this kind of typo can be made.
    place: Index,
    kind: DamageKind,
}

#[derive(Debug, Clone, Copy)]
enum DamageKind {
    /// This text replaces a quote, a brace, a comma, a space or a line end.
    Punctuation(&'static str),
    /// This text replaces a space or a line end.
    WhiteSpace(&'static str),
    /// This text replaces a word of a value.
    Placeholder(&'static str),
    Key(KeyTypo),
}

#[derive(Debug, Clone, Copy)]
enum KeyTypo {
    LostLetter,
    DoubledLetter,
    WrongLetter,
    SwappedLetters,
}

/// Up to three typos. At most one is in a key, because a name that is changed further no longer
/// marks a secret.
pub fn damages() -> impl Strategy<Value = Vec<Damage>> {
    let in_key = damage(select(KEY_TYPOS).prop_map(DamageKind::Key));
    let elsewhere = prop_oneof![
        damage(select(PUNCTUATION).prop_map(DamageKind::Punctuation)),
        damage(select(WHITE_SPACE).prop_map(DamageKind::WhiteSpace)),
        damage(select(PLACEHOLDERS).prop_map(DamageKind::Placeholder)),
    ];

    let at_most_one_in_key = prop::option::of(in_key);
    let at_most_two_elsewhere = prop::collection::vec(elsewhere, 0..3);
    (at_most_one_in_key, at_most_two_elsewhere)
        .prop_map(|(in_key, elsewhere)| in_key.into_iter().chain(elsewhere).collect())
}

fn damage(kind: impl Strategy<Value = DamageKind>) -> impl Strategy<Value = Damage> {
    (any::<Index>(), kind).prop_map(|(place, kind)| Damage { place, kind })
}

/// `text` with each of the typos for which it has a place.
pub fn apply(damages: &[Damage], text: &str) -> String {
    let mut text = text.replace(URL_WITH_SECRET, URL_STAND_IN);
    for damage in damages {
        let places = damage.kind.places_in(&text);
        if places.is_empty() {
            continue;
        }
        let place = damage.place.get(&places).clone();
        let replacement = damage.kind.replacement_for(&text[place.clone()]);
        text.replace_range(place, &replacement);
    }
    text.replace(URL_STAND_IN, URL_WITH_SECRET)
}

impl DamageKind {
    fn places_in(self, text: &str) -> Vec<Range<usize>> {
        match self {
            Self::Punctuation(_) => places_of(&['\n', ' ', '"', '\'', '{', '}', ','], text),
            Self::WhiteSpace(_) => places_of(&['\n', ' '], text),
            Self::Placeholder(_) => words_of_values(text),
            Self::Key(_) => letter_pairs_of_keys(text),
        }
    }

    fn replacement_for(self, original: &str) -> String {
        match self {
            Self::Punctuation(text) | Self::WhiteSpace(text) | Self::Placeholder(text) => {
                text.to_owned()
            }
            Self::Key(typo) => typo.applied_to(original),
        }
    }
}

impl KeyTypo {
    fn applied_to(self, letter_pair: &str) -> String {
        let (first, second) = letter_pair.split_at(1);
        match self {
            Self::LostLetter => second.to_owned(),
            Self::DoubledLetter => format!("{first}{first}{second}"),
            Self::WrongLetter => format!("x{second}"),
            Self::SwappedLetters => format!("{second}{first}"),
        }
    }
}

fn places_of(characters: &[char], text: &str) -> Vec<Range<usize>> {
    text.match_indices(characters)
        .map(|(start, _)| start..start + 1)
        .collect()
}

fn words_of_values(text: &str) -> Vec<Range<usize>> {
    let mut words = words(text);
    words.retain(|word| !is_key(word, text));
    words
}

/// Each two letters that follow one another in a key.
fn letter_pairs_of_keys(text: &str) -> Vec<Range<usize>> {
    let mut pairs = Vec::new();
    for word in words(text) {
        if is_key(&word, text) {
            for start in word.start..word.end - 1 {
                pairs.push(start..start + 2);
            }
        }
    }
    pairs
}

fn is_key(word: &Range<usize>, text: &str) -> bool {
    let after_word = text[word.end..].trim_start_matches(['"', '\'']);
    after_word.starts_with([':', '='])
}

/// Where each word of two or more letters is, except for the secret.
fn words(text: &str) -> Vec<Range<usize>> {
    let mut words = Vec::new();
    let mut start = 0;
    for piece in text.split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        if word.len() > 1 && word != SECRET {
            words.push(start..start + word.len());
        }
        start += piece.len();
    }
    words
}

fn is_separator(character: char) -> bool {
    !character.is_ascii_alphanumeric() && !"_-.".contains(character)
}
