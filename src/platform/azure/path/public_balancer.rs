//! A public load balancer sees only public addresses, so the routers' and the API's NSGs do too.

use super::nsg_step;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Gap, gap};
use crate::firewall::Verdict;
use crate::flows::Step;
use crate::flows::connection::{Connection, End};
use crate::net::{Addresses, Ports, Protocol, Services};
use crate::platform::azure::network::AzureNetwork;

const CLIENTS_HINT: &str = "\
    private clients reach a public load balancer from a public address; put that address in \
    `site.clients`";
const OWN_ADDRESS_HINT: &str = "\
    the NSG must admit the public address from which the cluster, or its proxy, reaches the \
    internet";

/// Private clients arrive from the public addresses in `site.clients` or, if it has none, from one
/// that is not known. Any other connection stays as it is.
pub fn as_it_arrives(connection: &Connection) -> Connection {
    let clients = &connection.from.addresses;
    let private_clients = clients.and(&Addresses::ipv4()).and(&Addresses::private());
    if !connection.is_via_public_balancer || private_clients.is_empty() {
        return connection.clone();
    }

    let public_clients = clients.minus(&private_clients);
    let from = if public_clients.is_empty() {
        End::one_of(Addresses::public(), CLIENTS_HINT)
    } else {
        End::each(public_clients)
    };
    Connection {
        from,
        ..connection.clone()
    }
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
    // No file gives the address, so nothing could settle such a step. It is listed as a gap.
    let mut steps = steps_at_routers(cluster, network, &request.services);
    steps.retain(|step| step.verdict != Verdict::Unknown);
    steps
}

/// Says so if the routers' NSG admits only some public addresses to the routes.
pub fn gap_of_way_back_in(cluster: &Ocp4Cluster, network: &AzureNetwork) -> Option<Gap> {
    if cluster.config.has_internal_ingress() {
        return None;
    }
    let https = Services::on(Protocol::TCP, Some(&Ports::from(443)));
    let steps = steps_at_routers(cluster, network, &https);
    let undecided = steps.iter().find(|step| step.verdict == Verdict::Unknown)?;
    let why = undecided.why.as_deref().unwrap_or(OWN_ADDRESS_HINT);
    Some(gap::UNKNOWN_FLOW.because(format!(
        "the operators' checks of their public routes: {why}"
    )))
}

fn steps_at_routers(
    cluster: &Ocp4Cluster,
    network: &AzureNetwork,
    services: &Services,
) -> Vec<Step> {
    let mut steps = Vec::new();
    for subnet in network.views_of(cluster.router_role()) {
        // The clients' own flow reports an NSG that is missing.
        if subnet.nsg.present().is_none() {
            continue;
        }
        let connection = Connection::between(
            End::one_of(Addresses::public(), OWN_ADDRESS_HINT),
            End::one_of(subnet.addresses.clone(), ""),
            services.clone(),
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
