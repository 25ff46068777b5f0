//! The Ansible Service Broker behind a proxy.
//!
//! The proxy variables pass along a chain: from the inventory to the broker, on to the pod of an
//! Ansible Playbook Bundle (APB), and from there to the pods that the APB creates.

use crate::rig::{Rig, assert_has, assert_reported_until_fixed, items, testdata};
use crate::support::inventory::{inventory_with, working_inventory};

/// How many proxy variables arrive at each link of the chain.
fn variable_counts(rig: &Rig) -> Vec<usize> {
    let report = rig.json("no-proxy");
    items(&report["chain"])
        .iter()
        .map(|link| link["variables"].as_object().unwrap().len())
        .collect()
}

#[test]
fn a_child_pod_gets_only_the_variables_that_its_apb_passes_on() {
    let apb_tasks = testdata("inventory/broken/provision.yml");
    let rig = working_inventory().file("main.yml", apb_tasks);

    // The APB's pod has each of the three variables in upper case and in lower case.
    assert_eq!(variable_counts(&rig), [3, 3, 6, 3]);
}

#[test]
fn an_empty_https_proxy_ends_the_chain_after_the_broker() {
    let rig = inventory_with("openshift_https_proxy=");

    assert_eq!(variable_counts(&rig), [3, 3, 0, 0]);
}

#[test]
fn a_wildcard_in_no_proxy_ends_the_chain_before_the_broker() {
    let rig = inventory_with("openshift_no_proxy=*.corp.example");

    assert_eq!(variable_counts(&rig), [3, 0]);
}

fn inventory_with_deployed_broker() -> Rig {
    working_inventory().file("asb.yaml", testdata("inventory/broken/asb.yaml"))
}

#[test]
fn the_brokers_no_proxy_needs_the_default_namespace() {
    let broken = inventory_with_deployed_broker();
    let fixed = inventory_with_deployed_broker().edit("asb.yaml", ".svc,", ".svc,.default,");

    let phrases = ["lacks `.default`,"];
    assert_reported_until_fixed("broker-deployment", &phrases, "", broken, fixed);
}

#[test]
fn the_squid_rules_for_3_9_allow_the_brokers_registry() {
    let rules = working_inventory()
        .run("fix --as squid --release 3.9")
        .stdout;

    // One of these names is a part of the other, so whole words are compared.
    let words: Vec<&str> = rules.split_whitespace().collect();
    assert!(words.contains(&"registry.access.redhat.com"), "{rules}");
    assert!(words.contains(&"access.redhat.com"), "{rules}");
}

#[test]
fn the_flows_of_3_11_include_the_brokers_registry() {
    let run = working_inventory().run("flows");

    assert_has(&run.stdout, &["registry.redhat.io", "broker"]);
}
