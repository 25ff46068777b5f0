//! Inputs for GCP's gaps, and for the gaps that any cloud's firewall can have.

use serde_json::{Value, json};

use super::Example;
use crate::gcp::NETWORK;
use crate::rig::{Rig, testdata};

pub fn example(id: &str) -> Option<Example> {
    let rig = match id {
        "gcp-firewall" => cluster(),
        "gcp-routes" => working(),
        "gcp-policies" => with_export(json!([allow("internal", json!(["10.0.0.0/8"]))])),
        "gcp-other-rules" => with_export(terraform_state(
            "google_compute_firewall",
            json!({"name": "internal", "network": NETWORK, "allow": [{"protocol": "all"}]}),
        )),
        "gcp-policy-order" => with_network_policy(json!({"srcIpRanges": ["203.0.113.0/24"]})),
        "gcp-unattached-policy" => {
            let kind = "google_compute_network_firewall_policy_rule";
            let rule = json!({"firewall_policy": "edge", "priority": 5, "action": "deny"});
            working().file("state.json", terraform_state(kind, rule).to_string())
        }
        "gcp-assumed-rules" => {
            let installer_made_network = crate::rig::working("gcp");
            let mut rule = allow("prod-x7k2p-api", json!(["0.0.0.0/0"]));
            rule["network"] = json!("projects/prod-project/global/networks/prod-x7k2p-network");
            rule["allowed"] = json!([{"IPProtocol": "tcp", "ports": ["6443"]}]);
            Rig::of(installer_made_network)
                .file(
                    "metadata.json",
                    r#"{"clusterName": "prod", "infraID": "prod-x7k2p"}"#,
                )
                .file("firewall.json", json!([rule]).to_string())
        }
        "gcp-subnets" => {
            let subnet = json!({
                "kind": "compute#subnetwork",
                "name": "another",
                "network": NETWORK,
                "ipCidrRange": "10.20.0.0/24",
            });
            working().file("subnets.json", json!([subnet]).to_string())
        }
        "gcp-instances" => {
            let instances = ["prod-x7k2p-master-0", "prod-b4m9q-master-0"].map(instance);
            working().file("instances.json", json!(instances).to_string())
        }
        "unknown-flow" => with_network_policy(json!({"srcAddressGroups": ["groups/blocked"]})),
        "unread-rules" => with_export(json!([allow("typo", json!(["10.0.0.0/88"]))])),
        "dead-rules" => with_export(rules_that_exhaust_the_search()),
        "snapshot" => cluster().file("snapshot.json", testdata("snapshots/gcp-1.json")),
        "proposal" => {
            let rig = Rig::new().folder(".", "gcp/broken");
            assert_eq!(rig.run("fix --as json --output proposal.json").code, 0);
            rig
        }
        "export-without-cluster" => {
            Rig::new().file("firewall.json", testdata("gcp/fixed/firewall.json"))
        }
        _ => return None,
    };
    Some(Example::check(rig))
}

/// An install-config for a shared VPC, with no exports.
fn cluster() -> Rig {
    Rig::of(testdata("gcp/fixed/install-config.yaml"))
}

fn working() -> Rig {
    Rig::new().folder(".", "gcp/fixed")
}

fn with_export(export: Value) -> Rig {
    cluster().file("firewall.json", export.to_string())
}

/// The working rules, and a network policy that denies ingress from `source`.
fn with_network_policy(mut source: Value) -> Rig {
    source["layer4Configs"] = json!([{"ipProtocol": "all"}]);
    let rule = json!({"priority": 5, "action": "deny", "direction": "INGRESS", "match": source});
    let mut export: Value = serde_json::from_str(&testdata("gcp/fixed/firewall.json")).unwrap();
    export["firewallPolicys"] = json!([{"name": "edge", "type": "NETWORK", "rules": [rule]}]);
    with_export(export)
}

fn allow(name: &str, sources: Value) -> Value {
    json!({
        "name": name,
        "network": NETWORK,
        "sourceRanges": sources,
        "allowed": [{"IPProtocol": "all"}],
    })
}

fn instance(name: &str) -> Value {
    json!({"kind": "compute#instance", "name": name, "networkInterfaces": [{"network": NETWORK}]})
}

fn terraform_state(kind: &str, values: Value) -> Value {
    let resource = json!({"mode": "managed", "type": kind, "values": values});
    json!({"terraform_version": "1.9.0", "values": {"root_module": {"resources": [resource]}}})
}

/// One rule for each of many addresses, and a last rule that only all of them together hide.
fn rules_that_exhaust_the_search() -> Value {
    let addresses: Vec<_> = (0..1500)
        .map(|n| format!("10.{}.{}.1", n / 250, n % 250))
        .collect();
    let mut rules = Vec::new();
    for (number, address) in addresses.iter().enumerate() {
        rules.push(allow(&format!("host-{number}"), json!([address])));
    }
    let mut last = allow("all-hosts", json!(addresses));
    last["priority"] = json!(2000);
    rules.push(last);
    json!(rules)
}
