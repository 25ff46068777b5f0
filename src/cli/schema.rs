//! `shiftcheck schema`.

use anyhow::Result;
use clap::ValueEnum;

use super::Status;
use super::output::Output;
use crate::azure::egress_rules;

#[derive(clap::Args)]
pub struct Args {
    name: Name,
}

#[derive(Clone, Copy, ValueEnum)]
enum Name {
    /// The CustomResourceDefinition of AzureFirewallRules
    #[value(alias = "azure-firewall-rules")]
    Azurefirewallrules,
    /// The CustomResourceDefinition of HtpasswdUser
    #[value(alias = "htpasswdusers", alias = "htpasswd-user")]
    Htpasswduser,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let text = match args.name {
        Name::Htpasswduser => crate::source::yaml::render(&crate::htpasswd::definition())?,
        Name::Azurefirewallrules => serde_saphyr::to_string(&egress_rules::definition())?,
    };
    output.write(&text, &[])?;
    Ok(Status::Passed)
}
