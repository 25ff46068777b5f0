//! The firewall rules that `fix` proposes, as JSON.

use schemars::JsonSchema;
use serde::Serialize;

use super::json_document;
use crate::flows::proposal::Proposal;

/// `fix --as json`.
#[derive(Serialize, JsonSchema)]
pub struct FixReport<'a> {
    kind: &'static str,
    resources: Vec<serde_json::Value>,
    #[serde(rename = "uncured")]
    still_blocked: Vec<String>,
    not_checked: Vec<&'a String>,
    /// What was taken for granted about the clusters whose rules were not exported.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    assumed: Vec<String>,
    /// The lines that an install-config needs before the rules apply to its machines.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    edits: Vec<EditRow<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct EditRow<'a> {
    cluster: &'a str,
    why: &'static str,
    yaml: String,
}

pub fn proposal(proposals: &[Proposal]) -> anyhow::Result<String> {
    let mut report = FixReport {
        kind: "proposal",
        resources: Vec::new(),
        still_blocked: Vec::new(),
        not_checked: Vec::new(),
        assumed: Vec::new(),
        edits: Vec::new(),
    };
    for proposal in proposals {
        report.resources.extend(proposal.rules.resources());
        report.still_blocked.extend(proposal.still_blocked_lines());
        report.not_checked.extend(&proposal.caveats);
        let statement = proposal.basis.statement().map(str::to_owned);
        for sentence in statement.iter().chain(&proposal.assumptions) {
            if !report.assumed.contains(sentence) {
                report.assumed.push(sentence.clone());
            }
        }
        if let Some(edit) = &proposal.config_edit {
            report.edits.push(EditRow {
                cluster: &edit.file,
                why: edit.why,
                yaml: edit.lines.join("\n") + "\n",
            });
        }
    }
    json_document::render(report)
}
