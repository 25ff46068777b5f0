//! The edits to a no-proxy list that findings carry.

use std::net::Ipv4Addr;

use super::entries::{WrittenEntry, rejection_reason, split};
use super::repair::{repaired_entry, split_at_any_separator};
use crate::diagnostic::{Correction, Safety};
use crate::formats::install_config::Proxy;
use crate::source::Field;
use crate::source::edit::Edit;

/// A list in the form that every client accepts.
pub struct RewrittenList {
    pub entries: Vec<String>,
    pub safety: Safety,
}

impl RewrittenList {
    /// `None` if the meaning of some entry is not clear, because dropping it would hide the mistake.
    pub fn of(list: &str) -> Option<Self> {
        let mut rewritten = Self {
            entries: Vec::new(),
            safety: Safety::Safe,
        };
        if list.trim() == "*" {
            rewritten.entries.push("*".to_owned());
            return Some(rewritten);
        }
        for between_commas in split(list) {
            let parts: Vec<_> = split_at_any_separator(between_commas.text).collect();
            if parts.iter().skip(1).any(|part| is_netmask(part)) {
                return None;
            }
            // The space in `api.prod .corp.example` may be inside one name.
            if between_commas.text.trim().contains(" .") {
                rewritten.safety = Safety::Unsafe;
            }
            for part in &parts {
                let entry = repaired_entry(part)?;
                // The space in `corp. example` does not separate two entries.
                let may_be_fragment = parts.len() > 1 && !is_complete(part);
                if may_be_fragment || !is_other_spelling(part, &entry) {
                    rewritten.safety = Safety::Unsafe;
                }
                rewritten.entries.push(entry);
            }
        }
        Some(rewritten)
    }

    /// Writes it in place of `list`.
    pub fn replace(&self, list: &Field<String>) -> Option<Correction> {
        let edit = Edit::change_value(&list.at, list, &self.entries.join(","));
        Correction::new(self.safety, edit)
    }
}

/// Corrects the separators, the letter case and the wildcards in `list`.
pub fn correct_list(list: &Field<String>) -> Option<Correction> {
    RewrittenList::of(list)?.replace(list)
}

/// Removes the white space around the commas of `list`.
pub fn trim_entries(list: &Field<String>) -> Option<Edit> {
    let entries: Vec<_> = list.split(',').map(str::trim).collect();
    // A comment or a line break would be pulled into the one line that the list becomes.
    if entries.iter().any(|entry| entry.contains(['#', '\n'])) {
        return None;
    }
    Edit::change_value(&list.at, list, &entries.join(","))
}

/// Gives `correction` if it is safe. If it is not, the spaces around the commas can still go first.
pub fn safe_part_first(list: &Field<String>, correction: Option<Correction>) -> Option<Correction> {
    if correction
        .as_ref()
        .is_some_and(|it| it.safety == Safety::Safe)
    {
        return correction;
    }
    let Some(mut trimming) = Correction::new(Safety::Safe, trim_entries(list)) else {
        return correction;
    };
    trimming.is_partial = true;
    Some(trimming)
}

/// Writes `replacement` in place of one entry of `list`.
pub fn replace_entry(
    list: &Field<String>,
    entry: &WrittenEntry,
    replacement: &str,
) -> Option<Edit> {
    let before = list.get(..entry.range.start)?;
    let after = list.get(entry.range.end..)?;
    Edit::change_value(&list.at, list, &format!("{before}{replacement}{after}"))
}

/// Adds `entries` to `noProxy`, and adds that key if it is missing.
pub fn add_entries(proxy: &Proxy, entries: &[String]) -> Option<Edit> {
    let list = &proxy.no_proxy;
    let added = entries.join(",");
    if list.at.absent {
        // Once the key is set, the misspelt one could no longer be renamed.
        if !proxy.misspelt_no_proxy.is_empty() {
            return None;
        }
        let last_url = proxy.urls().max_by_key(|url| url.at.offset())?;
        return Edit::add_key(&last_url.at, "noProxy", &added);
    }
    let separator = if list.is_empty() { "" } else { "," };
    Edit::change_value(&list.at, list, &format!("{list}{separator}{added}"))
}

/// Whether `written` is a mask such as `255.255.255.0`, or a router's `0.0.0.255`.
fn is_netmask(written: &str) -> bool {
    let Ok(address) = written.parse::<Ipv4Addr>() else {
        return false;
    };
    matches!(address.octets(), [0 | 255, ..])
}

/// Whether `written` is a whole name or address, and not the start or the end of one.
fn is_complete(written: &str) -> bool {
    let name = written.trim_start_matches(['*', '.']);
    let has_two_parts = name.contains(['.', ':']) && !name.ends_with('.');
    has_two_parts || name == "localhost"
}

/// Whether `entry` matches what `written` was meant to. Without a port it would match more, and
/// `10.*` may have been meant for names.
fn is_other_spelling(written: &str, entry: &str) -> bool {
    if rejection_reason(written).is_none() {
        return true;
    }
    let domain = written.strip_prefix('*').filter(|it| it.starts_with('.'));
    domain.unwrap_or(written).eq_ignore_ascii_case(entry)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewrite(list: &str) -> Option<(String, Safety)> {
        RewrittenList::of(list).map(|it| (it.entries.join(","), it.safety))
    }

    #[test]
    fn separators_case_and_domain_wildcards_are_safe() {
        let written = "a.example, *.Corp.example;10.0.0.0/8 localhost,,a.example,";
        let expected = "a.example,.corp.example,10.0.0.0/8,localhost,a.example";
        assert_eq!(rewrite(written), Some((expected.to_owned(), Safety::Safe)));
    }

    #[test]
    fn an_entry_that_would_match_other_hosts_is_a_decision() {
        for (written, expected) in [
            ("registry.example:5000", "registry.example"),
            ("10.*", "10.0.0.0/8"),
            ("*example.com", "example.com"),
            ("corp. example", "corp.,example"),
            ("api.prod .corp.example", "api.prod,.corp.example"),
        ] {
            assert_eq!(
                rewrite(written),
                Some((expected.to_owned(), Safety::Unsafe))
            );
        }
    }

    #[test]
    fn a_netmask_is_not_made_an_entry() {
        assert_eq!(rewrite("192.168.1.1 255.255.255.0"), None);
        assert_eq!(rewrite("192.168.1.0 0.0.0.255"), None);
    }

    #[test]
    fn no_entry_is_ever_dropped() {
        assert_eq!(rewrite("a.example, my_host"), None);
        assert_eq!(rewrite("a.example,*"), None);
    }
}
