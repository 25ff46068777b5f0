//! What a `blocked-flow` finding adds when it is Azure Firewall that denies the flows.

use std::collections::BTreeSet;

use super::{AzureResources, stages};
use crate::flows::{Denial, DenialNotes, Peer};
use crate::net::Host;

const CONTROLLER_CANNOT_HELP: &str = "\
AzureFirewallRules cannot open the firewall for an install: the bootstrap VM never becomes a node,
a node joins an IP group only after it has registered, and the controller is itself a pod.
Allow traffic from the subnets instead, in a different group than the controller's";

pub fn explain(resources: &AzureResources, denials: &[Denial]) -> DenialNotes {
    let mut notes = DenialNotes::default();
    let mut steps = denials.iter().map(|denial| denial.step);
    if !steps.any(|step| step.is_at(&stages::FIREWALL)) {
        return notes;
    }
    if let Some(export) = resources.empty_group_list() {
        let file = &export.file.name;
        notes.about_exports.push(format!(
            "{file} is an empty list, so the policy is assumed to have no rule collection groups"
        ));
    }
    if has_rules_by_node_label(denials) {
        notes.about_rules.push(CONTROLLER_CANNOT_HELP.to_owned());
    }
    for address in destinations_without_name(denials) {
        notes.about_rules.push(format!(
            "{address} is an IP address, so its connections carry no host name and need a network \
             rule"
        ));
    }
    notes
}

fn has_rules_by_node_label(denials: &[Denial]) -> bool {
    let mut steps = denials.iter().map(|denial| denial.step);
    let Some(evaluation) = steps.find_map(|step| step.evaluation.as_ref()) else {
        return false;
    };
    let rules = evaluation.firewall.rules();
    rules.iter().any(|rule| rule.selects_senders())
}

fn destinations_without_name<'a>(denials: &[Denial<'a>]) -> BTreeSet<&'a Peer> {
    let by_rules = denials
        .iter()
        .filter(|denial| denial.step.evaluation.is_some());
    by_rules
        .map(|denial| &denial.flow.to)
        .filter(|peer| matches!(peer, Peer::Host(Host::Address(_))))
        .collect()
}
