//! `shiftcheck fix`.

use anyhow::{Result, bail};
use clap::ValueEnum;

use super::Status;
use super::inputs::Inputs;
use super::output::{self, Output};
use crate::checks;
use crate::flows::proposal::{Proposal, Taken};
use crate::flows::{self, FlowResults};
use crate::output::report;
use crate::project::Project;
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
    let each =
        |render: fn(&Proposal) -> String| Vec::from_iter(proposals.iter().map(render)).join("\n");
    let still_blocked = Vec::from_iter(
        proposals
            .iter()
            .flat_map(|each| each.still_blocked().lines()),
    );
    let text = match args.form {
        Form::Gcloud | Form::Az => each(Proposal::commands),
        Form::Terraform => each(Proposal::terraform),
        Form::Markdown => each(Proposal::markdown),
        Form::Json => report::proposal(
            proposals.iter().flat_map(Proposal::resources),
            &still_blocked,
            proposals.iter().flat_map(Proposal::caveats),
        )?,
        Form::Squid => squid(&project)?,
    };
    // An earlier proposal that was not named does not count as an input.
    let mut inputs = project.used.clone();
    inputs.retain(|path| !project.unused_proposals.contains(&paths::name(path)));
    output.write(&text, &inputs)?;
    still_blocked.iter().for_each(|line| output::remark(line));
    Ok(status.max(if still_blocked.is_empty() {
        Status::Passed
    } else {
        Status::Findings
    }))
}

fn propose(project: &Project, form: Form) -> Result<Vec<Proposal>> {
    let (mut proposals, mut taken) = (Vec::new(), Taken::default());
    for subject in &project.subjects {
        let (results, id) = (FlowResults::of(subject)?, &subject.cluster.id);
        match Proposal::of(&results, &mut taken)? {
            Some(Proposal::Gcp(_)) if form == Form::Az => {
                output::remark(&format!("{id} is on GCP; use `--as gcloud`"))
            }
            Some(Proposal::Azure(_)) if form == Form::Gcloud => {
                output::remark(&format!("{id} is on Azure; use `--as az`"))
            }
            Some(proposal) => proposals.push(proposal),
            None => {
                let gaps = checks::gaps_of_flows(&results)
                    .into_iter()
                    .filter(|gap| gap.what.ends_with("-firewall") || gap.what == "unknown-flow");
                gaps.for_each(|gap| output::remark(&format!("{id}: {}", gap.why)));
            }
        }
    }
    for install in &project.installs {
        output::remark(&format!(
            "{} is an inventory, for which there is only `--as squid`",
            install.id
        ));
    }
    if proposals.is_empty() {
        bail!("no cluster's flows could be judged, so nothing can be proposed in this form");
    }
    Ok(proposals)
}

fn squid(project: &Project) -> Result<String> {
    let (mut all, mut gaps) = (Vec::new(), Vec::new());
    for cluster in project.subjects.iter().map(|subject| &subject.cluster) {
        all.extend(flows::required(cluster, cluster.release())?);
        gaps.extend(flows::gaps(cluster));
    }
    for install in &project.installs {
        all.extend(flows::ocp3::required(install));
        gaps.extend(flows::ocp3::gaps(install));
    }
    Ok(crate::output::squid::allow_list(&all, &gaps))
}
