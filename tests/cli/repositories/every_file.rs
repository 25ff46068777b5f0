//! Removes, empties and renames each supporting file of each working example in turn.

use std::fs;

use super::*;
use crate::rig::{CONFIG, assert_has};

const CHECK: &str = "check --require firewall";

/// A working example in `testdata`.
struct Example {
    folder: &'static str,
    /// The settings that apply to it there, if they lie outside its folder.
    settings: Option<&'static str>,
    /// The file that is the cluster itself.
    cluster: &'static str,
    /// The supporting files without which some required flow has no verdict.
    needed: &'static [&'static str],
}

const EXAMPLES: [Example; 4] = [
    Example {
        folder: "gcp/fixed",
        settings: Some("gcp/shiftcheck.yaml"),
        cluster: CONFIG,
        needed: &[FIREWALL, SETTINGS],
    },
    Example {
        folder: "azure/fixed",
        settings: Some("azure/shiftcheck.yaml"),
        cluster: CONFIG,
        needed: &["groups.json", "network.json"],
    },
    Example {
        folder: "proxy/fixed",
        settings: Some("proxy/shiftcheck.yaml"),
        cluster: CONFIG,
        needed: &[],
    },
    Example {
        folder: "inventory/fixed",
        settings: None,
        cluster: "hosts",
        needed: &[],
    },
];

#[derive(Debug, Clone, Copy)]
enum Mishap {
    Removed,
    Emptied,
    /// It gets this further ending.
    Renamed(&'static str),
}

const MISHAPS: [Mishap; 6] = [
    Mishap::Removed,
    Mishap::Emptied,
    Mishap::Renamed(".bak"),
    Mishap::Renamed(".disabled"),
    Mishap::Renamed(".orig"),
    Mishap::Renamed("~"),
];

impl Example {
    fn set_up(&self) -> Rig {
        let rig = Rig::new().copy_testdata(".", self.folder);
        match self.settings {
            Some(settings) => rig.file(SETTINGS, testdata(settings)),
            None => rig,
        }
    }

    fn supporting_files(&self) -> Vec<String> {
        let names = self.set_up().all_files().into_keys();
        names
            .filter(|name| name != self.cluster && !name.starts_with(".git/"))
            .collect()
    }

    fn after(&self, mishap: Mishap, file: &str) -> Rig {
        let rig = self.set_up();
        let path = rig.path(file);
        match mishap {
            Mishap::Removed => fs::remove_file(path),
            Mishap::Emptied => fs::write(path, ""),
            Mishap::Renamed(ending) => fs::rename(path, rig.path(&format!("{file}{ending}"))),
        }
        .unwrap();
        rig
    }
}

#[test]
fn the_report_shows_each_lost_file_and_require_fails_where_it_was_needed() {
    for example in EXAMPLES {
        let working = example.set_up().run(CHECK);
        working.assert_code(0);

        for file in example.supporting_files() {
            for mishap in MISHAPS {
                let run = example.after(mishap, &file).run(CHECK);

                let case = format!("{}/{file}, {mishap:?}:\n{}", example.folder, run.output());
                assert_ne!(run.stdout, working.stdout, "{case}");
                let is_needed = example.needed.contains(&file.as_str());
                assert_eq!(run.code, i32::from(is_needed), "{case}");
            }
        }
    }
}

#[test]
fn an_export_that_was_emptied_or_renamed_is_named() {
    for example in EXAMPLES {
        let mut exports = example.supporting_files();
        exports.retain(|file| file != SETTINGS);
        for file in exports {
            for mishap in MISHAPS {
                if !matches!(mishap, Mishap::Removed) {
                    let report = example.after(mishap, &file).json("check");

                    assert_has(&report["not_checked"].to_string(), &[&file]);
                }
            }
        }
    }
}

#[test]
fn an_export_that_loses_its_extension_is_named_and_fails_require() {
    let rig = EXAMPLES[0].set_up();
    fs::rename(rig.path(FIREWALL), rig.path("firewall.txt")).unwrap();

    let run = rig.run(CHECK);

    run.assert_code(1);
    assert_has(&run.stdout, &["firewall.txt looks like a cloud's export"]);
}

#[test]
fn the_report_shows_each_lost_file_of_an_install_directory() {
    let example = Example {
        folder: "day1/install",
        settings: None,
        cluster: "manifests/cluster-config.yaml",
        needed: &[],
    };
    let working = example.set_up().run("check");
    for file in example.supporting_files() {
        for mishap in MISHAPS {
            let run = example.after(mishap, &file).run("check");

            assert_ne!(run.stdout, working.stdout, "{file}, {mishap:?}");
        }
    }
}
