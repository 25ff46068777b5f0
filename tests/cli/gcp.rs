//! Tests the binary on GCP clusters: the forms of export, the verdicts, the proposals, and
//! installs that are known to have failed.

use serde_json::{Value, json};

use crate::rig::{
    CONFIG, Rig, assert_has, assert_reported_until_fixed, cases, column, testdata, text,
    working_config,
};

use crate::support::gcp::NETWORK;

const EXPORT: &str = "firewall.json";
const TRACE_IGNITION: &str = "trace --from compute --to control-plane --protocol tcp --port 22623";

/// `name` is `broken` or `fixed`.
fn example(name: &str) -> Rig {
    Rig::with_config(testdata(&format!("gcp/{name}/{CONFIG}")))
        .file(EXPORT, testdata(&format!("gcp/{name}/{EXPORT}")))
        .file("shiftcheck.yaml", testdata("gcp/shiftcheck.yaml"))
}

/// The VPC rules of the working example.
fn working_rules() -> Vec<Value> {
    let export: Value = serde_json::from_str(&testdata("gcp/fixed/firewall.json")).unwrap();
    export["firewalls"].as_array().unwrap().clone()
}

/// The working example with another export.
fn with_export(export: Value) -> Rig {
    example("fixed").file(EXPORT, export.to_string())
}

#[track_caller]
fn replace_in(rig: Rig, file: &str, old: &str, new: &str) -> Rig {
    let content = rig.read(file);
    assert!(content.contains(old), "{old:?} is not in {file}");
    rig.file(file, content.replace(old, new))
}

fn verdict(rig: &Rig, arguments: &str) -> String {
    text(&rig.json(arguments)["verdict"]).to_owned()
}

fn ignition_verdict(rig: &Rig) -> String {
    verdict(rig, TRACE_IGNITION)
}

fn https_verdict(rig: &Rig, role: &str, host: &str) -> String {
    verdict(
        rig,
        &format!("trace --from {role} --to {host} --protocol https"),
    )
}

#[track_caller]
fn assert_no_errors_or_warnings(rig: &Rig) {
    assert_eq!(rig.faults(""), Vec::<String>::new());
}

/// Allows `tcp_ports`, and every UDP port. An empty list of ports or tags means all of them.
fn allow_rule(name: &str, source_range: &str, tcp_ports: &[&str], target_tags: &[&str]) -> Value {
    json!({
        "name": name,
        "network": NETWORK,
        "sourceRanges": [source_range],
        "targetTags": target_tags,
        "allowed": [{"IPProtocol": "tcp", "ports": tcp_ports}, {"IPProtocol": "udp"}],
    })
}

mod documented_cases {
    use super::*;

    /// The flags of `trace` for one end of a case's flow. `flag` is `--from` or `--to`.
    fn flags_for_end(flag: &str, end: &Value) -> String {
        let mut flags = format!(" {flag} {}", text(&end["ip"]));
        if let Some(tags) = end["tags"].as_array() {
            let tags: Vec<&str> = tags.iter().map(text).collect();
            flags += &format!(" {flag}-tags={}", tags.join(","));
        }
        if let Some(account) = end["service_account"].as_str() {
            flags += &format!(" {flag}-account {account}");
        }
        flags
    }

    /// Traces the case's flow, and returns the step at the VM that the case is about.
    fn step_at_vm(case: &Value) -> Value {
        let flow = &case["flow"];
        let (stage, source, destination) = if flow["direction"] == "INGRESS" {
            ("gcp-ingress", &flow["peer"], &flow["vm"])
        } else {
            ("gcp-egress", &flow["vm"], &flow["peer"])
        };

        let mut arguments = format!("trace rules.json --protocol {}", text(&flow["protocol"]));
        if let Some(port) = flow["port"].as_u64() {
            arguments += &format!(" --port {port}");
        }
        arguments += &flags_for_end("--from", source);
        arguments += &flags_for_end("--to", destination);

        let rig = Rig::new().file("rules.json", case["rules"].to_string());
        let report = rig.json(&arguments);
        let mut steps = report["steps"].as_array().unwrap().iter();
        steps.find(|step| step["stage"] == stage).unwrap().clone()
    }

    #[test]
    fn each_case_gets_its_verdict_from_its_rule() {
        for case in cases("gcp/cases.json") {
            let name = &case["name"];
            let step = step_at_vm(&case);
            let rule = step["rule"].as_str().unwrap_or("implied");
            assert_eq!(text(&step["verdict"]), text(&case["verdict"]), "{name}");
            assert_eq!(rule, text(&case["rule"]), "{name}");
        }
    }
}

mod exports {
    use super::*;

    #[track_caller]
    fn assert_same_flows_as_example(export: Value) {
        let expected = example("fixed").json("flows");
        assert_eq!(
            with_export(export).json("flows")["flows"],
            expected["flows"]
        );
    }

    #[test]
    fn a_rule_of_another_project_is_ignored() {
        let mut rules = working_rules();
        rules.push(json!({
            "name": "x",
            "network": "projects/other/global/networks/shared",
            "priority": 0,
            "denied": [{"IPProtocol": "all"}],
        }));
        assert_same_flows_as_example(json!(rules));
    }

    #[test]
    fn the_pages_of_an_api_reply_are_joined() {
        let rules = working_rules();
        assert_same_flows_as_example(json!([
            {"kind": "compute#firewallList", "items": rules[..2], "nextPageToken": "t"},
            {"kind": "compute#firewallList", "items": rules[2..], "nextPageToken": null},
        ]));
    }

    fn terraform_blocks(services: &Value) -> Vec<Value> {
        let mut blocks = Vec::new();
        for service in services.as_array().into_iter().flatten() {
            blocks.push(json!({"protocol": service["IPProtocol"], "ports": service["ports"]}));
        }
        blocks
    }

    fn terraform_resource(rule: &Value) -> Value {
        let values = json!({
            "name": rule["name"],
            "network": "shared",
            "project": "network-host",
            "priority": rule["priority"],
            "allow": terraform_blocks(&rule["allowed"]),
            "deny": terraform_blocks(&rule["denied"]),
            "source_ranges": rule["sourceRanges"],
            "source_tags": rule["sourceTags"],
            "target_tags": rule["targetTags"],
        });
        json!({"mode": "managed", "type": "google_compute_firewall", "values": values})
    }

    #[test]
    fn a_terraform_state_gives_the_same_flows() {
        let resources: Vec<Value> = working_rules().iter().map(terraform_resource).collect();
        let root_module = json!({"child_modules": [{"resources": resources}]});
        assert_same_flows_as_example(json!({"values": {"root_module": root_module}}));
    }

    #[test]
    fn a_list_of_vpc_rules_leaves_the_policies_unchecked() {
        let report = with_export(json!(working_rules())).json("check");
        assert!(column(&report["not_checked"], "what").contains(&"gcp-policies"));
    }

    /// No finding may be drawn from the part of the export that could be read.
    #[track_caller]
    fn assert_rejected(export: impl ToString, cause: &str) {
        let report = example("fixed")
            .file(EXPORT, export.to_string())
            .json("check");
        let findings = &report["findings"];
        assert_eq!(
            column(findings, "rule"),
            ["gcp-firewall-owner", "malformed-file"]
        );
        assert_has(text(&findings[1]["message"]), &[cause]);
    }

    #[test]
    fn a_truncated_export_is_rejected() {
        assert_rejected(&testdata("gcp/fixed/firewall.json")[..500], "cut short");
    }

    #[test]
    fn an_empty_file_is_rejected() {
        assert_rejected("", "empty");
    }

    #[test]
    fn one_page_of_several_is_rejected() {
        let page = json!({"items": working_rules(), "nextPageToken": "t"});
        assert_rejected(page, "one page");
    }

    #[test]
    fn flattened_rows_are_rejected() {
        let row = json!({
            "type": "network-firewall",
            "name": "a",
            "action": "ALLOW",
            "ip_ranges": ["0.0.0.0/0"],
        });
        assert_rejected(json!([row]), "flattened rows");
    }

    #[test]
    fn a_list_with_an_incomplete_rule_is_rejected() {
        let rules = json!([working_rules()[0], {"name": "b"}]);
        assert_rejected(rules, "not a complete rule");
    }

    #[test]
    fn an_api_error_is_rejected() {
        assert_rejected(json!({"error": {"code": 403, "errors": []}}), "error 403");
    }

    #[test]
    fn an_export_in_another_folder_goes_to_the_cluster_in_its_network() {
        let rig = Rig::new()
            .file(
                "prod/install-config.yaml",
                testdata("gcp/broken/install-config.yaml"),
            )
            .file("test/install-config.yaml", working_config("gcp"))
            .file("network/rules.json", testdata("gcp/broken/firewall.json"));

        let clusters = &rig.json("check")["clusters"];
        assert_eq!(clusters[0]["inputs"], json!(["network/rules.json"]));
        assert_eq!(clusters[1]["inputs"], json!([]));

        // If only the cluster's folder is checked, its settings must list the export.
        let rig = rig.file("prod/shiftcheck.yaml", "inputs: [../network/rules.json]");
        assert_eq!(rig.run("check prod").code, 1);
    }
}

mod terraform {
    use super::*;

    /// A plan with one rule, which allows Ignition. `after_unknown` flags its unknown attributes.
    fn with_plan(after_unknown: Value) -> Rig {
        let values = json!({
            "name": "mcs",
            "network": "shared",
            "allow": [{"protocol": "tcp", "ports": []}],
            "source_tags": ["ocp-worker"],
        });
        let resource = json!({"address": "a", "type": "google_compute_firewall", "values": values});
        with_export(json!({
            "planned_values": {"root_module": {"resources": [resource]}},
            "resource_changes": [{"address": "a", "change": {"after_unknown": after_unknown}}],
        }))
    }

    #[test]
    fn an_attribute_that_is_unknown_only_because_it_is_unset_gets_its_default() {
        let unset = json!({"direction": true, "destination_ranges": true, "project": true});
        assert_eq!(ignition_verdict(&with_plan(unset)), "allow");
    }

    #[test]
    fn any_other_unknown_attribute_makes_the_verdict_unknown() {
        for attribute in ["source_tags", "target_tags", "network", "priority", "allow"] {
            let rig = with_plan(json!({attribute: true}));
            assert_eq!(ignition_verdict(&rig), "unknown", "{attribute}");
        }
    }

    #[test]
    fn a_rule_that_a_plan_deletes_is_removed_from_the_export() {
        let deletion = json!({
            "type": "google_compute_firewall",
            "change": {"actions": ["delete"], "before": {"name": "ocp-control-plane"}},
        });
        let plan = json!({"planned_values": {}, "resource_changes": [deletion]});
        let rig = example("fixed").file("plan.json", plan.to_string());

        let trace = TRACE_IGNITION.replace("control-plane", "api-int.prod.corp.example");
        assert_eq!(verdict(&rig, &trace), "deny");
    }

    /// A state with a `*_with_rules` policy, which allows Ignition to VMs with `secure_tags`.
    fn with_policy_for(secure_tags: Value) -> Rig {
        let rule = json!({
            "priority": 1,
            "direction": "INGRESS",
            "action": "allow",
            "match": [{
                "src_ip_ranges": ["0.0.0.0/0"],
                "layer4_config": [{"ip_protocol": "tcp", "ports": ["22623"]}],
            }],
            "target_secure_tag": secure_tags,
        });
        let policy = json!({
            "type": "google_compute_network_firewall_policy_with_rules",
            "values": {"name": "guard", "rule": [rule]},
        });
        let association = json!({
            "type": "google_compute_network_firewall_policy_association",
            "values": {"firewall_policy": "guard", "attachment_target": NETWORK},
        });
        with_export(json!({"values": {"root_module": {"resources": [policy, association]}}}))
    }

    #[test]
    fn blocks_that_are_named_in_the_singular_are_read() {
        assert_eq!(ignition_verdict(&with_policy_for(json!([]))), "allow");

        let secure_tags = json!([{"name": "tagValues/1", "state": "EFFECTIVE"}]);
        assert_eq!(ignition_verdict(&with_policy_for(secure_tags)), "unknown");
    }
}

mod policies {
    use super::*;

    fn private_sources() -> Value {
        json!({"srcIpRanges": ["10.0.0.0/8"]})
    }

    /// The working rules, and a policy with one rule for Ignition's port.
    fn with_policy(policy_type: &str, action: &str, mut conditions: Value) -> Rig {
        conditions["layer4Configs"] = json!([{"ipProtocol": "tcp", "ports": ["22623"]}]);
        let rule = json!({
            "priority": 5,
            "action": action,
            "direction": "INGRESS",
            "match": conditions,
        });
        let policy = json!({"name": "guard", "type": policy_type, "rules": [rule]});
        with_export(json!({"firewalls": working_rules(), "firewallPolicys": [policy]}))
    }

    #[test]
    fn a_hierarchical_deny_overrides_the_vpc_rules() {
        let rig = with_policy("HIERARCHY", "deny", private_sources());
        assert_eq!(ignition_verdict(&rig), "deny");
    }

    #[test]
    fn fix_says_that_no_vpc_rule_overrides_a_hierarchical_deny() {
        let run = with_policy("HIERARCHY", "deny", private_sources()).run("fix --as gcloud");
        assert_eq!(run.code, 1);
        assert_has(&run.stdout, &["No VPC rule can override", "goto_next"]);
    }

    #[test]
    fn goto_next_leaves_the_verdict_to_the_vpc_rules() {
        let rig = with_policy("HIERARCHY", "goto_next", private_sources());
        assert_eq!(ignition_verdict(&rig), "allow");
    }

    #[test]
    fn a_deny_of_an_address_group_makes_the_verdict_unknown() {
        let rig = with_policy("HIERARCHY", "deny", json!({"srcAddressGroups": ["g"]}));
        assert_eq!(ignition_verdict(&rig), "unknown");
    }

    #[test]
    fn a_deny_of_a_country_does_not_affect_private_addresses() {
        let rig = with_policy("HIERARCHY", "deny", json!({"srcRegionCodes": ["XX"]}));
        assert_eq!(ignition_verdict(&rig), "allow");
    }

    #[test]
    fn a_network_policy_comes_first_only_if_the_network_says_so() {
        let rig = with_policy("NETWORK_REGIONAL", "deny", private_sources());
        assert_eq!(ignition_verdict(&rig), "allow");

        let network = json!({
            "name": "shared",
            "networkFirewallPolicyEnforcementOrder": "BEFORE_CLASSIC_FIREWALL",
        });
        let rig = rig.file("network.json", network.to_string());
        assert_eq!(ignition_verdict(&rig), "deny");
    }

    #[test]
    fn a_hierarchical_policy_is_reported_by_its_display_name() {
        let rule = json!({
            "priority": 1,
            "direction": "INGRESS",
            "action": "deny",
            "match": {"srcIpRanges": ["0.0.0.0/0"], "layer4Configs": [{"ipProtocol": "all"}]},
        });
        let policy = json!({
            "name": "123456789012",
            "displayName": "org-baseline",
            "type": "HIERARCHY",
            "rules": [rule],
        });
        let run = with_export(json!({"firewallPolicys": [policy]})).run("check");
        assert_has(&run.stdout, &["policy `org-baseline`"]);
    }
}

mod flows {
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
        let rig = replace_in(
            rig,
            CONFIG,
            "worker\n  replicas: 3",
            "worker\n  replicas: 0",
        );
        let rig = replace_in(rig, EXPORT, "ocp-worker", "ocp-control-plane");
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
}

mod tags {
    use super::*;

    fn reports_near_miss(rig: &Rig) -> bool {
        column(&rig.json("check")["findings"], "rule").contains(&"gcp-tag-near-miss")
    }

    #[test]
    fn a_tag_of_another_cluster_in_the_fleet_is_never_suggested() {
        let target_tags = ["ocp-control-plane", "ocp-workers"];
        let rig = with_export(json!([allow_rule(
            "nodes",
            "10.0.0.0/8",
            &[],
            &target_tags
        )]));
        assert!(reports_near_miss(&rig));

        let other_cluster = testdata("gcp/fixed/install-config.yaml")
            .replace("name: prod", "name: test")
            .replace("[ocp-worker]", "[ocp-workers]");
        let rig = rig.file("test/install-config.yaml", other_cluster);
        assert!(!reports_near_miss(&rig));
    }
}

mod proposals {
    use super::*;

    #[test]
    fn the_working_example_needs_no_changes() {
        assert_no_errors_or_warnings(&example("fixed"));
    }

    #[test]
    fn a_saved_proposal_counts_only_if_it_is_named() {
        let rig = example("broken");
        assert_eq!(rig.run("fix --as json --output proposal.json").code, 0);
        assert_eq!(rig.run("check").code, 1);

        let run = rig.run("check . proposal.json");
        assert_eq!(run.code, 0);
        assert_has(&run.stdout, &["a what-if"]);
    }

    #[test]
    fn special_characters_in_a_name_are_escaped() {
        let network = r#"network: "a'$(id)${x}""#;
        let rig = example("broken").file(EXPORT, "[]");
        let rig = replace_in(rig, CONFIG, "network: shared", network);

        let script = rig.run("fix --as gcloud").stdout;
        assert_has(&script, &[r"'--network=a'\''$(id)${x}'"]);
        let terraform = rig.run("fix --as terraform").stdout;
        assert_has(&terraform, &[r#""a'$(id)$${x}""#]);
    }
}

/// Each test has the cause of a failed install that was reported in public.
mod incidents {
    use super::*;

    /// The rules use the automatic tag of 4.17, and the master's manifest has `automatic_tag`.
    fn with_machine_tag(automatic_tag: &str) -> Rig {
        let machine = format!(
            "\
apiVersion: machine.openshift.io/v1beta1
kind: Machine
metadata:
  name: prod-x7k2p-master-0
  namespace: openshift-machine-api
spec:
  providerSpec:
    value:
      kind: GCPMachineProviderSpec
      tags: [ocp-control-plane, {automatic_tag}]
"
        );
        let rig = example("fixed").file("machine.yaml", machine);
        replace_in(
            rig,
            EXPORT,
            r#""ocp-control-plane""#,
            r#""prod-x7k2p-control-plane""#,
        )
    }

    #[test]
    fn a_rule_for_a_tag_that_the_machines_lack_blocks_ignition() {
        let phrases = [
            "Ignition",
            "targets `prod-x7k2p-control-plane`",
            "control-plane VMs carry",
            "`prod-x7k2p-master`",
        ];
        let broken = with_machine_tag("prod-x7k2p-master");
        let fixed = with_machine_tag("prod-x7k2p-control-plane");
        assert_reported_until_fixed("blocked-flow", &phrases, "", broken, fixed);
    }

    /// The working example, with routes that are open to the internet.
    fn public_cluster(health_check_ranges: &[&str]) -> Rig {
        let mut rules = working_rules();
        for rule in &mut rules {
            if rule["name"] == "ocp-routes" {
                rule["sourceRanges"] = json!(["0.0.0.0/0"]);
            } else if rule["name"] == "ocp-health-checks" {
                rule["sourceRanges"] = json!(health_check_ranges);
            }
        }
        let rig = with_export(json!({"firewalls": rules}));
        replace_in(rig, CONFIG, "publish: Internal", "publish: External")
    }

    #[test]
    fn a_public_cluster_needs_the_external_health_check_ranges() {
        let internal_ranges = ["35.191.0.0/16", "130.211.0.0/22"];
        let external_ranges = ["209.85.152.0/22", "209.85.204.0/22"];
        let broken = public_cluster(&internal_ranges);
        let fixed = public_cluster(&[internal_ranges, external_ranges].concat());

        let phrases = ["209.85.152.0/22 and 209.85.204.0/22"];
        assert_reported_until_fixed("blocked-flow", &phrases, "", broken, fixed);
    }

    fn calico_cluster() -> Rig {
        let networking = "networking:\n  networkType: Calico";
        replace_in(example("fixed"), CONFIG, "networking:", networking)
    }

    #[test]
    fn calico_needs_its_own_ports_between_the_nodes() {
        let udp = r#"{"IPProtocol": "udp""#;
        let ipip = json!({"IPProtocol": "4"});
        let bgp_and_typha = json!({"IPProtocol": "tcp", "ports": ["179", "5473"]});
        let services = format!("{ipip}, {bgp_and_typha}, {udp}");
        let fixed = replace_in(calico_cluster(), EXPORT, udp, &services);

        let phrases = ["ipip", "tcp 179,5473"];
        assert_reported_until_fixed("blocked-flow", &phrases, "", calico_cluster(), fixed);
    }

    #[test]
    fn a_shared_vpc_must_say_who_creates_the_firewall_rules() {
        let config = testdata("gcp/fixed/install-config.yaml");
        let unmanaged = "network: shared\n    firewallRulesManagement: Unmanaged";
        let broken = Rig::with_config(&config);
        let fixed = replace_in(
            Rig::with_config(&config),
            CONFIG,
            "network: shared",
            unmanaged,
        );

        let phrases = ["firewallRulesManagement", "host project's rules"];
        assert_reported_until_fixed(
            "gcp-firewall-owner",
            &phrases,
            "--release 4.21",
            broken,
            fixed,
        );
    }
}
