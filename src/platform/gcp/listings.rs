//! Refuses exports that give different lists of one network's rules, routes or routers.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;

use super::exports::resources::CloudRouter;
use super::exports::{FirewallListing, GcpExport};
use super::merge;
use super::names::NetworkId;
use crate::firewall::Action;
use crate::platform::listings::{Extent, Listing, require_agreement};

pub fn require_same_lists(network: &NetworkId, exports: &[Arc<GcpExport>]) -> Result<()> {
    let names_in_plans = merge::rule_names_in_plans(exports);
    let mut rules = Vec::new();
    let mut routes = Vec::new();
    let mut routers = Vec::new();
    for export in exports.iter().filter(|export| shows_deployed(export)) {
        let is_effective = export.listing == Some(FirewallListing::Effective);
        let mut rule_listing = listing(export, rule_names(export, network, &names_in_plans));
        // Without a rule, nothing shows that the export is about this network.
        if is_effective && !rule_listing.names.is_empty() {
            rule_listing.extent = Extent::Everything;
        }
        rules.push(rule_listing);
        routes.push(listing(export, route_names(export, network)));
        routers.push(listing(export, router_names(export, network)));
    }
    require_agreement(&rules, "firewall rule", &network.name)?;
    require_agreement(&routes, "route", &network.name)?;
    require_agreement(&routers, "router", &network.name)?;
    require_same_routers(network, exports)
}

/// Terraform and `fix` show only their own rules, which may not exist yet.
fn shows_deployed(export: &GcpExport) -> bool {
    !matches!(
        export.listing,
        Some(FirewallListing::Terraform | FirewallListing::Proposal)
    )
}

fn listing(export: &GcpExport, names: BTreeSet<String>) -> Listing<'_> {
    let only_denies = export.rules.iter().all(|rule| rule.action == Action::Deny);
    Listing {
        file: &export.file.name,
        names,
        extent: Extent::of_form(export.is_list),
        may_be_addition: export.is_requested || only_denies,
    }
}

/// A rule that is disabled, or that a plan overrides, changes no verdict by being in a list.
fn rule_names(
    export: &GcpExport,
    network: &NetworkId,
    names_in_plans: &HashSet<&String>,
) -> BTreeSet<String> {
    export
        .rules
        .iter()
        .filter(|rule| network.may_be_network_of(rule.network.as_ref()))
        .filter(|rule| rule.disabled != Some(true) && !names_in_plans.contains(&rule.name))
        .map(|rule| rule.name.clone())
        .collect()
}

fn route_names(export: &GcpExport, network: &NetworkId) -> BTreeSet<String> {
    let routes = export.routes.iter().flatten();
    routes
        .filter(|route| route.network.may_be(network))
        .map(|route| route.name.clone())
        .collect()
}

/// A list may be of one region or of all, so only routers of the same name are compared in full.
fn router_names(export: &GcpExport, network: &NetworkId) -> BTreeSet<String> {
    if export.region.is_some() {
        return BTreeSet::new();
    }
    routers_of(export, network)
        .map(|router| router.name.clone())
        .collect()
}

fn routers_of<'a>(
    export: &'a GcpExport,
    network: &'a NetworkId,
) -> impl Iterator<Item = &'a CloudRouter> {
    let routers = export.routers.iter().flatten();
    routers.filter(|router| router.network.may_be(network))
}

/// An old copy of a router may still have the Cloud NAT that has since been removed.
fn require_same_routers(network: &NetworkId, exports: &[Arc<GcpExport>]) -> Result<()> {
    let mut first_copies = HashMap::new();
    for export in exports {
        for router in routers_of(export, network) {
            let key = (&router.name, &router.region);
            let (first, its_export) = *first_copies.entry(key).or_insert((router, export));
            if !Arc::ptr_eq(its_export, export) && !first.has_same_nats_as(router) {
                return Err(merge::conflict("router", &router.name, its_export, export));
            }
        }
    }
    Ok(())
}
