//! A connection's way through Azure: the sender's NSG, its routes, the firewall if they lead there, and the receiver's NSG.

use std::sync::Arc;

use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::role::Role;
use crate::firewall::{Action, Firewall, Place, Query, Rule, Verdict};
use crate::firewall::{RuleKind, RuleOrigin};
use crate::flows::StageKind;
use crate::flows::connection::{Connection, End};
use crate::flows::{Balancer, Stage, Step};
use crate::formats::snapshot::{self, SnapshotPart};
use crate::net::{Addresses, Names, Protocol, Services};
use crate::platform::azure::stages;
use crate::platform::azure::{
    self, Attachment, AzureNetwork, AzurePlatform, AzureResources, Hop, NextHop, SubnetView,
};

const ADMIT_PROBES: &str = "add an inbound allow from the tag `AzureLoadBalancer` ahead of it; a balancer forwards nothing to a machine that it cannot probe";
const ATTACH_NSG: &str = "attach an NSG that allows these ports to the subnet; a public balancer admits nothing that no NSG allows, and the installer attaches none in an existing VNet";
const CONNECT_PEERING: &str =
    "peer the two VNets, from both sides, until the peering's state is `Connected`";

pub fn through_cluster(
    cluster: &Ocp4Cluster,
    azure: &AzurePlatform,
    deployment: &AzureNetwork,
    mut connection: Connection,
) -> Vec<Step> {
    let resources = &deployment.resources;
    if connection.via == Some(Balancer::Ingress)
        && connection.to.host.is_some()
        && cluster.config.is_private(true)
    {
        connection.to.role = Some(cluster.router_role());
        if connection.to.addresses == Addresses::public() {
            connection.to.addresses = deployment.subnets.of(Role::Compute).clone();
        }
    }
    let sides = |end: &End| {
        end.role.map_or_else(
            || known_side(resources, end),
            |role| deployment.sides(role).to_vec(),
        )
    };
    let (mut senders, receivers) = (sides(&connection.from), sides(&connection.to));
    // A sender that is no role is either among the nodes, or elsewhere and on its way in.
    let near = deployment
        .all_sides()
        .find(|side| side.addresses.covers(&connection.from.addresses));
    if senders.is_empty() && (near.is_some() || receivers.is_empty()) {
        senders.push(
            near.cloned()
                .unwrap_or_else(|| resources.side_at(&connection.from.addresses)),
        );
    }
    through(
        resources,
        &connection,
        &senders,
        &receivers,
        azure.has_own_routing(),
    )
}

pub fn through_estate(resources: &AzureResources, connection: &Connection) -> Vec<Step> {
    let is_inside = |end: &End| Addresses::private().covers(&end.addresses);
    let receivers = Vec::from_iter(
        is_inside(&connection.to).then(|| resources.side_at(&connection.to.addresses)),
    );
    let is_inbound = !is_inside(&connection.from)
        && receivers
            .iter()
            .any(|side| matches!(side.nsg, Attachment::Present(_)));
    let senders =
        Vec::from_iter((!is_inbound).then(|| resources.side_at(&connection.from.addresses)));
    through(resources, connection, &senders, &receivers, false)
}

/// The proxy's own request, of which the firewall sees the proxy as the source. Its subnet is not known, so it is taken
/// to use the same firewall as the nodes.
pub fn from_proxy(
    cluster: &Ocp4Cluster,
    deployment: &AzureNetwork,
    connection: &Connection,
) -> Vec<Step> {
    let (resources, mut connection) = (&deployment.resources, connection.clone());
    let is_own_route = connection.via.is_some() && cluster.config.is_private(true);
    let Some(nodes) = deployment
        .sides(Role::Compute)
        .first()
        .filter(|_| !is_own_route && connection.from.addresses.intersects(&Addresses::private()))
    else {
        return Vec::new();
    };
    connection.from.addresses = connection.from.addresses.and(&Addresses::private());
    let side =
        Some(resources.side_at(&connection.from.addresses)).filter(|side| side.subnet.is_some());
    let side = side.unwrap_or_else(|| SubnetView {
        addresses: connection.from.addresses.clone(),
        subnet: None,
        deployed_vnet: None,
        nsg: Attachment::Unseen,
        ..nodes.clone()
    });
    through(resources, &connection, &[side], &[], false)
        .into_iter()
        .filter(|step| step.verdict != Verdict::Unchecked)
        .collect()
}

fn known_side(resources: &AzureResources, end: &End) -> Vec<SubnetView> {
    Vec::from_iter(Some(resources.side_at(&end.addresses)).filter(|side| side.subnet.is_some()))
}

fn through(
    resources: &AzureResources,
    connection: &Connection,
    senders: &[SubnetView],
    receivers: &[SubnetView],
    has_own_routing: bool,
) -> Vec<Step> {
    if let Some(tag) = azure::platform_tag(&connection.to.addresses) {
        // Of an NSG's rules, only one that names the address's own tag applies.
        let ids = resources.rules_naming(tag);
        let denial = senders
            .iter()
            .filter_map(|side| {
                if let Attachment::Present([outbound, _]) = &side.nsg {
                    Some(outbound)
                } else {
                    None
                }
            })
            .map(|outbound| {
                let naming = outbound
                    .rules()
                    .iter()
                    .filter(|rule| ids.contains(&rule.id))
                    .cloned();
                Step::evaluate(
                    &stages::NSG_OUTBOUND,
                    &Arc::new(Firewall::new(naming, Verdict::Allow)),
                    connection.query(),
                    connection,
                )
            })
            .find(|step| step.verdict != Verdict::Allow);
        let why = "the host serves this address itself, and it never reaches a firewall";
        return vec![
            denial.unwrap_or_else(|| Step::with_reason(&stages::ROUTE, Verdict::Allow, why)),
        ];
    }
    let narrowed = |addresses: &Addresses, side: &SubnetView| {
        Some(addresses.and(&side.addresses))
            .filter(|own| !own.is_empty())
            .unwrap_or(addresses.clone())
    };
    let mut query = connection.query();
    query.packets.sender = Names::exactly(
        connection
            .from
            .labels
            .iter()
            .map(String::as_str)
            .chain([""]),
    );
    let from = |side: &SubnetView| {
        let mut query = query.clone();
        query.packets.source = narrowed(&query.packets.source, side);
        query
    };

    let mut steps = Vec::new();
    for side in senders {
        steps.extend(guard(&stages::NSG_OUTBOUND, side, from(side), connection));
        steps.extend(route(
            resources,
            side,
            &from(side),
            connection,
            has_own_routing || !resources.effective_policies.is_empty(),
        ));
    }
    let queries = if senders.is_empty() {
        vec![query.clone()]
    } else {
        senders.iter().map(from).collect()
    };
    for (side, mut query) in receivers
        .iter()
        .flat_map(|side| queries.iter().map(move |query| (side, query.clone())))
    {
        query.packets.destination = narrowed(&query.packets.destination, side);
        steps.extend(inbound(resources, side, query, connection));
    }
    let is_unseen = senders
        .iter()
        .chain(receivers)
        .any(|side| matches!(side.nsg, Attachment::Unseen));
    if is_unseen && steps.iter().all(|step| !step.is_at(&stages::FIREWALL)) {
        steps.push(Step::with_reason(
            &stages::NSG_INBOUND,
            Verdict::Unchecked,
            "the subnets' NSGs were not supplied",
        ));
    }
    steps
        .into_iter()
        .map(|step| unless_unread(resources, step))
        .collect()
}

/// A missing NSG, IP group or service tag leaves its own rules undecided. The other parts unsettle whole stages.
fn unless_unread(resources: &AzureResources, step: Step) -> Step {
    let parts: &[_] = match step.stage.kind {
        StageKind::Firewall => &[
            SnapshotPart::Subnet,
            SnapshotPart::Routes,
            SnapshotPart::Firewall,
        ],
        StageKind::Route => &[SnapshotPart::Subnet, SnapshotPart::Routes],
        _ => &[SnapshotPart::Subnet],
    };
    let snapshots = resources.exports.iter().flat_map(|export| &export.snapshot);
    snapshot::lack(snapshots, parts)
        .map(|missing| Step::missing_from_snapshot(step.stage, missing))
        .unwrap_or(step)
}

fn inbound(
    resources: &AzureResources,
    side: &SubnetView,
    query: Query,
    connection: &Connection,
) -> Option<Step> {
    if connection.is_via_public_balancer && matches!(side.nsg, Attachment::Absent) {
        let denial = Step {
            remedy: Some(ATTACH_NSG),
            ..Step::with_reason(
                &stages::NSG_INBOUND,
                Verdict::Deny,
                "the subnet's missing NSG",
            )
        };
        let is_certain = side
            .subnet
            .as_ref()
            .is_some_and(|subnet| resources.is_deployed(&subnet.id, |export| &export.subnets));
        let doubt = "a public balancer admits nothing to a subnet with no NSG, and the files attach none; add `az network vnet show`";
        return Some(if is_certain {
            denial
        } else {
            denial.unknown_if_denied(doubt)
        });
    }
    let mut step = guard(&stages::NSG_INBOUND, side, query, connection)?;
    if azure::is_probe(&connection.from.addresses) {
        step.remedy = Some(ADMIT_PROBES);
    }
    Some(step)
}

fn guard(
    stage: &'static Stage,
    side: &SubnetView,
    query: Query,
    connection: &Connection,
) -> Option<Step> {
    Some(match &side.nsg {
        Attachment::Unseen => return None,
        Attachment::Absent => Step::with_reason(stage, Verdict::Allow, "the subnet has no NSG"),
        Attachment::Missing(name) => Step::with_reason(
            stage,
            Verdict::Unknown,
            format!("the subnet's NSG {name} was not supplied; add `az network nsg show`"),
        ),
        Attachment::Present([outbound, inbound]) => Step::evaluate(
            stage,
            if *stage == stages::NSG_INBOUND {
                inbound
            } else {
                outbound
            },
            query,
            connection,
        ),
    })
}

/// The route's step, and one for each firewall that it may lead to.
fn route(
    resources: &AzureResources,
    side: &SubnetView,
    query: &Query,
    connection: &Connection,
    expects_firewall: bool,
) -> Vec<Step> {
    let hops = azure::hops(
        resources,
        side,
        &query.packets.destination,
        &query.packets.host,
        expects_firewall,
    );
    let is = |next: NextHop| move |hop: &&Hop| hop.next == next;
    let is_needed = |hop: &&Hop| query.each_destination && hop.why.is_empty();
    let is_dropped = |hop: &Hop| hop.next == NextHop::Dropped || hop.obstacle(side).is_some();
    let (verdict, hop) = match (
        hops.iter().find(|hop| is_dropped(hop)),
        hops.iter().find(is(NextHop::Elsewhere)),
    ) {
        (Some(hop), _) if is_needed(&hop) || hops.iter().all(is_dropped) => {
            (Verdict::Deny, Some(hop))
        }
        (Some(hop), _) | (None, Some(hop)) => (Verdict::Unknown, Some(hop)),
        (None, None) => (Verdict::Allow, hops.last()),
    };
    let Some(hop) = hop else { return Vec::new() };
    let rule = hop.route.as_ref().map(|route| {
        let rule = Rule::new(
            route.id.name(),
            if verdict == Verdict::Deny {
                Action::Deny
            } else {
                Action::Allow
            },
            Place::default(),
            Vec::new(),
        );
        Arc::new(Rule {
            id: route.id.names.join("/"),
            origin: RuleOrigin::new(
                if route.is_default() {
                    RuleKind::DefaultRoute
                } else {
                    RuleKind::Other
                },
                format!("route {}", route.value),
            ),
            at: Some(route.at.clone()),
            ..rule
        })
    });
    let obstacle = hop.obstacle(side);
    let remedy = obstacle.is_some().then_some(CONNECT_PEERING);
    // Without a route of the user's, the obstacle is the step's cause and needs no further line.
    let detail = match &obstacle {
        Some(cause) if rule.is_some() => Some(format!(
            "its next hop cannot be reached, because of {cause}"
        )),
        _ => None,
    };
    let why = match (obstacle, &rule, &hop.next) {
        (Some(cause), ..) if verdict == Verdict::Deny => Some(cause),
        (Some(cause), ..) => Some(format!("{cause} stops it, unless it takes another way")),
        (None, Some(rule), NextHop::Elsewhere) => {
            Some(format!("{rule} leads where no export shows"))
        }
        (None, Some(rule), NextHop::Dropped) if verdict == Verdict::Unknown => {
            Some(format!("{rule} may apply, and {}", connection.to.hint))
        }
        _ => Some(hop.why.to_owned()).filter(|why| !why.is_empty()),
    };

    let bypass = hops.iter().find(is(NextHop::Direct)).filter(|hop| {
        !query.each_destination || !hop.why.is_empty() && hop.addresses == query.packets.destination
    });
    let filtered = hops.iter().filter_map(|hop| {
        let NextHop::Appliance(address) = &hop.next else {
            return None;
        };
        let mut query = query.clone();
        query.packets.destination = hop.addresses.clone();
        let step = firewall(resources, address.as_ref(), query, connection);
        Some(match bypass {
            Some(bypass) => {
                let how = if bypass.addresses != connection.to.addresses
                    && !connection.to.hint.is_empty()
                {
                    connection.to.hint
                } else {
                    bypass.why
                };
                step.unknown_if_denied(&format!(
                    "the firewall would deny it, but it may not go that way: {how}"
                ))
            }
            None => step,
        })
    });
    [Step {
        stage: &stages::ROUTE,
        verdict,
        rule,
        why,
        evaluation: None,
        detail,
        remedy,
    }]
    .into_iter()
    .chain(filtered)
    .collect()
}

fn firewall(
    resources: &AzureResources,
    address: Option<&Addresses>,
    query: Query,
    connection: &Connection,
) -> Step {
    let said = |verdict, why: &str| Step::with_reason(&stages::FIREWALL, verdict, why);
    let is_ping = Services::on(Protocol(1), None).covers(&query.packets.services)
        && Addresses::public().covers(&query.packets.destination);
    match resources.policy_at(address) {
        _ if resources.effective_policies.is_empty() => {
            said(Verdict::Unchecked, "no firewall rules were read")
        }
        Err(why) => said(Verdict::Unknown, &why),
        // The controller's group cannot open the firewall for an install, so other groups must, and those were not seen.
        Ok(book) if !book.is_exported && book.missing.is_none() && !connection.is_traced => said(
            Verdict::Unchecked,
            "only AzureFirewallRules were read, and not the policy's other groups",
        ),
        Ok(book) => match (
            &book.missing,
            Step::evaluate(&stages::FIREWALL, &book.firewall, query, connection),
        ) {
            (Some(why), _) => said(Verdict::Unknown, why),
            (None, step) if is_ping && step.verdict == Verdict::Allow => said(
                Verdict::Deny,
                "Azure Firewall's lack of ICMP to the internet",
            ),
            (None, step) => match book.unseen {
                Some(why) => step.unknown_if_denied(why),
                None => step,
            },
        },
    }
}
