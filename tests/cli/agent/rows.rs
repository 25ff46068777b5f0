//! Compares shiftcheck with the verdicts that the code of `agent create image` gave.

use std::collections::HashMap;

use serde_json::Value;

use crate::rig::{NONE, Rig, cases, items, parse_json, repository_file, testdata_json, text};
use crate::support::install_config::apply_patch;

/// A row's `by_release` has one character for each of these.
const RELEASES: [&str; 8] = [
    "4.15", "4.16", "4.17", "4.18", "4.19", "4.20", "4.21", "4.22",
];

/// The rejected rows that get no error, with the reason.
const REJECTED_WITHOUT_ERROR: &[(&str, &str)] = &[(
    "vips-absent-baremetal",
    "The installer looks the addresses up in DNS, where no name resolved when the row was \
     recorded. At a site they may, so this is a warning.",
)];

/// The rows that get an error at a release that builds their image, although they have no
/// `after_boot`. Each has it only because the row's own release rejects it.
const ACCEPTED_WITH_ERROR: &[(&str, &str)] = &[
    (
        "vip-outside-vsphere",
        "Until 4.18 the install waits for ever, as in `vips-missing`.",
    ),
    (
        "host-prefix-26-on-4.22",
        "Until 4.19 the install waits for ever, as in `host-prefix`.",
    ),
];

/// The values of `after_boot` whose effect is not confirmed.
const UNCONFIRMED: [&str; 4] = [
    "mac-form",
    "mac-twice",
    "no-proxy-star",
    "rendezvous-on-worker",
];

/// The findings of one run, by the name of their row.
struct Findings(HashMap<String, Vec<Value>>);

impl Findings {
    fn at(release: &str, rig: &Rig) -> Self {
        let run = rig.run(&format!("check --format json --release {release}"));
        let mut by_row: HashMap<String, Vec<Value>> = HashMap::new();
        for finding in items(&parse_json(&run.stdout)["findings"]) {
            let (name, _) = text(&finding["location"]["file"]).split_once('/').unwrap();
            by_row
                .entry(name.to_owned())
                .or_default()
                .push(finding.clone());
        }
        Self(by_row)
    }

    fn of(&self, row: &Value, severity: &str) -> Vec<&Value> {
        let all = self.0.get(text(&row["name"])).into_iter().flatten();
        all.filter(|finding| finding["severity"] == severity)
            .collect()
    }
}

/// Writes a folder for each row.
fn write(rows: &[Value]) -> Rig {
    let bases = testdata_json("cases/agent/agent-bases.json");
    let mut rig = Rig::new();
    for row in rows {
        for key in ["install_config", "agent_config"] {
            let mut document = bases[text(&row["base"])][key].clone();
            apply_patch(&mut document, &row[key]);
            let path = format!("{}/{}.yaml", text(&row["name"]), key.replace('_', "-"));
            rig = rig.file(&path, format!("{document:#}"));
        }
    }
    rig
}

fn is_listed(row: &Value, exceptions: &[(&str, &str)]) -> bool {
    exceptions.iter().any(|(name, _)| row["name"] == *name)
}

/// `after_boot` holds for a row's own release. At another, a row with the same files may have it.
fn may_fail_after_boot(row: &Value, release: &str, rows: &[Value]) -> bool {
    if row["release"] == release {
        return row["after_boot"].is_string();
    }
    let keys = ["base", "install_config", "agent_config"];
    let has_same_files = |other: &Value| keys.iter().all(|key| other[key] == row[key]);
    rows.iter()
        .any(|other| other["after_boot"].is_string() && has_same_files(other))
}

#[test]
fn what_the_installer_rejects_gets_an_error_and_what_works_gets_none() {
    let rows = cases("agent/agent-cases.json");
    let rig = write(&rows);
    let mut disagreements = Vec::new();
    let mut rejections = 0;
    let mut caught = 0;
    let mut acceptances = 0;

    for (index, release) in RELEASES.into_iter().enumerate() {
        let findings = Findings::at(release, &rig);
        for row in &rows {
            let name = text(&row["name"]);
            let errors = findings.of(row, "error");
            let says_rejected = errors
                .iter()
                .any(|error| error["installer_rejects"] == true);
            if text(&row["by_release"])[index..].starts_with('x') {
                rejections += 1;
                caught += usize::from(says_rejected);
                if says_rejected == is_listed(row, REJECTED_WITHOUT_ERROR) {
                    disagreements.push(format!("{name} is rejected at {release}"));
                }
                continue;
            }
            acceptances += 1;
            let may_have_error =
                may_fail_after_boot(row, release, &rows) || is_listed(row, ACCEPTED_WITH_ERROR);
            if let Some(error) = errors.first()
                && (says_rejected || !may_have_error)
            {
                disagreements.push(format!("{name} gets {} at {release}", error["rule"]));
            }
        }
    }

    assert_eq!(disagreements, NONE);
    let figures = format!("| {caught} of {rejections} | 0 of {acceptances} |");
    let manual = repository_file("docs/installer.md").replace(',', "");
    assert!(
        manual.contains(&figures),
        "docs/installer.md lacks {figures}"
    );
}

#[test]
fn what_fails_after_boot_gets_an_error_or_a_warning() {
    let mut rows = cases("agent/agent-cases.json");
    rows.retain(|row| {
        row["after_boot"]
            .as_str()
            .is_some_and(|id| !UNCONFIRMED.contains(&id))
    });
    let rig = write(&rows);
    let mut checked = 0;
    let mut missed = Vec::new();

    for release in RELEASES {
        let findings = Findings::at(release, &rig);
        for row in rows.iter().filter(|row| row["release"] == release) {
            checked += 1;
            if findings.of(row, "error").is_empty() && findings.of(row, "warning").is_empty() {
                missed.push(text(&row["name"]));
            }
        }
    }

    assert_eq!(checked, rows.len());
    assert_eq!(missed, NONE, "of {checked} rows");
}
