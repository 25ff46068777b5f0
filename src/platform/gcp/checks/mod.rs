//! GCP's platform fields, network tags and exports.

mod export_mismatch;
mod exposed_port;
mod firewall_owner;
mod foreign_automatic_tag;
mod instance_tags;
mod invalid_tag;
mod manifest_tags;
mod platform;
mod replaced_default_tags;
mod restricted_public_routes;
mod subnet_range;
mod tag_near_miss;
mod unused_tag;
mod user_tags_as_network_tags;

use std::collections::BTreeMap;

use super::OnGcp;
use crate::cluster::role::Role;
use crate::diagnostic::Finding;
use crate::flows::FlowResults;
use crate::source::{Field, Location};

pub const CHECKS: &[crate::checks::Check] = &[
    platform::CHECK,
    subnet_range::CHECK,
    firewall_owner::CHECK,
    export_mismatch::CHECK,
    invalid_tag::CHECK,
    replaced_default_tags::CHECK,
    user_tags_as_network_tags::CHECK,
    unused_tag::CHECK,
    tag_near_miss::CHECK,
    foreign_automatic_tag::CHECK,
    manifest_tags::CHECK,
    instance_tags::CHECK,
    exposed_port::CHECK,
    restricted_public_routes::CHECK,
];

/// Runs `check` if the cluster is on GCP.
fn on_gcp(results: &FlowResults, check: fn(&OnGcp) -> Vec<Finding>) -> Vec<Finding> {
    OnGcp::of(results)
        .map(|on_gcp| check(&on_gcp))
        .unwrap_or_default()
}

impl<'a> OnGcp<'a> {
    /// The install-config's tags that reach a VM, each once.
    fn user_tags(&self) -> impl Iterator<Item = &'a Field<String>> {
        let tags = [Role::Compute, Role::ControlPlane]
            .into_iter()
            .flat_map(|role| crate::platform::gcp::user_tags(self.cluster, self.gcp, role).iter());
        BTreeMap::from_iter(tags.map(|tag| (tag.as_str(), tag))).into_values()
    }

    /// Each tag that the network's enabled rules or its routes name, with one that does.
    fn named_tags(&self) -> BTreeMap<&'a str, &'a Location> {
        let supplied = &self.deployment.supplied;
        let by_rules = supplied
            .vpc
            .iter()
            .flat_map(|vpc| &vpc.tags)
            .map(|(tag, at)| (tag.as_str(), at));
        let routes = supplied
            .exports
            .iter()
            .flat_map(|export| export.routes.iter().flatten())
            .filter(|route| route.network.may_be(&supplied.network));
        let by_routes =
            routes.flat_map(|route| route.tags.iter().map(|tag| (tag.as_str(), &route.rule.at)));
        by_routes
            .filter_map(|(tag, at)| Some((tag, at.as_ref()?)))
            .chain(by_rules)
            .collect()
    }
}
