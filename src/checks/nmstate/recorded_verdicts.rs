//! Replays what `NetworkState::gen_conf` of the nmstate crate 2.2.62 made of each sample.

use serde::Deserialize;

use super::CHECKS;
use crate::diagnostic::Finding;
use crate::formats::host_network::Interface;
use crate::testing::{Given, given};

const RECORDED: &str = include_str!("../../../testdata/cases/agent/nmstate-cases.json");

/// The samples that nmstate refuses, and that get no error.
const NOT_REPORTED: [&str; 8] = [
    // Some tools drop a key with no value before nmstate sees it.
    "null-interfaces",
    "top-routes-null",
    "interface with mtu: null",
    // Go makes a whole number of it first.
    "interface with mtu: 9000.0",
    // An older nmstate may take it, so it is a warning.
    "bond-slaves",
    // These keys are rare, and their values are not looked at.
    "top-hostname-text",
    "interface with controller: bond0",
    // It has the error of an address without `enabled`, which does not say that nmstate refuses it.
    "enabled: null",
];

#[derive(Deserialize)]
struct Row {
    name: String,
    state: String,
    accepted: bool,
    /// The static addresses in the profiles that start at boot, sorted as text.
    #[serde(default)]
    addresses: Vec<String>,
}

impl Row {
    fn all() -> Vec<Self> {
        serde_json::from_str(RECORDED).unwrap()
    }

    fn given(&self) -> Given {
        let hosts = format!("hosts: [{{networkConfig: {}}}]", self.state);
        given("").with_agent_config(&hosts)
    }

    fn refusals(&self) -> Vec<Finding> {
        let mut findings = self.given().findings();
        findings.retain(|finding| CHECKS.iter().any(|check| check.id == finding.rule));
        findings.retain(|finding| finding.installer_rejects);
        findings
    }
}

#[test]
fn a_sample_gets_one_refusal_if_nmstate_refuses_it_and_else_none() {
    let mut differences = Vec::new();
    for row in Row::all() {
        let is_reported = !row.accepted && !NOT_REPORTED.contains(&row.name.as_str());
        let refusals = row.refusals();
        if refusals.len() != usize::from(is_reported) {
            let messages: Vec<_> = refusals.iter().map(Finding::title).collect();
            differences.push(format!("{}: {messages:?}", row.name));
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
fn a_host_without_dhcp_has_the_addresses_that_nmstate_gives_it() {
    for mut row in Row::all().into_iter().filter(|row| row.accepted) {
        let cluster = row.given().cluster();
        let network = &cluster.hosts[0].network;
        // Only a DHCP lease has a lifetime in real files, so that is not modelled.
        if network.interfaces.iter().any(Interface::uses_dhcp) || row.name == "address-lifetime" {
            continue;
        }
        let mut addresses: Vec<_> = network.addresses().map(ToString::to_string).collect();
        addresses.sort();
        row.addresses
            .retain(|address| !["127.0.0.1/8", "::1/128"].contains(&address.as_str()));
        assert_eq!(addresses, row.addresses, "{}", row.name);
    }
}
