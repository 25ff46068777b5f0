//! The firewall rules that `fix` proposes, as JSON.

use schemars::JsonSchema;
use serde::Serialize;

use super::json_document;

/// `fix --as json`.
#[derive(Serialize, JsonSchema)]
pub struct FixReport<'a> {
    kind: &'static str,
    resources: Vec<serde_json::Value>,
    #[serde(rename = "uncured")]
    still_blocked: &'a [String],
    not_checked: Vec<&'a String>,
}

pub fn proposal<'a>(
    resources: impl Iterator<Item = serde_json::Value>,
    still_blocked: &'a [String],
    not_checked: impl Iterator<Item = &'a String>,
) -> anyhow::Result<String> {
    json_document::render(FixReport {
        kind: "proposal",
        resources: resources.collect(),
        still_blocked,
        not_checked: not_checked.collect(),
    })
}
