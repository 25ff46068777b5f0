//! `shiftcheck check`.

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use clap::ValueEnum;

use super::inputs::Inputs;
use super::output::Output;
use super::{Format, Status};
use crate::checks::{self, InstallHost};
use crate::finding::Severity;
use crate::report::{check_json, check_text};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    reporting: Reporting,
}

/// How findings are reported, and which of them fail the run.
#[derive(clap::Args)]
pub struct Reporting {
    /// What makes the exit code 1; each level includes those before it
    #[arg(long, value_name = "LEVEL", default_value = "error")]
    fail_on: FailOn,
    /// How to write the report
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
enum FailOn {
    Error,
    Warning,
    Unchecked,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let (workspace, status) = args.inputs.load()?;
    let outcome = checks::run(&workspace, &this_host())?;
    Ok(status.max(args.reporting.deliver(&outcome, output, &workspace.used)?))
}

impl Reporting {
    pub fn deliver(&self, outcome: &checks::Outcome, output: &Output, inputs: &[std::path::PathBuf]) -> Result<Status> {
        let report = match self.format {
            Format::Text => check_text::render(outcome, output.palette()),
            Format::Json => check_json::render(outcome)?,
        };
        output.write(&report, inputs)?;
        let counts = [
            (FailOn::Error, outcome.count(Severity::Error)),
            (FailOn::Warning, outcome.count(Severity::Warning)),
            (FailOn::Unchecked, outcome.gaps()),
        ];
        let fails = counts.iter().any(|&(level, count)| level <= self.fail_on && count > 0);
        Ok(if fails { Status::Findings } else { Status::Passed })
    }
}

/// The variables are read as the installer reads them: upper case first.
pub fn this_host() -> InstallHost {
    let value = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    InstallHost {
        now: SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_secs().cast_signed()),
        proxy_variable: ["HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy"]
            .into_iter()
            .find(|name| value(name).is_some()),
        no_proxy: value("NO_PROXY").or_else(|| value("no_proxy")).unwrap_or_default(),
    }
}
