//! Builds the hosts for the tests of this folder.

use crate::checks::Check;
use crate::testing::Given;

pub const IPV4: &str = "ipv4: {enabled: true, address: [{ip: 10.0.0.11, prefix-length: 24}]}";
pub const ROUTES: &str = "routes: {config: [{destination: 0.0.0.0/0, \
                          next-hop-address: 10.0.0.1, next-hop-interface: eno1}]}";
pub const DNS: &str = "dns-resolver: {config: {server: [10.0.0.2]}}";

/// The entries of an NMState block that works.
pub fn working() -> String {
    format!("interfaces: [{{name: eno1, {IPV4}}}], {ROUTES}, {DNS}")
}

/// An agent-config's host that has the card `eno1`, and these entries under `networkConfig`.
pub fn host(nmstate: &str) -> String {
    format!(
        "hosts: [{{interfaces: [{{name: eno1, macAddress: '52:54:00:00:00:0a'}}], \
         networkConfig: {{{nmstate}}}}}]"
    )
}

pub fn on_host(check: &Check, nmstate: &str) -> Given {
    check.on("").with_agent_config(&host(nmstate))
}

/// The host of [`working`], with `new` in place of `old`.
#[track_caller]
pub fn on_changed(check: &Check, old: &str, new: &str) -> Given {
    assert!(working().contains(old), "{old}");
    on_host(check, &working().replacen(old, new, 1))
}

pub fn path(below_network_config: &str) -> String {
    format!("hosts[0].networkConfig.{below_network_config}")
}
