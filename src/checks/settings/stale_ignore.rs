use crate::checks::{Check, Run};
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
    match &entry.value {
        Ignore::Rule { rule, .. } if let Err(help) = crate::checks::find(rule) => Finding::warning(
            &entry.at,
            format!(
                "there is no rule {}, so this entry ignores nothing",
                quote(rule)
            ),
            help,
        ),
        Ignore::Rule { rule: name, .. } | Ignore::Gap { what: name } => Finding::note(
            &entry.at,
            format!("this entry for {} matches nothing", quote(name)),
            "remove it, so that it cannot hide a fault later",
        ),
    }
}
