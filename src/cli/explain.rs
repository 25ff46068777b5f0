//! `shiftcheck explain`.

use anyhow::{Result, anyhow};
use clap::ValueEnum;

use super::Status;
use super::output::Output;
use crate::checks::{self, Check};
use crate::diagnostic::prose;
use crate::output::report::rules;

#[derive(clap::Args)]
pub struct Args {
    /// A rule's id, as reports show it in brackets
    rule: Option<String>,
    /// With `markdown` and no rule, the whole reference
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Markdown,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let text = match (args.rule.as_deref().map(find).transpose()?, args.format) {
        (Some(check), Format::Text) => rules::one(check, output.palette()),
        (Some(check), Format::Markdown) => rules::markdown([check]),
        (None, Format::Text) => rules::list(output.palette()),
        (None, Format::Markdown) => rules::reference(),
    };
    output.write(&text, &[])?;
    Ok(Status::Passed)
}

fn find(id: &str) -> Result<&'static Check> {
    checks::find(id).map_err(|advice| anyhow!("there is no rule {}; {advice}", prose::quote(id)))
}
