//! `shiftcheck flows`.

use anyhow::Result;

use super::Status;
use super::inputs::Inputs;
use super::output::{Output, remark};

use crate::output::report::flows::{self, Listing};
use crate::output::report::flows_export;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub inputs: Inputs,
    /// How to write the list
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Csv,
    Markdown,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let (project, status) = args.inputs.load_whole()?;
    let all = project
        .clusters
        .iter()
        .map(Listing::of)
        .collect::<Result<Vec<_>>>()?;
    let text = match args.format {
        Format::Text => flows::text(&all, output.palette()),
        Format::Json => flows::json(&all)?,
        Format::Markdown => flows_export::page(&all),
        Format::Csv => {
            // A sheet has no place for them.
            all.iter().for_each(|each| {
                each.gaps.iter().for_each(|gap| {
                    remark(&format!("{}: not checked: {}", each.cluster.id, gap.why))
                })
            });
            flows_export::csv(&all)?
        }
    };
    output.write(&text, &project.input_files)?;
    Ok(status)
}
