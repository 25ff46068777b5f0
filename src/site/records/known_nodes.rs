//! The machines whose records are judged, with the addresses that DNS adds to them.

use std::collections::HashMap;
use std::net::IpAddr;

use super::{Records, made_up_name_in, parent_of};
use crate::diagnostic::prose::{self, quote};
use crate::site::needs::Front;
use crate::site::nodes::{Node, NodeOrigin, role_suggested_by};

/// Well above the 2,000 nodes that OpenShift supports. Further names are no real machines.
const MAX_NODES: usize = 5000;

/// A name such as `master-lb` tells a role, and belongs to what stands in front of that role.
const BALANCER_WORDS: [&str; 5] = ["lb", "vip", "haproxy", "balancer", "loadbalancer"];

/// With no number, these more often name the site's own helper machine than a node.
const HELPER_NAMES: [&str; 2] = ["infra", "control"];

#[derive(Default)]
pub(super) struct KnownNodes {
    nodes: Vec<Node>,
    by_address: HashMap<IpAddr, usize>,
}

impl Records<'_> {
    /// It is empty on a public cloud, which names its machines itself.
    pub fn nodes(&self) -> &[Node] {
        &self.known_nodes().nodes
    }

    pub fn node_at(&self, address: IpAddr) -> Option<&Node> {
        let known = self.known_nodes();
        known.nodes.get(*known.by_address.get(&address)?)
    }

    fn known_nodes(&self) -> &KnownNodes {
        self.nodes.get_or_init(|| self.find_nodes())
    }

    fn find_nodes(&self) -> KnownNodes {
        let mut known = KnownNodes::default();
        if self.site.needs.front == Front::Cloud {
            return known;
        }
        for node in self.site.nodes.iter().take(MAX_NODES) {
            if node.origin == NodeOrigin::Dns && !node.name.as_deref().is_some_and(is_node_name) {
                continue;
            }
            let mut node = node.clone();
            if node.addresses.is_empty() {
                node.addresses = self.addresses_by_name(&node).unwrap_or_default();
            }
            for &address in &node.addresses {
                known.by_address.entry(address).or_insert(known.nodes.len());
            }
            known.nodes.push(node);
        }
        known
    }

    /// A wildcard's answer says nothing about where a machine is.
    fn addresses_by_name(&self, node: &Node) -> Option<Vec<IpAddr>> {
        let name = self.full_name_of(node)?;
        let lookup = self.look_up(&name);
        let of_any_name = self.look_up(&made_up_name_in(parent_of(&name)?));
        (lookup.answer != of_any_name.answer).then(|| lookup.found().to_vec())
    }

    /// A name with no domain is taken to be in the cluster's. An inventory has no such domain.
    pub fn full_name_of(&self, node: &Node) -> Option<String> {
        let name = node.name.as_deref()?.trim_end_matches('.');
        if name.contains('.') {
            return Some(name.to_owned());
        }
        let domain = self.site.needs.cluster_domain.as_ref()?;
        Some(format!("{name}.{domain}"))
    }
}

/// Whether a machine of which nothing else is known is a node, going by its name.
pub fn is_node_name(name: &str) -> bool {
    let label = name.split('.').next().unwrap_or(name);
    let mut words = label.split(|c: char| !c.is_ascii_alphabetic());
    role_suggested_by(name).is_some()
        && !HELPER_NAMES.contains(&label)
        && !words.any(|word| BALANCER_WORDS.contains(&word))
}

/// Whether the user has said that this machine is one of the cluster's.
pub(super) fn is_listed_by_user(node: &Node) -> bool {
    matches!(node.origin, NodeOrigin::Installer | NodeOrigin::Settings)
}

pub(super) fn labels_of(nodes: &[&Node]) -> String {
    prose::and(nodes.iter().map(|node| quote(&node.label())))
}
