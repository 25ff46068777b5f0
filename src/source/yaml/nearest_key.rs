//! Names the key that comes before a syntax error, because such an error has no excerpt.

use super::go_scanner::{self, Entry};
use crate::diagnostic::prose::quote;
use crate::source::secret;

/// In bytes. Anything longer is more likely a value that has lost its place.
const LONGEST_KEY: usize = 64;
/// The keys under which a Secret or a ConfigMap holds whole files.
const DATA_SECTIONS: [&str; 3] = ["data", "stringData", "binaryData"];

/// Adds the last key before `offset` to `cause`, as in "unclosed quote (after `proxy.noProxy`)".
pub(super) fn with_nearest_key(cause: &str, text: &str, offset: usize) -> String {
    let path = path_before(text, offset);
    if path.is_empty() {
        return cause.to_owned();
    }
    format!("{cause} (after {})", quote(&path))
}

/// In a broken file, part of a secret can look like a key. So the path ends at a key that holds a
/// secret or a file, and before anything that is not an ordinary name.
pub(super) fn path_before(text: &str, offset: usize) -> String {
    let mut path = String::new();
    // An index is shown only if a key follows it.
    let mut indices = String::new();
    let mut is_in_data_section = false;
    for collection in go_scanner::scan_until(text, offset).open {
        let written = match collection.entry {
            Entry::Key(range) => text.get(range).unwrap_or_default(),
            Entry::Item(index) => {
                indices += &format!("[{index}]");
                continue;
            }
        };
        let key = written.trim_matches(['"', '\'']);
        if !is_ordinary_name(key) {
            break;
        }
        path += &std::mem::take(&mut indices);
        if !path.is_empty() {
            path.push('.');
        }
        path += key;
        if is_in_data_section || secret::is_secret_name(key) {
            break;
        }
        is_in_data_section = DATA_SECTIONS.contains(&key);
    }
    path
}

fn is_ordinary_name(key: &str) -> bool {
    let is_name_character = |c: char| c.is_ascii_alphanumeric() || "._-/".contains(c);
    (1..=LONGEST_KEY).contains(&key.len())
        && key.chars().all(is_name_character)
        && !secret::looks_generated(key)
}

#[cfg(test)]
mod tests {
    use super::path_before;

    /// `^` marks the place of the error.
    fn path_at_mark(text: &str) -> String {
        path_before(&text.replace('^', ""), text.find('^').unwrap())
    }

    #[test]
    fn names_the_last_key_with_its_parents() {
        for (text, path) in [
            ("^a: 1", ""),
            ("a:\n  b: 1\n^c", "a.b"),
            ("a:\n- b: 1\n- c: ^*", "a[1].c"),
            ("a:\n- b: 1\nc:\n  - ^*", "c"),
            ("{\"a\": [1, {\"b\": 2 ^\"c\": 3}]}", "a[1].b"),
            ("a: 1\n---\n^*", ""),
        ] {
            assert_eq!(path_at_mark(text), path, "{text}");
        }
    }

    #[test]
    fn never_names_what_may_be_part_of_a_secret() {
        for (text, path) in [
            ("a: |\n  hidden: 1\n^*", "a"),
            ("a: 'x\n  hidden: 1' ^*", "a"),
            ("a: hidden: ^*", "a"),
            ("a:\n  password hidden: ^*", "a"),
            ("a:\n  passwordMadeUp7xW9k: ^*", "a"),
            ("a:\n  password\n  hidden: ^*", "a"),
            ("pullSecret: {\"hidden\": ^*", "pullSecret"),
            ("stringData:\n  users:\n    hidden: ^*", "stringData.users"),
        ] {
            assert_eq!(path_at_mark(text), path, "{text}");
        }
    }
}
