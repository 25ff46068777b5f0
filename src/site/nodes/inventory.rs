//! The machines of an inventory.

use super::{Node, NodeOrigin, own_addresses};
use crate::cluster::ocp3::{AnsibleInstall, Machine};
use crate::cluster::role::Role;
use crate::net::Host;

/// The variables that give a node its labels.
const LABEL_VARIABLES: [&str; 2] = ["openshift_node_group_name", "openshift_node_labels"];

pub fn of_inventory(install: &AnsibleInstall) -> Vec<Node> {
    let knows_routers = knows_where_routers_run(install);
    let mut nodes = Vec::new();
    for machine in install.machines() {
        let Some(name) = machine.name_if_listed() else {
            continue;
        };
        let role = if machine.is_master() {
            Some(Role::ControlPlane)
        } else {
            machine.is_node().then_some(Role::Compute)
        };
        let mut node = Node {
            name: None,
            addresses: Vec::from_iter(machine.address()),
            role,
            is_role_guessed: false,
            runs_router: knows_routers.then(|| is_infra_node(machine)),
            origin: NodeOrigin::Installer,
            at: machine.location(),
        };
        match Host::new(&name) {
            Host::Name(name) => node.name = Some(name),
            Host::Address(address) => node.addresses = vec![address],
        }
        if let Some(name) = &node.name
            && node.addresses.is_empty()
        {
            node.addresses = own_addresses(name, &install.servers);
        }
        nodes.push(node);
    }
    nodes
}

/// By default the routers run on the nodes that have the label of an infrastructure node.
fn knows_where_routers_run(install: &AnsibleInstall) -> bool {
    let selectors = [
        "openshift_hosted_router_selector",
        "openshift_router_selector",
    ];
    let is_in_doubt = |machine: Machine| {
        selectors.iter().any(|name| machine.has_value(name))
            || LABEL_VARIABLES.iter().any(|name| machine.is_unknown(name))
    };
    install.group("nodes").any(is_infra_node) && !install.group("nodes").any(is_in_doubt)
}

fn is_infra_node(machine: Machine) -> bool {
    let mut values = LABEL_VARIABLES.iter().filter_map(|name| machine.text(name));
    values.any(|value| value.contains("infra") || value.contains("all-in-one"))
}
