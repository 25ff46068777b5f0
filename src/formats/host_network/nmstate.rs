//! Reads an NMState block into a `HostNetwork`, as `nmstatectl gc` would apply it.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use super::interface::{Interface, InterfaceKind, InterfaceState};
use super::value::{Value, find, is_template_text};
use super::{
    HostNetwork, NextHop, ReplacedInterface, Route, issues, parse_destination, parse_name_server,
};
use crate::net::IpFamily;
use crate::source::Cursor;

/// The values of `table-id` that mean the main routing table.
const MAIN_TABLES: [u64; 2] = [0, 254];

impl HostNetwork {
    pub fn read_nmstate(nmstate: &Cursor) -> Self {
        let entries = Value::children_of(nmstate);
        let mut network = Self::empty(&nmstate.at);
        network.issues = issues::of_state(nmstate, &entries);
        network.has_placeholder = nmstate.written().is_some_and(is_template_text)
            || entries.iter().any(Value::holds_placeholder);

        if let Some(list) = find(&entries, "interfaces")
            && list.is_list()
        {
            network.read_interfaces(&list.children);
        }
        if let Some(routes) = find(&entries, "routes") {
            for route in routes.items("config") {
                network.read_route(route);
            }
        }
        if let Some(config) = find(&entries, "dns-resolver").and_then(|it| it.get("config")) {
            network.read_resolver(config);
        }
        network.mark_uplinks();
        network.has_unknown_parts =
            network.interfaces.is_empty() || !network.is_readable() || network.loses_address();
        network
    }

    /// Of two entries with one name, the last counts. An Open vSwitch bridge is no device of the
    /// kernel's, so it may share its name with one.
    fn read_interfaces(&mut self, entries: &[Value]) {
        let mut positions: HashMap<_, usize> = HashMap::new();
        for entry in entries {
            let interface = Interface::read(entry);
            for block in &interface.ip_blocks {
                self.written_addresses.extend_from_slice(&block.addresses);
            }
            let is_ovs_bridge = interface.kind == InterfaceKind::OvsBridge;
            let key = (interface.name.clone(), is_ovs_bridge);
            let has_name = !interface.name.is_empty() && !is_template_text(&interface.name);
            if has_name && let Some(&position) = positions.get(&key) {
                let replacement = interface.at.clone();
                let earlier = std::mem::replace(&mut self.interfaces[position], interface);
                self.replaced_interfaces.push(ReplacedInterface {
                    interface: earlier,
                    replacement,
                });
            } else {
                positions.insert(key, self.interfaces.len());
                self.interfaces.push(interface);
            }
        }
    }

    fn read_route(&mut self, route: &Value) {
        // A route with a state is removed or ignored, and one with a type discards its packets.
        if route.get("state").is_some() || route.get("route-type").is_some() {
            return;
        }
        let destination = route.written_at("destination").and_then(parse_destination);
        let interface = route.text_at("next-hop-interface");
        // A route with no destination takes no effect, but nmstate validates it as one of IPv4.
        self.next_hops.push(NextHop {
            interface: interface.clone(),
            family: destination.as_ref().map_or(IpFamily::V4, IpFamily::of),
        });
        let Some(destination) = destination else {
            return;
        };

        let table = route.get("table-id").map_or(Some(0), Value::number);
        if !table.is_some_and(|table| MAIN_TABLES.contains(&table)) {
            return;
        }
        let gateway = route.get("next-hop-address");
        self.routes.push(Route {
            destination: destination.trunc(),
            gateway: gateway.and_then(|it| Route::parse_gateway(&it.text())),
            interface: interface.value,
        });
    }

    fn read_resolver(&mut self, config: &Value) {
        for server in config.items("server") {
            if let Some(address) = parse_name_server(server.written()) {
                self.written_name_servers.push(server.cursor.field(address));
            }
            // A server with a zone is on the host's own link, so no flow leads to it.
            self.name_servers
                .extend(server.written().parse::<IpAddr>().ok());
        }
        for domain in config.items("search") {
            if !domain.is_placeholder() {
                self.search_domains.push(domain.text());
            }
        }
    }

    fn mark_uplinks(&mut self) {
        let mut with_default_route = HashSet::new();
        for route in self.routes.iter().filter(|route| route.is_default()) {
            with_default_route.insert(route.interface.clone());
        }
        let mut carriers = HashSet::new();
        for interface in &self.interfaces {
            let below = interface.ports.iter().chain(&interface.base);
            carriers.extend(below.map(|name| name.value.clone()));
        }
        let only_carries =
            |each: &Interface| carriers.contains(&each.name) && each.addresses.is_empty();
        let others = self.interfaces.iter().filter(|each| !only_carries(each));
        let has_one_candidate = others.count() == 1;

        for interface in &mut self.interfaces {
            let profile_name = &interface.profile_name;
            interface.is_uplink = with_default_route.contains(&interface.name)
                || (!profile_name.is_empty() && with_default_route.contains(profile_name))
                || (has_one_candidate && !only_carries(interface));
        }
    }

    /// Whether nmstate drops a static address that the host is plainly meant to have.
    fn loses_address(&self) -> bool {
        let mut replaced = self.replaced_interfaces.iter();
        if replaced.any(|replaced| !replaced.interface.addresses.is_empty()) {
            return true;
        }
        let has_no_address = self.addresses().next().is_none();
        let interfaces = self.interfaces.iter();
        let up = interfaces.filter(|interface| interface.state == InterfaceState::Up);
        let mut blocks = up.flat_map(|interface| &interface.ip_blocks);
        blocks.any(|block| block.lacks_enabled() && (has_no_address || !block.addresses.is_empty()))
    }
}
