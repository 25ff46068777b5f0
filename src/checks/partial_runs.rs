//! Runs the checks on logins or on firewalls alone, for the commands that load no whole project.

use super::targets::Targets;
use super::{Check, CheckResults, FindingsAndGaps, LoginTarget, ReportPart, registry};
use crate::diagnostic::{Finding, gap};
use crate::flows::Firewalls;
use crate::formats::htpasswd::{Logins, ResolvedUsers};

/// What `htpasswd verify` reports. It compares every hash, however long that takes.
pub fn run_on_logins(logins: &Logins, users: &ResolvedUsers) -> CheckResults<'static> {
    let targets = Targets {
        logins: Some(LoginTarget {
            compares_passwords: true,
            ..LoginTarget::new(logins, users)
        }),
        ..Targets::default()
    };
    let mut report = FindingsAndGaps::of_findings(targets.run(registry::all()));
    report.sort();
    report
        .not_checked
        .extend(report.gaps_for_unlisted_findings());
    if users.users.is_empty() {
        let why = "no hash was compared with a password; name the HtpasswdUser resources too, or \
                   use --user";
        report.not_checked.push(gap::PASSWORDS.because(why));
    }
    CheckResults {
        parts: vec![ReportPart {
            report,
            ..ReportPart::default()
        }],
        unassigned_files: logins.files(),
        ..CheckResults::default()
    }
}

/// Runs some of the checks on a set of firewalls alone.
pub fn run_on_firewalls(firewalls: &dyn Firewalls, checks: &[Check]) -> Vec<Finding> {
    Targets {
        firewalls: vec![firewalls],
        ..Targets::default()
    }
    .run(checks)
}
