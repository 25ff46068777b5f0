//! `check --fix` and `check --diff`, which correct the findings whose cure is certain.

use anyhow::Result;

use super::inputs::Inputs;
use super::output::Output;
use super::{Status, stderr};
use crate::checks::RunOptions;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("correcting").args(["fix", "diff"]))]
pub struct CorrectionOptions {
    /// Correct the findings whose cure is certain, in place, and report what is left
    #[arg(long)]
    fix: bool,
    /// Print the corrections as a diff and change nothing; the exit code is 1 if there are any
    #[arg(long, conflicts_with_all = ["format", "extra_reports", "fail_on"])]
    diff: bool,
    /// With --fix or --diff, also make the corrections that are decisions
    #[arg(long, requires = "correcting")]
    unsafe_fixes: bool,
}

/// What `check` does after the corrections.
pub enum NextStep {
    /// It reports the findings, and its exit code is no better than this.
    Report(Status),
    /// It ends with this status, because the diff was its whole result.
    Exit(Status),
}

impl CorrectionOptions {
    /// Makes or prints the corrections, if either was asked for.
    pub fn run(&self, _: &Inputs, _: &RunOptions, _: &Output) -> Result<NextStep> {
        if self.fix || self.diff {
            stderr::print("there is nothing to correct");
        }
        if self.diff {
            return Ok(NextStep::Exit(Status::Passed));
        }
        Ok(NextStep::Report(Status::Passed))
    }
}
