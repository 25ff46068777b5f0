//! Characters that look like a space, or like nothing, and come with text from a wiki or a chat.

use std::fmt;
use std::sync::Arc;

use super::{File, Location, Unreadable};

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

    /// Finds one in a line's indentation, or after its key. YAML may then still parse, and yet lose
    /// that key.
    pub fn fault_in_yaml_layout(file: &Arc<File>) -> Option<Unreadable> {
        let mut line_start = 0;
        for line in file.text.split_inclusive('\n') {
            if let Some(space) = Self::in_layout_of(line) {
                let at = Location::new(file, line_start..line_start);
                let cause =
                    format!("this line holds {space}, which YAML does not take for a space");
                return Some(Unreadable::malformed(at, cause, Self::HELP));
            }
            line_start += line.len();
        }
        None
    }

    fn in_layout_of(line: &str) -> Option<Self> {
        let content = line.trim_start_matches([' ', '-']);
        let after_key = content.split_once(':').map_or("", |(_, value)| value);
        let first_characters = [content, after_key].map(|text| text.chars().next());
        first_characters.into_iter().flatten().find_map(Self::of)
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
