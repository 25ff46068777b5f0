//! Things that could not be checked, and so must not read as a pass.
//!
//! The kinds that every platform shares are in this folder. A platform's own are in its
//! `gap_kinds.rs`.

mod cluster_kinds;
mod file_kinds;
mod inventory_kinds;

pub use cluster_kinds::*;
pub use file_kinds::*;
pub use inventory_kinds::*;

/// The kinds that belong to no platform, in the order in which `explain` shows them.
pub fn shared_kinds() -> Vec<&'static GapKind> {
    [FILE_KINDS, CLUSTER_KINDS, INVENTORY_KINDS].concat()
}

/// One thing that was not checked. Reports list these under "Not checked".
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gap {
    pub kind: &'static GapKind,
    /// The reason, with the input that would decide it.
    pub why: String,
    /// The file that was not read or not used, if the gap is about one. `why` names it too.
    pub file: Option<String>,
}

/// A reason for which something may go unchecked. `explain` lists these beside the rules.
#[derive(Debug, PartialEq, Eq)]
pub struct GapKind {
    /// Never changes, because users name it under `ignore` as `what`.
    pub id: &'static str,
    pub summary: &'static str,
    /// Markdown that says what was not checked, and how to have it checked.
    pub explanation: &'static str,
    /// Flows have no verdict because of it, so `fix` can propose nothing for them.
    pub leaves_flows_unchecked: bool,
}

impl GapKind {
    pub const fn new(id: &'static str, summary: &'static str, explanation: &'static str) -> Self {
        Self {
            id,
            summary,
            explanation,
            leaves_flows_unchecked: false,
        }
    }

    pub const fn leaving_flows_unchecked(self) -> Self {
        Self {
            leaves_flows_unchecked: true,
            ..self
        }
    }

    pub fn because(&'static self, why: impl Into<String>) -> Gap {
        Gap {
            kind: self,
            why: why.into(),
            file: None,
        }
    }
}

impl Gap {
    pub fn about_file(self, name: &str) -> Self {
        Self {
            file: Some(name.to_owned()),
            ..self
        }
    }

    /// Whether flows have no verdict for want of an export. An unknown flow has its rules, and
    /// they do not decide it.
    pub fn is_about_missing_rules(&self) -> bool {
        self.kind.leaves_flows_unchecked && *self.kind != UNKNOWN_FLOW
    }
}
