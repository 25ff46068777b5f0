//! Mistakes in the cluster's address ranges and its domain.

use crate::rig::{Rig, SETTINGS, assert_reported_until_fixed, working_config};
use crate::support::install_config::edited_config;

fn cluster_with_pod_network(cidr: &str) -> Rig {
    let networking = format!("networking:\n  clusterNetwork: [{{cidr: {cidr}, hostPrefix: 23}}]\n");
    edited_config("networking:\n", &networking)
}

#[test]
fn a_pod_network_on_the_ovn_join_subnet_is_reported() {
    let broken = cluster_with_pod_network("100.64.0.0/14");
    let fixed = cluster_with_pod_network("100.68.0.0/14");

    let phrases = ["OVN-Kubernetes reserves", "another join subnet"];
    assert_reported_until_fixed("reserved-network", &phrases, "", broken, fixed);
}

fn cluster_at_a_site_that_uses(cidr: &str) -> Rig {
    let settings = format!("site: {{networks: {{external: {cidr}}}}}");
    Rig::with_config(working_config("none")).file(SETTINGS, settings)
}

#[test]
fn a_machine_network_that_the_site_already_uses_is_reported() {
    let broken = cluster_at_a_site_that_uses("192.168.0.0/16");
    let fixed = cluster_at_a_site_that_uses("192.168.0.0/24");

    let phrases = ["machineNetwork", "already in use"];
    assert_reported_until_fixed("site-overlap", &phrases, "", broken, fixed);
}

#[test]
fn a_machine_network_without_its_cidr_key_is_reported() {
    let broken = edited_config("- cidr: ", "- ");
    let fixed = Rig::with_config(working_config("none"));

    let phrases = ["machineNetwork:\n- cidr: 192.168.10.0/24"];
    assert_reported_until_fixed("wrong-type", &phrases, "", broken, fixed);
}

#[test]
fn a_machine_network_under_the_wrong_key_is_reported() {
    let broken = edited_config("machineNetwork", "machineNetworkCIDR");
    let fixed = Rig::with_config(working_config("none"));

    let phrases = ["not a field", "`machineNetwork`?"];
    assert_reported_until_fixed("unknown-key", &phrases, "", broken, fixed);
}

#[test]
fn a_cidr_with_host_bits_is_reported() {
    let broken = edited_config("192.168.10.0/24", "192.168.10.0/20");
    let fixed = edited_config("192.168.10.0/24", "192.168.16.0/20");

    let phrases = ["host bits", "`192.168.0.0/20`"];
    assert_reported_until_fixed("invalid-cidr", &phrases, "", broken, fixed);
}

#[test]
fn digits_in_the_last_label_of_the_base_domain_are_reported_on_4_10() {
    let broken = edited_config("corp.example", "corp.lab1");
    let fixed = edited_config("corp.example", "lab1.corp");

    let phrases = ["digits", "4.10"];
    assert_reported_until_fixed("base-domain", &phrases, "--release 4.10", broken, fixed);
}
