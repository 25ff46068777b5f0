//! `shiftcheck fix`.

use anyhow::{Result, bail};
use clap::ValueEnum;

use super::Status;
use super::inputs::Inputs;
use super::output::{self, Output};
use crate::fix::{self, Taken, azure, gcp};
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

#[derive(Default)]
struct Proposals {
    gcp: Vec<gcp::Proposal>,
    azure: Vec<azure::Proposal>,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let (workspace, status) = args.inputs.load_whole()?;
    let Proposals { gcp, azure } =
        if args.form == Form::Squid { Proposals::default() } else { propose(&workspace, args.form)? };
    let each = |of_gcp: fn(&gcp::Proposal) -> String, of_azure: fn(&azure::Proposal) -> String| {
        Vec::from_iter(gcp.iter().map(of_gcp).chain(azure.iter().map(of_azure))).join("\n")
    };
    let uncured = Vec::from_iter(
        gcp.iter()
            .map(|each| &each.uncured)
            .chain(azure.iter().map(|each| &each.uncured))
            .flat_map(fix::Uncured::lines),
    );
    let text = match args.form {
        Form::Gcloud | Form::Az => each(gcp::Proposal::gcloud, azure::Proposal::az),
        Form::Terraform => each(gcp::Proposal::terraform, azure::Proposal::terraform),
        Form::Markdown => each(gcp::Proposal::markdown, azure::Proposal::markdown),
        Form::Json => {
            let resources =
                gcp.iter().flat_map(gcp::Proposal::resources).chain(azure.iter().flat_map(azure::Proposal::resources));
            report::proposal(
                resources,
                &uncured,
                gcp.iter().flat_map(|each| &each.caveats).chain(azure.iter().flat_map(|each| &each.caveats)),
            )?
        }
        Form::Squid => squid(&workspace)?,
    };
    output.write(&text, &workspace.used)?;
    uncured.iter().for_each(|line| output::remark(line));
    Ok(status.max(if uncured.is_empty() { Status::Passed } else { Status::Findings }))
}

fn propose(workspace: &Workspace, form: Form) -> Result<Proposals> {
    let (mut proposals, mut taken) = (Proposals::default(), Taken::default());
    for subject in &workspace.subjects {
        let (survey, id) = (Survey::of(subject)?, &subject.cluster.id);
        let on_gcp =
            subject.clouds.gcp.as_ref().and_then(|deployment| Some((deployment, deployment.supplied.vpc.as_ref()?)));
        let on_azure = subject
            .clouds
            .azure
            .as_ref()
            .filter(|_| survey.steps().any(|step| step.trial.is_some() || step.rule.is_some()));
        match (on_gcp, on_azure) {
            (Some(_), _) if form == Form::Az => output::remark(&format!("{id} is on GCP; use `--as gcloud`")),
            (_, Some(_)) if form == Form::Gcloud => output::remark(&format!("{id} is on Azure; use `--as az`")),
            (Some((deployment, vpc)), _) => proposals.gcp.push(gcp::propose(&survey, deployment, vpc, &mut taken)),
            (_, Some(deployment)) => proposals.azure.push(azure::propose(&survey, &deployment.estate, &mut taken)?),
            (None, None) => {
                let gaps = checks::gaps_of_flows(&survey)
                    .into_iter()
                    .filter(|gap| gap.what.ends_with("-firewall") || gap.what == "unknown-flow");
                gaps.for_each(|gap| output::remark(&format!("{id}: {}", gap.why)));
            }
        }
    }
    for install in &workspace.installs {
        output::remark(&format!("{} is an inventory, for which there is only `--as squid`", install.id));
    }
    if proposals.gcp.is_empty() && proposals.azure.is_empty() {
        bail!("no cluster's flows could be judged, so nothing can be proposed in this form");
    }
    Ok(proposals)
}

fn squid(workspace: &Workspace) -> Result<String> {
    let (mut all, mut gaps) = (Vec::new(), Vec::new());
    for cluster in workspace.subjects.iter().map(|subject| &subject.cluster) {
        all.extend(flows::required(cluster, cluster.release())?);
        gaps.extend(flows::gaps(cluster));
    }
    for install in &workspace.installs {
        all.extend(flows::ocp3::required(install));
        gaps.extend(flows::ocp3::gaps(install));
    }
    Ok(fix::squid::allow_list(&all, &gaps))
}
