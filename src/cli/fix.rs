//! `shiftcheck fix`.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use clap::ValueEnum;

use super::Status;
use super::inputs::Inputs;
use super::output::{self, Output};
use crate::fix::{self, gcp::Proposal};
use crate::flows::{self, Survey};
use crate::workspace::Workspace;
use crate::{checks, report};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// The form to print the rules in
    #[arg(long = "as", value_name = "FORM")]
    form: Form,
}

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    /// Commands that create GCP firewall rules
    Gcloud,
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
    let (workspace, status) = args.inputs.load_whole()?;
    let proposals = if matches!(args.form, Form::Squid) { Vec::new() } else { propose(&workspace)? };
    let each = |form: fn(&Proposal) -> String| Vec::from_iter(proposals.iter().map(form)).join("\n");
    let text = match args.form {
        Form::Gcloud => each(Proposal::gcloud),
        Form::Terraform => each(Proposal::terraform),
        Form::Markdown => each(Proposal::markdown),
        Form::Json => report::proposal(
            proposals.iter().flat_map(Proposal::resources),
            proposals.iter().flat_map(|each| each.uncured.lines()),
            proposals.iter().flat_map(|each| &each.caveats),
        )?,
        Form::Squid => squid(&workspace)?,
    };
    output.write(&text, &workspace.used)?;
    let uncured = proposals.iter().flat_map(|each| each.uncured.lines()).inspect(|line| output::remark(line)).count();
    Ok(status.max(if uncured > 0 { Status::Findings } else { Status::Passed }))
}

fn propose(workspace: &Workspace) -> Result<Vec<Proposal>> {
    let (mut proposals, mut names) = (Vec::new(), BTreeSet::new());
    for subject in &workspace.subjects {
        let survey = Survey::of(subject)?;

        if let Some((deployment, vpc)) =
            subject.gcp.as_ref().and_then(|deployment| Some((deployment, deployment.supplied.vpc.as_ref()?)))
        {
            proposals.push(fix::gcp::propose(&survey, deployment, vpc, &mut names));
        } else {
            let gaps = checks::gaps_of_flows(&survey).into_iter().filter(|gap| gap.what.ends_with("-firewall"));
            gaps.for_each(|gap| output::remark(&format!("{}: {}", subject.cluster.id, gap.why)));
        }
    }
    if proposals.is_empty() {
        bail!("no cluster's firewall rules were read, so there is nothing to judge a proposal against");
    }
    Ok(proposals)
}

fn squid(workspace: &Workspace) -> Result<String> {
    let (mut all, mut gaps) = (Vec::new(), Vec::new());
    for cluster in workspace.subjects.iter().map(|subject| &subject.cluster) {
        all.extend(flows::required(cluster, cluster.release())?);
        gaps.extend(flows::gaps(cluster));
    }
    Ok(fix::squid::allow_list(&all, &gaps))
}
