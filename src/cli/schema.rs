//! `shiftcheck schema`.

use anyhow::Result;
use clap::ValueEnum;

use super::Status;
use super::output::Output;
use crate::output::report::{self, schema_of};
use crate::platform::azure::egress_rules;

#[derive(clap::Args)]
pub struct Args {
    /// shiftcheck.yaml, the JSON that a command writes, or a CustomResourceDefinition
    name: Name,
}

#[derive(Clone, Copy, ValueEnum)]
enum Name {
    #[value(alias = "shiftcheck.yaml")]
    Config,
    Check,
    Flows,
    Trace,
    NoProxy,
    #[value(alias = "proposal")]
    Fix,
    Manifests,
    Inventory,
    #[cfg(feature = "live")]
    Probe,
    #[cfg(feature = "live")]
    Snapshot,
    #[value(alias = "azure-firewall-rules")]
    Azurefirewallrules,
    #[value(alias = "htpasswdusers", alias = "htpasswd-user")]
    Htpasswduser,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let pretty = |schema| serde_json::to_string_pretty(&schema).map(|text| text + "\n");
    let text = match args.name {
        Name::Config => pretty(crate::formats::settings::schema(&Vec::from_iter(
            crate::checks::all().map(|check| check.id),
        )))?,
        Name::Check => pretty(schema_of::<report::check_json::Report>())?,
        Name::Flows => pretty(schema_of::<report::flows::Report>())?,
        Name::Trace => pretty(schema_of::<report::trace::Report>())?,
        Name::NoProxy => pretty(schema_of::<report::no_proxy::Report>())?,
        Name::Fix => pretty(schema_of::<report::Proposal>())?,
        Name::Manifests => pretty(schema_of::<report::manifests::Report>())?,
        Name::Inventory => pretty(report::inventory::schema())?,
        #[cfg(feature = "live")]
        Name::Probe => pretty(schema_of::<report::probe::Report>())?,
        #[cfg(feature = "live")]
        Name::Snapshot => {
            pretty(schemars::schema_for!(crate::live::snapshot::SnapshotFile).to_value())?
        }
        Name::Htpasswduser => crate::source::yaml::render(&crate::formats::htpasswd::definition())?,
        Name::Azurefirewallrules => serde_saphyr::to_string(&egress_rules::definition())?,
    };
    output.write(&text, &[])?;
    Ok(Status::Passed)
}
