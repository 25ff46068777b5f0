//! Characters that look like a space, or like nothing, and come with text from a wiki or a chat.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct OddSpace(char);

impl OddSpace {
    pub const HELP: &str = "replace each one with an ordinary space, or remove it; \
                            `grep -nP '[^\\x00-\\x7F]' FILE` finds them";

    pub fn of(character: char) -> Option<Self> {
        name_of(character).is_some().then_some(Self(character))
    }

    pub fn first_in(text: &str) -> Option<Self> {
        text.chars().find_map(Self::of)
    }
}

/// Such as "a no-break space (U+00A0)".
impl fmt::Display for OddSpace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = name_of(self.0).unwrap_or_default();
        write!(f, "{name} (U+{:04X})", u32::from(self.0))
    }
}

fn name_of(c: char) -> Option<&'static str> {
    match c {
        '\u{a0}' | '\u{2007}' | '\u{202f}' => Some("a no-break space"),
        '\u{200b}' | '\u{2060}' | '\u{feff}' => Some("a zero-width space"),
        '\u{2000}'..='\u{200a}' | '\u{3000}' => Some("a typographic space"),
        _ => None,
    }
}
