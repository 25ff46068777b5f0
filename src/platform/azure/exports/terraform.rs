//! The azurerm provider's resources. Their fields are read as ARM's are; only the ties between them differ.

use super::export::{Association, AzureExport};
use super::group::{Collection, RuleCollectionGroup};
use super::id::{Resource, ResourceId};
use super::policy::{IpGroupMember, Link};
use super::rule_spec::RuleType;
use crate::formats::terraform;
use crate::source::json::Json;

/// Whether any of them was of use.
pub fn add(export: &mut AzureExport, resources: &[terraform::Resource]) -> bool {
    resources
        .iter()
        .filter(|resource| {
            add_one(
                export,
                resource.kind.trim_start_matches("azurerm_"),
                &resource.values,
            )
        })
        .count()
        > 0
}

fn add_one(export: &mut AzureExport, kind: &str, values: &Json) -> bool {
    let own = ResourceId::of(values);
    let under = |key: &str| match ResourceId::linked(values.get(key)) {
        Some(parent) if own.names.len() == 1 => ResourceId {
            resource_group: parent.resource_group.clone().or(own.resource_group.clone()),
            ..parent
        }
        .child(own.name()),
        _ => own.clone(),
    };
    let mut classic = |kind| {
        let group = RuleCollectionGroup {
            is_classic: true,
            is_addition: true,
            ..RuleCollectionGroup::default()
        }
        .with([Collection::read(values, Some(kind), &export.file)]);
        let firewall = ResourceId {
            names: vec![values.get("azure_firewall_name").string()],
            ..own.clone()
        };
        export
            .groups
            .push(Resource::new(firewall, values, &export.file, group));
        true
    };
    let (kind, id) = match kind {
        "firewall_nat_rule_collection" => return classic(RuleType::Nat),
        "firewall_network_rule_collection" => return classic(RuleType::Network),
        "firewall_application_rule_collection" => return classic(RuleType::Application),
        "subnet_route_table_association" | "subnet_network_security_group_association" => {
            let [subnet, route_table, nsg] =
                ["subnet_id", "route_table_id", "network_security_group_id"]
                    .map(|key| Link::read(values, &[key]));
            export.associations.push(Association {
                subnet,
                route_table,
                nsg,
            });
            return true;
        }
        "ip_group_cidr" => {
            export.ip_group_members.push(IpGroupMember::read(values));
            return true;
        }
        "firewall" => ("azurefirewalls", own),
        "firewall_policy" => ("firewallpolicies", own),
        "firewall_policy_rule_collection_group" => {
            ("rulecollectiongroups", under("firewall_policy_id"))
        }
        "ip_group" => ("ipgroups", own),
        "virtual_network" => ("virtualnetworks", own),
        "subnet" => ("subnets", under("virtual_network_name")),
        "route_table" => ("routetables", own),
        "route" => ("routes", under("route_table_name")),
        "network_security_group" => ("networksecuritygroups", own),
        "network_security_rule" => ("securityrules", under("network_security_group_name")),
        _ => return false,
    };
    export.add_resource(kind, id, values)
}
