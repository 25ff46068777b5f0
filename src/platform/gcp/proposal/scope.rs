//! Scopes a rule to one flow: which tags it names, and where it has to open more.

use std::collections::BTreeSet;

use super::draft::Draft;
use super::narrow::Narrowing;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::role::Role;
use crate::diagnostic::prose::quote;
use crate::firewall::Query;
use crate::flows::{Flow, Peer};
use crate::net::{Addresses, Names, Services};
use crate::platform::gcp::{self, Direction, GcpNetwork, VpcRule};

/// More addresses than a site would list: they stand for a place that is not known.
pub const WIDE: u128 = 1 << 24;

/// Also what to do in its place, if there is no tag for it to target.
pub fn draft(
    cluster: &Ocp4Cluster,
    deployment: &GcpNetwork,
    flow: &Flow,
    direction: Direction,
    query: &Query,
) -> (Draft, Option<String>) {
    let (packets, is_ingress) = (&query.packets, direction == Direction::Ingress);
    let ((own, local), (peer, remote, each)) = match direction {
        Direction::Ingress => (
            (&flow.to, &packets.destination),
            (&flow.from, &packets.source, query.each_source),
        ),
        Direction::Egress => (
            (&flow.from, &packets.source),
            (&flow.to, &packets.destination, query.each_destination),
        ),
    };
    let role = own.role().unwrap_or(cluster.router_role());
    let mut draft = Draft {
        name: String::new(),
        direction,
        priority: VpcRule::DEFAULT_PRIORITY,
        services: Services::on(flow.protocol, flow.ports.as_ref()),
        targets: BTreeSet::new(),
        local: Addresses::default(),
        remote: Addresses::default(),
        senders: BTreeSet::new(),
        flows: vec![(flow.id, flow.purpose)],
        excess: BTreeSet::new(),
        node_range: Addresses::default(),
        narrowing: Narrowing::default(),
        is_temporary: [own, peer].contains(&&Peer::Role(Role::Bootstrap)),
    };

    let has_tagged_masters = !tags_of_role(deployment, Role::ControlPlane).is_empty();
    let mut untagged = None;
    match tag(deployment, &packets.target, role, &mut draft.excess) {
        Some(tag) => _ = draft.targets.insert(tag),
        // Up to 4.16 the bootstrap VM gets no user tags, whatever the install-config says.
        None if role == Role::Bootstrap && has_tagged_masters => {
            let is_subnet = local == deployment.subnets.of(role);
            draft.local = if is_subnet {
                local.clone()
            } else {
                Addresses::default()
            };
            let place = if is_subnet {
                format!("in {local}")
            } else {
                "of the network".to_owned()
            };
            draft.excess.insert(format!(
                "the bootstrap VM has no user tags, so it applies to every VM {place}"
            ));
        }
        None => {
            let pool = if role == Role::Compute {
                "compute[].platform.gcp.tags"
            } else {
                "controlPlane.platform.gcp.tags"
            };
            untagged = Some(format!(
                "There is no user tag to target: set `{pool}` in the install-config, and run this again"
            ));
        }
    }

    match peer
        .role()
        .filter(|_| is_ingress)
        .and_then(|role| tag(deployment, &packets.sender, role, &mut draft.excess))
    {
        Some(tag) => _ = draft.senders.insert(tag),
        None if each || remote.size() <= WIDE => {
            draft.remote = remote.clone();
            if let Some(role) = peer.role()
                && is_ingress
            {
                draft.node_range = remote.clone();
                draft.excess.insert(format!(
                    "{role} has no user tags, so all of {remote} may connect"
                ));
            }
        }
        None => {
            draft.remote = if remote.intersects(&Addresses::public()) && remote.size() > 1 << 30 {
                Addresses::ipv4()
            } else {
                remote.clone()
            };
            let why = match peer {
                Peer::Clients => "the clients' addresses are not known (`site.clients` narrows it)",
                _ => "a host name has no fixed address (`site.addresses` narrows it)",
            };
            draft
                .excess
                .insert(format!("{why}, so it opens {}", draft.remote));
        }
    }
    (draft, untagged)
}

/// The tags by which a rule names the VMs of `role`.
pub fn tags_of_role(deployment: &GcpNetwork, role: Role) -> BTreeSet<String> {
    deployment
        .vms(role)
        .iter()
        .filter_map(|vm| tag(deployment, &vm.symbols(), role, &mut BTreeSet::new()))
        .collect()
}

/// Of the tags that a VM carries and that a rule can name, the one that the fewest other roles have.
fn tag(
    deployment: &GcpNetwork,
    carried: &Names,
    role: Role,
    excess: &mut BTreeSet<String>,
) -> Option<String> {
    let other = if role == Role::Compute {
        Role::ControlPlane
    } else {
        Role::Compute
    };
    let is_shared = |tag: &String| deployment.vms(other).iter().any(|vm| vm.tags.contains(tag));
    let is_automatic = |tag: &String| tag.starts_with(deployment.supplied.id());
    let usable = carried.patterns().filter(|tag| gcp::is_name(tag));
    let tag = usable.min_by_key(|tag| {
        (
            is_shared(tag),
            is_automatic(tag),
            tag == deployment.supplied.id(),
            tag.clone(),
        )
    })?;
    excess.extend(is_shared(&tag).then(|| {
        format!(
            "both pools carry {}, so it cannot tell them apart",
            quote(&tag)
        )
    }));
    Some(tag)
}
