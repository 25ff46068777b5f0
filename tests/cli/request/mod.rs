//! The firewall request that `fix` prints, above all before there is any export.

mod any_firewall;
mod cloud_forms;
mod remarks;
mod unusable_exports;

use std::collections::BTreeMap;

use crate::rig::{CONFIG, Rig, testdata};

const ASSUMPTION: &str = "everything is assumed to be denied in both directions";

/// A line of the spreadsheet, by the titles of its columns.
type Line = BTreeMap<String, String>;

/// Only the install-config of one of the working examples, such as `gcp`.
fn config_alone(example: &str) -> Rig {
    Rig::with_config(testdata(&format!("{example}/fixed/{CONFIG}")))
}

#[track_caller]
fn sheet(rig: &Rig) -> Vec<Line> {
    let run = rig.run("fix --as csv");
    run.assert_code(0);
    let mut reader = csv::Reader::from_reader(run.stdout.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}

/// `scope: source addresses > destination addresses, ports` of each line that has `purpose`.
fn connections(sheet: &[Line], purpose: &str) -> Vec<String> {
    let mut found = Vec::new();
    for line in sheet {
        if line["purpose"].contains(purpose) {
            found.push(format!(
                "{}: {} > {}, {}",
                line["scope"],
                line["source_addresses"],
                line["destination_addresses"],
                line["ports"]
            ));
        }
    }
    found
}
