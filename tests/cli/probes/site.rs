//! `probe` against a mock name server. Every name and address leads to loopback, and each test that
//! listens has an address of its own there, because the cluster's ports are fixed.

use std::net::TcpListener;

use serde_json::Value;

use super::name_server::NameServer;
use crate::rig::{
    CONFIG, NONE, Rig, Run, SETTINGS, assert_has, gap_ids, item_with, items, text, working_config,
};
use crate::support::process::{loopback_listener, port_of};

/// With a mirror that is not known yet, the cluster has no endpoint to request.
const NO_ENDPOINTS: &str = "\
imageDigestSources:
- source: quay.io/openshift-release-dev
  mirrors: ['<mirror>']
";

const RECORDS: &str = "\
api.prod.corp.example 127.16.0.5
api-int.prod.corp.example 127.16.0.5
*.apps.prod.corp.example 127.16.0.6
";

fn cluster(platform: &str) -> Rig {
    let config = working_config("none").replace("none: {}", platform) + NO_ENDPOINTS;
    Rig::with_config(config.replace("192.168.10.0/24", "127.16.0.0/24"))
}

fn with_balancer() -> Rig {
    cluster("none: {}")
}

fn with_virtual_ips() -> Rig {
    cluster("baremetal: {apiVIPs: [127.16.0.5], ingressVIPs: [127.16.0.6]}")
}

struct Probed {
    run: Run,
    report: Value,
}

fn probe(rig: &Rig, records: &str) -> Probed {
    let server = NameServer::start(records);
    let command = format!("probe --resolver {} --timeout 2", server.address);
    Probed {
        run: rig.run(&command),
        report: rig.json(&command),
    }
}

impl Probed {
    /// The findings about DNS, each as `SEVERITY RULE`.
    fn dns_findings(&self) -> Vec<String> {
        let mut findings = dns_findings(&self.report);
        findings.sort();
        findings
    }

    fn outcome_of(&self, subject: &str) -> &str {
        text(&item_with(&self.report["site"], "subject", subject)["outcome"])
    }
}

/// The findings about DNS in a report of `probe`, each as `SEVERITY RULE`.
pub fn dns_findings(report: &Value) -> Vec<String> {
    let mut findings = Vec::new();
    for finding in items(&report["findings"]) {
        let rule = text(&finding["rule"]);
        if rule.starts_with("dns-") {
            findings.push(format!("{} {rule}", text(&finding["severity"])));
        }
    }
    findings
}

#[test]
fn virtual_ips_that_are_not_up_yet_are_no_failure() {
    let probed = probe(&with_virtual_ips(), &RECORDS.replace("api-int", "other"));

    probed.run.assert_code(0);
    assert_eq!(items(&probed.report["flows"]).len(), 0);
    assert_eq!(probed.outcome_of("api.prod.corp.example"), "passed");
    assert_eq!(probed.outcome_of("*.prod.corp.example"), "passed");
    assert_eq!(probed.outcome_of("127.16.0.5:6443"), "not-up-yet");
    assert!(gap_ids(&probed.report).contains(&"node-addresses"));
}

#[test]
fn each_fault_of_a_record_is_named_and_fails_the_run() {
    let cases = [
        (
            "api.prod.corp.example 127.16.0.9",
            "dns-wrong-address",
            "not the API VIP",
        ),
        (
            "api.prod.corp.example CNAME lb.corp.example",
            "dns-record-missing",
            "alias of",
        ),
        (
            "api.prod.corp.example CNAME lb.corp.example.corp.example",
            "dns-missing-dot",
            "final dot",
        ),
        (
            "api.prod.corp.example SERVFAIL",
            "dns-server-error",
            "SERVFAIL",
        ),
        ("* REFUSED", "dns-server-error", "REFUSED"),
    ];
    for (record, rule, cause) in cases {
        let probed = probe(&with_virtual_ips(), &format!("{record}\n{RECORDS}"));

        probed.run.assert_code(1);
        assert_has(&probed.run.stdout, &[rule, cause]);
        assert_eq!(probed.dns_findings(), [format!("error {rule}")]);
        assert_eq!(probed.outcome_of("api.prod.corp.example"), "failed");
    }
}

#[test]
fn an_alias_is_followed() {
    let alias = "api.prod.corp.example CNAME api-int.prod.corp.example";

    let probed = probe(&with_virtual_ips(), &format!("{alias}\n{RECORDS}"));

    probed.run.assert_code(0);
}

#[test]
fn a_server_that_does_not_answer_is_one_error() {
    let server = NameServer::start("* SILENCE");

    let command = format!("probe --resolver {} --timeout 0.2", server.address);
    let report = with_balancer().json(&command);

    assert_eq!(dns_findings(&report), ["error dns-no-answer"]);
    with_balancer().run(&command).assert_code(1);
}

#[test]
fn a_wildcard_fails_only_an_agent_based_install() {
    let records = format!("{RECORDS}*.corp.example 127.16.0.6");

    let probed = probe(&with_virtual_ips(), &records);
    probed.run.assert_code(0);
    assert_eq!(probed.dns_findings(), ["warning dns-wildcard"]);

    let agent_based = with_virtual_ips().file(SETTINGS, "method: agent\n");
    probe(&agent_based, &records).run.assert_code(1);
}

#[test]
fn the_ptr_records_of_the_known_nodes_are_judged() {
    let hosts = "site: {hosts: {master-0: {ip: 127.16.0.21}}}\n";
    let rig = with_virtual_ips().file(SETTINGS, hosts);
    let with_pointer = |answer| probe(&rig, &format!("{RECORDS}21.0.16.127.in-addr.arpa {answer}"));

    let right = with_pointer("PTR master-0.prod.corp.example");
    assert_eq!(right.outcome_of("127.16.0.21"), "passed");

    let wrong = with_pointer("PTR api.prod.corp.example");
    wrong.run.assert_code(1);
    assert_eq!(wrong.dns_findings(), ["error dns-wrong-ptr"]);

    let refused = with_pointer("REFUSED");
    refused.run.assert_code(0);
    assert_eq!(refused.outcome_of("127.16.0.21"), "undecided");
}

#[test]
fn a_balancer_must_listen_before_the_install_except_for_ignition() {
    let records = RECORDS.replace("127.16.0.5", "127.16.0.50");

    let closed = probe(&with_balancer(), &records);
    closed.run.assert_code(1);
    assert_eq!(closed.dns_findings(), NONE);
    assert_has(
        &closed.run.stdout,
        &["error[balancer-port-closed]", "127.16.0.50:6443"],
    );
    assert_eq!(closed.outcome_of("127.16.0.50:22623"), "undecided");

    // The routes lead to a worker, so that the test need not listen on port 443.
    let worker = "6.0.16.127.in-addr.arpa PTR worker-0.prod.corp.example";
    let _balancer = TcpListener::bind("127.16.0.50:6443").unwrap();
    let open = probe(&with_balancer(), &format!("{records}{worker}"));
    open.run.assert_code(0);
    assert_eq!(open.outcome_of("127.16.0.50:6443"), "passed");
}

#[test]
fn the_proxy_and_the_direct_endpoints_are_looked_up_on_the_named_server() {
    let silent_proxy = loopback_listener();
    let proxy = format!(
        "proxy: {{httpsProxy: 'http://proxy.corp.example:{}', noProxy: .corp.example}}\n",
        port_of(&silent_proxy)
    );
    let endpoints = "site: {endpoints: ['https://far.example', 'https://near.corp.example']}\n";
    let rig = with_virtual_ips()
        .append(CONFIG, &proxy)
        .file(SETTINGS, endpoints);
    let server = NameServer::start(&format!("{RECORDS}proxy.corp.example 127.0.0.1"));

    let report = rig.json(&format!("probe --resolver {} --timeout 1", server.address));

    assert_eq!(
        item_with(&report["flows"], "to", "far.example")["outcome"],
        "no-answer"
    );
    let direct = item_with(&report["flows"], "to", "near.corp.example");
    assert_has(text(&direct["why"]), &["has no address for it"]);
}

#[test]
fn nothing_is_asked_about_a_cluster_on_a_public_cloud() {
    let server = NameServer::start("");
    let rig = cluster("gcp: {projectID: demo, region: europe-west1}");

    let report = rig.json(&format!("probe --resolver {}", server.address));

    assert_eq!(items(&report["site"]).len(), 0);
    assert!(
        server
            .asked()
            .iter()
            .all(|name| !name.ends_with("corp.example"))
    );
}

#[test]
fn the_hosts_of_an_inventory_must_resolve() {
    let inventory = "\
[OSEv3:children]
masters
nodes
[masters]
m1.corp.example
[nodes]
m1.corp.example
n1.corp.example
[OSEv3:vars]
openshift_deployment_type=origin
";
    let rig = Rig::new().file("hosts", inventory);

    let probed = probe(&rig, "m1.corp.example 127.16.0.21");

    assert_eq!(probed.dns_findings(), ["error dns-node-address"]);
    assert_eq!(probed.outcome_of("m1.corp.example"), "passed");
    assert_eq!(probed.outcome_of("n1.corp.example"), "failed");
}
