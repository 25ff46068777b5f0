//! Runs the checks on a test's cluster, and asserts on their findings.
//!
//! In each assertion, `path` is the key path that the finding points at, and `expected_text` is
//! part of its message or help.

use std::collections::HashMap;

use super::Given;
use crate::checks;
use crate::diagnostic::{Finding, Severity};

impl Given {
    /// The findings of the check under test, or of every check if the test names none.
    pub fn findings(&self) -> Vec<Finding> {
        let report = checks::check_cluster(&self.whole_cluster(), &self.host).unwrap();
        let mut findings = report.findings;
        assert_keys_differ(&findings);
        if let Some(check_id) = self.check_id {
            findings.retain(|finding| finding.rule == check_id);
        }
        findings
    }

    /// Asserts that there is no finding.
    #[track_caller]
    pub fn passes(&self) {
        let descriptions: Vec<_> = self.findings().iter().map(describe).collect();
        assert!(
            descriptions.is_empty(),
            "expected no finding, got {descriptions:#?}"
        );
    }

    /// Asserts that the only finding is an error for which the installer rejects the config.
    #[track_caller]
    pub fn rejects(&self, path: &str, expected_text: &str) {
        let installer_rejects = true;
        self.finds(Severity::Error, installer_rejects, path, expected_text);
    }

    /// Asserts that the only finding is an error that the installer lets through.
    #[track_caller]
    pub fn errs(&self, path: &str, expected_text: &str) {
        self.finds_what_installer_accepts(Severity::Error, path, expected_text);
    }

    /// Asserts that the only finding is a warning.
    #[track_caller]
    pub fn warns(&self, path: &str, expected_text: &str) {
        self.finds_what_installer_accepts(Severity::Warning, path, expected_text);
    }

    /// Asserts that the only finding is a note.
    #[track_caller]
    pub fn notes(&self, path: &str, expected_text: &str) {
        self.finds_what_installer_accepts(Severity::Note, path, expected_text);
    }

    #[track_caller]
    fn finds_what_installer_accepts(&self, severity: Severity, path: &str, expected_text: &str) {
        let installer_rejects = false;
        self.finds(severity, installer_rejects, path, expected_text);
    }

    /// Asserts that there is exactly one finding, and that it matches all four arguments.
    #[track_caller]
    pub fn finds(
        &self,
        severity: Severity,
        installer_rejects: bool,
        path: &str,
        expected_text: &str,
    ) {
        let findings = self.findings();
        let [finding] = findings.as_slice() else {
            let descriptions: Vec<_> = findings.iter().map(describe).collect();
            panic!("expected one finding, got {descriptions:#?}")
        };
        let description = describe(finding);
        assert_eq!(finding.severity, severity, "{description:?}");
        assert_eq!(
            finding.installer_rejects, installer_rejects,
            "{description:?}"
        );
        assert_eq!(finding.at.path.as_str(), path, "{description:?}");
        assert!(
            description.contains(expected_text),
            "{expected_text:?} is not in {description:?}"
        );
    }
}

fn describe(finding: &Finding) -> String {
    format!(
        "{} at {}: {} / {}",
        finding.rule,
        finding.at.path,
        finding.full_message(),
        finding.help
    )
}

/// Findings that say different things need different keys. Their check must call `Finding::about`.
fn assert_keys_differ(findings: &[Finding]) {
    let mut messages = HashMap::new();
    for finding in findings {
        // A word that may be a secret cannot be a subject, so a baseline counts such findings.
        if finding.subject.is_empty() && finding.at.excerpt().is_none() {
            continue;
        }
        let first_message = messages.entry(finding.key()).or_insert(&finding.message);
        assert_eq!(
            **first_message,
            finding.message,
            "they share {:?}",
            finding.key()
        );
    }
}
