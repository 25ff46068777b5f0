//! `shiftcheck compile` prints AzureFirewallRules as the rule collection group that the egress
//! controller would send to Azure.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::inputs::{Inputs, LoadedInputs};
use super::output::Output;
use super::{Status, stderr};
use crate::checks;
use crate::diagnostic::{Severity, prose};
use crate::platform::azure::checks::egress_rules;
use crate::platform::azure::controller::CompiledRules;
use crate::platform::azure::egress_rules::NodeLabel;
use crate::platform::azure::{AzureResources, ResourceId};
use crate::project::Project;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub inputs: Inputs,
}

/// One cluster's compiled AzureFirewallRules, and the Azure resources that they were read with.
#[derive(Clone, Copy)]
struct RulesToPrint<'a> {
    resources: &'a AzureResources,
    compiled: &'a CompiledRules,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let LoadedInputs {
        project,
        load_status,
    } = args.inputs.load_reporting_parse_errors()?;
    let RulesToPrint {
        resources,
        compiled,
    } = find_rules(&project)?;
    let check_status = check_rules(resources);

    // A controller that crashes on these rules sends nothing.
    if !compiled.crashes() {
        let policy = target_policy(resources);
        let group = compiled.to_json(&policy, &resources.settings);
        let text = serde_json::to_string_pretty(&group)? + "\n";
        output.write(&text, &project.input_files)?;
        print_group_settings(resources);
        print_required_ip_groups(compiled, &policy);
    }
    Ok(load_status.max(check_status))
}

/// Fails unless the project has exactly one set of AzureFirewallRules.
fn find_rules(project: &Project) -> Result<RulesToPrint<'_>> {
    let networks = project
        .clusters
        .iter()
        .flat_map(|cluster| &cluster.networks);
    let of_clusters = networks.map(|network| network.firewalls());
    let unassigned = project.unassigned.firewalls.iter().map(Box::as_ref);

    let mut candidates = Vec::new();
    for firewalls in of_clusters.chain(unassigned) {
        if let Some(resources) = firewalls.downcast::<AzureResources>()
            && let Some(compiled) = &resources.compiled_rules
        {
            candidates.push(RulesToPrint {
                resources,
                compiled,
            });
        }
    }
    // Several clusters may share the same resources.
    candidates.dedup_by_key(|rules| std::ptr::from_ref(rules.resources));
    match candidates.as_slice() {
        [] => bail!("no AzureFirewallRules were found; name the file, or a folder that holds it"),
        [only] => Ok(*only),
        _ => bail!(
            "the AzureFirewallRules belong to several clusters; pass only one cluster's files"
        ),
    }
}

/// Prints the errors and warnings about the rules. Only an error fails the run.
fn check_rules(resources: &AzureResources) -> Status {
    let mut status = Status::Passed;
    for finding in checks::run_on_firewalls(resources, egress_rules::CHECKS) {
        if finding.severity != Severity::Note {
            let message = finding.full_message();
            stderr::print(&format!("{}: {}: {message}", finding.at, finding.rule));
        }
        if finding.severity == Severity::Error {
            status = Status::Findings;
        }
    }
    status
}

/// The firewall policy that the group goes into: `azure.policy` in shiftcheck.yaml if that is a
/// full id, or else the only policy in the exports. If there is neither, the id is empty.
fn target_policy(resources: &AzureResources) -> ResourceId {
    if let Some(id) = resources.settings.policy_id()
        && id.subscription.is_some()
    {
        return id;
    }
    match resources.policy_at(None) {
        Ok(policy) => policy.id.clone(),
        Err(_) => ResourceId::default(),
    }
}

fn print_group_settings(resources: &AzureResources) {
    stderr::print(&format!(
        "the group is named {} and has priority {}; change these under `azure.controllerGroup` in \
         shiftcheck.yaml",
        resources.settings.group_name, resources.settings.group_priority
    ));
}

/// The rules refer to one IP group for each node label, which the controller would create.
fn print_required_ip_groups(compiled: &CompiledRules, policy: &ResourceId) {
    let names: BTreeSet<_> = compiled.labels().map(NodeLabel::ip_group_name).collect();
    let ip_groups = prose::and(names);
    if ip_groups.is_empty() {
        return;
    }
    let advice = if policy.subscription.is_some() {
        ""
    } else {
        "; set `azure.policy` to the policy's full id to complete their ids"
    };
    stderr::print(&format!(
        "to deploy the group without the controller, first create {ip_groups} with the nodes' \
         addresses{advice}"
    ));
}
