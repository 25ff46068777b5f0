//! What makes a finding the same one in two runs.
//!
//! Users store these ids in baselines, so what goes into one must not change between releases.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Root;
use crate::cluster::identity::file_of;
use crate::diagnostic::{Finding, TrackedItem};
use crate::source::Shown;

// It holds no line number, no position in a list and no wording. A field that does not apply is
// empty. The doc comments appear in the baseline's schema.
#[derive(
    Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
pub struct FindingId {
    /// The cluster's file. A finding outside every cluster has none.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub cluster: String,
    pub rule: String,
    /// The file that the finding points at, unless that is the cluster's own.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub file: String,
    /// The setting, with `[]` for any position in a list.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub path: String,
    /// For a setting inside a list, its value as reports show it. It tells the list's entries apart.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub value: String,
    /// Tells apart the findings of one rule at one setting.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub subject: String,
    /// One of the flows that the finding lists.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub flow: String,
}

impl FindingId {
    /// `cluster` is the id by which reports know the finding's cluster.
    pub fn of(finding: &Finding, cluster: Option<&str>, root: &Root) -> Self {
        let at = &finding.at;
        let mut id = Self::of_rule(finding, cluster, root);
        if cluster.map(file_of) != Some(at.file.name.as_str()) {
            id.file = root.name_of(&at.file.name);
        }
        id.path = without_positions(&at.path);
        let is_in_list = id.path != at.path;
        if is_in_list && !at.absent {
            id.value = at.shown_text();
        }
        id.subject = Shown::new(&finding.subject).into();
        id
    }

    /// The finding's place and subject are left out. A blocked flow is then the same one after the
    /// rule that denies it has been renamed or replaced.
    pub fn of_item(
        item: &TrackedItem,
        finding: &Finding,
        cluster: Option<&str>,
        root: &Root,
    ) -> Self {
        Self {
            subject: Shown::new(&item.subject).into(),
            flow: item.flow.clone().unwrap_or_default(),
            ..Self::of_rule(finding, cluster, root)
        }
    }

    fn of_rule(finding: &Finding, cluster: Option<&str>, root: &Root) -> Self {
        Self {
            cluster: cluster.map(|id| root.name_of(id)).unwrap_or_default(),
            rule: finding.rule.to_owned(),
            ..Self::default()
        }
    }

    /// The cluster, or else the file, that the finding belongs to.
    pub fn owner(&self) -> &str {
        if self.cluster.is_empty() {
            &self.file
        } else {
            &self.cluster
        }
    }
}

/// Returns `hosts[].bmc` for `hosts[3].bmc`, as one more host above changes every later position.
fn without_positions(path: &str) -> String {
    let mut result = String::new();
    for piece in path.split_inclusive('[') {
        let after_digits = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        if result.ends_with('[') && after_digits.starts_with(']') {
            result += after_digits;
        } else {
            result += piece;
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::without_positions;

    #[test]
    fn only_the_positions_in_lists_are_dropped() {
        for (path, expected) in [
            ("compute[0].tags[12]", "compute[].tags[]"),
            ("rules[1][2]", "rules[][]"),
            ("10]", "10]"),
            ("hosts[1:3]", "hosts[1:3]"),
            ("master1.corp", "master1.corp"),
        ] {
            assert_eq!(without_positions(path), expected);
        }
    }
}
