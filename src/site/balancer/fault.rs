//! Something on a connection's way that stops it, harms it or cannot be decided.

use crate::cluster::role::Role;
use crate::firewall::Verdict;
use crate::formats::site::UndecidedLine;
use crate::source::Location;

#[derive(Debug, Clone)]
pub struct Fault {
    pub kind: FaultKind,
    pub effect: Effect,
    pub at: Location,
    /// A whole clause. It does not say what follows from it.
    pub cause: String,
    /// What to write instead.
    pub help: String,
    /// Tells apart the faults of one kind in one section. It holds no wording.
    pub subject: String,
    /// The machines that it is about, if it is not about all of them alike.
    pub machines: Vec<String>,
    /// Set if it only keeps connections from the machines of this role.
    pub role: Option<Role>,
    pub related: Option<(Location, String)>,
}

/// Each kind but the last has a check that reports it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FaultKind {
    Refused,
    UnresolvedName,
    MissingPort,
    SharedPort,
    HttpMode,
    TlsEnded,
    ProxyProtocol,
    RejectedSource,
    SniRace,
    NoMember,
    WrongPort,
    FailingCheck,
    NoBootstrap,
    MissingControlPlane,
    NoRouter,
    UncheckedMember,
    Undecided,
}

/// From the worst to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Breaks,
    /// As the files stand, it breaks the connection. Something that they do not show may save it.
    ProbablyBreaks,
    /// The files do not show whether it breaks the connection, and it is worth a warning.
    MayBreak,
    Undecided,
    /// Some connections fail, or fewer machines share them than should.
    Degrades,
}

impl Fault {
    /// A fault that breaks every connection.
    pub(super) fn new(
        kind: FaultKind,
        at: &Location,
        cause: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            kind,
            effect: Effect::Breaks,
            at: at.clone(),
            cause: cause.into(),
            help: help.into(),
            subject: String::new(),
            machines: Vec::new(),
            role: None,
            related: None,
        }
    }

    pub(super) fn undecided(at: &Location, why: impl Into<String>) -> Self {
        Self::new(FaultKind::Undecided, at, why, "").with(Effect::Undecided)
    }

    pub(super) fn of_undecided_line(line: &UndecidedLine) -> Self {
        Self::undecided(&line.at, &line.why)
    }

    pub(super) fn with(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    pub(super) fn about(self, subject: impl ToString) -> Self {
        Self {
            subject: subject.to_string(),
            ..self
        }
    }

    pub(super) fn only_for(self, role: Role) -> Self {
        Self {
            role: Some(role),
            ..self
        }
    }

    pub(super) fn related(self, at: &Location, label: impl Into<String>) -> Self {
        Self {
            related: Some((at.clone(), label.into())),
            ..self
        }
    }
}

impl Effect {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Breaks | Self::ProbablyBreaks => Verdict::Deny,
            Self::MayBreak | Self::Undecided => Verdict::Unknown,
            Self::Degrades => Verdict::Allow,
        }
    }
}
