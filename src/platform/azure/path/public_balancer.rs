//! A public load balancer sees only public addresses, so the routers' and the API's NSGs do too.

use super::nsg_step;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::flows::Step;
use crate::flows::connection::{Connection, End};
use crate::net::Addresses;
use crate::platform::azure::network::AzureNetwork;

const CLIENTS_HINT: &str = "\
    private clients reach a public load balancer from a public address; put that address in \
    `site.clients`";
const OWN_ADDRESS_HINT: &str = "\
    the NSG must admit the public address from which the cluster, or its proxy, reaches the \
    internet";

/// Splits a connection from private and public clients in two. Any other stays as it is.
pub fn as_it_arrives(connection: &Connection) -> Vec<Connection> {
    let clients = &connection.from.addresses;
    let private_clients = clients.and(&Addresses::ipv4()).and(&Addresses::private());
    if !connection.is_via_public_balancer || private_clients.is_empty() {
        return vec![connection.clone()];
    }

    let mut connections = vec![Connection {
        from: End::one_of(Addresses::public(), CLIENTS_HINT),
        ..connection.clone()
    }];
    let other_clients = clients.minus(&private_clients);
    if !other_clients.is_empty() {
        connections.push(Connection {
            from: End::each(other_clients),
            ..connection.clone()
        });
    }
    connections
}

/// A request to one of the cluster's public routes leaves for the internet, and comes back in
/// through the routers' NSGs. There are no steps for any other connection.
pub fn way_back_in(
    cluster: &Ocp4Cluster,
    network: &AzureNetwork,
    request: &Connection,
) -> Vec<Step> {
    let is_to_public_route = request.is_to_cluster_route()
        && !cluster.config.has_internal_ingress()
        && Addresses::public().covers(&request.to.addresses);
    if !is_to_public_route {
        return Vec::new();
    }

    let mut steps = Vec::new();
    for subnet in network.views_of(cluster.router_role()) {
        // The clients' own flow reports an NSG that is missing.
        if subnet.nsg.present().is_none() {
            continue;
        }
        let connection = Connection::between(
            End::one_of(Addresses::public(), OWN_ADDRESS_HINT),
            End::one_of(subnet.addresses.clone(), ""),
            request.services.clone(),
        );
        let query = connection.query();
        steps.extend(nsg_step::inbound(
            &network.resources,
            subnet,
            query,
            &connection,
        ));
    }
    steps
}
