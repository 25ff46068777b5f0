//! A cloud's own rules, from the install-config alone. The tests apply them to a network that
//! denies everything.

use serde_json::{Value, json};

use super::{ASSUMPTION, config_alone};
use crate::rig::{
    CONFIG, NONE, Rig, SETTINGS, assert_has, assert_lacks, items, items_mut, parse_json, testdata,
    text, working_config,
};
use crate::support::aws::{with_edited_export, working_cluster};
use crate::support::azure::{GROUPS, NETWORK, cluster_with_closed_nsg, working_export};
use crate::support::gcp;

pub const CLIENTS: &str = "site: {clients: [192.168.0.0/16]}";
pub const UNTAGGED_GCP: &str = "\
apiVersion: v1
metadata: {name: prod}
baseDomain: corp.example
publish: Internal
credentialsMode: Passthrough
networking: {machineNetwork: [{cidr: 10.10.0.0/23}]}
pullSecret: '{\"auths\":{\"quay.io\":{\"auth\":\"ZXhhbXBsZTpleGFtcGxl\"}}}'
platform:
  gcp:
    projectID: prod-project
    region: europe-west4
    network: shared
    controlPlaneSubnet: a
    computeSubnet: b
    networkProjectID: network-host
";

/// The JSON proposal for a cluster that has no export.
#[track_caller]
fn proposal_from_nothing(rig: &Rig) -> String {
    let run = rig.run("fix --as json");
    run.assert_code(0);
    assert_has(&run.stderr, &[ASSUMPTION]);
    assert_has(
        &parse_json(&run.stdout)["assumed"].to_string(),
        &[ASSUMPTION],
    );
    run.stdout
}

/// `closed` has exports that deny everything.
#[track_caller]
fn assert_opens(closed: Rig, proposal: &str) {
    assert!(closed.fault_rules("").contains(&"blocked-flow".to_owned()));
    let rig = closed.file("proposal.json", proposal);

    for flow in items(&rig.json("flows . proposal.json")["flows"]) {
        assert!(
            flow["need"] == "optional" || flow["verdict"] != "deny",
            "{flow:#}"
        );
    }
    assert_lacks(&rig.faults(". proposal.json").concat(), &["blocked-flow"]);
}

fn with_closed_gcp_network(rig: Rig) -> Rig {
    let deny = |direction: &str| {
        json!({
            "name": format!("deny-{}", direction.to_lowercase()),
            "network": gcp::NETWORK,
            "direction": direction,
            "priority": 65000,
            "denied": [{"IPProtocol": "all"}],
        })
    };
    rig.file(
        "firewall.json",
        json!([deny("INGRESS"), deny("EGRESS")]).to_string(),
    )
}

#[test]
fn the_rules_open_a_closed_gcp_network() {
    for release in ["4.16", "4.22"] {
        for publish in ["publish: Internal", "publish: External"] {
            let rig = config_alone("gcp")
                .edit(CONFIG, "publish: Internal", publish)
                .file(SETTINGS, format!("release: '{release}'\n{CLIENTS}"));

            let proposal = proposal_from_nothing(&rig);

            assert_opens(with_closed_gcp_network(rig), &proposal);
        }
    }
}

/// Pastes the lines that the proposal asks for, and returns the proposal.
#[track_caller]
fn paste_tags(rig: Rig) -> (Rig, String) {
    let run = rig.run("fix --as json");
    run.assert_code(1);
    let lines = text(&parse_json(&run.stdout)["edits"][0]["yaml"]).to_owned();
    (rig.append(CONFIG, &lines), run.stdout)
}

#[test]
fn the_tags_to_set_come_before_the_rules_that_target_them() {
    let rig = Rig::with_config(UNTAGGED_GCP);

    for form in ["gcloud", "terraform", "markdown"] {
        let output = rig.run(&format!("fix --as {form}")).stdout;

        let tags = output.find("tags: [prod-control-plane]").unwrap();
        assert!(tags < output.find("prod-in-etcd").unwrap(), "{output}");
    }
}

#[test]
fn the_rules_work_once_the_tags_are_pasted() {
    for release in ["4.16", "4.22"] {
        let rig = Rig::with_config(UNTAGGED_GCP).file(SETTINGS, format!("release: '{release}'"));

        let (rig, proposal) = paste_tags(rig);

        let again = parse_json(&proposal_from_nothing(&rig));
        assert_eq!(again["resources"], parse_json(&proposal)["resources"]);
        assert_opens(with_closed_gcp_network(rig), &proposal);
    }
}

#[test]
fn the_tags_come_first_with_an_export_too() {
    let (rig, proposal) = paste_tags(with_closed_gcp_network(Rig::with_config(UNTAGGED_GCP)));

    assert_opens(rig, &proposal);
}

#[test]
fn what_the_gcp_installer_opens_itself_is_not_asked_for() {
    let config = UNTAGGED_GCP
        .replace("    networkProjectID: network-host\n", "")
        .replace("prod-project", "network-host");

    let (rig, proposal) = paste_tags(Rig::with_config(config));

    assert_has(
        &proposal,
        &["create their own ingress rules", "prod-out-etcd"],
    );
    assert_lacks(&proposal, &["prod-in-etcd"]);
    assert_opens(with_closed_gcp_network(rig), &proposal);
}

/// The working cluster's NSG and firewall, with no rule that allows anything.
fn closed_azure_network() -> Rig {
    let mut groups = working_export(GROUPS);
    for group in items_mut(&mut groups) {
        group["ruleCollections"] = json!([]);
    }
    cluster_with_closed_nsg().file(GROUPS, groups.to_string())
}

#[test]
fn the_rules_open_a_closed_azure_network() {
    let proposal = proposal_from_nothing(&config_alone("azure"));

    assert_opens(closed_azure_network(), &proposal.replace("{prod}", "nodes"));
}

#[test]
fn names_that_no_file_gives_are_left_to_variables() {
    let script = config_alone("azure").run("fix --as az").stdout;
    assert_has(&script, &[ASSUMPTION, r#"--nsg-name "${NSG_PROD:?}""#]);

    let script = config_alone("aws").run("fix --as aws").stdout;
    assert_has(
        &script,
        &[ASSUMPTION, r#"--network-acl-id="${ACL_PROD:?}""#],
    );

    let configuration = config_alone("aws").run("fix --as terraform").stdout;
    assert_has(&configuration, &["network_acl_id = var.acl_prod"]);
}

#[test]
fn an_export_of_the_vnet_alone_gives_the_nsgs_name_and_the_subnets() {
    let vnet = parse_json(&closed_azure_network().read(NETWORK))[0].take();
    let rig = config_alone("azure").file("vnet.json", vnet.to_string());

    let script = rig.run("fix --as az").stdout;

    let scope = "--resource-group spoke";
    assert_has(
        &script,
        &["in vnet.json", scope, "--nsg-name nodes", "10.10.0.0/24"],
    );
}

#[test]
fn azure_firewall_gets_no_rules_unless_the_way_out_is_the_users() {
    let rig = config_alone("azure").edit(CONFIG, "UserDefinedRouting", "Loadbalancer");

    let script = rig.run("fix --as az").stdout;

    assert_has(&script, &["az network nsg"]);
    assert_lacks(
        &script,
        &["az network firewall policy rule-collection-group create"],
    );
}

/// Puts all subnets behind one ACL that has no entries, and returns that ACL's id.
fn close_acls(export: &mut Value) -> String {
    let acls = items_mut(&mut export["NetworkAcls"]);
    let mut associations = Vec::new();
    for acl in acls.iter() {
        associations.extend_from_slice(items(&acl["Associations"]));
    }
    acls.truncate(1);
    acls[0]["Entries"] = json!([]);
    acls[0]["Associations"] = associations.into();
    text(&acls[0]["NetworkAclId"]).to_owned()
}

fn add_route_to_clients(export: &mut Value) {
    let route = json!({"DestinationCidrBlock": "192.168.0.0/16", "GatewayId": "vgw-0f"});
    for table in items_mut(&mut export["RouteTables"]) {
        items_mut(&mut table["Routes"]).push(route.clone());
    }
}

/// `configure` changes the cluster's install-config and settings.
#[track_caller]
fn assert_entries_open_closed_acl(configure: impl Fn(Rig) -> Rig) {
    let proposal = proposal_from_nothing(&configure(config_alone("aws")));
    let mut acl_id = String::new();
    let closed = with_edited_export(working_cluster(), "network-acls.json", |export| {
        acl_id = close_acls(export);
    });
    let closed = with_edited_export(closed, "route-tables.json", add_route_to_clients);
    let vpcs = parse_json(&testdata("aws/fixed/vpcs.json"));

    let proposal = proposal
        .replace("{acl_prod}", &acl_id)
        .replace("{vpc}", text(&vpcs["Vpcs"][0]["VpcId"]));

    assert_opens(configure(closed), &proposal);
}

#[test]
fn the_entries_open_a_closed_aws_acl() {
    let proxy = "proxy: {httpsProxy: 'http://10.0.100.9:3128', noProxy: .corp.example}\n";

    assert_entries_open_closed_acl(|rig| rig);
    assert_entries_open_closed_acl(|rig| rig.file(SETTINGS, CLIENTS));
    assert_entries_open_closed_acl(|rig| rig.file(SETTINGS, CLIENTS).append(CONFIG, proxy));
}

#[test]
fn the_entries_open_a_closed_aws_acl_for_a_public_cluster() {
    let public_subnet = "      - id: subnet-63b6bb99dd0c9d700\npullSecret";

    assert_entries_open_closed_acl(|rig| {
        rig.edit(CONFIG, "publish: Internal", "publish: External")
            .edit(CONFIG, "pullSecret", public_subnet)
    });
}

#[test]
fn a_network_that_the_installer_makes_needs_no_rule() {
    for (platform, tool) in [("aws", "aws"), ("azure", "az"), ("gcp", "gcloud")] {
        let run = Rig::with_config(working_config(platform)).run(&format!("fix --as {tool}"));

        run.assert_code(0);
        assert_has(
            &run.stdout,
            &["needs no rule, as the installer makes its network"],
        );
        let commands: Vec<_> = run
            .stdout
            .lines()
            .filter(|line| !line.starts_with('#'))
            .collect();
        assert_eq!(commands, NONE);
    }
}

#[test]
fn no_cloud_rule_is_made_from_a_placeholder() {
    let rig = config_alone("gcp").edit(CONFIG, "network: shared", "network: '{{ network }}'");

    let commands = rig.run("fix --as gcloud");
    let page = rig.run("fix --as markdown");

    commands.assert_code(2);
    assert_has(&commands.stderr, &["depend on a placeholder"]);
    assert_has(
        &page.stdout,
        &["Between the nodes", "depend on a placeholder"],
    );
    assert_lacks(&page.stdout, &["Rules in GCP"]);
}

#[test]
fn a_cluster_on_premises_is_pointed_to_the_forms_that_it_has() {
    let run = Rig::with_config(working_config("vsphere")).run("fix --as terraform");

    run.assert_code(2);
    assert_has(&run.stderr, &["`--as markdown` and `--as csv`"]);
}
