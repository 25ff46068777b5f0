//! The google provider's resources. Routes and NAT are not read, as a configuration seldom manages all of them.

use super::export::{GcpExport, View};
use super::policy::{Level, Policy, PolicyRule};
use super::resources::{Network, Subnet};
use super::vpc_rule::VpcRule;
use crate::diagnostic::prose::{count, quote};
use crate::formats::terraform::Resource;
use crate::platform::gcp::names::{NetworkId, last};
use crate::source::json::Json;

const POLICIES: [(&str, Level); 3] = [
    ("google_compute_firewall_policy", Level::Hierarchy),
    ("google_compute_network_firewall_policy", Level::Global),
    (
        "google_compute_region_network_firewall_policy",
        Level::Regional,
    ),
];

/// Whether any of them was of use.
pub fn add(export: &mut GcpExport, resources: &[Resource]) -> bool {
    for Resource {
        kind,
        address,
        values,
    } in resources
    {
        match kind.as_str() {
            "google_compute_firewall" => {
                export.rules.push(VpcRule::read(
                    values,
                    values.get("name").text().unwrap_or(address),
                    &export.file,
                ));
            }
            "google_compute_network" => export.networks.push(Network::read(values)),
            "google_compute_subnetwork" => export.subnets.push(Subnet::read(values, &export.file)),
            _ => {}
        }
    }
    for (kind, level) in POLICIES {
        add_policies(export, resources, kind, level);
    }
    let has_rules = export.rule_count() > 0
        || !export.left_out.is_empty()
        || export.deleted.iter().flatten().next().is_some();
    export.view = export.view.or(has_rules.then_some(View::Terraform));
    has_rules || !export.networks.is_empty() || !export.subnets.is_empty()
}

fn add_policies(export: &mut GcpExport, resources: &[Resource], kind: &str, level: Level) {
    let of = |suffix: &'static str| {
        resources
            .iter()
            .filter(move |each| each.kind.strip_prefix(kind) == Some(suffix))
            .map(|each| &each.values)
    };
    let named = |link: &Json| link.text().map(|link| last(link).to_owned());
    let mut by_policy = std::collections::BTreeMap::<_, Vec<_>>::new();
    for rule in of("_rule") {
        by_policy
            .entry(named(rule.get("firewall_policy")))
            .or_default()
            .push(rule);
    }
    for policy in of("_with_rules") {
        // A hierarchical policy has no `name`. Its association refers to the number that ends its id.
        let name = if level == Level::Hierarchy {
            policy.get("id")
        } else {
            policy.get("name")
        };
        by_policy
            .entry(named(name))
            .or_default()
            .extend(policy.get("rule").items());
    }

    for (name, rules) in by_policy {
        let shown = name.clone().unwrap_or_else(|| "not yet named".to_owned());
        let before = export.policies.len();
        for association in of("_association") {
            let (policy, target) = (
                named(association.get("firewall_policy")),
                association.get("attachment_target").text(),
            );
            let doubt = match (&name, &policy) {
                (Some(name), Some(policy)) if name != policy => continue,
                _ if level == Level::Hierarchy => {
                    Some("Terraform does not show which folders hold the project")
                }
                (Some(_), Some(_)) if target.is_some() => None,
                _ => Some("its association is known only after apply"),
            };
            let network = target
                .filter(|_| level != Level::Hierarchy)
                .map(NetworkId::parse);
            let rules = rules
                .iter()
                .map(|rule| PolicyRule::read(rule, &shown, doubt, &export.file))
                .collect();
            export.policies.push(Policy {
                name: shown.clone(),
                level,
                priority: 0,
                network,
                rules,
            });
        }
        if export.policies.len() == before {
            export.left_out.0.push(format!(
                "policy {}, with {}, has no association here",
                quote(&shown),
                count(rules.len(), "rule")
            ));
        }
    }
}
