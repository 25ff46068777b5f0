//! `shiftcheck fix` prints the firewall rules, or the proxy's allow-list, that a cluster needs.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::ValueEnum;

use super::inputs::{Inputs, LoadedInputs};
use super::output::Output;
use super::{Status, stderr};
use crate::diagnostic::{gap, prose};
use crate::flows::proposal::Proposal;
use crate::flows::rule_names::NamesInUse;
use crate::flows::{self, Flow, Route};
use crate::output::{report, squid};
use crate::project::{Cluster, Installer, Project};
use crate::source::paths;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub inputs: Inputs,
    /// The form to print the rules in
    #[arg(long = "as", value_name = "FORM")]
    format: RuleFormat,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum RuleFormat {
    /// Commands that create GCP firewall rules
    Gcloud,
    /// Commands that create Azure Firewall rules
    Az,
    /// Terraform resources
    Terraform,
    /// The cloud's own resources; name the file in `check` for a what-if
    Json,
    /// The request to send to the firewall's owners
    Markdown,
    /// The allow-list for the proxy
    Squid,
}

impl RuleFormat {
    /// The cloud's program that this format calls, if it calls one.
    fn command_line_tool(self) -> Option<&'static str> {
        match self {
            Self::Gcloud => Some("gcloud"),
            Self::Az => Some("az"),
            Self::Terraform | Self::Json | Self::Markdown | Self::Squid => None,
        }
    }
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let LoadedInputs {
        project,
        load_status,
    } = args.inputs.load_requiring_cluster()?;
    // The proxy's allow-list does not depend on any firewall.
    let proposals = if args.format == RuleFormat::Squid {
        Vec::new()
    } else {
        propose_for_all_clusters(&project, args.format)?
    };
    let still_blocked: Vec<_> = proposals
        .iter()
        .flat_map(|proposal| proposal.still_blocked.lines())
        .collect();

    let text = match args.format {
        RuleFormat::Gcloud | RuleFormat::Az => render_each(&proposals, Proposal::commands),
        RuleFormat::Terraform => render_each(&proposals, Proposal::terraform),
        RuleFormat::Markdown => render_each(&proposals, Proposal::markdown),
        RuleFormat::Json => report::proposal(
            proposals
                .iter()
                .flat_map(|proposal| proposal.rules.resources()),
            &still_blocked,
            proposals.iter().flat_map(|proposal| &proposal.caveats),
        )?,
        RuleFormat::Squid => squid_allow_list(&project)?,
    };
    output.write(&text, &protected_files(&project))?;

    if still_blocked.is_empty() {
        return Ok(load_status);
    }
    for line in &still_blocked {
        stderr::print(line);
    }
    Ok(load_status.max(Status::Findings))
}

fn propose_for_all_clusters(project: &Project, format: RuleFormat) -> Result<Vec<Proposal>> {
    // The clusters share this, so that their proposed rules get different names and priorities.
    let mut in_use = NamesInUse::default();
    let mut proposals = Vec::new();
    for cluster in &project.clusters {
        if let Some(proposal) = propose_for_cluster(cluster, format, &mut in_use)? {
            proposals.push(proposal);
        }
    }
    if proposals.is_empty() {
        bail!("no cluster's flows could be checked, so nothing can be proposed in this form");
    }
    Ok(proposals)
}

/// If nothing can be proposed in this format, it prints the reason and returns `None`.
fn propose_for_cluster(
    cluster: &Cluster,
    format: RuleFormat,
    in_use: &mut NamesInUse,
) -> Result<Option<Proposal>> {
    let id = cluster.identity().id;
    let Some(results) = cluster.follow_flows()? else {
        stderr::print(&format!(
            "{id} is an inventory, which supports only `--as squid`"
        ));
        return Ok(None);
    };
    let Some(proposal) = results.propose(in_use)? else {
        for gap in results.caveats() {
            if gap.kind.leaves_flows_unchecked {
                stderr::print(&format!("{id}: {}", gap.why));
            }
        }
        return Ok(None);
    };
    let tool = proposal.rules.command_line_tool();
    if let Some(requested_tool) = format.command_line_tool()
        && requested_tool != tool
    {
        stderr::print(&format!(
            "{id} is on {}; use `--as {tool}`",
            proposal.rules.cloud()
        ));
        return Ok(None);
    }
    Ok(Some(proposal))
}

fn render_each(proposals: &[Proposal], render: fn(&Proposal) -> String) -> String {
    let texts: Vec<_> = proposals.iter().map(render).collect();
    texts.join("\n")
}

fn squid_allow_list(project: &Project) -> Result<String> {
    let mut required_flows = Vec::new();
    let mut gaps = Vec::new();
    let mut left_out = Vec::new();
    for cluster in &project.clusters {
        let (its_flows, its_gaps) = match &cluster.installer {
            Installer::Ocp4(ocp4) => (
                flows::required(ocp4, ocp4.release())?,
                flows::catalogue_gaps(ocp4),
            ),
            Installer::Ocp3(install) => {
                (flows::ocp3::required(install), flows::ocp3::gaps(install))
            }
        };
        if !uses_proxy(&its_flows) && !knows_proxy(cluster) {
            left_out.push(cluster.identity().id);
        }
        required_flows.extend(its_flows);
        gaps.extend(its_gaps);
    }
    if !left_out.is_empty() {
        let why = format!(
            "it is not known what goes through a proxy for {}; `shiftcheck check` says which \
             values are not known",
            prose::and(left_out)
        );
        if !uses_proxy(&required_flows) {
            bail!(why);
        }
        gaps.push(gap::UNREAD_VALUES.because(why));
    }
    Ok(squid::allow_list(&required_flows, &gaps))
}

fn uses_proxy(flows: &[Flow]) -> bool {
    flows.iter().any(|flow| flow.route == Route::Proxy)
}

/// Whether the files show for certain which proxy the cluster has, if any.
fn knows_proxy(cluster: &Cluster) -> bool {
    match &cluster.installer {
        Installer::Ocp4(ocp4) => ocp4.config.knows("proxy"),
        Installer::Ocp3(install) => install.knows_proxy(),
    }
}

/// The files that `--output` may not overwrite. It may overwrite an earlier proposal, unless the
/// command line names that as an input.
fn protected_files(project: &Project) -> Vec<PathBuf> {
    let mut files = project.input_files.clone();
    for proposal in &project.unused_proposals {
        files.retain(|path| paths::name(path) != proposal.name);
    }
    files
}
