//! Small pieces of English that messages share.

use std::fmt::Display;

use crate::source::Shown;

const LISTED: usize = 12;
const BULLETS: usize = 30;
const QUOTED: usize = 100;

/// The user's text in backticks, masked, on one line and cut to a readable length.
pub fn quote(text: &str) -> String {
    let text = Shown::new(text);
    let kept: String = text.chars().take(QUOTED).collect();
    format!(
        "`{}{}`",
        printable(&kept),
        if kept.len() < text.len() { "…" } else { "" }
    )
}

/// Spells out whatever a terminal would act on or would not show.
pub fn printable(text: &str) -> String {
    let unseen = |c: char| {
        c.is_control()
            || matches!(c, '\u{a0}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
            // XML forbids these two.
            || matches!(c, '\u{fffe}' | '\u{ffff}')
    };
    if text
        .bytes()
        .all(|byte| byte == b' ' || byte.is_ascii_graphic())
    {
        return text.to_owned();
    }
    text.chars()
        .fold(String::with_capacity(text.len()), |mut shown, c| {
            if unseen(c) {
                shown.extend(c.escape_default())
            } else {
                shown.push(c)
            }
            shown
        })
}

/// `a, b and c`, with a long tail folded to a count.
pub fn and<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    list(items, "and")
}

pub fn or<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    list(items, "or")
}

fn list<T: Display>(items: impl IntoIterator<Item = T>, word: &str) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items
        .by_ref()
        .take(LISTED)
        .map(|item| item.to_string())
        .collect();
    shown.extend(
        Some(items.count())
            .filter(|&rest| rest > 0)
            .map(|rest| format!("{rest} more")),
    );
    match shown.split_last() {
        Some((last, before)) if !before.is_empty() => {
            format!("{} {word} {last}", before.join(", "))
        }
        _ => shown.concat(),
    }
}

/// Each item on a line of its own, with a long tail folded to a count.
pub fn bullets<T: Display>(
    items: impl ExactSizeIterator<Item = T>,
) -> impl Iterator<Item = String> {
    let rest = items
        .len()
        .checked_sub(BULLETS)
        .filter(|&rest| rest > 0)
        .map(|rest| format!("\n- and {rest} more"));
    items
        .take(BULLETS)
        .map(|item| format!("\n- {item}"))
        .chain(rest)
}

/// `1 error`, `2 errors`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The candidate that `text` is probably a slip for. Letter case and separators count for nothing.
pub fn nearest<'a>(text: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |text: &str| {
        text.chars()
            .take(QUOTED)
            .filter(|c| c.is_alphanumeric())
            .collect::<String>()
            .to_lowercase()
    };
    let text = plain(text);
    let distances = candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&text, &plain(candidate)), candidate));
    let (distance, best) = distances.min_by_key(|&(distance, _)| distance)?;
    (distance <= (text.len() / 4).min(4)).then_some(best)
}

/// The values of each key, in the order in which the keys first come, so that one line can stand for many.
pub fn gather<K: Ord + Clone, V>(pairs: impl Iterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let (mut groups, mut places) = (Vec::new(), std::collections::BTreeMap::new());
    for (key, value) in pairs {
        let place = *places.entry(key.clone()).or_insert(groups.len());
        groups.extend((place == groups.len()).then(|| (key, Vec::new())));
        groups[place].1.push(value);
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_slips_and_nothing_far_fetched() {
        let known = ["httpProxy", "httpsProxy", "noProxy", "fips"];
        assert_eq!(
            ["no_proxy", "HTTPS_PROXY", "htpProxy", "colour"].map(|text| nearest(text, known)),
            [Some("noProxy"), Some("httpsProxy"), Some("httpProxy"), None]
        );
    }

    #[test]
    fn folds_long_lists() {
        assert_eq!(and(1..=3), "1, 2 and 3");
        assert!(and(1..=20).ends_with("12 and 8 more"));
    }

    #[test]
    fn disarms_escapes() {
        assert_eq!(quote("a\x1b[2J\n"), "`a\\u{1b}[2J\\n`");
    }
}
