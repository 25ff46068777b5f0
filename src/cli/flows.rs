//! `shiftcheck flows`.

use anyhow::Result;

use super::inputs::Inputs;
use super::output::Output;
use super::{Format, Status};
use crate::checks;
use crate::flows::Survey;
use crate::report::flows as report;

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
    let all = Vec::from_iter(surveys.into_iter().map(|survey| {
        let gaps = checks::gaps_of_flows(&survey);
        (survey, gaps)
    }));
    let text = match args.format {
        Format::Text => report::text(&all, output.palette()),
        Format::Json => report::json(&all)?,
    };
    output.write(&text, &workspace.used)?;
    Ok(status)
}
