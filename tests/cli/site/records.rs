//! The records that a cluster needs, in `check` and in `flows`.

use serde_json::Value;

use super::working_site;
use crate::rig::{CONFIG, NONE, Rig, items, working_config};

const ZONE: &str = "corp.example.zone";

/// The working site's DNS alone, for a cluster on vSphere whose VIPs are the balancer's addresses.
fn site_with_virtual_ips() -> Rig {
    let site = working_site();
    let mut rig = Rig::with_config(working_config("vsphere"));
    for name in ["named.conf", ZONE, "192.168.10.zone"] {
        rig = rig.file(name, site.read(name));
    }
    rig.append(ZONE, "vcenter.corp.example. IN A 192.168.10.4\n")
}

/// The ids of the flows that are denied, sorted and without repeats.
fn denied_flows(rig: &Rig) -> Vec<Value> {
    let report = rig.json("flows");
    let flows = items(&report["flows"]).iter();
    let denied = flows.filter(|flow| flow["verdict"] == "deny");
    let mut ids: Vec<_> = denied.map(|flow| flow["id"].clone()).collect();
    ids.sort_by_key(Value::to_string);
    ids.dedup();
    ids
}

#[test]
fn the_working_records_pass() {
    for rig in [working_site(), site_with_virtual_ips()] {
        assert_eq!(rig.fault_rules(""), NONE);
        assert_eq!(denied_flows(&rig), NONE);
    }
}

#[test]
fn a_missing_record_is_one_error_and_denies_its_flows() {
    let rig = working_site().edit(ZONE, "api-int ", "other ");

    assert_eq!(rig.fault_rules(""), ["dns-record-missing"]);
    assert_eq!(denied_flows(&rig), ["api", "ignition"]);
}

#[test]
fn a_wrong_virtual_ip_denies_the_clients_and_not_the_nodes() {
    let rig = site_with_virtual_ips().edit(CONFIG, "[192.168.10.5]", "[192.168.10.7]");

    assert_eq!(rig.faults(""), ["dns-wrong-address@11"]);
    assert_eq!(denied_flows(&rig), ["api-clients"]);
}

#[test]
fn a_supplied_balancer_may_stand_in_front_of_a_virtual_ip() {
    let balancer = "\
defaults
    mode tcp
listen api
    bind 192.168.10.5:6443
    server vip 192.168.10.7:6443
";
    let rig = site_with_virtual_ips()
        .edit(CONFIG, "[192.168.10.5]", "[192.168.10.7]")
        .file("haproxy.cfg", balancer);

    assert_eq!(rig.fault_rules(""), NONE);
}

#[test]
fn a_route_that_is_hidden_from_the_wildcard_denies_the_clients() {
    let rig = site_with_virtual_ips().append(ZONE, "oauth-openshift.apps IN TXT token\n");

    assert_eq!(rig.fault_rules(""), ["dns-record-missing"]);
    assert_eq!(denied_flows(&rig), ["ingress-http", "ingress-https"]);
}

#[test]
fn a_server_with_no_record_is_an_error_and_denies_its_flows() {
    let rig = site_with_virtual_ips().edit(ZONE, "vcenter", "other");

    assert_eq!(rig.fault_rules(""), ["dns-server-name-missing"]);
    assert_eq!(denied_flows(&rig), ["vcenter"]);
}
