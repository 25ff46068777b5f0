//! `shiftcheck snapshot`.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use reqwest::Url;

use super::Status;
use super::inputs::Inputs;
use super::output::{Output, remark};
use crate::diagnostic::prose::{self, count};
use crate::formats::snapshot::Snapshot;
use crate::formats::{Document, Input, Origin, export};
use crate::live::snapshot::azure::Hints;
use crate::live::snapshot::{self, Access, SnapshotFile};
use crate::platform::azure::ResourceId;
use crate::source::{File, Unreadable, paths};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Azure: the cluster's subscription [default: that of osServicePrincipal.json]
    #[arg(long, env = "AZURE_SUBSCRIPTION_ID", value_name = "ID")]
    subscription: Option<String>,
    /// Azure: the firewall, by its full id or as GROUP/NAME [default: the one at the routes' next hop]
    #[arg(long, value_name = "ID", value_parser = resource)]
    firewall: Option<ResourceId>,
    /// Azure: the firewall's policy, named likewise
    #[arg(long, value_name = "ID", value_parser = resource)]
    policy: Option<ResourceId>,
    /// Replaces the API's address
    #[arg(long, value_name = "URL", value_parser = snapshot::address)]
    endpoint: Option<Url>,
    /// Replaces the address of the token service
    #[arg(long, value_name = "URL", value_parser = snapshot::address)]
    token_endpoint: Option<Url>,
    /// How long one call may take
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = super::seconds)]
    timeout: Duration,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let (project, _) = args.inputs.load_whole()?;
    let clusters: Vec<_> = project.ocp4_clusters().map(|(_, ocp4)| ocp4).collect();
    let platform = match clusters.as_slice() {
        [cluster] => &cluster.config.platform,
        [] => bail!("a snapshot needs an install-config for GCP or Azure"),
        several => bail!(
            "{} were found; name one",
            prose::and(several.iter().map(|each| &each.id))
        ),
    };
    let access = Access {
        endpoint: args.endpoint.clone(),
        token_endpoint: args.token_endpoint.clone(),
        timeout: args.timeout,
    };
    let subscription = args.subscription.clone().filter(|id| !id.is_empty());
    let hints = Hints {
        subscription,
        firewall: args.firewall.clone(),
        policy: args.policy.clone(),
    };
    let document = crate::live::block_on(async {
        match (platform.gcp(), platform.azure()) {
            (Some(gcp), _) => snapshot::gcp::read(gcp, &access).await,
            (_, Some(azure)) => snapshot::azure::read(azure, &access, &hints).await,
            _ => bail!("only GCP and Azure can be read"),
        }
    });
    let (document, (text, rules)) = document
        .and_then(|document| readable(&document).map(|text| (document, text)))
        .context("no snapshot was written")?;

    // An earlier snapshot that was found in the folder is the only input that may be replaced.
    let is_snapshot =
        |path: &std::path::PathBuf| paths::open(path).is_ok_and(|file| Snapshot::looks_like(&file));
    output.write(
        &text,
        &Vec::from_iter(
            project
                .input_files
                .iter()
                .filter(|path| !is_snapshot(path))
                .cloned(),
        ),
    )?;
    document
        .missing
        .iter()
        .for_each(|missing| remark(&format!("warning: recorded as missing: {}", missing.why)));
    remark(&format!("the snapshot holds {}", count(rules, "rule")));
    Ok(Status::Passed)
}

/// The text and its number of rules. One that `check` would refuse must not replace one that it reads.
fn readable(document: &SnapshotFile) -> Result<(String, usize)> {
    let text = serde_json::to_string_pretty(document)? + "\n";
    let file = File::read("the snapshot", text.as_bytes())?;
    match export::read_json(&Input::new(&file, Origin::Named)).pop() {
        Some(Document::Export(export)) => Ok((text, export.rule_count.unwrap_or_default())),
        Some(Document::Unreadable(_, Unreadable::Limit(limit))) => Err(anyhow!("{limit}")),
        Some(Document::Unreadable(_, Unreadable::Malformed(fault))) => {
            Err(anyhow!("the API's reply cannot be used: {}", fault.cause))
        }
        _ => Ok((text, 0)),
    }
}

fn resource(text: &str) -> Result<ResourceId, &'static str> {
    let id = match text.split_once('/') {
        Some((group, name)) if !group.is_empty() => ResourceId {
            resource_group: Some(group.to_owned()),
            ..ResourceId::parse(name)
        },
        _ => ResourceId::parse(text),
    };
    Some(id)
        .filter(|id| id.resource_group.is_some() && id.names.len() == 1)
        .ok_or("expected GROUP/NAME, or an id that starts with /subscriptions/")
}
