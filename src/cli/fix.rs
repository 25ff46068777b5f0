//! `shiftcheck fix`.

use anyhow::Result;
use clap::ValueEnum;

use super::Status;
use super::inputs::Inputs;
use super::output::Output;
use crate::{fix, flows};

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
    /// The allow-list for the proxy
    Squid,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let (workspace, status) = args.inputs.load_whole()?;
    let (mut all, mut gaps) = (Vec::new(), Vec::new());
    for cluster in &workspace.clusters {
        all.extend(flows::required(cluster)?);
        gaps.extend(flows::gaps(cluster));
    }
    let text = match args.form {
        Form::Squid => fix::squid::allow_list(&all, &gaps),
    };
    output.write(&text, &workspace.used)?;
    Ok(status)
}
