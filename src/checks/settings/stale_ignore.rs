//! Reports an `ignore` entry in shiftcheck.yaml that matches nothing.

use crate::checks::{self, Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::formats::settings::{Ignore, IgnoreTarget};
use crate::source::{Field, Location};

pub const CHECK: Check = Check {
    id: "stale-ignore",
    summary: "An `ignore` entry matches nothing",
    explanation: "\
An entry under `ignore` in shiftcheck.yaml matched no finding of any cluster that it applies to. Left in place, it
would hide the fault if it came back. Remove it, or correct its `rule`, `path`, `what` or `cluster`.",
    run: Run::UnusedIgnore(run),
};

fn run(entry: &Field<Ignore>) -> Finding {
    match &entry.target {
        IgnoreTarget::Rule { rule, .. } if checks::find(rule).is_err() => {
            unknown_rule(&entry.at, rule)
        }
        IgnoreTarget::Gap { what } if !is_gap_id(what) => unknown_gap(&entry.at, what),
        _ => matches_nothing(entry),
    }
}

fn matches_nothing(entry: &Field<Ignore>) -> Finding {
    let message = format!("this entry for {} matches nothing", quote(entry.id()));
    let help = if entry.is_for_all_clusters() {
        "remove it, so that it cannot hide a fault later"
    } else {
        "see that `cluster` is a cluster's name, or its file or folder from here; if it is, remove \
         the entry, so that it cannot hide a fault later"
    };
    Finding::note(&entry.at, message, help)
}

/// A misspelt rule is a warning, because the author believes that something is being ignored.
fn unknown_rule(at: &Location, id: &str) -> Finding {
    let message = format!(
        "there is no rule {}, so this entry ignores nothing",
        quote(id)
    );
    let help = if is_gap_id(id) {
        format!("this id is from the \"Not checked\" list; write `what: {id}`")
    } else {
        checks::find(id).err().unwrap_or_default()
    };
    Finding::warning(at, message, help)
}

fn unknown_gap(at: &Location, id: &str) -> Finding {
    let message = format!(
        "the \"Not checked\" list has no id {}, so this entry ignores nothing",
        quote(id)
    );
    let gap_ids = checks::gap_kinds().map(|kind| kind.id);
    let help = if checks::find(id).is_ok() {
        format!("this id is a rule's; write `rule: {id}`")
    } else if let Some(meant) = prose::nearest(id, gap_ids) {
        format!("did you mean `{meant}`?")
    } else {
        "`shiftcheck explain` lists the ids".to_owned()
    };
    Finding::note(at, message, help)
}

fn is_gap_id(id: &str) -> bool {
    checks::gap_kinds().any(|kind| kind.id == id)
}
