//! `shiftcheck probe` tries the endpoints that a cluster needs, from this host.

use std::time::Duration;

use anyhow::{Result, bail};
use indicatif::ProgressBar;

use super::duration::parse_seconds;
use super::inputs::{Inputs, LoadedInputs};
use super::output::Output;
use super::{Status, TextOrJson};
use crate::firewall::Verdict;
use crate::flows::Need;
use crate::live;
use crate::live::probe::plan::{ProbePlan, ProbeScope};
use crate::output::report::probe::{self as report, ProbeRun};
use crate::project::{Installer, Project};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Also try the endpoints that do not go through the proxy
    #[arg(long)]
    direct: bool,
    /// How long each step of a request may take
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse_seconds)]
    timeout: Duration,
    /// How to write the report
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let LoadedInputs {
        project,
        load_status,
    } = args.inputs.load_requiring_cluster()?;
    let scope = if args.direct {
        ProbeScope::ProxiedAndDirect
    } else {
        ProbeScope::ProxiedOnly
    };
    let plans = plan_probes(&project, scope)?;
    let results = send_probes(plans, args.timeout)?;

    let text = match args.format {
        TextOrJson::Text => report::text(&results, output.palette()),
        TextOrJson::Json => report::json(&results)?,
    };
    output.write(&text, &project.input_files)?;

    if results.iter().any(has_failed_required_endpoint) {
        return Ok(load_status.max(Status::Findings));
    }
    Ok(load_status)
}

/// Makes one plan for each cluster.
fn plan_probes(project: &Project, scope: ProbeScope) -> Result<Vec<ProbePlan<'_>>> {
    let mut plans = Vec::new();
    for cluster in &project.clusters {
        let plan = match &cluster.installer {
            Installer::Ocp4(ocp4) => ProbePlan::of_cluster(ocp4, scope)?,
            Installer::Ocp3(install) => ProbePlan::of_install(install, scope)?,
        };
        plans.push(plan);
    }
    Ok(plans)
}

fn send_probes(plans: Vec<ProbePlan<'_>>, timeout: Duration) -> Result<Vec<ProbeRun<'_>>> {
    let target_count = plans.iter().map(|plan| plan.targets.len() as u64).sum();
    if target_count == 0 {
        bail!("no endpoint goes through a proxy, so nothing was tried; --direct tries the others");
    }

    // The bar is drawn only on a terminal.
    let progress = ProgressBar::new(target_count);
    let mut results = Vec::new();
    for plan in plans {
        let answers = live::block_on(live::probe::run(&plan, timeout, || progress.inc(1)))?;
        results.push((plan, answers));
    }
    progress.finish_and_clear();
    Ok(results)
}

fn has_failed_required_endpoint((plan, answers): &ProbeRun) -> bool {
    plan.targets.iter().zip(answers).any(|(target, answer)| {
        target.need() == Need::Required && answer.outcome.verdict() == Verdict::Deny
    })
}
