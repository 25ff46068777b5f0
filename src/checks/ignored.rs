//! What `ignore` in shiftcheck.yaml removed. Reports list it, so that nothing is hidden silently.

use std::sync::Arc;

use crate::diagnostic::{Finding, Gap};

pub struct Ignored {
    pub item: IgnoredItem,
    /// The user's own words, already masked.
    pub reason: Arc<str>,
}

pub enum IgnoredItem {
    Finding(Box<Finding>),
    Gap(Gap),
}

impl Ignored {
    /// The id of the rule, or of the kind of gap.
    pub fn id(&self) -> &'static str {
        match &self.item {
            IgnoredItem::Finding(finding) => finding.rule,
            IgnoredItem::Gap(gap) => gap.kind.id,
        }
    }

    /// The position of a finding, or the file that a gap is about.
    pub fn place(&self) -> Option<String> {
        match &self.item {
            IgnoredItem::Finding(finding) => Some(finding.at.to_string()),
            IgnoredItem::Gap(gap) => gap.file.clone(),
        }
    }

    /// Returns `None` for a gap.
    pub fn finding(&self) -> Option<&Finding> {
        match &self.item {
            IgnoredItem::Finding(finding) => Some(finding),
            IgnoredItem::Gap(_) => None,
        }
    }
}
