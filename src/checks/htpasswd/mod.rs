//! htpasswd files, and the resources that they are built from.

mod htpasswd_file_skipped;
mod htpasswd_hash;
mod htpasswd_line;
mod htpasswd_mismatch;
mod htpasswd_user;

use super::FindingsAndGaps;
use super::targets::{LoginTarget, Targets};
use crate::diagnostic::gap;
use crate::formats::htpasswd::{Logins, ResolvedUsers};

pub const CHECKS: &[super::Check] = &[
    htpasswd_user::CHECK,
    htpasswd_hash::CHECK,
    htpasswd_line::CHECK,
    htpasswd_mismatch::CHECK,
    htpasswd_file_skipped::CHECK,
];

/// Runs the checks of logins, but compares the passwords with their hashes only if that is quick.
pub(super) fn check_unless_slow(logins: &Logins) -> FindingsAndGaps {
    let users = &ResolvedUsers::of(logins);
    let targets = Targets {
        logins: Some(LoginTarget { logins, users }),
        ..Targets::default()
    };
    if !htpasswd_mismatch::is_slow(logins, users) {
        return FindingsAndGaps::of_findings(targets.run(CHECKS));
    }
    let quick_checks = CHECKS
        .iter()
        .filter(|check| check.id != htpasswd_mismatch::CHECK.id);
    let why = "comparing all the passwords with their hashes would take too long; run `shiftcheck htpasswd verify`";
    FindingsAndGaps {
        findings: targets.run(quick_checks),
        not_checked: vec![gap::PASSWORDS.because(why)],
    }
}

/// It is not confirmed which hashes OpenShift 3 accepts, so a wrong kind is only a warning there.
pub(super) fn check_for_ocp3(logins: &Logins) -> FindingsAndGaps {
    let mut report = check_unless_slow(logins);
    for finding in &mut report.findings {
        if finding.rule == htpasswd_hash::CHECK.id {
            finding.soften_to_warning();
        }
    }
    report
}
