//! Something that is wrong with a cluster's DNS records.

use std::collections::HashSet;

use crate::diagnostic::Severity;
use crate::source::Location;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FaultKind {
    /// One of the names by which the cluster is reached has no address.
    RecordMissing,
    WrongAddress,
    AddressFamily,
    Wildcard,
    /// An inventory puts the routes where they need a harmful wildcard.
    RoutesInHostsDomain,
    MissingDot,
    /// A node's name has no address, or not the node's.
    NodeAddress,
    WrongPtr,
    PtrMissing,
    /// A server that the nodes connect to has no address.
    ServerMissing,
}

#[derive(Debug, Clone)]
pub struct RecordFault {
    pub kind: FaultKind,
    pub severity: Severity,
    /// The name as a zone would have it, or the address whose PTR record is meant.
    pub subject: String,
    /// The names or the addresses that it stands for, if it is one fault for several.
    pub members: Vec<String>,
    /// The line of a DNS file that decides. A real server's answer has none.
    pub line: Option<Location>,
    /// The other lines that are involved, each with a label.
    pub related: Vec<(Location, String)>,
    /// What is wrong, and what will happen.
    pub message: String,
    pub help: String,
}

impl FaultKind {
    /// The rule under which `check` and `probe` report it.
    pub const fn rule_id(self) -> &'static str {
        match self {
            Self::RecordMissing => "dns-record-missing",
            Self::WrongAddress => "dns-wrong-address",
            Self::AddressFamily => "dns-address-family",
            Self::Wildcard => "dns-wildcard",
            Self::RoutesInHostsDomain => "dns-routes-in-hosts-domain",
            Self::MissingDot => "dns-missing-dot",
            Self::NodeAddress => "dns-node-address",
            Self::WrongPtr => "dns-wrong-ptr",
            Self::PtrMissing => "dns-ptr-missing",
            Self::ServerMissing => "dns-server-name-missing",
        }
    }
}

impl RecordFault {
    pub(super) fn new(
        kind: FaultKind,
        severity: Severity,
        subject: impl ToString,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            kind,
            severity,
            subject: subject.to_string(),
            members: Vec::new(),
            line: None,
            related: Vec::new(),
            message: message.into(),
            help: help.into(),
        }
    }

    pub(super) fn at(self, line: Option<&Location>) -> Self {
        Self {
            line: line.cloned(),
            ..self
        }
    }

    pub(super) fn related(mut self, at: &Location, label: &str) -> Self {
        self.related.push((at.clone(), label.to_owned()));
        self
    }

    /// Turns an error into a warning, and leaves a note as it is.
    pub(super) fn soften_to_warning(&mut self) {
        self.severity = self.severity.max(Severity::Warning);
    }
}

/// A record can be reached in several ways, such as from a node's name and from its PTR record.
pub fn without_repeats(mut faults: Vec<RecordFault>) -> Vec<RecordFault> {
    let mut seen = HashSet::new();
    faults.retain(|fault| seen.insert((fault.kind, fault.subject.clone())));
    faults
}
