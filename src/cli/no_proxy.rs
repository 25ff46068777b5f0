//! `shiftcheck no-proxy`.

use anyhow::{Context, Result};

use super::inputs::Inputs;
use super::output::Output;
use super::{Format, Status};
use crate::net::Endpoint;
use crate::prose::quote;
use crate::proxy::{Consumer, List};
use crate::report::no_proxy::{self as report, Lists, Target};
use crate::source::secret;
use crate::workspace::Workspace;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Say whether a request to this URL goes direct, and why; may be repeated
    #[arg(long = "url", value_name = "URL")]
    urls: Vec<String>,
    /// Look at this list, in place of files
    #[arg(long, value_name = "LIST", conflicts_with = "paths")]
    value: Option<String>,
    /// Print the passwords in the proxy URLs
    #[arg(long)]
    show_secrets: bool,
    /// How to write the lists
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let targets: Vec<_> = args.urls.iter().map(|url| target(url)).collect::<Result<_>>()?;
    let (workspace, status) =
        if args.value.is_some() { (Workspace::default(), Status::Passed) } else { args.inputs.load_whole()? };
    let generated = workspace.subjects.iter().map(|subject| &subject.cluster).map(|cluster| Lists {
        cluster: Some(cluster),
        lists: Consumer::ALL.into_iter().filter_map(|consumer| List::of(cluster, consumer)).collect(),
    });
    let bare = args.value.iter().map(|value| Lists {
        cluster: None,
        lists: vec![List::verbatim(Consumer::Value, &secret::mask(value), "--value")],
    });
    let all: Vec<_> = generated.chain(bare).collect();
    let text = match args.format {
        Format::Text => report::text(&all, &targets, args.show_secrets, output.palette()),
        Format::Json => report::json(&all, &targets)?,
    };
    output.write(&text, &workspace.used)?;
    Ok(status)
}

fn target(url: &str) -> Result<Target> {
    let shown = secret::mask(url).into_owned();
    let endpoint =
        Endpoint::parse(url).with_context(|| format!("--url {} is not an http or https URL", quote(&shown)))?;
    Ok((shown, endpoint))
}
