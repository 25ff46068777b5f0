use std::collections::HashMap;

use super::NmstateTarget;
use super::refusal::refused;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::host_network::{HostNetwork, Interface, InterfaceKind, InterfaceState};
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "nmstate-port-conflict",
    summary: "A port of a bond or a bridge is used twice, or has IP enabled",
    explanation: "\
A card can be a port of only one bond or bridge, and then has no addresses of its own. nmstate refuses a port that is
listed twice, and one whose `ipv4` or `ipv6` is enabled. Put the addresses on the bond or the bridge.",
    run: Run::Nmstate(run),
};

/// Where a port is listed, and by which bond or bridge.
struct Membership<'a> {
    at: &'a Location,
    controller: &'a Interface,
}

fn run(target: &NmstateTarget) -> Vec<Finding> {
    let networks = &target.known_networks;
    let findings = networks.iter().flat_map(|it| check_host(target, it));
    findings.collect()
}

fn check_host(target: &NmstateTarget, network: &HostNetwork) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut memberships: HashMap<&str, Membership> = HashMap::new();
    for controller in &network.interfaces {
        if controller.state != InterfaceState::Up {
            continue;
        }
        for port in &controller.ports {
            let Some(first) = memberships.get(port.as_str()) else {
                let at = &port.at;
                memberships.insert(port, Membership { at, controller });
                continue;
            };
            let owner = quote(&first.controller.name);
            let fault = format!("{} is already a port of {owner}", quote(port));
            let finding = refused(target, &port.at, &fault, "list each card once");
            findings.push(finding.related(first.at, "first listed here"));
        }
    }

    for interface in &network.interfaces {
        // Open vSwitch's own interface is a port, and holds the bridge's addresses.
        if let Some(membership) = memberships.get(interface.name.as_str())
            && (interface.kind != InterfaceKind::Other
                || membership.controller.kind != InterfaceKind::OvsBridge)
            && let Some(block) = interface.active_blocks().next()
        {
            let name = quote(&interface.name);
            let owner = quote(&membership.controller.name);
            let fault = format!(
                "{name} has {} enabled, and is a port of {owner}",
                block.family
            );
            let help = format!("write `enabled: false` here, and put the addresses on {owner}");
            let finding = refused(target, &block.at, &fault, help);
            findings.push(finding.related(membership.at, "listed as a port here"));
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{on_changed, path};
    use super::CHECK;
    use crate::testing::Given;

    fn with_bond_of(ports: &str) -> Given {
        let bond =
            format!("name: bond0, type: bond, link-aggregation: {{mode: 1, port: [{ports}]}}");
        on_changed(&CHECK, "[{name", &format!("[{{{bond}}}, {{name"))
    }

    #[test]
    fn a_port_is_listed_once() {
        with_bond_of("eno2, eno3").passes();
        with_bond_of("eno2, eno2").rejects(
            &path("interfaces[0].link-aggregation.port[1]"),
            "already a port of `bond0`",
        );
    }

    #[test]
    fn a_port_has_no_addresses() {
        with_bond_of("eno1").rejects(&path("interfaces[1].ipv4"), "addresses on `bond0`");
    }
}
