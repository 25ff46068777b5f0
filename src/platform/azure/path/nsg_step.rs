//! What a subnet's NSG decides about a connection.

use std::collections::HashSet;
use std::sync::Arc;

use crate::diagnostic::prose::quote;
use crate::firewall::{Firewall, Query, Verdict};
use crate::flows::{Connection, Stage, Step};
use crate::platform::azure::attachment::{Attachment, WhyNotSupplied};
use crate::platform::azure::nsg::NsgRules;
use crate::platform::azure::platform_addresses::{PlatformTag, is_health_probe};
use crate::platform::azure::subnet_view::SubnetView;
use crate::platform::azure::{AzureResources, stages};

const ALLOW_HEALTH_PROBES: &str = "\
    a load balancer sends no traffic to a machine that it cannot probe; `shiftcheck fix --as az` \
    prints the inbound rule for the tag `AzureLoadBalancer`";
const REMOVE_PLATFORM_DENY: &str = "\
    remove the rule that denies the service tag of this address, as every VM depends on it";
const ATTACH_NSG: &str = "\
    give the subnet an NSG that allows these ports; a public load balancer lets in only what an \
    NSG allows, and the installer attaches no NSG in an existing VNet";

/// Returns `None` if no export says whether the subnet has an NSG.
pub fn outbound(subnet: &SubnetView, query: Query, connection: &Connection) -> Option<Step> {
    evaluate(&stages::NSG_OUTBOUND, subnet, query, connection)
}

/// Returns `None` if no export says whether the subnet has an NSG.
pub fn inbound(
    resources: &AzureResources,
    subnet: &SubnetView,
    query: Query,
    connection: &Connection,
) -> Option<Step> {
    if connection.is_via_public_balancer && matches!(subnet.nsg, Attachment::Absent) {
        return Some(public_balancer_without_nsg(resources, subnet));
    }
    let mut step = evaluate(&stages::NSG_INBOUND, subnet, query, connection)?;
    if is_health_probe(&connection.from.addresses) {
        step.remedy = Some(ALLOW_HEALTH_PROBES);
    }
    Some(step)
}

/// Only a rule that names a platform address by its tag applies to that address.
pub fn to_platform_address(
    resources: &AzureResources,
    nsg: &NsgRules,
    tag: &PlatformTag,
    connection: &Connection,
) -> Step {
    let mut ids_with_tag = HashSet::new();
    for rule in &resources.merged.security_rules {
        if rule.has_destination_tag(tag.name) {
            ids_with_tag.insert(rule.id.path());
        }
    }
    let rules = nsg.outbound.rules().iter();
    let rules_with_tag = rules.filter(|rule| ids_with_tag.contains(&rule.id));
    let firewall = Arc::new(Firewall::new(rules_with_tag.cloned(), Verdict::Allow));
    let query = connection.query();
    Step {
        remedy: Some(REMOVE_PLATFORM_DENY),
        ..Step::evaluate(&stages::NSG_OUTBOUND, &firewall, query, connection)
    }
}

fn evaluate(
    stage: &'static Stage,
    subnet: &SubnetView,
    query: Query,
    connection: &Connection,
) -> Option<Step> {
    let step = match &subnet.nsg {
        Attachment::Unknown => return None,
        Attachment::Absent => Step::with_reason(stage, Verdict::Allow, "the subnet has no NSG"),
        Attachment::NotSupplied(why) => {
            Step::with_reason(stage, Verdict::Unknown, explain_missing_nsg(why))
        }
        Attachment::Present(nsg) => {
            let rules = if *stage == stages::NSG_INBOUND {
                &nsg.inbound
            } else {
                &nsg.outbound
            };
            Step {
                rule_set: nsg.position,
                ..Step::evaluate(stage, rules, query, connection)
            }
        }
    };
    Some(step)
}

fn explain_missing_nsg(why: &WhyNotSupplied) -> String {
    let problem = match why {
        WhyNotSupplied::NotExported(name) => {
            format!("the subnet's NSG {} was not supplied", quote(name))
        }
        WhyNotSupplied::UnresolvedReference => {
            "the subnet's NSG is known only at deployment".to_owned()
        }
        WhyNotSupplied::UnreadableEntries(name) => {
            format!(
                "the rules of the subnet's NSG {} could not be read",
                quote(name)
            )
        }
    };
    format!("{problem}; add `az network nsg show`")
}

/// A public load balancer lets in only what an NSG allows.
fn public_balancer_without_nsg(resources: &AzureResources, subnet: &SubnetView) -> Step {
    let cause = "the subnet's missing NSG";
    let mut denial = Step::obstacle(&stages::NSG_INBOUND, "no-nsg", cause);
    denial.remedy = Some(ATTACH_NSG);

    if let Some(resource) = &subnet.resource
        && resources.is_deployed(&resource.id, |lists| &lists.subnets)
    {
        return denial;
    }
    denial.unknown_if_denied(
        "a public load balancer lets nothing into a subnet with no NSG, and the exports show no \
         NSG on it; add `az network vnet show`",
    )
}
