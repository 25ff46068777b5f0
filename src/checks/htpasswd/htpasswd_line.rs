use std::collections::HashSet;

use crate::checks::{Check, Run};
use crate::diagnostic::prose::quote;
use crate::diagnostic::{Finding, Severity};
use crate::formats::htpasswd::{HtpasswdFile, Logins, NameFault, ResolvedUsers};
use crate::source::Mark;

pub const CHECK: Check = Check {
    id: "htpasswd-line",
    summary: "A line or a name in an htpasswd file does not do what it seems to",
    explanation: "\
OpenShift splits each line at its first colon, and trims nothing. It has no comments, so `#alice:…` is a live user. A line with no
colon is skipped and logged in full. Of a repeated user the last line wins, where Apache and nginx take the first. A byte order
mark becomes part of the first name.

A name has at most 255 bytes and no `%`, and is not `.`, `..` or `~`. One with a `/` is encoded, so that role bindings miss it.",
    run: Run::Logins(run),
};

fn run(logins: &Logins, _: &ResolvedUsers) -> Vec<Finding> {
    logins
        .tables
        .iter()
        .flat_map(|table| of_table(table))
        .collect()
}

fn of_table(table: &HtpasswdFile) -> Vec<Finding> {
    let whole = match table.mark {
        Some(Mark::Utf8) => Some(Finding::error(
            &table.at,
            "the htpasswd file starts with a byte order mark, so its first user cannot log in",
            "save it as UTF-8 without a BOM",
        )),
        Some(Mark::Utf16) => Some(Finding::error(
            &table.at,
            "the htpasswd file is UTF-16, so nobody can log in",
            "save it as UTF-8 without a BOM",
        )),
        None => table
            .entries
            .is_empty()
            .then(|| Finding::warning(&table.at, "the htpasswd file holds no user", "add one")),
    };
    let strays = table.strays.iter().map(|(number, at)| {
        Finding::warning(
            at,
            format!("line {number} of the htpasswd file has no colon, so OpenShift skips it, and logs it in full"),
            "write `user:hash`, or remove it",
        )
    });
    let mut seen = HashSet::new();
    let names = table.entries.iter().filter_map(|entry| {
        let (severity, what, help) = match NameFault::of(&entry.user) {
            _ if entry.user.starts_with('#') => (
                Severity::Warning,
                "can log in, as OpenShift knows no comments",
                "delete the line",
            ),
            Some(NameFault::Unwise(cause)) => (Severity::Warning, cause, "choose another name"),
            Some(fault) => (Severity::Error, fault.cause(), "choose another name"),
            None if !seen.insert(&entry.user) => (
                Severity::Warning,
                "is there twice; OpenShift takes this later line, and Apache the first",
                "keep one",
            ),
            None => return None,
        };
        Some(Finding::new(
            severity,
            &entry.at,
            format!("the user {} {what}", quote(&entry.user)),
            help,
        ))
    });
    whole.into_iter().chain(strays).chain(names).collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn reads_as_openshift_does() {
        let with = |text: &str| {
            CHECK.on("").beside(
                "htpasswd",
                &text.replace('@', "$apr1$s$......................"),
            )
        };
        with("# note: ours\n\na:@").passes();
        with("#a:@\n").warns("", "no comments");
        with("a:@\na:@\n").warns("", "twice");
        with("a:@\nstray\n").warns("", "line 2");
        with("\u{feff}a:@\n").errs("", "byte order mark");
        with("a%b:@\n").errs("", "`%`");
        with(" a:@\n").errs("", "space");
    }
}
