//! Reports the entries of a baseline whose findings no longer occur.

use crate::changes::baseline::Entry;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, count, group_by_key};
use crate::source::{Field, Shown};

pub const CHECK: Check = Check {
    id: "stale-baseline",
    summary: "A baseline has entries that no longer occur",
    explanation: "\
Some findings that the baseline records were not found. Left in place, their entries would hide the faults if they came
back. Write the baseline again with `check --write-baseline`, and with the flags and the inputs that the gate uses.

Entries for clusters that the run did not look at are not reported. To make a team keep its baseline short, write
`severity: {stale-baseline: error}` in shiftcheck.yaml.",
    run: Run::UnusedBaselineEntries(run),
};

/// The entries are all of one baseline.
fn run(entries: &[&Field<Entry>]) -> Option<Finding> {
    let at = &entries.first()?.at;
    let message = match entries.len() {
        1 => "1 entry of the baseline no longer occurs:".to_owned(),
        number => format!("{number} entries of the baseline no longer occur:"),
    };
    let help = format!(
        "run `shiftcheck check --write-baseline {}`, so that the faults cannot come back unseen",
        at.file.name
    );

    let by_rule = entries
        .iter()
        .map(|entry| ((entry.id.owner(), &entry.id.rule), *entry));
    let mut lines = Vec::new();
    for ((owner, rule), alike) in group_by_key(by_rule) {
        let line = format!("{rule} in {owner}{}", describe(&alike));
        lines.push(Shown::new(&line).into());
    }
    Some(Finding::note(at, message, help).with_items(lines))
}

/// Says which of one rule's findings in one cluster are meant.
fn describe(entries: &[&Field<Entry>]) -> String {
    match entries {
        [entry] if !entry.id.flow.is_empty() => format!(", for {}", prose::quote(&entry.id.flow)),
        [entry] if !entry.id.path.is_empty() => format!(", at {}", prose::quote(&entry.id.path)),
        [_] => String::new(),
        _ => format!(", {}", count(entries.len(), "time")),
    }
}
