//! Finds two noProxy entries that were run together, and puts the comma back between them.

use std::net::IpAddr;

/// Names in these domains have an address in front on purpose.
const DOMAINS_WITH_ADDRESSES: [&str; 4] = ["nip.io", "sslip.io", "xip.io", "in-addr.arpa"];

/// Returns `text` with a comma added, if it starts or ends with an address that touches another
/// entry. The longest such address is taken.
pub(super) fn insert_beside_address(text: &str) -> Option<String> {
    if DOMAINS_WITH_ADDRESSES
        .iter()
        .any(|domain| text.ends_with(domain))
    {
        return None;
    }
    let splits = (1..text.len()).filter_map(|offset| text.split_at_checked(offset));
    for (first, second) in splits.clone().rev() {
        if is_address(first) && looks_like_entry(second) {
            return Some(format!("{first},{second}"));
        }
    }
    for (first, second) in splits {
        if looks_like_entry(first) && is_address(second) {
            return Some(format!("{first},{second}"));
        }
    }
    None
}

fn is_address(text: &str) -> bool {
    text.parse::<IpAddr>().is_ok()
}

fn looks_like_entry(text: &str) -> bool {
    let has_letter = text.contains(|c: char| c.is_ascii_alphabetic());
    is_address(text) || (has_letter && !text.starts_with('-'))
}

/// Returns `text` with a comma added, if another name follows what looks like the end of a name.
pub(super) fn insert_between_names(text: &str) -> Option<String> {
    let offset = offset_after(text, ".cluster.local")
        .or_else(|| offset_before_localhost(text))
        .or_else(|| offset_between_com_and_domain(text))
        .or_else(|| offset_after_repeated_domain(text))?;
    let (first, second) = text.split_at_checked(offset)?;
    Some(format!("{first},{second}"))
}

/// The offset after the first `ending` in `text`, if more than one character follows it.
fn offset_after(text: &str, ending: &str) -> Option<usize> {
    let end = text.find(ending)? + ending.len();
    if end + 1 < text.len() {
        Some(end)
    } else {
        None
    }
}

/// Finds the gap in `example.comlocalhost`.
fn offset_before_localhost(text: &str) -> Option<usize> {
    let first = text.strip_suffix("localhost")?;
    if first.ends_with(|c: char| c.is_ascii_alphanumeric()) {
        Some(first.len())
    } else {
        None
    }
}

/// Finds the gap in `example.com.corp.example.net`.
fn offset_between_com_and_domain(text: &str) -> Option<usize> {
    let end = offset_after(text, ".com")?;
    let second = &text[end..];
    // One more label is not enough, because `.com.au` and the like are real endings.
    if second.starts_with('.') && second.matches('.').count() >= 2 {
        Some(end)
    } else {
        None
    }
}

/// Finds the gap between two names in the same domain, as in `a.corp.comb.corp.com`.
fn offset_after_repeated_domain(text: &str) -> Option<usize> {
    let last_dot = text.rfind('.')?;
    let top_level_domain = &text[last_dot..];
    if ![".com", ".net", ".org"].contains(&top_level_domain) {
        return None;
    }
    let end = offset_after(text, top_level_domain)?;
    if end >= last_dot {
        return None;
    }
    let (first, second) = text.split_at(end);
    if second_level_label(first)? == second_level_label(second)? {
        Some(end)
    } else {
        None
    }
}

/// Returns `corp` for `a.corp.com`.
fn second_level_label(name: &str) -> Option<&str> {
    name.rsplit('.').nth(1)
}
