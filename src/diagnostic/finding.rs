//! What is said to the user.

use serde::Serialize;

use crate::cluster::release::Release;
use crate::source::Location;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Will break the install.
    Error,
    /// Probably will, or degrades the cluster.
    Warning,
    /// May matter at some sites.
    Note,
}

#[derive(Debug, Clone)]
pub struct Finding {
    /// Filled in from the check that made the finding.
    pub rule: &'static str,
    pub severity: Severity,
    /// What is wrong, and what will happen.
    pub message: String,
    /// What to write instead.
    pub help: String,
    pub installer_rejects: bool,
    pub at: Location,
    pub related: Vec<(Location, String)>,
    /// The first release on which this is a fault, if older ones work.
    pub since: Option<Release>,
    /// One of possibly thousands, which the text report only counts.
    pub is_folded: bool,
}

impl Severity {
    pub const ALL: [Self; 3] = [Self::Error, Self::Warning, Self::Note];

    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

impl Finding {
    pub fn new(
        severity: Severity,
        at: &Location,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        let (at, message, help) = (at.clone(), message.into(), help.into());
        Self {
            rule: "",
            severity,
            message,
            help,
            installer_rejects: false,
            at,
            related: Vec::new(),
            since: None,
            is_folded: false,
        }
    }

    /// An error on which the installer would stop by itself.
    pub fn rejected(at: &Location, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            installer_rejects: true,
            ..Self::error(at, message, help)
        }
    }

    pub fn error(at: &Location, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(Severity::Error, at, message, help)
    }

    pub fn warning(at: &Location, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(Severity::Warning, at, message, help)
    }

    pub fn note(at: &Location, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(Severity::Note, at, message, help)
    }

    /// The first line of the message.
    pub fn title(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }

    pub fn related(mut self, at: &Location, label: impl Into<String>) -> Self {
        self.related.push((at.clone(), label.into()));
        self
    }

    /// For a rejection that is not confirmed for the release, which may only ever be a warning.
    pub fn unconfirmed(self) -> Self {
        Self {
            severity: Severity::Warning,
            installer_rejects: false,
            ..self
        }
    }

    pub fn since(self, release: Release) -> Self {
        Self {
            since: Some(release),
            ..self
        }
    }
}

/// Something that could not be judged, and so must not read as a pass.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gap {
    /// A stable name, by which `ignore` can accept the gap.
    pub what: String,
    /// The reason, with the input that would settle it.
    pub why: String,
}

impl Gap {
    pub fn new(what: impl Into<String>, why: impl Into<String>) -> Self {
        Self {
            what: what.into(),
            why: why.into(),
        }
    }
}
