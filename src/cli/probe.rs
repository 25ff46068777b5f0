//! `shiftcheck probe`.

use std::time::Duration;

use anyhow::{Result, bail};
use indicatif::ProgressBar;

use super::inputs::Inputs;
use super::output::Output;
use super::{Format, Status};
use crate::firewall::Verdict;
use crate::flows::Need;
use crate::live;
use crate::live::probe::plan::ProbePlan;
use crate::output::report;
use crate::project::Plan;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Also try the endpoints that do not go through the proxy
    #[arg(long)]
    direct: bool,
    /// How long each step of a request may take
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = super::seconds)]
    timeout: Duration,
    /// How to write the report
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let (project, status) = args.inputs.load_whole()?;
    let plans = project
        .clusters
        .iter()
        .map(|cluster| match &cluster.plan {
            Plan::Ocp4(ocp4) => ProbePlan::of_cluster(ocp4, args.direct),
            Plan::Ocp3(install) => ProbePlan::of_install(install, args.direct),
        })
        .collect::<Result<Vec<_>>>()?;
    let total = plans.iter().map(|plan| plan.targets.len() as u64).sum();
    if total == 0 {
        bail!("no endpoint goes through a proxy, so nothing was tried; --direct tries the others");
    }

    // It draws only on a terminal.
    let (progress, mut all) = (ProgressBar::new(total), Vec::new());
    for plan in plans {
        let answers = live::block_on(live::probe::run(&plan, args.timeout, || progress.inc(1)))?;
        all.push((plan, answers));
    }
    progress.finish_and_clear();

    let text = match args.format {
        Format::Text => report::probe::text(&all, output.palette()),
        Format::Json => report::probe::json(&all)?,
    };
    output.write(&text, &project.input_files)?;
    let mut tried = all
        .iter()
        .flat_map(|(plan, answers)| plan.targets.iter().zip(answers));
    let has_failed = tried.any(|(target, answer)| {
        target.need() == Need::Required && answer.outcome.verdict() == Verdict::Deny
    });
    Ok(status.max(if has_failed {
        Status::Findings
    } else {
        Status::Passed
    }))
}
