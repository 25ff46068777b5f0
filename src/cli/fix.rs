//! `shiftcheck fix`.

use anyhow::{Result, bail};
use clap::ValueEnum;

use super::Status;
use super::inputs::Inputs;
use super::output::{self, Output};

use crate::flows;
use crate::flows::proposal::{Proposal, Taken};
use crate::output::report;
use crate::project::{Plan, Project};
use crate::source::paths;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub inputs: Inputs,
    /// The form to print the rules in
    #[arg(long = "as", value_name = "FORM")]
    form: Form,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Form {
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

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let (project, status) = args.inputs.load_whole()?;
    let proposals = if args.form == Form::Squid {
        Vec::new()
    } else {
        propose(&project, args.form)?
    };
    let each = |render: fn(&dyn Proposal) -> String| {
        Vec::from_iter(proposals.iter().map(|each| render(each.as_ref()))).join("\n")
    };
    let still_blocked = Vec::from_iter(
        proposals
            .iter()
            .flat_map(|each| each.still_blocked().lines()),
    );
    let text = match args.form {
        Form::Gcloud | Form::Az => each(|proposal| proposal.commands()),
        Form::Terraform => each(|proposal| proposal.terraform()),
        Form::Markdown => each(|proposal| proposal.markdown()),
        Form::Json => report::proposal(
            proposals.iter().flat_map(|proposal| proposal.resources()),
            &still_blocked,
            proposals.iter().flat_map(|proposal| proposal.caveats()),
        )?,
        Form::Squid => squid(&project)?,
    };
    // An earlier proposal that was not named does not count as an input.
    let mut inputs = project.input_files.clone();
    inputs.retain(|path| {
        project
            .unused_proposals
            .iter()
            .all(|file| file.name != paths::name(path))
    });
    output.write(&text, &inputs)?;
    still_blocked.iter().for_each(|line| output::remark(line));
    Ok(status.max(if still_blocked.is_empty() {
        Status::Passed
    } else {
        Status::Findings
    }))
}

impl Form {
    /// The cloud's program that this form calls, if it calls one.
    fn command_line_tool(self) -> Option<&'static str> {
        match self {
            Self::Gcloud => Some("gcloud"),
            Self::Az => Some("az"),
            Self::Terraform | Self::Json | Self::Markdown | Self::Squid => None,
        }
    }
}

fn propose(project: &Project, form: Form) -> Result<Vec<Box<dyn Proposal>>> {
    let mut proposals = Vec::new();
    let mut taken = Taken::default();
    for cluster in &project.clusters {
        let id = cluster.identity().id;
        let Some(results) = cluster.follow_flows()? else {
            output::remark(&format!(
                "{id} is an inventory, for which there is only `--as squid`"
            ));
            continue;
        };
        let Some(proposal) = results.propose(&mut taken)? else {
            for gap in results.caveats() {
                if gap.kind.leaves_flows_unjudged {
                    output::remark(&format!("{id}: {}", gap.why));
                }
            }
            continue;
        };
        let tool = proposal.command_line_tool();
        if form
            .command_line_tool()
            .is_some_and(|wanted| wanted != tool)
        {
            output::remark(&format!(
                "{id} is on {}; use `--as {tool}`",
                proposal.cloud()
            ));
            continue;
        }
        proposals.push(proposal);
    }
    if proposals.is_empty() {
        bail!("no cluster's flows could be judged, so nothing can be proposed in this form");
    }
    Ok(proposals)
}

fn squid(project: &Project) -> Result<String> {
    let (mut all, mut gaps) = (Vec::new(), Vec::new());
    for cluster in &project.clusters {
        match &cluster.plan {
            Plan::Ocp4(ocp4) => {
                all.extend(flows::required(ocp4, ocp4.release())?);
                gaps.extend(flows::catalogue_gaps(ocp4));
            }
            Plan::Ocp3(install) => {
                all.extend(flows::ocp3::required(install));
                gaps.extend(flows::ocp3::gaps(install));
            }
        }
    }
    Ok(crate::output::squid::allow_list(&all, &gaps))
}
