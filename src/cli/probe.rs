//! `shiftcheck probe` tries the endpoints that a cluster needs, from this host.

use std::net::{IpAddr, SocketAddr};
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
use crate::live::probe::resolver::Resolver;
use crate::live::probe::site::SiteResults;
use crate::net::DNS_PORT;
use crate::output::report::probe::{self as report, ProbeRun};
use crate::project::{Cluster, Installer, Project};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Also try the endpoints that do not go through the proxy, the cluster's DNS records and its
    /// load balancer
    #[arg(long)]
    direct: bool,
    /// The name server to ask, as an IP address with an optional port. It implies --direct
    #[arg(long, value_name = "ADDRESS", value_parser = parse_resolver)]
    resolver: Option<SocketAddr>,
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
    let plans = plan_probes(&project, args.scope())?;
    let results = send_probes(&project, plans, args)?;

    let text = match args.format {
        TextOrJson::Text => report::text(&results, output.palette()),
        TextOrJson::Json => report::json(&results)?,
    };
    output.write(&text, &project.input_files)?;

    let has_failed = |run: &ProbeRun| has_failed_required_endpoint(run) || run.site.has_error();
    if results.iter().any(has_failed) {
        return Ok(load_status.max(Status::Findings));
    }
    Ok(load_status)
}

impl Args {
    fn scope(&self) -> ProbeScope {
        if self.direct || self.resolver.is_some() {
            ProbeScope::ProxiedAndDirect
        } else {
            ProbeScope::ProxiedOnly
        }
    }
}

/// Takes `192.0.2.2`, `192.0.2.2:5353`, `2001:db8::2` or `[2001:db8::2]:5353`.
fn parse_resolver(text: &str) -> Result<SocketAddr, &'static str> {
    let with_default_port = match text.parse::<IpAddr>() {
        Ok(address) => Ok(SocketAddr::new(address, DNS_PORT)),
        Err(_) => format!("{text}:{DNS_PORT}").parse(),
    };
    match with_default_port.or_else(|_| text.parse()) {
        Ok(server) if server.port() != 0 => Ok(server),
        _ => Err("expected an IP address with an optional port, such as 192.0.2.2 or 192.0.2.2:53"),
    }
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

fn send_probes<'a>(
    project: &Project,
    plans: Vec<ProbePlan<'a>>,
    args: &Args,
) -> Result<Vec<ProbeRun<'a>>> {
    let target_count = plans.iter().map(|plan| plan.targets.len() as u64).sum();
    if target_count == 0 && args.scope() == ProbeScope::ProxiedOnly {
        bail!("no endpoint goes through a proxy, so nothing was tried; --direct tries the others");
    }

    // The bar is drawn only on a terminal.
    let progress = ProgressBar::new(target_count);
    let mut results = Vec::new();
    for (cluster, plan) in project.clusters.iter().zip(plans) {
        results.push(live::block_on(probe_cluster(
            cluster, plan, args, &progress,
        ))?);
    }
    progress.finish_and_clear();
    if target_count == 0 && results.iter().all(|run| run.site.tests.is_empty()) {
        bail!("the inputs name no endpoint and no record, so nothing was tried");
    }
    Ok(results)
}

async fn probe_cluster<'a>(
    cluster: &Cluster,
    plan: ProbePlan<'a>,
    args: &Args,
    progress: &ProgressBar,
) -> Result<ProbeRun<'a>> {
    let named_resolver = match args.resolver {
        Some(server) => Some(Resolver::at(server, args.timeout)?),
        None => None,
    };
    let on_answer = || progress.inc(1);
    let answers = live::probe::run(&plan, named_resolver.as_ref(), args.timeout, on_answer).await?;

    let mut site = SiteResults::default();
    if args.scope() == ProbeScope::ProxiedAndDirect {
        let resolver = match named_resolver {
            Some(resolver) => resolver,
            None => Resolver::of_system(args.timeout)?,
        };
        site = live::probe::site::run(&cluster.site(), &resolver, args.timeout).await;
    }
    Ok(ProbeRun {
        plan,
        answers,
        site,
    })
}

fn has_failed_required_endpoint(run: &ProbeRun) -> bool {
    run.plan
        .targets
        .iter()
        .zip(&run.answers)
        .any(|(target, answer)| {
            target.need() == Need::Required && answer.outcome.verdict() == Verdict::Deny
        })
}

#[cfg(test)]
mod tests {
    use super::parse_resolver;

    #[test]
    fn a_resolver_is_an_address_with_an_optional_port() {
        for (text, server) in [
            ("192.0.2.2", "192.0.2.2:53"),
            ("192.0.2.2:5353", "192.0.2.2:5353"),
            ("2001:db8::2", "[2001:db8::2]:53"),
            ("[2001:db8::2]", "[2001:db8::2]:53"),
            ("[2001:db8::2]:5353", "[2001:db8::2]:5353"),
        ] {
            assert_eq!(parse_resolver(text).unwrap().to_string(), server);
        }
        for text in ["", "ns.corp.example", "192.0.2.2:0", "192.0.2.2:70000"] {
            assert!(parse_resolver(text).is_err(), "{text}");
        }
    }
}
