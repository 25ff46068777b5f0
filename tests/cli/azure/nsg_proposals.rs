//! The rules that `fix` proposes for an NSG.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::blocked_flow_errors;
use crate::rig::{
    CONFIG, NONE, Rig, SETTINGS, assert_has, assert_lacks, column, items, items_mut, parse_json,
    testdata,
};
use crate::support::azure::{
    GROUPS, NETWORK, cluster_with_closed_nsg, cluster_with_nsg, cluster_without_exports, deny_all,
};

fn proposed_resources(rig: &Rig) -> Value {
    parse_json(&rig.run("fix --as json").stdout)["resources"].take()
}

fn priorities(resources: &Value) -> Vec<u64> {
    let rules = items(resources).iter();
    rules
        .map(|rule| rule["properties"]["priority"].as_u64().unwrap())
        .collect()
}

#[track_caller]
fn assert_proposal_repairs(rig: &Rig) {
    rig.run("check").assert_code(1);
    rig.run("fix --as json -o proposal.json").assert_code(0);
    assert_eq!(rig.faults(". proposal.json"), NONE);
}

#[test]
fn the_proposal_opens_an_nsg_that_denies_everything() {
    assert_proposal_repairs(&cluster_with_closed_nsg());
}

#[test]
fn the_nsg_and_the_firewall_are_opened_together() {
    let rig = cluster_with_closed_nsg().file(GROUPS, testdata("azure/broken/groups.json"));

    let script = rig.run("fix --as az").stdout;

    assert_has(&script, &["nsg rule create", "add-filter-collection"]);
    assert_proposal_repairs(&rig);
}

#[test]
fn the_help_of_a_denial_names_fix_and_the_html_report_has_the_rules() {
    let rig = cluster_with_closed_nsg();

    let errors = blocked_flow_errors(&rig);

    assert_eq!(errors.len(), 2);
    for error in errors {
        assert_has(&error, &["`shiftcheck fix --as az`"]);
    }
    let page = rig.run("check --format html").stdout;
    assert_has(
        &page,
        &["az network nsg rule create", "<strong>nodes</strong>"],
    );
}

#[test]
fn azures_default_deny_is_opened_for_the_clients_of_a_public_cluster() {
    let rig = cluster_without_exports()
        .edit(CONFIG, "publish: Internal", "publish: External")
        .file(
            "nsg.json",
            json!({"name": "nodes", "securityRules": []}).to_string(),
        );

    let resources = proposed_resources(&rig);

    let rule = &resources[0]["properties"];
    assert_eq!(priorities(&resources), [4096]);
    assert_eq!(rule["destinationAddressPrefix"], "*");
    assert_eq!(rule["destinationPortRanges"], json!(["80", "443", "6443"]));
}

#[test]
fn a_priority_or_a_name_that_is_taken_is_not_used_again() {
    let mut taken = deny_all("Inbound", 199);
    taken["name"] = json!("OpenShift-prod-in-tcp-nodes-to-control-plane");
    taken["destinationPortRange"] = json!("3389");
    let mut deny = deny_all("Inbound", 200);
    deny["destinationPortRange"] = json!("22623");
    deny["sourceAddressPrefix"] = json!("10.0.0.0/8");

    let resources = proposed_resources(&cluster_with_nsg(&[taken, deny]));

    assert_eq!(priorities(&resources), [198]);
    assert_eq!(
        column(&resources, "name"),
        ["openshift-prod-in-tcp-nodes-to-control-plane-2"]
    );
}

#[test]
fn a_deny_at_the_first_priority_cannot_be_overridden() {
    let run = cluster_with_nsg(&[deny_all("Outbound", 100)]).run("fix --as az");

    run.assert_code(1);
    assert_has(
        &run.stderr,
        &["deny-Outbound-100", "higher priority number"],
    );
    assert_lacks(&run.stdout, &["nsg rule create"]);
}

#[test]
fn a_deny_of_a_few_public_addresses_stays_in_force() {
    let mut few = deny_all("Outbound", 200);
    few["destinationAddressPrefix"] = json!("52.1.2.0/24");

    let resources = proposed_resources(&cluster_with_nsg(&[few, deny_all("Outbound", 4000)]));

    let priorities = priorities(&resources);
    assert!(!priorities.is_empty());
    assert!(priorities.iter().all(|priority| *priority > 200));
}

#[test]
fn a_deny_that_must_be_passed_for_lack_of_room_is_named() {
    let mut few = deny_all("Outbound", 3999);
    few["destinationAddressPrefix"] = json!("52.1.2.0/24");

    let script = cluster_with_nsg(&[few, deny_all("Outbound", 4000)]).run("fix --as az");

    assert_has(
        &script.stdout,
        &[
            "Overridden: `deny-Outbound-3999`",
            "Overridden: `deny-Outbound-4000`",
        ],
    );
}

#[test]
fn each_subnets_nsg_gets_its_own_rules_even_if_they_share_a_name() {
    let rig = cluster_with_closed_nsg();
    let mut network = parse_json(&rig.read(NETWORK));
    let nsg = items(&network).last().unwrap().to_string();
    let other_nsg = parse_json(&nsg.replace("/spoke/", "/workers/"));
    network[0]["subnets"][1]["networkSecurityGroup"]["id"] = other_nsg["id"].clone();
    items_mut(&mut network).push(other_nsg);
    let rig = rig.file(NETWORK, network.to_string());

    let request = rig.run("fix --as markdown").stdout;

    assert_has(&request, &["group **spoke**", "group **workers**"]);
    assert_proposal_repairs(&rig);
}

#[test]
fn clusters_that_share_an_nsg_get_different_names_and_priorities() {
    let rig = cluster_with_nsg(&[deny_all("Inbound", 4000)]);
    let config = rig.read(CONFIG);
    let rig = rig.file("second/install-config.yaml", config);

    let run = rig.run("fix install-config.yaml second network.json --as json");

    let resources = parse_json(&run.stdout)["resources"].take();
    let count = items(&resources).len();
    assert_eq!(BTreeSet::from_iter(priorities(&resources)).len(), count);
    assert_eq!(BTreeSet::from_iter(column(&resources, "name")).len(), count);
    assert_has(
        &resources.to_string(),
        &["in-tcp-probes-to-control-plane-2"],
    );
}

#[test]
fn ipv6_clients_get_no_rule_and_are_named() {
    let nsg = json!({"name": "nodes", "securityRules": [deny_all("Inbound", 4000)]});
    let rig = cluster_without_exports()
        .file("nsg.json", nsg.to_string())
        .file(SETTINGS, "site: {clients: [192.168.0.0/16, 'fd00::/64']}");

    let run = rig.run("fix --as az");

    assert_has(&run.stdout, &["prefixes 192.168.0.0/16 --"]);
    assert_lacks(&run.stdout, &["fd00"]);
    assert_has(&run.stderr, &["No NSG rule is proposed for IPv6"]);
}

#[test]
fn the_name_of_an_nsg_stays_text() {
    let nsg = json!({"name": "a'$(id)|b", "securityRules": [deny_all("Inbound", 4000)]});
    let rig = cluster_without_exports().file("nsg.json", nsg.to_string());

    let script = rig.run("fix --as az").stdout;
    let request = rig.run("fix --as markdown").stdout;

    assert_has(&script, &[r"--nsg-name 'a'\''$(id)|b'"]);
    assert_has(&script, &[r#""${NSG_A_ID_B_RESOURCE_GROUP:?}""#]);
    assert_has(&request, &[r"**a'$(id)\|b**"]);
}

/// A public cluster whose NSG has only `rules`.
fn public_cluster(clients: &str, rules: &[Value]) -> Rig {
    let nsg = json!({"name": "nodes", "securityRules": rules});
    cluster_without_exports()
        .edit(CONFIG, "publish: Internal", "publish: External")
        .edit(CONFIG, "UserDefinedRouting", "Loadbalancer")
        .file(SETTINGS, format!("site: {{clients: [{clients}]}}"))
        .file("nsg.json", nsg.to_string())
}

#[test]
fn the_operators_checks_of_public_routes_are_let_back_in() {
    let proxy = "proxy: {httpsProxy: 'http://10.9.0.4:3128'}\n";
    let direct = public_cluster("198.41.0.0/24", &[]);
    let proxied = public_cluster("198.41.0.0/24", &[]).append(CONFIG, proxy);

    for rig in [direct, proxied] {
        let request = rig.run("fix --as markdown").stdout;

        assert_has(
            &request,
            &[r"| Internet | \* | Tcp 443 | operators test their routes |"],
        );
        assert_has(&request, &[r"| 198.41.0.0/24 | \* | Tcp 80,443,6443 |"]);
    }
}

#[test]
fn an_nsg_that_admits_only_the_clients_is_told_of_the_clusters_own_address() {
    let mut allow = deny_all("Inbound", 200);
    allow["access"] = json!("Allow");
    allow["sourceAddressPrefix"] = json!("198.41.0.0/24");

    let script = public_cluster("198.41.0.0/24", &[allow])
        .run("fix --as az")
        .stdout;

    assert_has(&script, &["the NSG must admit the public address"]);
}

#[test]
fn private_clients_reach_a_public_load_balancer_from_the_internet() {
    for rules in [vec![], vec![deny_all("Inbound", 4096)]] {
        let run = public_cluster("192.168.0.0/16", &rules).run("fix --as markdown");

        run.assert_code(0);
        assert_has(&run.stdout, &[r"| Internet | \* | Tcp 80,443,6443 |"]);
        assert_lacks(&run.stdout, &["192.168.0.0/16"]);
    }
}

/// The deny of a few addresses lies between two wide ones.
fn cluster_with_proxy_behind_three_denies() -> Rig {
    let deny = |priority: u32, destination: &str| {
        let mut rule = deny_all("Outbound", priority);
        rule["destinationAddressPrefix"] = json!(destination);
        rule
    };
    let rules = [
        deny(200, "Internet"),
        deny(300, "10.50.0.0/16"),
        deny(4000, "VirtualNetwork"),
    ];
    let nsg = json!({"name": "nodes", "securityRules": rules});
    cluster_without_exports()
        .edit(CONFIG, "UserDefinedRouting", "Loadbalancer")
        .append(
            CONFIG,
            "proxy: {httpsProxy: 'http://proxy.corp.example:3128'}\n",
        )
        .file("nsg.json", nsg.to_string())
}

#[test]
fn a_host_of_unknown_address_gets_no_rule_ahead_of_a_deny_of_a_few_addresses() {
    let run = cluster_with_proxy_behind_three_denies().run("fix --as az");

    run.assert_code(1);
    assert_has(
        &run.stderr,
        &[
            "the proxy (tcp 3128)",
            "`deny-Outbound-300`",
            "`site.addresses`",
        ],
    );
    assert_lacks(&run.stdout, &["--destination-port-ranges 3128"]);
}

#[test]
fn every_form_names_the_denies_that_a_rule_overrides() {
    let settings = "site: {addresses: {proxy.corp.example: [10.50.0.4]}}";
    let rig = cluster_with_proxy_behind_three_denies().file(SETTINGS, settings);

    for form in ["az", "terraform", "markdown", "json"] {
        let run = rig.run(&format!("fix --as {form}"));

        run.assert_code(0);
        let sentence =
            "priority 300) no longer stops the traffic of openshift-prod-out-tcp-nodes-to-proxy";
        assert_has(&run.stdout, &[sentence, "`deny-Outbound-4000`"]);
    }
}

#[test]
fn clusters_in_the_same_subnets_get_different_priorities_in_an_assumed_nsg() {
    let rig = cluster_without_exports().edit(CONFIG, "UserDefinedRouting", "Loadbalancer");
    let second = rig.read(CONFIG).replace("name: prod", "name: test");

    let resources = proposed_resources(&rig.file("second/install-config.yaml", second));

    let mut places = BTreeSet::new();
    for rule in items(&resources) {
        let rule = &rule["properties"];
        let place = format!("{} {}", rule["direction"], rule["priority"]);
        assert!(places.insert(place), "{rule}");
    }
    assert_has(
        &resources.to_string(),
        &["openshift-prod-", "openshift-test-"],
    );
}

#[test]
fn a_rule_is_named_after_its_ends() {
    let resources = proposed_resources(&cluster_with_closed_nsg());

    let names = column(&resources, "name");

    assert!(
        names.contains(&"openshift-prod-in-udp-nodes-to-nodes"),
        "{names:?}"
    );
    assert!(
        names.contains(&"openshift-prod-out-tcp-nodes-to-internet"),
        "{names:?}"
    );
}

#[test]
fn the_clusters_own_address_is_a_gap_that_fails_no_requirement() {
    let mut allow = deny_all("Inbound", 200);
    allow["access"] = json!("Allow");
    allow["sourceAddressPrefix"] = json!("198.41.0.0/24");
    let rig = public_cluster("198.41.0.0/24, 192.168.0.0/16", &[allow]);

    let report = rig.json("check --require firewall");

    assert_has(
        &report["not_checked"].to_string(),
        &["the NSG must admit the public address"],
    );
    assert_lacks(
        &report["findings"].to_string(),
        &["operators test", "API for the installer"],
    );
}
