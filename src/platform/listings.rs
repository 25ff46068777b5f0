//! Compares the lists that several exports give of one kind of resource.
//!
//! If an old list and a new one were joined, a rule that has been deleted would still allow a flow.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use crate::diagnostic::prose::quote;

/// What one export lists for one network, policy or other owner.
pub struct Listing<'a> {
    pub file: &'a str,
    pub names: BTreeSet<String>,
    /// The export's form shows that it lists everything. Any other list may have been filtered.
    pub is_surely_complete: bool,
}

impl Listing<'_> {
    /// Lists with nothing in common may be parts of one whole, such as its ingress and egress rules.
    fn covers_same_ground_as(&self, other: &Self) -> bool {
        (self.is_surely_complete && other.is_surely_complete)
            || !self.names.is_disjoint(&other.names)
    }
}

/// Fails if two of `listings` are of the same thing and differ, because nothing shows which of them
/// is deployed. `noun` is what they list, such as `rule`, and `owner` is whose list it is.
pub fn require_agreement(listings: &[Listing], noun: &str, owner: &str) -> Result<()> {
    for first in listings {
        for second in listings {
            if first.covers_same_ground_as(second)
                && let Some(name) = first.names.difference(&second.names).next()
            {
                bail!(
                    "{} and {} both list the {noun}s of {}, and only the first has {}; keep the \
                     current export, and delete the other or put it under `exclude` in \
                     shiftcheck.yaml",
                    first.file,
                    second.file,
                    quote(owner),
                    quote(name)
                );
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing<'a>(file: &'a str, names: &[&str]) -> Listing<'a> {
        Listing {
            file,
            names: names.iter().map(ToString::to_string).collect(),
            is_surely_complete: false,
        }
    }

    #[test]
    fn equal_lists_agree_and_so_do_the_parts_of_one() {
        let listings = [
            listing("ingress", &["api", "ssh"]),
            listing("copy", &["ssh", "api"]),
            listing("egress", &["dns"]),
        ];
        assert!(require_agreement(&listings, "rule", "vpc").is_ok());
    }

    #[test]
    fn lists_that_overlap_and_differ_are_a_conflict() {
        let listings = [listing("new", &["api"]), listing("old", &["api", "ssh"])];
        let error = require_agreement(&listings, "rule", "vpc").unwrap_err();
        let expected = "old and new both list the rules of `vpc`, and only the first has `ssh`";
        assert!(error.to_string().starts_with(expected), "{error}");
    }

    #[test]
    fn complete_lists_are_a_conflict_even_with_nothing_in_common() {
        let mut listings = [listing("new", &[]), listing("old", &["ssh"])];
        for listing in &mut listings {
            listing.is_surely_complete = true;
        }
        assert!(require_agreement(&listings, "rule", "vpc").is_err());
    }
}
