//! The baseline as it is stored: JSON with one finding on each line, in a fixed order.

use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::changes::finding_id::FindingId;
use crate::diagnostic::Severity;
use crate::source::{Field, File, Location};

/// The version of the format. Every later release must still read it.
const VERSION: u64 = 1;
const KIND: &str = "shiftcheck-baseline";
const HOW_TO_MEND: &str = "restore it, or move it away and run `check --write-baseline` again";

/// What a file of any version has.
#[derive(Deserialize)]
struct Header {
    version: Option<u64>,
    kind: Option<String>,
}

/// The findings that `shiftcheck check --baseline` does not fail on.
#[derive(Deserialize, JsonSchema)]
#[schemars(title = "A baseline of shiftcheck")]
struct Body<'a> {
    #[serde(borrow)]
    #[schemars(with = "Vec<Entry>")]
    findings: Vec<&'a RawValue>,
}

/// One finding, or one of the flows that a finding lists.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    #[serde(flatten)]
    pub id: FindingId,
    pub severity: Severity,
    /// The finding's fingerprint in the JSON and SARIF reports. Matching does not use it.
    #[serde(default)]
    pub fingerprint: String,
}

/// The entries, each with its line. The parser's own messages are left out, as they quote values.
pub fn parse(file: &Arc<File>) -> Result<Vec<Field<Entry>>> {
    let name = &file.name;
    // Most JSON files that are no baseline are exports, and those are lists.
    let not_a_baseline = || anyhow!("{name} is not a baseline; `check --write-baseline` makes one");
    if file.text.trim_start().starts_with('[') {
        return Err(not_a_baseline());
    }
    let header: Header = serde_json::from_str(&file.text).map_err(|error| damage(file, &error))?;
    if let Some(version) = header.version
        && version > VERSION
    {
        bail!(
            "the baseline {name} has version {version}, and this shiftcheck reads only version \
             {VERSION}; upgrade shiftcheck"
        );
    }
    if header.kind.as_deref() != Some(KIND) {
        return Err(not_a_baseline());
    }
    if header.version != Some(VERSION) {
        bail!("{name}: the baseline is damaged: it lacks `\"version\": {VERSION}`; {HOW_TO_MEND}");
    }
    let body: Body = serde_json::from_str(&file.text).map_err(|error| damage(file, &error))?;

    let mut entries = Vec::new();
    for raw in body.findings {
        let start = raw.get().as_ptr().addr() - file.text.as_ptr().addr();
        let at = Location::new(file, start..start).without_excerpt();
        let Ok(entry) = serde_json::from_str(raw.get()) else {
            bail!(
                "{at}: the baseline is damaged: this entry needs a `rule` and a `severity`, and \
                 every value must be text; {HOW_TO_MEND}"
            );
        };
        entries.push(Field::new(entry, at));
    }
    Ok(entries)
}

fn damage(file: &File, error: &serde_json::Error) -> anyhow::Error {
    let is_conflict_marker = |line: &str| line.starts_with("<<<<<<< ");
    let cause = if file.text.trim().is_empty() {
        "it is empty"
    } else if file.text.lines().any(is_conflict_marker) {
        "it holds the markers of a merge conflict"
    } else if error.is_eof() {
        "it ends too early"
    } else if error.is_syntax() {
        "it is not valid JSON"
    } else {
        "it is not an object with a number as `version`, a `kind` and a list of `findings`"
    };
    anyhow!(
        "{}:{}: the baseline is damaged: {cause}; {HOW_TO_MEND}",
        file.name,
        error.line()
    )
}

/// The text of a baseline. With one entry on each line, a diff shows just the findings that changed.
pub fn render(mut entries: Vec<Entry>) -> Result<String> {
    entries.sort();
    let mut lines = Vec::new();
    for entry in &entries {
        lines.push(format!("\n    {}", serde_json::to_string(entry)?));
    }
    let findings = lines.join(",");
    Ok(format!(
        "{{\n  \"version\": {VERSION},\n  \"kind\": \"{KIND}\",\n  \"findings\": [{findings}\n  ]\n}}\n"
    ))
}

pub fn schema() -> Value {
    let mut schema = schemars::schema_for!(Body).to_value();
    schema["properties"]["version"] = json!({"const": VERSION});
    schema["properties"]["kind"] = json!({"const": KIND});
    schema["required"] = json!(["version", "kind", "findings"]);
    schema
}
