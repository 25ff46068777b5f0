//! `shiftcheck flows`.

use anyhow::Result;

use super::inputs::Inputs;
use super::output::Output;
use super::{Format, Status};
use crate::checks;
use crate::flows::{Judged, Survey, ocp3};
use crate::report::flows::{self as report, Listing};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// How to write the list
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let (workspace, status) = args.inputs.load_whole()?;
    let surveys: Vec<_> = workspace.subjects.iter().map(Survey::of).collect::<Result<_>>()?;
    let clusters = surveys.into_iter().map(|survey| Listing {
        cluster: survey.cluster().identity(),
        gaps: checks::gaps_of_flows(&survey),
        flows: survey.flows,
    });
    let installs = workspace.installs.iter().map(|install| Listing {
        cluster: install.identity(),
        flows: ocp3::required(install).into_iter().map(Judged::unchecked).collect(),
        gaps: ocp3::gaps(install),
    });
    let all = Vec::from_iter(clusters.chain(installs));
    let text = match args.format {
        Format::Text => report::text(&all, output.palette()),
        Format::Json => report::json(&all)?,
    };
    output.write(&text, &workspace.used)?;
    Ok(status)
}
