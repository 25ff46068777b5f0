//! `shiftcheck flows`.

use anyhow::Result;

use super::inputs::Inputs;
use super::output::Output;
use super::{Format, Status};
use crate::flows;
use crate::report::flows::{self as report, ClusterFlows};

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
    let all = workspace.clusters.iter().map(|cluster| Ok(ClusterFlows { cluster, flows: flows::required(cluster)? }));
    let all: Vec<_> = all.collect::<Result<_>>()?;
    let text = match args.format {
        Format::Text => report::text(&all, output.palette()),
        Format::Json => report::json(&all)?,
    };
    output.write(&text, &workspace.used)?;
    Ok(status)
}
