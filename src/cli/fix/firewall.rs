//! `fix` for a firewall: the rules in a cloud's own forms, or a request for any firewall.

use anyhow::{Result, bail};

use super::known_rules::{KnownRules, unread_exports};
use crate::cli::stderr;
use crate::flows::proposal::{Basis, Proposal, StillBlocked};
use crate::flows::rule_names::NamesInUse;
use crate::flows::{self, ExportStatus, FlowResults, StageKind};
use crate::output::report;
use crate::output::request::{self, FirewallRequest};
use crate::output::site::Fix;
use crate::project::{Cluster, Installer, Project};

const NOTHING_IN_THIS_FORM: &str = "no cluster has firewall rules that can be printed in this form";

/// `tool` is the cloud's program that the commands call.
pub fn commands(project: &Project, tool: &str) -> Result<Fix> {
    let proposals = propose_for_all(project, Some(tool))?;
    let scripts: Vec<_> = proposals.iter().map(Proposal::commands).collect();
    Ok(finish(scripts.join("\n"), &proposals))
}

pub fn terraform(project: &Project) -> Result<Fix> {
    let proposals = propose_for_all(project, None)?;
    let texts: Vec<_> = proposals.iter().map(Proposal::terraform).collect();
    Ok(finish(texts.join("\n"), &proposals))
}

pub fn json(project: &Project) -> Result<Fix> {
    let proposals = propose_for_all(project, None)?;
    Ok(finish(report::proposal(&proposals)?, &proposals))
}

pub fn markdown(project: &Project) -> Result<Fix> {
    let mut in_use = NamesInUse::default();
    let mut pages = Vec::new();
    let mut proposals = Vec::new();
    for cluster in &project.clusters {
        let known = KnownRules::of(cluster, project);
        if let KnownRules::NoCloudRules(_) = known {
            let request = request_for_all_flows(cluster, project, &known)?;
            pages.push(request::markdown::page(&request, None));
            continue;
        }
        let Some(proposal) = propose(cluster, &known, &mut in_use)? else {
            continue;
        };
        if proposal.basis == Basis::Export {
            pages.push(proposal.markdown());
        } else {
            let mut request = request_for_all_flows(cluster, project, &known)?;
            add_caveats(&mut request, proposal.caveats.iter().cloned());
            pages.push(request::markdown::page(&request, Some(&proposal)));
        }
        proposals.push(proposal);
    }
    if pages.is_empty() {
        bail!(NOTHING_IN_THIS_FORM);
    }
    Ok(finish(pages.join("\n"), &proposals))
}

pub fn csv(project: &Project) -> Result<Fix> {
    let mut requests = Vec::new();
    let mut still_to_do = Vec::new();
    for cluster in &project.clusters {
        let known = KnownRules::of(cluster, project);
        match (&known, cluster.follow_flows()?) {
            (KnownRules::Unusable(why), _) => tell(cluster, why),
            (KnownRules::Exported, Some(results)) if !is_judged_by_rules(&results) => {
                tell_why_unchecked(cluster, &results);
            }
            (KnownRules::Exported, Some(results)) => {
                let mut request = FirewallRequest::for_denied(cluster, &results);
                add_caveats(
                    &mut request,
                    results.caveats().into_iter().map(|gap| gap.why),
                );
                requests.push(request);
                still_to_do.extend(stopped_by_routes(&results).lines());
            }
            _ => {
                let request = request_for_all_flows(cluster, project, &known)?;
                tell_assumption(cluster, request.basis, &known);
                requests.push(request);
            }
        }
    }
    if requests.is_empty() {
        bail!(NOTHING_IN_THIS_FORM);
    }

    // A spreadsheet has no place for these.
    for request in &requests {
        let id = request.cluster.id;
        for sentence in &request.not_known {
            stderr::print(&format!("{id}: not known: {sentence}"));
        }
        for why in &request.caveats {
            stderr::print(&format!("{id}: not checked: {why}"));
        }
    }
    let text = request::csv::sheet(&requests)?;
    Ok(Fix { text, still_to_do })
}

fn finish(text: String, proposals: &[Proposal]) -> Fix {
    for warning in proposals.iter().flat_map(|each| each.rules.warnings()) {
        stderr::print(&format!("Warning: {warning}."));
    }
    let still_to_do = proposals
        .iter()
        .flat_map(Proposal::still_blocked_lines)
        .collect();
    Fix { text, still_to_do }
}

/// With a `tool`, only the clusters on that tool's cloud get a proposal.
fn propose_for_all(project: &Project, tool: Option<&str>) -> Result<Vec<Proposal>> {
    // The clusters share this, so that their proposed rules get different names and priorities.
    let mut in_use = NamesInUse::default();
    let mut proposals = Vec::new();
    for cluster in &project.clusters {
        let known = KnownRules::of(cluster, project);
        let Some(proposal) = propose(cluster, &known, &mut in_use)? else {
            continue;
        };
        let own_tool = proposal.rules.command_line_tool();
        if tool.is_some_and(|tool| tool != own_tool) {
            let id = cluster.identity().id;
            let cloud = proposal.rules.cloud();
            stderr::print(&format!("{id} is on {cloud}; use `--as {own_tool}`"));
            continue;
        }
        if proposal.basis == Basis::InstallerMakesNetwork {
            let id = cluster.identity().id;
            stderr::print(&format!(
                "{id} needs no rule, as the installer makes its network"
            ));
        } else {
            tell_assumption(cluster, proposal.basis, &known);
        }
        proposals.push(proposal);
    }
    if proposals.is_empty() {
        bail!(NOTHING_IN_THIS_FORM);
    }
    Ok(proposals)
}

/// If nothing can be proposed in a cloud's own terms, it prints the reason and returns `None`.
fn propose(
    cluster: &Cluster,
    known: &KnownRules,
    in_use: &mut NamesInUse,
) -> Result<Option<Proposal>> {
    match (known, cluster.follow_flows()?, cluster.networks.first()) {
        (KnownRules::Exported, Some(results), _) => {
            let proposal = results.propose(in_use)?;
            if proposal.is_none() {
                tell_why_unchecked(cluster, &results);
            }
            return Ok(proposal);
        }
        (KnownRules::NotExported { remark }, Some(results), Some(network)) => {
            let mut proposal = network.propose_without_export(&results, in_use)?;
            proposal.assumptions.splice(..0, remark.clone());
            return Ok(Some(proposal));
        }
        (KnownRules::NoCloudRules(why), ..) => {
            let advice = "`--as markdown` and `--as csv` print the request for any firewall";
            tell(cluster, &format!("{why}; {advice}"));
        }
        (KnownRules::Unusable(why), ..) => tell(cluster, why),
        // Only an OpenShift 4 cluster with a network is said to have exports, or to lack them.
        (KnownRules::Exported | KnownRules::NotExported { .. }, ..) => {}
    }
    Ok(None)
}

fn request_for_all_flows<'a>(
    cluster: &'a Cluster,
    project: &Project,
    known: &KnownRules,
) -> Result<FirewallRequest<'a>> {
    let (all_flows, gaps) = match &cluster.installer {
        Installer::Ocp4(ocp4) => (
            flows::required(ocp4, ocp4.release())?,
            flows::catalogue_gaps(ocp4),
        ),
        Installer::Ocp3(install) => (flows::ocp3::required(install), flows::ocp3::gaps(install)),
    };
    let mut basis = Basis::AllDenied;
    if let KnownRules::NotExported { .. } = known
        && let Some(ocp4) = cluster.ocp4()
        && let Some(network) = cluster.networks.first()
        && let ExportStatus::NetworkNotMadeYet = network.export_status(ocp4)
    {
        basis = Basis::InstallerMakesNetwork;
    }

    let mut request = FirewallRequest::for_all(cluster, &all_flows, basis);
    add_caveats(&mut request, gaps.into_iter().map(|gap| gap.why));
    let unread = unread_exports(cluster, project);
    add_caveats(&mut request, unread.map(|file| file.why.clone()));
    Ok(request)
}

fn add_caveats(request: &mut FirewallRequest, caveats: impl Iterator<Item = String>) {
    for why in caveats {
        if !request.caveats.contains(&why) {
            request.caveats.push(why);
        }
    }
}

/// Otherwise an empty sheet would read as if nothing were denied.
fn is_judged_by_rules(results: &FlowResults) -> bool {
    let mut steps = results.steps();
    steps.any(|step| step.evaluation.is_some() || step.stands_in_the_way())
}

fn stopped_by_routes(results: &FlowResults) -> StillBlocked {
    let mut still_blocked = StillBlocked::default();
    for result in &results.flows {
        for step in result.reportable_steps() {
            if step.stands_in_the_way() && step.stage.kind == StageKind::Route {
                let cause = step.cause();
                let remedy = format!("They stop at {cause}, and no firewall rule can open them");
                still_blocked.add(result, remedy);
            }
        }
    }
    still_blocked
}

fn tell(cluster: &Cluster, message: &str) {
    stderr::print(&format!("{}: {message}", cluster.identity().id));
}

fn tell_why_unchecked(cluster: &Cluster, results: &FlowResults) {
    for gap in results.caveats() {
        if gap.kind.leaves_flows_unchecked {
            tell(cluster, &gap.why);
        }
    }
}

/// The output may go straight into a program, where nobody reads its comments.
fn tell_assumption(cluster: &Cluster, basis: Basis, known: &KnownRules) {
    if let KnownRules::NotExported {
        remark: Some(remark),
    } = known
    {
        tell(cluster, remark);
    }
    if let Some(statement) = basis.statement() {
        tell(cluster, statement);
    }
}
