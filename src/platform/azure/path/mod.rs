//! A connection's path through Azure: the sender's NSG, its routes, the firewall if they lead
//! there, and the receiver's NSG.

mod firewall_step;
mod nsg_step;
pub mod public_balancer;
mod route_step;
mod routing;

use routing::RouteLookup;

use super::attachment::Attachment;
use super::network::AzureNetwork;
use super::platform_addresses::{PlatformTag, platform_tag_of};
use super::subnet_view::SubnetView;
use super::{AzurePlatform, AzureResources, stages};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::role::Role;
use crate::firewall::{Query, Verdict};
use crate::flows::connection::{Connection, End};
use crate::flows::{StageKind, Step};
use crate::formats::snapshot::{self, SnapshotPart};
use crate::net::{Addresses, Names};

/// Follows one of a cluster's connections.
pub fn for_cluster(
    cluster: &Ocp4Cluster,
    azure: &AzurePlatform,
    network: &AzureNetwork,
    mut connection: Connection,
) -> Vec<Step> {
    // An internal ingress load balancer has an address in the compute subnet.
    if connection.is_to_cluster_route() && cluster.config.has_internal_ingress() {
        connection.to.role = Some(cluster.router_role());
        if connection.to.addresses == Addresses::public() {
            connection.to.addresses = network.subnets.of(Role::Compute).clone();
        }
    }

    let arriving = public_balancer::as_it_arrives(&connection);
    let mut steps = steps_in_vnet(azure, network, &arriving);
    if connection.from.role.is_some() {
        steps.extend(public_balancer::way_back_in(cluster, network, &connection));
    }
    steps
}

fn steps_in_vnet(
    azure: &AzurePlatform,
    network: &AzureNetwork,
    connection: &Connection,
) -> Vec<Step> {
    let mut path = AzurePath::new(&network.resources, connection);
    path.has_user_defined_routing = azure.has_user_defined_routing();
    path.senders = subnets_of(network, &connection.from);
    path.receivers = subnets_of(network, &connection.to);
    // A sender in no known subnet is either among the nodes, or outside and connecting inward.
    if path.senders.is_empty() {
        let source = &connection.from.addresses;
        if let Some(nodes) = network
            .all_views()
            .find(|view| view.addresses.covers(source))
        {
            path.senders.push(nodes.clone());
        } else if path.receivers.is_empty() {
            path.senders
                .push(SubnetView::at(&network.resources, source));
        }
    }
    path.steps()
}

fn subnets_of(network: &AzureNetwork, end: &End) -> Vec<SubnetView> {
    match end.role {
        Some(role) => network.views_of(role).to_vec(),
        None => Vec::from_iter(SubnetView::of_supplied_subnet(
            &network.resources,
            &end.addresses,
        )),
    }
}

/// Follows a connection that `trace` asks about when there is no cluster.
pub fn without_cluster(resources: &AzureResources, connection: &Connection) -> Vec<Step> {
    let source = &connection.from.addresses;
    let destination = &connection.to.addresses;
    let mut path = AzurePath::new(resources, connection);
    if Addresses::private().covers(destination) {
        path.receivers.push(SubnetView::at(resources, destination));
    }

    let mut receiver_nsgs = path.receivers.iter().map(|subnet| &subnet.nsg);
    let has_receiver_nsg = receiver_nsgs.any(|nsg| matches!(nsg, Attachment::Present(_)));
    let is_from_outside = has_receiver_nsg && !Addresses::private().covers(source);
    if !is_from_outside {
        path.senders.push(SubnetView::at(resources, source));
    }
    path.steps()
}

/// Follows the proxy's own request.
pub fn from_proxy(
    cluster: &Ocp4Cluster,
    network: &AzureNetwork,
    connection: Connection,
) -> Vec<Step> {
    let way_back_in = public_balancer::way_back_in(cluster, network, &connection);
    let mut steps = way_out_from_proxy(cluster, network, connection);
    steps.extend(way_back_in);
    steps
}

/// The firewall sees the proxy as the source.
fn way_out_from_proxy(
    cluster: &Ocp4Cluster,
    network: &AzureNetwork,
    mut connection: Connection,
) -> Vec<Step> {
    let is_to_internal_route = connection.via.is_some() && cluster.config.has_internal_ingress();
    let proxy_addresses = connection.from.addresses.and(&Addresses::private());
    if is_to_internal_route || proxy_addresses.is_empty() {
        return Vec::new();
    }
    let Some(proxy_subnet) = subnet_of_proxy(network, &proxy_addresses) else {
        return Vec::new();
    };
    connection.from.addresses = proxy_addresses;

    let mut path = AzurePath::new(&network.resources, &connection);
    path.senders.push(proxy_subnet);
    let mut steps = path.steps();
    steps.retain(|step| step.verdict != Verdict::Unchecked);
    steps
}

/// A proxy whose subnet was not supplied is taken to have the same routes as the compute nodes.
fn subnet_of_proxy(network: &AzureNetwork, addresses: &Addresses) -> Option<SubnetView> {
    if let Some(subnet) = SubnetView::of_supplied_subnet(&network.resources, addresses) {
        return Some(subnet);
    }
    let compute = network.views_of(Role::Compute).first()?;
    Some(SubnetView {
        addresses: addresses.clone(),
        resource: None,
        deployed_vnet: None,
        nsg: Attachment::Unknown,
        ..compute.clone()
    })
}

/// A connection, with the subnets that its two ends can be in.
struct AzurePath<'a> {
    resources: &'a AzureResources,
    connection: &'a Connection,
    /// It is empty if the connection comes from outside.
    senders: Vec<SubnetView>,
    /// It is empty if the connection goes outside.
    receivers: Vec<SubnetView>,
    has_user_defined_routing: bool,
}

impl<'a> AzurePath<'a> {
    fn new(resources: &'a AzureResources, connection: &'a Connection) -> Self {
        Self {
            resources,
            connection,
            senders: Vec::new(),
            receivers: Vec::new(),
            has_user_defined_routing: false,
        }
    }

    fn steps(&self) -> Vec<Step> {
        if let Some(tag) = platform_tag_of(&self.connection.to.addresses) {
            return vec![self.step_to_platform_address(tag)];
        }

        let query = self.query();
        let mut steps = Vec::new();
        let mut sent_queries = Vec::new();
        for sender in &self.senders {
            let mut query = query.clone();
            query.packets.source = sender.narrow(&query.packets.source);
            self.add_outbound_steps(&mut steps, sender, &query);
            sent_queries.push(query);
        }
        if self.senders.is_empty() {
            sent_queries.push(query);
        }
        for receiver in &self.receivers {
            for query in &sent_queries {
                self.add_inbound_step(&mut steps, receiver, query.clone());
            }
        }

        let mut subnets = self.senders.iter().chain(&self.receivers);
        let has_unknown_nsg = subnets.any(|subnet| subnet.nsg.is_unknown());
        if has_unknown_nsg && !steps.iter().any(|step| step.is_at(&stages::FIREWALL)) {
            let why = "the subnets' NSGs were not supplied";
            steps.push(Step::with_reason(
                &stages::NSG_INBOUND,
                Verdict::Unchecked,
                why,
            ));
        }
        self.allow_for_incomplete_snapshot(&mut steps);
        steps
    }

    fn query(&self) -> Query {
        // A sender with no label must still match the rules that ask for none.
        let labels = self.connection.from.labels.iter().map(String::as_str);
        let mut query = self.connection.query();
        query.packets.sender = Names::exactly(labels).or(&Names::nameless());
        query
    }

    fn step_to_platform_address(&self, tag: &PlatformTag) -> Step {
        for sender in &self.senders {
            if let Some(nsg) = sender.nsg.present() {
                let step = nsg_step::to_platform_address(self.resources, nsg, tag, self.connection);
                if step.verdict != Verdict::Allow {
                    return step;
                }
            }
        }
        let why = "the VM's host serves this address, so the traffic never reaches a firewall";
        Step::with_reason(&stages::ROUTE, Verdict::Allow, why)
    }

    fn add_outbound_steps(&self, steps: &mut Vec<Step>, sender: &SubnetView, query: &Query) {
        if let Some(step) = nsg_step::outbound(sender, query.clone(), self.connection) {
            steps.push(step);
        }

        let lookup = RouteLookup {
            resources: self.resources,
            subnet: sender,
            destination: &query.packets.destination,
            host: &query.packets.host,
            expects_firewall: self.has_user_defined_routing
                || !self.resources.effective_policies.is_empty(),
        };
        let hops = lookup.possible_hops();
        if let Some(step) = route_step::for_hops(&hops, sender, query, self.connection) {
            steps.push(step);
        }
        if let Some(step) = firewall_step::as_dns_server(&lookup, query) {
            steps.push(step);
            return;
        }
        steps.extend(firewall_step::for_hops(
            self.resources,
            &hops,
            query,
            self.connection,
        ));
    }

    fn add_inbound_step(&self, steps: &mut Vec<Step>, receiver: &SubnetView, mut query: Query) {
        query.packets.destination = receiver.narrow(&query.packets.destination);
        if let Some(step) = nsg_step::inbound(self.resources, receiver, query, self.connection) {
            steps.push(step);
        }
    }

    /// Replaces each step that depends on a part which a snapshot could not read. NSGs, IP groups
    /// and service tags are not among these parts, as they leave only their own rules undecided.
    fn allow_for_incomplete_snapshot(&self, steps: &mut [Step]) {
        for step in steps {
            let needed_parts: &[SnapshotPart] = match step.stage.kind {
                StageKind::Firewall => &[
                    SnapshotPart::Subnet,
                    SnapshotPart::Routes,
                    SnapshotPart::Firewall,
                ],
                StageKind::Route => &[SnapshotPart::Subnet, SnapshotPart::Routes],
                _ => &[SnapshotPart::Subnet],
            };
            let exports = self.resources.exports.iter();
            let snapshots = exports.filter_map(|export| export.snapshot.as_ref());
            if let Some(missing) = snapshot::first_missing_part(snapshots, needed_parts) {
                *step = Step::missing_from_snapshot(step.stage, missing);
            }
        }
    }
}
