//! `shiftcheck manifests`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};

use super::inputs::Inputs;
use super::output::{self, Output, remark};
use super::{Format, Status};
use crate::checks;
use crate::diagnostic::Severity;
use crate::output::manifests::ManifestPlan;
use crate::output::report::{self, check_json, check_text};
use crate::project::{Destination, Project};
use crate::source::paths;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub inputs: Inputs,
    /// The install directory, after `openshift-install create manifests`, or any other folder
    #[arg(long, value_name = "DIR")]
    dir: PathBuf,
    /// Make this user a cluster administrator; may be repeated
    #[arg(long = "admin", value_name = "USER")]
    admins: Vec<String>,
    /// List what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// How to write the list, or the errors
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let mut destination = Destination {
        dir: paths::absolute(&args.dir),
        pending: Default::default(),
    };
    let before = args.load(&destination)?;
    // A plan may fail for a fault that the checks can explain better.
    let plan = ManifestPlan::of(&before, &destination.dir, &args.admins);
    destination.pending = plan.iter().flat_map(ManifestPlan::pending).collect();

    // What is checked is the directory as it would be, so an error that the plan cures is none.
    let after = args.load(&destination)?;
    let mut outcome = checks::run(
        &after,
        &super::check::this_host(),
        checks::Templates::Refused,
    )?;
    outcome.parts.iter_mut().for_each(|(_, part)| {
        part.findings
            .retain(|finding| !plan.as_ref().is_ok_and(|plan| plan.cures(finding)))
    });
    if outcome.count(Severity::Error) > 0 {
        let text = match args.format {
            Format::Text => {
                check_text::render(&outcome, checks::Threshold::Error, output.palette())
            }
            Format::Json => check_json::render(&outcome)?,
        };
        output.write(&text, &after.input_files)?;
        remark(
            "nothing was written; mend the errors, or accept them under `ignore` in shiftcheck.yaml",
        );
        return Ok(Status::Findings);
    }
    let plan = plan.context("nothing was written")?;
    let warnings = outcome
        .findings()
        .map(|(_, finding)| finding)
        .filter(|finding| finding.severity == Severity::Warning);
    warnings.for_each(|finding| {
        remark(&format!(
            "warning[{}]: {}: {}",
            finding.rule,
            finding.at,
            finding.title()
        ))
    });
    if let Some(file) = output.file() {
        output::refuse_to_replace(&after.input_files, file)?;
    }
    if !args.dry_run {
        plan.write()?;
    }
    let text = match args.format {
        Format::Text => report::manifests::text(&plan, args.dry_run),
        Format::Json => report::manifests::json(&plan, args.dry_run)?,
    };
    output.write(&text, &after.input_files)?;
    plan.remarks.iter().for_each(|text| remark(text));
    Ok(Status::Passed)
}

impl Args {
    fn load(&self, destination: &Destination) -> Result<Project> {
        let project = Project::load(&crate::project::LoadRequest {
            destination: Some(destination),
            ..self.inputs.request()
        })?;
        match project.failures.iter().map(output::complain).max() {
            Some(_) => Err(anyhow!("nothing was written")),
            None => Ok(project),
        }
    }
}
