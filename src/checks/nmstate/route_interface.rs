use std::collections::{HashMap, HashSet};

use super::NmstateTarget;
use super::refusal::refused;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::formats::host_network::{
    HostNetwork, Interface, InterfaceKind, InterfaceState, IpBlock, NextHop,
};

pub const CHECK: Check = Check {
    id: "nmstate-route-interface",
    summary: "A route in a host's NMState leaves by no usable interface",
    explanation: "\
nmstate stores a route in the profile of its `next-hop-interface`. So each route needs one, and that interface must be
listed in `interfaces`, be up, and have the route's IP family enabled. With a bond or a VLAN, name the interface that
has the address, and not the card below it.",
    run: Run::Nmstate(run),
};

/// nmstate knows this interface without an entry.
const LOOPBACK: &str = "lo";

fn run(target: &NmstateTarget) -> Vec<Finding> {
    let mut findings = Vec::new();
    for network in &target.known_networks {
        // An entry that was not renamed is the cause, and has a finding of its own.
        if !network.replaced_interfaces.is_empty() {
            continue;
        }
        let interfaces = by_name(network);
        let mut seen = HashSet::new();
        for hop in &network.next_hops {
            let name = hop.interface.as_str();
            if name != LOOPBACK
                && seen.insert((name, hop.family))
                && let Some(fault) = fault_of(hop, interfaces.get(name).copied())
            {
                let help = advice(network, hop, interfaces.get(name).copied());
                findings.push(refused(target, &hop.interface.at, &fault, help));
            }
        }
    }
    findings
}

fn by_name(network: &HostNetwork) -> HashMap<&str, &Interface> {
    let mut interfaces = HashMap::new();
    for interface in &network.interfaces {
        if interface.kind != InterfaceKind::OvsBridge {
            interfaces
                .entry(&*interface.profile_name)
                .or_insert(interface);
            interfaces.insert(&*interface.name, interface);
        }
    }
    interfaces
}

fn fault_of(hop: &NextHop, interface: Option<&Interface>) -> Option<String> {
    if hop.interface.is_empty() {
        return Some("the route has no `next-hop-interface`".to_owned());
    }
    let name = quote(&hop.interface);
    let Some(interface) = interface else {
        return Some(format!(
            "the route leaves by {name}, which has no entry in the NMState's `interfaces`"
        ));
    };
    if interface.state != InterfaceState::Up {
        return Some(format!("the route leaves by {name}, which is not up"));
    }
    // A block that only lacks `enabled` has a finding of its own.
    if let Some(block) = interface.ip_block(hop.family)
        && (block.enabled == Some(true) || block.lacks_enabled())
    {
        return None;
    }
    let family = hop.family;
    Some(format!(
        "the route leaves by {name}, on which {family} is not enabled"
    ))
}

/// `named` is the interface that the route names, if it has an entry.
fn advice(network: &HostNetwork, hop: &NextHop, named: Option<&Interface>) -> String {
    let family = hop.family;
    if let Some(interface) = named
        && interface.state != InterfaceState::Up
        && interface
            .ip_block(family)
            .is_some_and(IpBlock::has_addressing)
    {
        return format!(
            "give {} `state: up`, or remove the route",
            quote(&interface.name)
        );
    }
    let mut usable = Vec::new();
    for interface in &network.interfaces {
        if interface.active_blocks().any(|it| it.family == family) {
            usable.push(quote(&interface.name));
        }
    }
    if usable.is_empty() {
        return format!("remove the route, or enable {family} on its interface, with an address");
    }
    format!("set `next-hop-interface` to {}", prose::or(usable))
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{on_changed, path};
    use super::CHECK;

    const NEXT_HOP: &str = "routes.config[0].next-hop-interface";

    #[test]
    fn the_help_names_the_interface_that_has_the_address() {
        let at = path(NEXT_HOP);
        on_changed(&CHECK, "name: eno1", "name: bond0").rejects(&at, "to `bond0`");
        on_changed(&CHECK, ", next-hop-interface: eno1", "").rejects(&at, "to `eno1`");
    }

    #[test]
    fn the_interface_needs_the_routes_family() {
        on_changed(&CHECK, "0.0.0.0/0", "'::/0'").rejects(&path(NEXT_HOP), "IPv6 is not enabled");
    }

    #[test]
    fn a_placeholder_may_be_the_name() {
        on_changed(&CHECK, "name: eno1", "name: '{{ card }}'").passes();
    }

    #[test]
    fn an_interface_that_is_down_has_to_be_brought_up() {
        on_changed(&CHECK, "name: eno1", "name: eno1, state: down")
            .rejects(&path(NEXT_HOP), "give `eno1` `state: up`");
    }
}
