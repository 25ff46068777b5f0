//! Network security groups (NSGs) on the cluster's subnets.

use serde_json::{Value, json};

use super::{TRACE_TO_QUAY, blocked_flow_errors, spoke_resource_id};
use crate::rig::{CONFIG, NONE, Rig, assert_has, column};
use crate::support::azure::{cluster_with_nsg, cluster_without_exports};

fn deny_rule(direction: &str, destination: &str, port: &str) -> Value {
    json!({
        "name": "no",
        "priority": 100,
        "access": "Deny",
        "direction": direction,
        "protocol": "*",
        "sourceAddressPrefix": "*",
        "destinationAddressPrefix": destination,
        "destinationPortRange": port,
    })
}

#[test]
fn the_nsg_comes_before_the_route_and_the_firewall() {
    let rig = cluster_with_nsg(&[deny_rule("Outbound", "Internet", "*")]);

    let report = rig.json(TRACE_TO_QUAY);

    let stages = column(&report["steps"], "stage");
    let verdicts = column(&report["steps"], "verdict");
    assert_eq!(stages, ["azure-nsg", "azure-route", "azure-firewall"]);
    assert_eq!(verdicts, ["deny", "allow", "allow"]);
}

#[test]
fn an_inbound_denial_of_the_ignition_port_is_an_error() {
    let rig = cluster_with_nsg(&[deny_rule("Inbound", "*", "22623")]);

    let run = rig.run("check");

    assert_has(&run.stdout, &["1 error", "Ignition for every new node"]);
}

#[test]
fn an_inbound_denial_of_an_unused_port_is_not_reported() {
    let rig = cluster_with_nsg(&[deny_rule("Inbound", "*", "3389")]);

    assert_eq!(rig.faults(""), NONE);
}

/// The verdict on a query to Azure's DNS server, if an NSG denies this destination.
fn dns_verdict_when_denying(destination: &str) -> String {
    let nsg = json!({"name": "n", "securityRules": [deny_rule("Outbound", destination, "*")]});
    let rig = Rig::new().file("nsg.json", nsg.to_string());
    rig.verdict("trace --from 10.0.1.4 --to 168.63.129.16 --protocol udp --port 53")
}

#[test]
fn only_its_own_service_tag_blocks_a_platform_address() {
    assert_eq!(dns_verdict_when_denying("AzurePlatformDNS"), "deny");
    assert_eq!(dns_verdict_when_denying("*"), "allow");
}

/// The NSG allows `sources`, and then denies all other inbound traffic. Each of its rules applies
/// only to `source_ports`.
fn cluster_that_admits(sources: &[&str], source_ports: &str) -> Rig {
    let mut rules = Vec::new();
    for (index, source) in sources.iter().enumerate() {
        let name = format!("admit-{index}");
        rules.push(inbound_rule(&name, 100 + index, "Allow", source));
    }
    rules.push(inbound_rule("deny-rest", 4000, "Deny", "*"));

    for rule in &mut rules {
        rule["sourcePortRange"] = json!(source_ports);
    }
    cluster_with_nsg(&rules)
}

fn inbound_rule(name: &str, priority: usize, access: &str, source: &str) -> Value {
    json!({
        "name": name,
        "priority": priority,
        "direction": "Inbound",
        "access": access,
        "protocol": "*",
        "sourceAddressPrefix": source,
        "destinationAddressPrefix": "*",
        "destinationPortRange": "*",
    })
}

#[test]
fn an_nsg_that_admits_only_private_addresses_blocks_the_load_balancers_probes() {
    let phrases = [
        "load balancer probes, tcp 6443,22623: 168.63.129.16",
        "`AzureLoadBalancer`",
    ];
    for source_ports in ["*", "0-65535", "1-65535"] {
        let rig = cluster_that_admits(&["10.0.0.0/8"], source_ports);

        assert_has(&blocked_flow_errors(&rig).concat(), &phrases);
    }
}

#[test]
fn a_denial_of_only_some_source_ports_is_not_an_error() {
    let rig = cluster_that_admits(&["10.0.0.0/8"], "1024-65535");

    assert_eq!(blocked_flow_errors(&rig), NONE);
}

#[test]
fn the_load_balancers_service_tag_admits_its_probes() {
    let rig = cluster_that_admits(&["10.0.0.0/8", "AzureLoadBalancer"], "*");

    assert_eq!(blocked_flow_errors(&rig), NONE);
}

#[test]
fn the_virtual_networks_service_tag_admits_the_probes_too() {
    let rig = cluster_that_admits(&["VirtualNetwork"], "*");

    let csv = rig.run("flows --format csv").stdout;

    assert_has(&csv, &["168.63.129.16"]);
    for probe_row in csv.lines().filter(|row| row.contains("168.63.129.16")) {
        assert_has(probe_row, &[",allow,"]);
    }
}

fn private_cluster_without_nsg() -> Rig {
    let virtual_network = json!({
        "id": spoke_resource_id("virtualNetworks/prod"),
        "name": "prod",
        "virtualNetworkPeerings": [],
        "subnets": [
            {"name": "control-plane", "addressPrefix": "10.10.0.0/24"},
            {"name": "compute", "addressPrefix": "10.10.1.0/24"},
        ],
    });
    cluster_without_exports().file("vnet.json", virtual_network.to_string())
}

#[test]
fn a_public_clusters_subnets_need_an_nsg() {
    let rig = private_cluster_without_nsg().edit(CONFIG, "publish: Internal", "publish: External");

    let errors = blocked_flow_errors(&rig).concat();

    assert_has(&errors, &["missing NSG", "tcp 6443", "tcp 443"]);
    assert_has(&rig.run("fix --as az").stderr, &["give the subnet an NSG"]);
}

#[test]
fn a_private_clusters_subnets_need_no_nsg() {
    assert_eq!(blocked_flow_errors(&private_cluster_without_nsg()), NONE);
}
