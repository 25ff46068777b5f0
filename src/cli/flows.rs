//! `shiftcheck flows` lists each connection that a cluster needs, with its route and verdict.

use anyhow::Result;

use super::inputs::{Inputs, LoadedInputs};
use super::output::Output;
use super::{Status, stderr};
use crate::output::report::flows::{self, FlowListing};
use crate::output::report::flows_export;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub inputs: Inputs,
    /// How to write the list
    #[arg(long, default_value = "text")]
    format: ListFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ListFormat {
    Text,
    Json,
    Csv,
    Markdown,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let LoadedInputs {
        project,
        load_status,
    } = args.inputs.load_requiring_cluster()?;
    let mut listings = Vec::new();
    for cluster in &project.clusters {
        listings.push(FlowListing::of(cluster)?);
    }
    let text = match args.format {
        ListFormat::Text => flows::text(&listings, output.palette()),
        ListFormat::Json => flows::json(&listings)?,
        ListFormat::Markdown => flows_export::page(&listings),
        ListFormat::Csv => {
            // A spreadsheet has no place for what was not checked.
            print_gaps(&listings);
            flows_export::csv(&listings)?
        }
    };
    output.write(&text, &project.input_files)?;
    Ok(load_status)
}

fn print_gaps(listings: &[FlowListing]) {
    for listing in listings {
        for gap in &listing.gaps {
            stderr::print(&format!("{}: not checked: {}", listing.cluster.id, gap.why));
        }
    }
}
