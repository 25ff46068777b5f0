//! The flows to DNS and time servers, and those of `site.flows`, at the clouds' firewalls.

use serde_json::json;

use crate::rig::{NONE, Rig, SETTINGS, assert_has, item_with, message_and_help, working_config};
use crate::support::azure::{self, NETWORK, POLICY};

/// The next hop in the working cluster's route table.
const FIREWALL: &str = "10.0.0.4";

fn azure_with_dns_server(address: &str) -> Rig {
    let mut network = azure::working_export(NETWORK);
    network[0]["dhcpOptions"] = json!({"dnsServers": [address]});
    azure::working_cluster().file(NETWORK, network.to_string())
}

fn blocked_flow(rig: &Rig) -> String {
    let findings = json!(rig.findings(""));
    let finding = item_with(&findings, "rule", "blocked-flow");
    assert_eq!(finding["severity"], "error");
    message_and_help(finding)
}

#[test]
fn a_firewall_that_blocks_the_vnets_dns_server_is_an_error_that_fix_cures() {
    let rig = azure_with_dns_server("10.99.0.53");
    assert_has(&blocked_flow(&rig), &["DNS, udp 53", "10.99.0.53"]);

    rig.run("fix --as json --output proposal.json")
        .assert_code(0);

    rig.run("check . proposal.json").assert_code(0);
}

#[test]
fn the_firewall_answers_dns_queries_only_with_its_dns_proxy() {
    let rig = azure_with_dns_server(FIREWALL);
    assert_has(&blocked_flow(&rig), &["DNS proxy is off"]);

    let mut policy = azure::working_export(POLICY);
    policy["dnsSettings"] = json!({"enableProxy": true});

    rig.file(POLICY, policy.to_string())
        .run("check --require firewall")
        .assert_code(0);
}

#[test]
fn the_servers_and_flows_in_the_settings_are_required() {
    let settings = "site: {ntp: [10.99.0.1], \
                    flows: [{from: nodes, to: 10.99.0.9, protocol: tcp, port: 636}]}";
    let rig = azure::working_cluster().file(SETTINGS, settings);

    assert_has(&blocked_flow(&rig), &["listed in site.flows, tcp 636"]);
    let report = rig.json("flows");
    let time = item_with(&report["flows"], "id", "site-ntp");
    assert_eq!(time["need"], "required");
    assert_eq!(time["rule"], "ntp");
}

#[test]
fn the_dns_files_give_the_firewall_a_hosts_address() {
    let rig = azure::working_cluster()
        .file(
            SETTINGS,
            "site: {flows: [{from: nodes, to: ldap.corp.example, protocol: tcp, port: 636}]}",
        )
        .file("dnsmasq.conf", "host-record=ldap.corp.example,10.99.0.9\n");
    assert_has(&blocked_flow(&rig), &["ldap.corp.example"]);

    let rules = rig.run("fix --as az").stdout;

    assert_has(&rules, &["10.99.0.9"]);
}

#[test]
fn the_list_for_the_firewall_team_has_dns_even_if_no_server_is_known() {
    let rig = Rig::with_config(working_config("none"));

    let report = rig.json("flows");

    let flow = item_with(&report["flows"], "id", "site-dns");
    assert_eq!(flow["to"], "dns-servers");
    assert_eq!(flow["ports"], "53");
    assert_eq!(rig.faults(""), NONE);
}

#[test]
fn an_incomplete_or_misspelt_entry_stops_the_run_with_its_line() {
    for (entry, phrase) in [
        ("{from: nodes, to: 10.0.0.9, port: 636}", "`protocol`"),
        ("{from: nodes, to: 10.0.0.9, protocol: tcp}", "`port`"),
        ("{from: nodes, to: compte, protocol: icmp}", "`compte`"),
        (
            "{from: a.example, to: nodes, protocol: http}",
            "`a.example`",
        ),
        (
            "{from: nodes, to: a.example, protocol: udp, port: 70000}",
            "a port",
        ),
        (
            "{from: nodes, to: a.example, protocol: esp, port: 1}",
            "no ports",
        ),
    ] {
        let settings = format!("site:\n  flows:\n  - {entry}");
        let rig = Rig::with_config(working_config("none")).file(SETTINGS, settings);

        let run = rig.run("check");

        run.assert_code(2);
        assert_has(&run.stderr, &["shiftcheck.yaml:3", phrase]);
    }
}
