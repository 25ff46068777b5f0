//! Reports an `ignore` entry in shiftcheck.yaml that matches nothing.

use crate::checks::{self, Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::settings::Ignore;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "stale-ignore",
    summary: "An `ignore` entry matches nothing",
    explanation: "\
An entry under `ignore` in shiftcheck.yaml matched no finding of any cluster that it applies to. Left in place, it
would hide the fault if it came back. Remove it, or correct its `rule`, `path` or `what`.",
    run: Run::UnusedIgnore(run),
};

fn run(entry: &Field<Ignore>) -> Finding {
    // A misspelt id is a warning, because the author believes that something is being ignored.
    if let Ignore::Rule { rule, .. } = &entry.value
        && let Err(help) = checks::find(rule)
    {
        let message = format!(
            "there is no rule {}, so this entry ignores nothing",
            quote(rule)
        );
        return Finding::warning(&entry.at, message, help);
    }
    let ignored_id = match &entry.value {
        Ignore::Rule { rule, .. } => rule,
        Ignore::Gap { what } => what,
    };
    Finding::note(
        &entry.at,
        format!("this entry for {} matches nothing", quote(ignored_id)),
        "remove it, so that it cannot hide a fault later",
    )
}
