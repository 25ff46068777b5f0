//! A cluster in its VNet: each subnet, with the NSG and the routes that its packets meet.

use std::sync::Arc;

use anyhow::Result;
use ipnet::IpNet;

use super::exports::export::Association;
use super::exports::id::{Resource, ResourceId, Resources, find};
use super::exports::policy::Link;
use super::exports::vnet::{Prefix, Subnet, Table, Vnet};
use super::nsg::{self, VirtualNetwork};
use super::resources::AzureResources;
use super::{denials, gaps, path, proposal};
use crate::cluster::ocp4::{Ocp4Cluster, Subnets};
use crate::cluster::role::Role;
use crate::diagnostic::Gap;
use crate::diagnostic::prose::quote;
use crate::firewall::{Action, Firewall, Rule};
use crate::flows::proposal::{Proposal, Taken};
use crate::flows::{
    Connection, Denial, DenialNotes, FirewallAtStage, Firewalls, FlowResults, Network, Step,
    find_network,
};
use crate::net::Addresses;
use crate::platform::azure::AzurePlatform;
use crate::source::Location;

/// Something that may be attached to a subnet.
#[derive(Debug, Clone)]
pub enum Attachment<T> {
    /// Nothing says whether there is one.
    Unseen,
    Absent,
    /// There is one, which was not supplied; this is how to call it.
    Missing(String),
    Present(T),
}

/// One subnet, or where none was supplied, one end of a connection.
#[derive(Debug, Clone)]
pub struct SubnetView {
    pub addresses: Addresses,
    pub subnet: Option<Arc<Resource<Subnet>>>,
    /// Its VNet, if a reply of Azure's own shows it with all of its peerings.
    pub deployed_vnet: Option<Arc<Resource<Vnet>>>,
    /// Outbound and inbound.
    pub nsg: Attachment<[Arc<Firewall>; 2]>,
    pub route_table: Attachment<Arc<Resource<Table>>>,
    /// The ranges to which a system route leads.
    pub local: Vec<IpNet>,
    /// Those are all: no other private address is reached without a user route.
    pub knows_local: bool,
    /// It has the only NSG or route table that was supplied, though nothing says so.
    pub is_guessed: bool,
}

#[derive(Debug)]
pub struct AzureNetwork {
    pub resources: Arc<AzureResources>,
    pub subnets: Subnets,
    /// The names of the cluster's exports that could not be read.
    pub unreadable_exports: Vec<String>,
    control_plane: Vec<SubnetView>,
    compute: Vec<SubnetView>,
}

/// A cluster on Azure, with all that its checks look at.
#[derive(Clone, Copy)]
pub struct OnAzure<'a> {
    pub results: &'a FlowResults<'a>,
    pub cluster: &'a Ocp4Cluster,
    /// The `platform.azure` block.
    pub azure: &'a AzurePlatform,
    pub deployment: &'a AzureNetwork,
}

impl<'a> OnAzure<'a> {
    /// Returns `None` for a cluster on another platform.
    pub fn of(results: &'a FlowResults<'a>) -> Option<Self> {
        Some(Self {
            results,
            cluster: results.cluster,
            azure: results.cluster.config.platform.azure()?,
            deployment: find_network(results.networks)?,
        })
    }
}

impl Network for AzureNetwork {
    fn subnets(&self) -> &Subnets {
        &self.subnets
    }

    fn knows_node_subnet(&self, _cluster: &Ocp4Cluster) -> bool {
        self.all_sides().any(|view| view.subnet.is_some())
    }

    fn follow(&self, cluster: &Ocp4Cluster, connection: Connection) -> Vec<Step> {
        match cluster.config.platform.azure() {
            Some(azure) => path::through_cluster(cluster, azure, self, connection),
            None => Vec::new(),
        }
    }

    fn follow_from_proxy(&self, cluster: &Ocp4Cluster, connection: Connection) -> Vec<Step> {
        path::from_proxy(cluster, self, &connection)
    }

    fn firewalls(&self) -> &dyn Firewalls {
        self.resources.as_ref()
    }

    fn rule_affects_cluster(
        &self,
        results: &FlowResults,
        firewall: &FirewallAtStage,
        rule: &Rule,
    ) -> bool {
        // A rule that chooses nodes by label comes from the cluster's own AzureFirewallRules.
        if rule.selects_senders() {
            return true;
        }
        // A deny that never matches leaves the nodes more open than was meant, even if no flow
        // needs that way.
        let is_deny_for_nodes = rule.action == Action::Deny && self.is_source_of(rule);
        results.pass_through(firewall.firewall)
            && (is_deny_for_nodes || results.are_affected_by(firewall.stage, rule))
    }

    fn gaps(&self, results: &FlowResults) -> Vec<Gap> {
        OnAzure::of(results)
            .map(|on_azure| gaps::of_cluster(&on_azure))
            .unwrap_or_default()
    }

    fn deciding_setting(&self, cluster: &Ocp4Cluster, _role: Role) -> Location {
        let Some(azure) = cluster.config.platform.azure() else {
            return cluster.config.platform.at.clone();
        };
        let setting = azure
            .outbound_type
            .given()
            .or(azure.virtual_network.given());
        setting.map_or(&azure.at, |field| &field.at).clone()
    }

    fn explain_denials(&self, denials: &[Denial]) -> DenialNotes {
        denials::explain(&self.resources, denials)
    }

    fn propose(
        &self,
        results: &FlowResults,
        taken: &mut Taken,
    ) -> Result<Option<Box<dyn Proposal>>> {
        let is_judged =
            |step: &Step| step.evaluation.is_some() || step.rule.is_some() || step.remedy.is_some();
        if !results.steps().any(is_judged) {
            return Ok(None);
        }
        Ok(Some(Box::new(proposal::propose(
            results,
            &self.resources,
            taken,
        )?)))
    }
}

impl AzureNetwork {
    /// Whether `rule` applies to traffic from any of the nodes' subnets.
    fn is_source_of(&self, rule: &Rule) -> bool {
        rule.must.iter().any(|clause| {
            self.all_sides()
                .any(|view| clause.source.intersects(&view.addresses))
        })
    }

    pub fn new(
        cluster: &Ocp4Cluster,
        azure: &AzurePlatform,
        resources: Arc<AzureResources>,
        unreadable_exports: Vec<String>,
    ) -> Self {
        let vnet = ResourceId {
            resource_group: azure.network_group.given().map(ToString::to_string),
            ..ResourceId::parse(&azure.virtual_network)
        };
        let ids = |role| {
            Vec::from_iter(
                azure
                    .subnets_of(role)
                    .into_iter()
                    .map(|name| vnet.child(name)),
            )
        };
        let ranges = |id: &ResourceId| {
            Some(
                resources
                    .subnet(id)?
                    .ranges
                    .iter()
                    .copied()
                    .collect::<Addresses>()
                    .and(&Addresses::ipv4()),
            )
            .filter(|set| !set.is_empty())
        };
        let found = |role| {
            ids(role)
                .iter()
                .map(ranges)
                .collect::<Option<Vec<_>>>()
                .filter(|sets| !sets.is_empty())
                .map(|sets| Addresses::union(&sets))
        };
        let subnets = cluster.subnets(found(Role::ControlPlane), found(Role::Compute));

        let machines = cluster
            .config
            .networking
            .machine
            .iter()
            .map(|cidr| cidr.trunc());
        let sides = |role| {
            let all = subnets.of(role);
            let side = |id: Option<&ResourceId>| {
                let addresses = id
                    .and_then(ranges)
                    .filter(|own| all.covers(own))
                    .unwrap_or(all.clone());
                SubnetView::new(
                    &resources,
                    id,
                    addresses,
                    machines
                        .clone()
                        .chain(cluster.site().subnets().map(|cidr| cidr.value))
                        .collect(),
                )
            };
            if ids(role).is_empty() {
                vec![side(None)]
            } else {
                ids(role).iter().map(|id| side(Some(id))).collect()
            }
        };
        Self {
            control_plane: sides(Role::ControlPlane),
            compute: sides(Role::Compute),
            subnets,
            resources,
            unreadable_exports,
        }
    }

    pub fn sides(&self, role: Role) -> &[SubnetView] {
        if role == Role::Compute {
            &self.compute
        } else {
            &self.control_plane
        }
    }

    pub fn all_sides(&self) -> impl Iterator<Item = &SubnetView> + Clone {
        self.control_plane.iter().chain(&self.compute)
    }
}

impl AzureResources {
    fn subnet(&self, id: &ResourceId) -> Option<&Arc<Resource<Subnet>>> {
        find(&self.subnets, id).or_else(|| find(&self.subnets, &ResourceId::parse(id.name())))
    }

    /// The supplied subnet that holds `addresses`, if there is one.
    pub fn side_at(&self, addresses: &Addresses) -> SubnetView {
        let subnet = self.subnets.iter().find(|subnet| {
            subnet
                .ranges
                .iter()
                .copied()
                .collect::<Addresses>()
                .covers(addresses)
        });
        SubnetView::new(
            self,
            subnet.map(|subnet| &subnet.id),
            addresses.clone(),
            Vec::new(),
        )
    }
}

impl SubnetView {
    /// `nearby` stands in for the VNet's ranges if the VNet was not supplied.
    fn new(
        resources: &AzureResources,
        id: Option<&ResourceId>,
        addresses: Addresses,
        nearby: Vec<IpNet>,
    ) -> Self {
        let subnet = id.and_then(|id| resources.subnet(id));
        let vnet = id
            .and_then(|id| find(&resources.vnets, &id.parent()?))
            .filter(|vnet| !vnet.ranges.is_empty());
        let siblings = resources.subnets.iter().filter(|other| {
            id.and_then(ResourceId::parent)
                .zip(other.id.parent())
                .is_some_and(|(a, b)| a.may_be(&b))
        });
        let local = vnet.map_or_else(
            || {
                nearby
                    .into_iter()
                    .chain(siblings.flat_map(|other| other.ranges.clone()))
                    .collect()
            },
            |vnet| vnet.ranges.clone(),
        );

        let (route_table, is_table_guessed) = attached(
            resources,
            id,
            &resources.route_tables,
            subnet.map(|subnet| &subnet.route_table),
            |each| &each.route_table,
        );
        let (nsg, is_nsg_guessed) = attached(
            resources,
            id,
            &resources.nsgs,
            subnet.map(|subnet| &subnet.nsg),
            |each| &each.nsg,
        );
        let has_default_route = match &route_table {
            Attachment::Present(table) => resources.routes_of(table).any(
                |route| !matches!(route.prefix, Prefix::Range(range) if range.prefix_len() > 0),
            ),
            other => matches!(other, Attachment::Missing(_)),
        };
        // A private address that can be reached at all is peered, behind a gateway or in a route, and so has the tag.
        let network = VirtualNetwork {
            addresses: Addresses::private().or(&local.iter().copied().collect()),
            has_default_route,
        };
        let nsg = match nsg {
            Attachment::Present(nsg) if nsg.is_unread => {
                Attachment::Missing(format!("{}, as deployed,", quote(nsg.id.name())))
            }
            Attachment::Present(nsg) => {
                Attachment::Present(nsg::lower(resources, &nsg.id, &network))
            }
            Attachment::Missing(name) => Attachment::Missing(name),
            Attachment::Absent => Attachment::Absent,
            Attachment::Unseen => Attachment::Unseen,
        };
        let (knows_local, is_guessed) = (
            vnet.is_some_and(|vnet| vnet.shows_peers),
            is_table_guessed || is_nsg_guessed,
        );
        let deployed_vnet = vnet
            .filter(|vnet| {
                vnet.shows_peers && resources.is_deployed(&vnet.id, |export| &export.vnets)
            })
            .cloned();
        Self {
            addresses,
            subnet: subnet.cloned(),
            deployed_vnet,
            nsg,
            route_table,
            local,
            knows_local,
            is_guessed,
        }
    }
}

/// The route table or NSG of the subnet `id`, and whether that is a guess. `own` is what the subnet itself says.
fn attached(
    resources: &AzureResources,
    id: Option<&ResourceId>,
    tables: &Resources<Table>,
    own: Option<&Link>,
    of: fn(&Association) -> &Link,
) -> (Attachment<Arc<Resource<Table>>>, bool) {
    let is_this = |other: &ResourceId| {
        id.is_some_and(|id| other.may_be(id) || other.may_be(&ResourceId::parse(id.name())))
    };
    let associations = || {
        resources
            .exports
            .iter()
            .flat_map(|export| &export.associations)
            .filter(|each| *of(each) != Link::None)
    };
    let associated = associations()
        .find(|each| each.subnet.id().is_some_and(is_this))
        .map(of);
    let unknown = associations()
        .any(|each| each.subnet == Link::Unknown)
        .then_some(&Link::Unknown);
    let claiming = tables
        .iter()
        .find(|table| table.subnets.iter().any(is_this));
    let guard = match (
        associated
            .or(own.filter(|link| **link != Link::None))
            .or(unknown),
        claiming,
        tables.as_slice(),
    ) {
        (Some(Link::To(id)), ..) => find(tables, id).map_or_else(
            || Attachment::Missing(quote(id.name())),
            |table| Attachment::Present(Arc::clone(table)),
        ),
        (_, Some(table), _) => Attachment::Present(Arc::clone(table)),
        (Some(_), ..) => Attachment::Missing("that is known only once deployed".to_owned()),
        _ if own.is_some() => Attachment::Absent,
        (.., [only]) if only.subnets.is_empty() && resources.subnets.is_empty() => {
            return (Attachment::Present(Arc::clone(only)), true);
        }
        _ => Attachment::Unseen,
    };
    (guard, false)
}
