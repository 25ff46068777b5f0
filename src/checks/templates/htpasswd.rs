//! Applies `--templates` to the results for a cluster's htpasswd files.

use std::collections::HashSet;

use crate::checks::FindingsAndGaps;
use crate::checks::htpasswd::WRONG_HASH;
use crate::diagnostic::gap;
use crate::diagnostic::prose::count;
use crate::formats::htpasswd::HtpasswdFile;
use crate::source::Shown;

/// With `--templates`, a hash that is withheld is no fault. The other users' are still checked.
pub fn allow(report: &mut FindingsAndGaps, table: &HtpasswdFile) {
    let withheld = table
        .entries
        .iter()
        .filter(|entry| entry.hash.is_withheld());
    let users: HashSet<String> = withheld
        .map(|entry| Shown::new(&entry.user).into())
        .collect();
    if users.is_empty() {
        return;
    }
    let name = &table.at.file.name;
    report.findings.retain(|finding| {
        let is_in_table = finding.rule == WRONG_HASH && finding.at.file.name == *name;
        !is_in_table || !users.contains(&finding.subject)
    });
    let why = format!(
        "the hash of {} in {name} is withheld",
        count(users.len(), "user")
    );
    report.not_checked.push(gap::PLACEHOLDER.because(why));
}
