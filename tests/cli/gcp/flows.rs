//! The flows of a cluster on GCP.

use super::*;

#[test]
fn only_a_subnet_with_cloud_nat_reaches_the_internet() {
    let nat = json!({
        "sourceSubnetworkIpRangesToNat": "LIST_OF_SUBNETWORKS",
        "subnetworks": [{"name": "x/prod-compute", "sourceIpRangesToNat": ["ALL_IP_RANGES"]}],
    });
    let routers = json!([{"name": "r", "network": NETWORK, "nats": [nat]}]);
    let rig = example("fixed").file("a.json", routers.to_string());

    assert_eq!(https_verdict(&rig, "compute", "quay.io"), "allow");
    assert_eq!(https_verdict(&rig, "control-plane", "quay.io"), "deny");
}

#[test]
fn only_a_vm_with_the_default_routes_tag_reaches_the_internet() {
    let routes = json!([{
        "name": "d",
        "network": NETWORK,
        "destRange": "0.0.0.0/0",
        "nextHopGateway": "g",
        "tags": ["ocp-control-plane"],
    }]);
    let rig = example("fixed").file("b.json", routes.to_string());

    assert_eq!(https_verdict(&rig, "compute", "quay.io"), "deny");
    assert_eq!(https_verdict(&rig, "control-plane", "quay.io"), "allow");
}

#[test]
fn a_rule_for_googles_api_range_does_not_open_other_hosts() {
    let allow_apis = json!({
        "name": "apis",
        "network": NETWORK,
        "direction": "EGRESS",
        "priority": 5,
        "allowed": [{"IPProtocol": "all"}],
        "destinationRanges": ["199.36.153.8/30"],
    });
    let deny_the_rest = json!({
        "name": "rest",
        "network": NETWORK,
        "direction": "EGRESS",
        "priority": 6,
        "denied": [{"IPProtocol": "all"}],
        "destinationRanges": ["0.0.0.0/0"],
    });
    let rig = with_export(json!([allow_apis, deny_the_rest]));

    assert_eq!(https_verdict(&rig, "compute", "quay.io"), "deny");
    assert_eq!(
        https_verdict(&rig, "compute", "compute.googleapis.com"),
        "unknown"
    );
}

#[test]
fn a_compact_cluster_needs_no_rules_for_workers() {
    let rig = example("fixed");
    let rig = rig.edit(CONFIG, "worker\n  replicas: 3", "worker\n  replicas: 0");
    let rig = rig.edit(EXPORT, "ocp-worker", "ocp-control-plane");
    assert_no_errors_or_warnings(&rig);
}

/// Health checks are allowed from just one of Google's ranges.
fn with_router_health_checks_to(tag: &str) -> Rig {
    let range = "35.191.0.0/16";
    with_export(json!([
        allow_rule("inside", "10.0.0.0/8", &[], &[]),
        allow_rule("api-health", range, &["6443"], &["ocp-control-plane"]),
        allow_rule("router-health", range, &["30000-32767"], &[tag]),
    ]))
}

#[test]
fn a_private_cluster_needs_only_one_health_check_range() {
    assert_no_errors_or_warnings(&with_router_health_checks_to("ocp-worker"));
}

#[test]
fn the_routers_health_checks_must_reach_the_workers() {
    let run = with_router_health_checks_to("ocp-control-plane").run("check");
    assert_has(
        &run.stdout,
        &["error[blocked-flow]", "35.191.0.0/16 -> compute"],
    );
}
