//! What `probe` has seen of the site's DNS and load balancer.

use serde::Serialize;

use crate::diagnostic::{Gap, Severity};
use crate::firewall::Verdict;
use crate::site::records::RecordFault;

#[derive(Default)]
pub struct SiteResults {
    pub tests: Vec<SiteTest>,
    pub findings: Vec<SiteFinding>,
    /// What was not tried, and why.
    pub gaps: Vec<Gap>,
}

/// One question to the name server, or one connection.
pub struct SiteTest {
    pub kind: SiteTestKind,
    /// A name, an address, or an address and a port.
    pub subject: String,
    pub outcome: SiteOutcome,
    /// What was seen, such as the addresses or the error.
    pub why: String,
}

/// Something that is wrong. It may explain several tests.
pub struct SiteFinding {
    /// The id of the rule of `check` that finds the same in files, or one of `probe`'s own.
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub help: String,
}

// The doc comments in these enums are printed by `shiftcheck schema probe`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SiteTestKind {
    /// The addresses of one of the cluster's names.
    Record,
    /// A made-up name, which must not resolve.
    Wildcard,
    /// The name of a node's address.
    Ptr,
    /// A TCP connection.
    Port,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SiteOutcome {
    Passed,
    /// A finding says what is wrong.
    Failed,
    /// Only the install brings it up.
    NotUpYet,
    /// The answer neither passes nor fails, such as a refused query for a PTR record.
    Undecided,
}

impl SiteResults {
    pub fn has_error(&self) -> bool {
        let mut findings = self.findings.iter();
        findings.any(|finding| finding.severity == Severity::Error)
    }
}

impl From<RecordFault> for SiteFinding {
    fn from(fault: RecordFault) -> Self {
        Self {
            rule: fault.kind.rule_id(),
            severity: fault.severity,
            message: fault.message,
            help: fault.help,
        }
    }
}

impl SiteTestKind {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Record => "record",
            Self::Wildcard => "no wildcard",
            Self::Ptr => "PTR",
            Self::Port => "port",
        }
    }
}

impl SiteOutcome {
    pub const ALL: [Self; 4] = [Self::Passed, Self::Failed, Self::NotUpYet, Self::Undecided];

    pub fn verdict(self) -> Verdict {
        match self {
            Self::Passed => Verdict::Allow,
            Self::Failed => Verdict::Deny,
            Self::NotUpYet | Self::Undecided => Verdict::Unknown,
        }
    }

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::NotUpYet => "not up yet",
            Self::Undecided => "undecided",
        }
    }
}
