//! `shiftcheck compile`.

use anyhow::{Result, bail};

use super::Status;
use super::inputs::Inputs;
use super::output::{self, Output};
use crate::checks;
use crate::diagnostic::{Severity, prose};
use crate::platform::azure::checks::egress_rules;
use crate::platform::azure::{AzureResources, ResourceId, controller};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub inputs: Inputs,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let (project, status) = args.inputs.load_sound()?;
    let networks = project
        .clusters
        .iter()
        .flat_map(|cluster| &cluster.networks);
    let unassigned = project.unassigned.firewalls.iter().map(Box::as_ref);
    let estates = networks
        .map(|network| network.firewalls())
        .chain(unassigned)
        .filter_map(|firewalls| firewalls.downcast::<AzureResources>());
    let mut found: Vec<_> = estates
        .filter_map(|resources| Some((resources, resources.compiled.as_ref()?)))
        .collect();
    found.dedup_by_key(|(resources, _)| std::ptr::from_ref(*resources));
    let (resources, compiled) = match found.as_slice() {
        [] => bail!("no AzureFirewallRules were found; name the file, or a folder that holds it"),
        [only] => *only,
        _ => bail!("the AzureFirewallRules belong to several clusters; name those of one"),
    };

    let findings = checks::run_on_firewalls(resources, egress_rules::CHECKS);
    for finding in findings
        .iter()
        .filter(|finding| finding.severity != Severity::Note)
    {
        output::remark(&format!(
            "{}: {}: {}",
            finding.at,
            finding.rule,
            finding.full_message()
        ));
    }
    if !compiled.crashes() {
        let named = resources
            .settings
            .policy
            .as_deref()
            .map(ResourceId::parse)
            .filter(|id| id.subscription.is_some());
        let policy = named
            .or(resources.policy_at(None).ok().map(|book| book.id.clone()))
            .unwrap_or_default();
        output.write(
            &(serde_json::to_string_pretty(&compiled.to_json(&policy, &resources.settings))?
                + "\n"),
            &project.input_files,
        )?;
        let groups = prose::and(std::collections::BTreeSet::from_iter(
            compiled.labels().map(|label| controller::ip_group(label)),
        ));
        output::remark(&format!(
            "group {}, priority {}; set them under `azure.controllerGroup` in shiftcheck.yaml",
            resources.settings.group_name, resources.settings.group_priority
        ));
        if !groups.is_empty() {
            let scope = if policy.subscription.is_some() {
                ""
            } else {
                "; set `azure.policy` to the policy's id to fill in theirs"
            };
            output::remark(&format!(
                "without the controller, {groups} must exist and hold the nodes' addresses{scope}"
            ));
        }
    }
    Ok(status.max(
        if findings
            .iter()
            .any(|finding| finding.severity == Severity::Error)
        {
            Status::Findings
        } else {
            Status::Passed
        },
    ))
}
