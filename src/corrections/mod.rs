//! Works out the edits that `check --fix` makes, and checks them before anything is written.
//!
//! One correction can uncover another finding, so [`Plan::make`] works in rounds, all in memory:
//!
//! 1. `checked_inputs` loads and checks the inputs, and collects the corrections of the findings.
//! 2. `planner` applies those that do not overlap to drafts of the files.
//! 3. The drafts are checked in turn. If every edit has removed its finding and has broken
//!    nothing, the drafts are kept. If not, the round is repeated without the edits at fault.

mod checked_inputs;
mod planner;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;

use crate::checks::{InstallHost, RunOptions};
use crate::diagnostic::{Safety, WhyUneditable};
use crate::project::LoadRequest;
use crate::source::edit::Draft;
use checked_inputs::InputChecker;
use planner::Planner;

/// All that `--fix` would do, and what it would leave.
#[derive(Default)]
pub struct Plan {
    /// By their paths without links, so that a file which clusters share is here once.
    pub files: BTreeMap<PathBuf, CorrectedFile>,
    pub not_applied: BTreeSet<(FindingPosition, WhyNotApplied)>,
    /// The files that have corrections and may not be edited, by their names.
    pub uneditable_files: BTreeMap<String, WhyUneditable>,
    /// How many more corrections `--unsafe-fixes` would make.
    pub unsafe_count: usize,
    /// Why some inputs could not be read.
    pub failures: Vec<String>,
    /// Every file that was read. The diff may not be written over one of these.
    pub input_files: Vec<PathBuf>,
}

#[derive(Clone)]
pub struct CorrectedFile {
    pub draft: Draft,
    /// Each corrected finding, with what was done about it.
    pub changes: Vec<(FindingPosition, String)>,
}

/// A finding, by its line before any edit.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct FindingPosition {
    pub file: String,
    pub line: usize,
    pub rule: &'static str,
    /// The setting, which is empty for a file that does not parse.
    pub path: String,
}

/// Why a correction was not made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum WhyNotApplied {
    FindingRemains,
    BreaksFile,
    /// Another cluster reads the file too, and ignores the finding or does not have it.
    OtherCluster,
    /// The limit on the number of rounds was reached.
    TooManyRounds,
}

/// The corrections that the user has asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AllowedCorrections {
    SafeOnly,
    All,
}

impl AllowedCorrections {
    fn allows(self, safety: Safety) -> bool {
        self == Self::All || safety == Safety::Safe
    }
}

/// What the plan is made for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    WriteFiles,
    /// Nothing is written, so standard input can be corrected too.
    PrintDiff,
}

impl Plan {
    /// Plans the corrections that are `allowed`. Nothing is written.
    pub fn make(
        request: LoadRequest,
        host: &InstallHost,
        options: &RunOptions,
        allowed: AllowedCorrections,
        purpose: Purpose,
    ) -> Result<Self> {
        let checker = InputChecker {
            request,
            host,
            options,
        };
        Planner::new(&checker, allowed, purpose)?.run()
    }
}
