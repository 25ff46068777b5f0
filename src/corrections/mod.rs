//! Works out the edits that `check --fix` makes, and checks them before anything is written.
//!
//! One correction can uncover another finding, so [`Plan::make`] works in rounds, all in memory:
//!
//! 1. `survey` loads and checks the inputs, and collects the corrections that the findings offer.
//! 2. `planner` applies those that do not overlap to drafts of the files.
//! 3. A second survey reads the drafts. If every edit has removed its finding and has broken
//!    nothing, the drafts are kept. If not, the round is repeated without the edits at fault.

mod planner;
mod survey;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;

use crate::checks::{InstallHost, RunOptions};
use crate::diagnostic::{Obstacle, Safety};
use crate::project::LoadRequest;
use crate::source::edit::Draft;
use planner::Planner;
use survey::Surveyor;

/// All that `--fix` would do, and what it would leave.
#[derive(Default)]
pub struct Plan {
    /// By their paths without links, so that a file which clusters share is here once.
    pub files: BTreeMap<PathBuf, CorrectedFile>,
    pub refused: BTreeSet<(Subject, Refusal)>,
    /// The files that have corrections and may not be edited, by their names.
    pub uneditable_files: BTreeMap<String, Obstacle>,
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
    pub changes: Vec<(Subject, String)>,
}

/// A finding, by its line before any edit.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subject {
    pub file: String,
    pub line: usize,
    pub rule: &'static str,
    /// The setting, which is empty for a file that does not parse.
    pub path: String,
}

/// Why a correction was not made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Refusal {
    FindingRemains,
    BreaksFile,
    /// Another cluster reads the file too, and ignores the finding or does not have it.
    OtherCluster,
    /// The limit on the number of rounds was reached.
    TooManyRounds,
}

impl Plan {
    /// Plans the corrections that are no less safe than `least_safety`. Nothing is written.
    pub fn make(
        request: LoadRequest,
        host: &InstallHost,
        options: &RunOptions,
        least_safety: Safety,
    ) -> Result<Self> {
        let surveyor = Surveyor {
            request,
            host,
            options,
        };
        Planner::new(&surveyor, least_safety)?.run()
    }
}
