//! Behind a proxy, the firewall sees the proxy's address in place of the nodes'.

use crate::rig::{CONFIG, NONE, PROXY, Rig, SETTINGS, assert_has, text};
use crate::support::azure::{GROUPS, working_cluster};

/// The firewall's rules allow this range as their source.
const MACHINE_NETWORK: &str = "10.10.0.0/23";
const IN_MACHINE_NETWORK: &str = "10.10.1.200";
const OUTSIDE_MACHINE_NETWORK: &str = "10.9.0.4";

fn cluster_with_proxy_at(address: &str) -> Rig {
    let settings = format!("site: {{addresses: {{proxy.corp.example: [{address}]}}}}");
    working_cluster()
        .append(CONFIG, PROXY)
        .append(CONFIG, "  noProxy: .corp.example\n")
        .file(SETTINGS, settings)
}

#[test]
fn a_proxy_in_the_machine_network_is_covered_by_the_nodes_rules() {
    let rig = cluster_with_proxy_at(IN_MACHINE_NETWORK);

    assert_eq!(rig.faults(""), NONE);
}

#[test]
fn a_proxy_elsewhere_needs_rules_to_it_and_from_it() {
    let run = cluster_with_proxy_at(OUTSIDE_MACHINE_NETWORK).run("check");

    assert_has(
        &run.stdout,
        &["the proxy -> quay.io", "the proxy, tcp 3128"],
    );
}

#[test]
fn fix_proposes_the_rules_to_and_from_the_proxy() {
    let rig = cluster_with_proxy_at(OUTSIDE_MACHINE_NETWORK);

    let script = rig.run("fix --as az").stdout;
    assert_has(&script, &["--source-addresses 10.9.0.4/32 --protocols"]);
    assert_has(&script, &["--destination-ports 3128"]);

    rig.run("fix --as json --output proposal.json");
    assert_eq!(rig.faults(". proposal.json"), NONE);
}

#[test]
fn a_firewall_that_allows_only_the_proxy_gets_a_warning_for_direct_api_calls() {
    let proxy = OUTSIDE_MACHINE_NETWORK;
    let rig = cluster_with_proxy_at(proxy).edit(GROUPS, MACHINE_NETWORK, proxy);

    let findings = rig.findings("");

    let direct_calls = findings
        .iter()
        .find(|finding| text(&finding["message"]).contains("Azure APIs without the proxy"))
        .unwrap();
    assert_eq!(direct_calls["severity"], "warning");
}
