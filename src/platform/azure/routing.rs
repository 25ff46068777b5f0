//! Where a subnet's routes send a packet. The longest prefix wins, and on a tie the user's route.

use std::sync::Arc;

use super::exports::id::Resource;
use super::exports::vnet::{NextHop, Prefix, Route, Table};
use super::lower::BLOB_HOSTS;
use super::network::{Attachment, SubnetView};
use super::resources::AzureResources;
use crate::net::{Addresses, Names};

/// One way that some of the packets may take.
#[derive(Debug, Clone)]
pub struct Hop {
    pub addresses: Addresses,
    pub next: NextHop,
    pub route: Option<Arc<Resource<Route>>>,
    /// Where no user route says it all.
    pub why: &'static str,
}

impl Hop {
    /// The dead or missing peering that keeps packets from `side` from taking this way.
    pub fn obstacle(&self, side: &SubnetView) -> Option<String> {
        let vnet = side.deployed_vnet.as_ref()?;
        match &self.next {
            NextHop::Appliance(Some(next_hop)) => vnet.obstacle_to_next_hop(next_hop),
            NextHop::Direct if self.route.is_none() => vnet.dead_peering_to(&self.addresses),
            _ => None,
        }
    }
}

impl AzureResources {
    pub fn routes_of<'a>(
        &'a self,
        table: &'a Resource<Table>,
    ) -> impl Iterator<Item = &'a Arc<Resource<Route>>> {
        self.routes.iter().filter(|route| {
            route
                .id
                .parent()
                .is_some_and(|parent| parent.may_be(&table.id))
        })
    }
}

/// Every way that packets from `side` to `destination` may take. `expects_firewall` is for where no route is known.
pub fn hops(
    resources: &AzureResources,
    side: &SubnetView,
    destination: &Addresses,
    host: &Names,
    expects_firewall: bool,
) -> Vec<Hop> {
    let hop = |addresses: &Addresses, next, route: Option<&Arc<_>>, why| Hop {
        addresses: addresses.clone(),
        next,
        route: route.cloned(),
        why,
    };
    let is_storage =
        Names::matching(BLOB_HOSTS).covers(host) && Addresses::public().covers(destination);
    if is_storage
        && side
            .subnet
            .as_ref()
            .is_some_and(|subnet| subnet.has_storage_endpoint)
    {
        return vec![hop(
            destination,
            NextHop::Direct,
            None,
            "the subnet's service endpoint leads straight to Azure Storage",
        )];
    }
    let table = if let Attachment::Present(table) = &side.route_table {
        Some(table)
    } else {
        None
    };
    let (mut hops, mut prefixes) = (
        Vec::new(),
        Vec::from_iter(side.local.iter().map(|&range| (range, None))),
    );
    for route in table.iter().flat_map(|table| resources.routes_of(table)) {
        let possible = match &route.prefix {
            Prefix::Range(range) => {
                prefixes.push((*range, Some(route)));
                continue;
            }
            Prefix::Tag(tag) if is_storage && tag.eq_ignore_ascii_case("Storage") => {
                return vec![hop(destination, route.next_hop.clone(), Some(route), "")];
            }
            Prefix::Tag(tag) => match resources.service_tag(tag) {
                Some(known) => {
                    prefixes.extend(known.cidrs().into_iter().map(|range| (range, Some(route))));
                    continue;
                }
                None => destination.and(&Addresses::public()),
            },
            Prefix::Unknown => destination.clone(),
        };
        hops.extend((!possible.is_empty()).then(|| {
            hop(
                &possible,
                route.next_hop.clone(),
                Some(route),
                "a route's prefix is not known",
            )
        }));
    }
    hops.extend(table.filter(|table| table.is_unread).map(|_| {
        hop(
            destination,
            NextHop::Elsewhere,
            None,
            "the table's routes could not be read",
        )
    }));

    let is_tag = |route: &Arc<Resource<Route>>| matches!(route.prefix, Prefix::Tag(_));
    prefixes.sort_by_key(|(range, route)| {
        (
            std::cmp::Reverse(range.prefix_len()),
            route.is_none(),
            route.is_some_and(is_tag),
        )
    });
    let mut left = destination.clone();
    for (range, route) in prefixes
        .into_iter()
        .filter(|(range, _)| destination.intersects(&(*range).into()))
    {
        let taken = left.and(&range.into());
        left = left.minus(&taken);
        let inner = taken.and(&Addresses::private());
        if route.is_some() && range.prefix_len() <= 8 && !side.knows_local && !inner.is_empty() {
            hops.push(hop(
                &inner,
                NextHop::Direct,
                None,
                "the address may be in this VNet or a peered one; add `az network vnet show`",
            ));
        }
        match hops.iter_mut().find(|hop| {
            route
                .zip(hop.route.as_ref())
                .is_some_and(|(a, b)| Arc::ptr_eq(a, b))
        }) {
            Some(same) => same.addresses = same.addresses.or(&taken),
            None if taken.is_empty() => {}
            None => hops.push(hop(
                &taken,
                route.map_or(NextHop::Direct, |route| route.next_hop.clone()),
                route,
                if route.is_none() {
                    "it is in this VNet or a peered one"
                } else {
                    ""
                },
            )),
        }
    }

    const BGP: &str = "no user route covers it, though one may be learnt by BGP";
    let rest: &[_] = match &side.route_table {
        _ if left.is_empty() => &[],
        Attachment::Unseen | Attachment::Missing(_) if expects_firewall => &[(
            NextHop::Appliance(None),
            "no route table was supplied, so egress is assumed to go through the firewall",
        )],
        Attachment::Missing(_) => &[(
            NextHop::Elsewhere,
            "the subnet's route table was not supplied; add `az network route-table show`",
        )],
        _ if expects_firewall && table.is_none_or(|table| table.takes_bgp_routes) => {
            &[(NextHop::Direct, BGP), (NextHop::Appliance(None), BGP)]
        }
        _ => &[(NextHop::Direct, "no user route covers it")],
    };
    hops.extend(
        rest.iter()
            .map(|(next, why)| hop(&left, next.clone(), None, why)),
    );
    hops
}
