//! Finds the names that `sed` replaces, and that have no sure delimiter, such as `BASE_DOMAIN`.
//!
//! Free text may hold the same characters, so ask only about a field that never can.

use super::placeholder::is_name_byte;

/// Alone and in capitals, these name a setting. Any other word, such as `PROD`, is a mistake.
const SETTING_NAMES: [&str; 9] = [
    "BASEDOMAIN",
    "CIDR",
    "CLUSTERID",
    "CLUSTERNAME",
    "DOMAIN",
    "NAME",
    "PROJECTID",
    "REGION",
    "REPLICAS",
];
const FENCES: [&str; 3] = ["__", "@", "%"];

/// Whether `text` holds a name such as `CLUSTER_NAME`, `__domain__` or the `$ID` in `ocp$ID`.
pub fn holds_bare_name(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.any(is_name_in_capitals) || holds_variable(text) || holds_fenced_name(text)
}

/// Whether `text` is such as `x.x.x.x/24` or `10.0.X.0/24`.
pub fn is_masked_address(text: &str) -> bool {
    let parts: Vec<_> = text.split(['.', '/']).collect();
    let is_number = |part: &str| part.parse::<u8>().is_ok();
    matches!(parts.len(), 4 | 5)
        && parts.iter().any(|part| is_mask(part))
        && parts.iter().all(|part| is_mask(part) || is_number(part))
}

/// The length of the name such as `@name@` with which `text` starts, in any letter case.
pub fn fenced_name_length(text: &str) -> Option<usize> {
    let fence = FENCES.into_iter().find(|fence| text.starts_with(fence))?;
    let rest = &text[fence.len()..];
    if !rest.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    for (offset, byte) in rest.bytes().enumerate() {
        if rest[offset..].starts_with(fence) {
            return Some(offset + 2 * fence.len());
        }
        if !is_name_byte(byte) {
            return None;
        }
    }
    None
}

fn is_mask(part: &str) -> bool {
    !part.is_empty() && part.chars().all(|c| "xyzXYZ".contains(c))
}

/// `PROD_1` and `X86_64` have only one word, and so are values.
fn is_name_in_capitals(word: &str) -> bool {
    if word.contains(|c: char| c.is_ascii_lowercase()) {
        return false;
    }
    let parts = word.split('_');
    let words = parts.filter(|part| part.starts_with(|c: char| c.is_ascii_uppercase()));
    words.count() > 1 || SETTING_NAMES.contains(&word)
}

fn holds_variable(text: &str) -> bool {
    let mut after_signs = text.split('$').skip(1);
    after_signs.any(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()))
}

/// The name of a repository may hold `a__b__c`, so a fence counts only at the start of a word.
fn holds_fenced_name(text: &str) -> bool {
    let mut words = text.split(['.', '-', '/', ',', ':']);
    words.any(|word| fenced_name_length(word).is_some())
}
