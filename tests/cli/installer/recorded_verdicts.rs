//! Compares shiftcheck with the verdicts that the installer's own code gave.
//!
//! `docs/installer.md` says how they were recorded. A config counts as rejected if any of its
//! findings has `installer_rejects`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::rig::{NONE, Rig, cases, parse_json, repository_file, testdata_json, text};
use crate::support::install_config::apply_patch;

/// Each config on which shiftcheck and the installer disagree, with the reason.
const DISAGREEMENTS: &[(&str, &str)] = &[
    (
        "vsphere-flat-form-4",
        "The row is for 4.12, and has no verdict of its own for an agent-based install. By the \
     installer's source, such an install needs no `defaultDatastore`.",
    ),
    (
        "common-host-prefix-5",
        "The row has no verdict of its own for an agent-based install. From 4.20, `agent create image` \
     refuses a cluster network that has fewer subnets than nodes.",
    ),
];

/// The first character of a row's `by_release` is for 4.12.
const FIRST_MINOR: usize = 12;

/// What the installer did with one config.
struct Recorded {
    name: String,
    release: String,
    method: &'static str,
    is_rejected: bool,
    /// Whether it dropped a key. It is `None` if that was not recorded.
    drops_key: Option<bool>,
}

/// The recorded verdicts, with a folder for each config.
struct Recordings {
    rig: Rig,
    verdicts: Vec<Recorded>,
}

/// The rows for each rule, at every release.
fn measured_rows() -> Recordings {
    let rows = cases("install-config/measured.json");
    let mut verdicts = Vec::new();
    for row in &rows {
        for (index, mark) in text(&row["by_release"]).chars().enumerate() {
            let is_rejected = mark == 'x';
            verdicts.push(Recorded {
                name: text(&row["name"]).to_owned(),
                release: format!("4.{}", FIRST_MINOR + index),
                method: "installer",
                is_rejected,
                drops_key: if is_rejected { None } else { Some(mark == 'u') },
            });
        }
    }
    let rig = write_rows(&rows);
    Recordings { rig, verdicts }
}

/// The same rows in an agent-based install, each at its own release.
fn agent_rows() -> Recordings {
    let rows = cases("install-config/measured.json");
    let mut verdicts = Vec::new();
    // An agent-based install never runs `create cluster`.
    for row in rows.iter().filter(|row| row["stage"] != "create-cluster") {
        let accepted = row.get("agent_accepted").unwrap_or(&row["accepted"]);
        verdicts.push(Recorded {
            name: text(&row["name"]).to_owned(),
            release: text(&row["release"]).to_owned(),
            method: "agent",
            is_rejected: accepted == false,
            drops_key: None,
        });
    }
    let rig = write_rows(&rows);
    Recordings { rig, verdicts }
}

fn write_rows(rows: &[Value]) -> Rig {
    let bases = testdata_json("cases/install-config/bases.json");
    let mut rig = Rig::new();
    for row in rows {
        let mut config = bases[text(&row["base"])].clone();
        apply_patch(&mut config, &row["patch"]);
        rig = rig.file(&config_path(text(&row["name"])), format!("{config:#}"));
    }
    rig
}

/// Working configs with one or two random changes.
fn mutations() -> Recordings {
    let mut rig = Rig::new();
    let mut verdicts = Vec::new();
    for (index, row) in cases("install-config/mutations.json").iter().enumerate() {
        let name = format!("mutation-{}-{index}", text(&row["platform"]));
        rig = rig.file(&config_path(&name), text(&row["text"]));
        verdicts.push(Recorded {
            name,
            release: text(&row["release"]).to_owned(),
            method: "installer",
            is_rejected: row["accepted"] == false,
            drops_key: None,
        });
    }
    Recordings { rig, verdicts }
}

fn config_path(name: &str) -> String {
    format!("{name}/install-config.yaml")
}

/// The configs for which one run reported a rejection, and those in which it saw a key dropped.
#[derive(Default)]
struct Reported {
    rejected: BTreeSet<String>,
    /// Those that a rule of `agent create image` rejects.
    rejected_for_image: BTreeSet<String>,
    with_dropped_key: BTreeSet<String>,
}

/// Checks all the configs of one release and method in a single run.
fn check_together(rig: &Rig, verdicts: &[&Recorded]) -> Reported {
    let Recorded {
        release, method, ..
    } = verdicts[0];
    let paths: Vec<_> = verdicts.iter().map(|it| config_path(&it.name)).collect();
    let run = rig.run(&format!(
        "check --format json --release {release} --method {method} {}",
        paths.join(" ")
    ));

    let mut reported = Reported::default();
    for finding in parse_json(&run.stdout)["findings"].as_array().unwrap() {
        let (name, _) = text(&finding["location"]["file"]).split_once('/').unwrap();
        if finding["installer_rejects"] == true {
            if text(&finding["rule"]).starts_with("agent-") {
                reported.rejected_for_image.insert(name.to_owned());
            } else {
                reported.rejected.insert(name.to_owned());
            }
        }
        if finding["rule"] == "unknown-key" || finding["rule"] == "dropped-key" {
            reported.with_dropped_key.insert(name.to_owned());
        }
    }
    reported
}

#[derive(Default)]
struct Agreement {
    rejections: usize,
    caught: usize,
    acceptances: usize,
    false_alarms: usize,
    /// The releases at which each config gets another verdict than the installer's.
    disagreements: BTreeMap<String, Vec<String>>,
}

impl Agreement {
    fn of(recordings: &Recordings) -> Self {
        let mut by_release = BTreeMap::<_, Vec<_>>::new();
        for verdict in &recordings.verdicts {
            let verdicts = by_release.entry(&verdict.release).or_default();
            verdicts.push(verdict);
        }
        let mut agreement = Self::default();
        for verdicts in by_release.values() {
            let reported = check_together(&recordings.rig, verdicts);
            for verdict in verdicts {
                agreement.add(verdict, &reported);
            }
        }
        agreement
    }

    fn add(&mut self, recorded: &Recorded, reported: &Reported) {
        // These verdicts are of the validation that all installs share. `agent create image` has
        // further rules, so it may reject a config that is accepted here.
        let is_reported = reported.rejected.contains(&recorded.name)
            || (recorded.is_rejected && reported.rejected_for_image.contains(&recorded.name));
        if recorded.is_rejected {
            self.rejections += 1;
            self.caught += usize::from(is_reported);
        } else {
            self.acceptances += 1;
            self.false_alarms += usize::from(is_reported);
        }

        let sees_dropped_key = reported.with_dropped_key.contains(&recorded.name);
        let agrees_on_keys = recorded.drops_key.is_none_or(|it| it == sees_dropped_key);
        if is_reported != recorded.is_rejected || !agrees_on_keys {
            let releases = self.disagreements.entry(recorded.name.clone());
            releases.or_default().push(recorded.release.clone());
        }
    }

    /// The row of the table in the manual.
    fn figures(&self) -> String {
        let row = format!(
            "| {} of {} | {} of {} |",
            self.caught, self.rejections, self.false_alarms, self.acceptances
        );
        assert!(self.caught * 100 >= self.rejections * 98, "{row}");
        assert!(self.false_alarms * 200 <= self.acceptances, "{row}");
        row
    }
}

#[test]
fn every_disagreement_is_listed_and_the_manual_has_the_figures() {
    let agreements = [measured_rows(), mutations(), agent_rows()].map(|it| Agreement::of(&it));

    let mut unexplained = Vec::new();
    let mut out_of_date: BTreeSet<_> = DISAGREEMENTS.iter().map(|(name, _)| *name).collect();
    for (name, releases) in agreements.iter().flat_map(|it| &it.disagreements) {
        out_of_date.remove(name.as_str());
        if !DISAGREEMENTS.iter().any(|(listed, _)| listed == name) {
            unexplained.push(format!("{name} at {}", releases.join(", ")));
        }
    }
    assert_eq!(unexplained, NONE);
    assert_eq!(Vec::from_iter(out_of_date), NONE);

    let manual = repository_file("docs/installer.md").replace(',', "");
    for row in agreements.iter().map(Agreement::figures) {
        assert!(manual.contains(&row), "docs/installer.md lacks {row}");
    }
}
