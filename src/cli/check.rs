//! `shiftcheck check`.

use anyhow::Result;

use super::Status;
use super::inputs::Inputs;
use super::output::Output;
use super::reporting::Reporting;
use crate::checks::{self, InstallHost, Templates};

use crate::flows::proposal::Taken;
use crate::output::report::flows::Listing;
use crate::output::report::html::FlowDetails;
use crate::project::Project;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Allow unrendered placeholders, and list their values as not checked
    #[arg(long)]
    templates: bool,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let (project, status) = args.inputs.load()?;
    let outcome = checks::run(
        &project,
        &this_host(),
        if args.templates {
            Templates::Allowed
        } else {
            Templates::Refused
        },
    )?;
    let status = status.max(args.reporting.deliver(
        &outcome,
        || flow_details(&project),
        output,
        &project.input_files,
    )?);
    // The process is about to end, and freeing a large model takes as long as judging it.
    std::mem::forget(outcome);
    std::mem::forget(project);
    Ok(status)
}

fn flow_details(project: &Project) -> Result<Vec<FlowDetails<'_>>> {
    let mut taken = Taken::default();
    let mut details = Vec::new();
    for cluster in &project.clusters {
        details.push(match cluster.follow_flows()? {
            Some(results) => FlowDetails {
                proposal: results.propose(&mut taken)?,
                listing: Listing::of_results(results),
            },
            None => FlowDetails {
                proposal: None,
                listing: Listing::of(cluster)?,
            },
        });
    }
    Ok(details)
}

/// The variables are read as the installer reads them: upper case first.
pub fn this_host() -> InstallHost {
    let value = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    InstallHost {
        now: jiff::Timestamp::now().as_second(),
        proxy_variable: ["HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy"]
            .into_iter()
            .find(|name| value(name).is_some()),
        no_proxy: value("NO_PROXY")
            .or_else(|| value("no_proxy"))
            .unwrap_or_default(),
    }
}
