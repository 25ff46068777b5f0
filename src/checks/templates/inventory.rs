//! Applies `--templates` to the results for an inventory.

use std::collections::HashSet;

use crate::checks::FindingsAndGaps;
use crate::checks::ansible::inventory::UNRENDERED;
use crate::checks::ansible::variables::{ABSENT_SECRET, absent_secrets, reports_withheld_file};
use crate::cluster::ocp3::{AnsibleInstall, FileContent, FileState, NamedFile};
use crate::diagnostic::gap;
use crate::diagnostic::prose::quote;
use crate::formats::inventory::Unfilled;
use crate::source::Field;

/// With `--templates`, what is still to be filled in is no fault, and is listed as not checked.
pub fn allow(report: &mut FindingsAndGaps, install: &AnsibleInstall) {
    report
        .findings
        .retain(|finding| finding.rule != UNRENDERED && finding.subject != ABSENT_SECRET);
    for file in &install.named_files {
        if matches!(file.state, FileState::Read(FileContent::Withheld)) {
            allow_withheld_file(report, file);
        }
    }

    // A variable may be on every host's line, so only the first of each is listed.
    let mut seen = HashSet::new();
    for part in &install.inventory.unfilled {
        if seen.insert((part.value, variable_of(part))) {
            report
                .not_checked
                .push(gap::PLACEHOLDER.because(describe(part)));
        }
    }
    for name in absent_secrets(install) {
        if seen.insert((Unfilled::PossibleCredential, name)) {
            let why = format!("`{name}` is not set, and must be supplied for the install");
            report.not_checked.push(gap::PLACEHOLDER.because(why));
        }
    }
}

fn allow_withheld_file(report: &mut FindingsAndGaps, file: &NamedFile) {
    report
        .findings
        .retain(|finding| !reports_withheld_file(finding, file));
    let why = format!(
        "the content of {}, which {} names, is withheld",
        quote(&file.name),
        quote(&file.at.path)
    );
    report.not_checked.push(gap::PLACEHOLDER.because(why));
}

fn variable_of(part: &Field<Unfilled>) -> &str {
    match part.value {
        Unfilled::Variable | Unfilled::Hash | Unfilled::Password | Unfilled::PossibleCredential => {
            &part.at.path
        }
        Unfilled::Member | Unfilled::Block | Unfilled::Insertion => "",
    }
}

fn describe(part: &Field<Unfilled>) -> String {
    let at = &part.at;
    let name = quote(&at.path);
    match part.value {
        Unfilled::Variable => format!("{name} holds a placeholder, at {at}"),
        Unfilled::Hash => format!("a hash in {name} is withheld, at {at}"),
        Unfilled::Password => format!("a password in {name} is withheld, at {at}"),
        Unfilled::PossibleCredential => format!("a credential in {name} may be withheld, at {at}"),
        Unfilled::Member => format!(
            "the names and the number of the hosts or groups that are placeholders, first at {at}"
        ),
        Unfilled::Block => {
            format!("the variables and hosts inside the template's statements, first at {at}")
        }
        Unfilled::Insertion => format!(
            "the text that the template inserts, first at {at}; it may set anything, so no \
             variable is reported as missing"
        ),
    }
}
