//! Gives each proposed rule a name such as `prod-in-ignition`.

use super::proposed_rule::ProposedVpcRule;
use crate::flows::rule_names::{NamesInUse, name_for_rules};
use crate::platform::gcp::direction::TrafficDirection;
use crate::platform::gcp::inputs::GcpInputs;

/// A rule for several flows is named after the first one, unless it has more port ranges than this.
const MAX_PORT_RANGES: usize = 3;

pub fn name_rules(
    rules: &mut [ProposedVpcRule],
    cluster_name: &str,
    inputs: &GcpInputs,
    in_use: &mut NamesInUse,
) {
    // A name must be unique in the whole project, so the rules of other networks count too.
    for export in &inputs.exports {
        let existing_names = export.rules.iter().map(|rule| rule.name.clone());
        in_use.names.extend(existing_names);
    }

    let cluster_name = name_for_rules(cluster_name);
    for rule in rules {
        let lifetime = if rule.is_temporary { "-install" } else { "" };
        let direction = match rule.direction {
            TrafficDirection::Ingress => "in",
            TrafficDirection::Egress => "out",
        };
        let traffic = name_for_traffic(rule);
        rule.name = in_use.reserve_name(&format!("{cluster_name}{lifetime}-{direction}-{traffic}"));
    }
}

fn name_for_traffic(rule: &ProposedVpcRule) -> &'static str {
    let Some(first_flow) = rule.flows.first() else {
        return "cluster";
    };
    if rule.flows.iter().all(|flow| flow.id == first_flow.id) {
        first_flow.id
    } else if rule.direction == TrafficDirection::Egress && rule.has_broad_remote_ranges() {
        "internet"
    } else if rule.services.spans().count() <= MAX_PORT_RANGES {
        first_flow.id
    } else {
        "cluster"
    }
}
