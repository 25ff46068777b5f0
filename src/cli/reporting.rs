//! How findings are reported, and which of them fail the run.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ValueEnum;

use super::Status;
use super::output::{self, Output};
use crate::checks::{CheckResults, Threshold};
use crate::output::report::html::FlowDetails;
use crate::output::report::{self, Palette};
use crate::source::paths;

#[derive(clap::Args)]
pub struct Reporting {
    /// What makes the exit code 1; each level includes those before it
    #[arg(long, value_name = "LEVEL", default_value = "error")]
    fail_on: Threshold,
    /// How to write the report
    #[arg(long, default_value = "text")]
    format: Format,
    /// Also write this format to this file; may be repeated
    #[arg(long = "report", value_name = "FORMAT=FILE", value_parser = further)]
    reports: Vec<(Format, PathBuf)>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
    Junit,
    Github,
    Markdown,
    Html,
}

impl Reporting {
    /// The files of `--report`.
    pub fn files(&self) -> Vec<&Path> {
        self.reports
            .iter()
            .map(|(_, path)| path.as_path())
            .collect()
    }

    /// `annexes` is called only for a page.
    pub fn deliver<'a>(
        &self,
        outcome: &CheckResults,
        flow_details: impl Fn() -> Result<Vec<FlowDetails<'a>>>,
        output: &Output,
        inputs: &[PathBuf],
    ) -> Result<Status> {
        let render = |format, palette| match format {
            Format::Text => Ok(report::check_text::render(outcome, self.fail_on, palette)),
            Format::Json => report::check_json::render(outcome),
            Format::Sarif => report::sarif::render(outcome),
            Format::Junit => report::junit::render(outcome, self.fail_on),
            Format::Github => Ok(report::github::render(outcome)),
            Format::Markdown => Ok(report::check_markdown::render(outcome, self.fail_on)),
            Format::Html => Ok(report::html::render(
                outcome,
                &flow_details()?,
                self.fail_on,
            )),
        };
        let mut files = std::collections::HashSet::new();
        if let Some(twice) = self
            .files()
            .into_iter()
            .chain(output.file())
            .find(|path| !files.insert(paths::absolute(path)))
        {
            bail!("two reports would be written to {}", twice.display());
        }
        output.write(&render(self.format, output.palette())?, inputs)?;
        // One file that cannot be written does not cost the others.
        let written = self.reports.iter().map(|(format, path)| {
            output::write_file(path, &render(*format, Palette { colored: false })?, inputs)
        });
        let status = if outcome.fails(self.fail_on) {
            Status::Findings
        } else {
            Status::Passed
        };
        Ok(written
            .filter_map(Result::err)
            .map(|error| output::complain(&error))
            .fold(status, Ord::max))
    }
}

fn further(text: &str) -> Result<(Format, PathBuf), &'static str> {
    let (name, file) = text
        .split_once('=')
        .filter(|(_, file)| !["", "-"].contains(file))
        .ok_or("expected FORMAT=FILE, such as sarif=report.sarif")?;
    let format = Format::from_str(name, true)
        .map_err(|_| "the formats are text, json, sarif, junit, github, markdown and html")?;
    Ok((format, file.into()))
}
