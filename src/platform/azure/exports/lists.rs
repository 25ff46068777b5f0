//! The resources of one export, or of several, sorted by their kind.

use super::group::RuleCollectionGroup;
use super::ip_group::IpGroup;
use super::policy::{AzureFirewall, FirewallPolicy};
use super::resource::ResourceList;
use super::route::UserRoute;
use super::security_rule::SecurityRule;
use super::vnet::{RouteTableOrNsg, Vnet, VnetSubnet};

/// A child resource, such as a route, is in its own list, and its id names its parent.
#[derive(Debug, Default)]
pub struct ResourceLists {
    pub policies: ResourceList<FirewallPolicy>,
    pub firewalls: ResourceList<AzureFirewall>,
    pub groups: ResourceList<RuleCollectionGroup>,
    pub ip_groups: ResourceList<IpGroup>,
    pub vnets: ResourceList<Vnet>,
    pub subnets: ResourceList<VnetSubnet>,
    pub route_tables: ResourceList<RouteTableOrNsg>,
    pub routes: ResourceList<UserRoute>,
    pub nsgs: ResourceList<RouteTableOrNsg>,
    pub security_rules: ResourceList<SecurityRule>,
}

/// Chooses one of the lists.
pub type SelectList<T> = fn(&ResourceLists) -> &ResourceList<T>;
