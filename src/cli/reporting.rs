//! Writes the findings in the formats that were asked for, and decides whether they fail the run.
//!
//! The main report has the format of `--format`, and goes to standard output or to `--output`.
//! Each `--report` adds an extra one in a file. The renderers are in `src/output/report`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ValueEnum;

use super::output::{self, Output};
use super::{Status, stderr};
use crate::checks::{CheckResults, Threshold};
use crate::output::report::html::FlowDetails;
use crate::output::report::{self, Palette};
use crate::source::paths;

const NO_COLOR: Palette = Palette { colored: false };

#[derive(clap::Args)]
pub struct ReportOptions {
    /// What makes the exit code 1; each level includes those before it
    #[arg(long, value_name = "LEVEL", default_value = "error")]
    fail_on: Threshold,
    /// How to write the report
    #[arg(long, default_value = "text")]
    format: ReportFormat,
    /// Also write this format to this file; may be repeated
    #[arg(long = "report", value_name = "FORMAT=FILE", value_parser = parse_extra_report)]
    extra_reports: Vec<ExtraReport>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ReportFormat {
    Text,
    Json,
    Sarif,
    Junit,
    Github,
    Markdown,
    Html,
}

/// The value of one `--report`.
#[derive(Clone)]
struct ExtraReport {
    format: ReportFormat,
    file: PathBuf,
}

impl ReportOptions {
    /// Writes the main report and the extra ones. None of them may overwrite one of `input_files`.
    ///
    /// `flow_details` is called only for an HTML report, because no other format shows them.
    pub fn write_reports<'a>(
        &self,
        results: &CheckResults,
        flow_details: impl Fn() -> Result<Vec<FlowDetails<'a>>>,
        output: &Output,
        input_files: &[PathBuf],
    ) -> Result<Status> {
        self.refuse_two_reports_in_one_file(output)?;

        let main_report = self.render(self.format, output.palette(), results, &flow_details)?;
        output.write(&main_report, input_files)?;

        let mut status = if results.fails(self.fail_on) {
            Status::Findings
        } else {
            Status::Passed
        };
        for extra in &self.extra_reports {
            let written = self
                .render(extra.format, NO_COLOR, results, &flow_details)
                .and_then(|text| output::write_file(&extra.file, &text, input_files));
            // If one file cannot be written, the others still are.
            if let Err(error) = written {
                stderr::print_error(&error);
                status = Status::Failed;
            }
        }
        Ok(status)
    }

    /// The files that `--report` names.
    pub fn extra_report_files(&self) -> Vec<&Path> {
        self.extra_reports
            .iter()
            .map(|extra| extra.file.as_path())
            .collect()
    }

    fn refuse_two_reports_in_one_file(&self, output: &Output) -> Result<()> {
        let mut seen = HashSet::new();
        for file in self.extra_report_files().into_iter().chain(output.file()) {
            if !seen.insert(paths::absolute(file)) {
                bail!("two reports would be written to {}", file.display());
            }
        }
        Ok(())
    }

    fn render<'a>(
        &self,
        format: ReportFormat,
        palette: Palette,
        results: &CheckResults,
        flow_details: impl Fn() -> Result<Vec<FlowDetails<'a>>>,
    ) -> Result<String> {
        let text = match format {
            ReportFormat::Text => report::check_text::render(results, self.fail_on, palette),
            ReportFormat::Json => report::check_json::render(results)?,
            ReportFormat::Sarif => report::sarif::render(results)?,
            ReportFormat::Junit => report::junit::render(results, self.fail_on)?,
            ReportFormat::Github => report::github::render(results, self.fail_on),
            ReportFormat::Markdown => report::check_markdown::render(results, self.fail_on),
            ReportFormat::Html => report::html::render(results, &flow_details()?, self.fail_on),
        };
        Ok(text)
    }
}

fn parse_extra_report(text: &str) -> Result<ExtraReport, &'static str> {
    const EXPECTED: &str = "expected FORMAT=FILE, such as sarif=report.sarif";
    let (format_name, file) = text.split_once('=').ok_or(EXPECTED)?;
    // `-` would mean standard output, which is for the main report.
    if file.is_empty() || file == "-" {
        return Err(EXPECTED);
    }
    let ignore_case = true;
    let Ok(format) = ReportFormat::from_str(format_name, ignore_case) else {
        return Err("the formats are text, json, sarif, junit, github, markdown and html");
    };
    Ok(ExtraReport {
        format,
        file: file.into(),
    })
}
