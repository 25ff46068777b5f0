//! The firewall rules that `fix` proposes, as JSON.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::json_document;
use crate::flows::proposal::{Basis, Proposal};
use crate::output::request::LeftOut;

/// `fix --as json`.
#[derive(Serialize, JsonSchema)]
pub struct FixReport<'a> {
    kind: &'static str,
    /// It is `export` only if the rules of every cluster were worked out from an export.
    basis: RulesBasis,
    /// The same for each cluster, by its id.
    basis_by_cluster: BTreeMap<&'a str, RulesBasis>,
    /// On Azure, the `type` of each tells an NSG's security rule from a rule collection group.
    resources: Vec<serde_json::Value>,
    #[serde(rename = "uncured")]
    still_blocked: Vec<String>,
    not_checked: Vec<String>,
    /// What was taken for granted about the clusters whose rules were not exported.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    assumed: Vec<String>,
    /// The lines that an install-config needs before the rules apply to its machines.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    edits: Vec<EditRow<'a>>,
    /// The existing denies that the new NSG rules take traffic from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    overridden: Vec<String>,
    /// The clusters for which there are no resources here, each with the reason.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<&'a LeftOut<'a>>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum RulesBasis {
    Export,
    Assumed,
}

#[derive(Serialize, JsonSchema)]
struct EditRow<'a> {
    cluster: &'a str,
    why: &'static str,
    yaml: String,
}

/// Each proposal comes with the id of its cluster.
pub fn proposal(proposals: &[(&str, &Proposal)], left_out: &[LeftOut]) -> anyhow::Result<String> {
    let mut report = FixReport {
        kind: "proposal",
        basis: RulesBasis::Export,
        basis_by_cluster: BTreeMap::new(),
        resources: Vec::new(),
        still_blocked: Vec::new(),
        not_checked: Vec::new(),
        assumed: Vec::new(),
        edits: Vec::new(),
        overridden: Vec::new(),
        left_out: left_out.iter().collect(),
    };
    for (cluster, proposal) in proposals {
        if proposal.basis == Basis::Export {
            report.basis_by_cluster.insert(cluster, RulesBasis::Export);
        } else {
            report.basis_by_cluster.insert(cluster, RulesBasis::Assumed);
            report.basis = RulesBasis::Assumed;
        }
        report.resources.extend(proposal.rules.resources());
        report.still_blocked.extend(proposal.still_blocked_lines());
        report.overridden.extend(proposal.overridden_denies());
        report.not_checked.extend(proposal.omissions());
        report.not_checked.extend_from_slice(&proposal.caveats);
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
