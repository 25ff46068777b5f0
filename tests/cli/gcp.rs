//! GCP from the outside: the shared cases, each form of export, and public reports of failed installs.

use serde_json::{Value, json};

use crate::rig::{CONFIG, Rig, assert_has, cases, column, incident, testdata, text, working};

pub const NETWORK: &str = "projects/network-host/global/networks/shared";
const IGNITION: &str = "trace --from compute --to control-plane --protocol tcp --port 22623";

fn example(name: &str) -> Rig {
    let files = ["install-config.yaml", "firewall.json"]
        .map(|file| testdata(&format!("gcp/{name}/{file}")));
    Rig::of(&files[0])
        .file("firewall.json", &files[1])
        .file("shiftcheck.yaml", testdata("gcp/shiftcheck.yaml"))
}

fn rules() -> Vec<Value> {
    serde_json::from_str::<Value>(&testdata("gcp/fixed/firewall.json")).unwrap()["firewalls"]
        .as_array()
        .unwrap()
        .clone()
}

fn exported(export: Value) -> Rig {
    example("fixed").file("firewall.json", export.to_string())
}

fn edited(rig: Rig, file: &str, from: &str, to: &str) -> Rig {
    let text = std::fs::read_to_string(rig.path(file)).unwrap();
    assert!(text.contains(from));
    rig.file(file, text.replace(from, to))
}

fn verdict(rig: &Rig, arguments: &str) -> String {
    text(&rig.json(arguments)["verdict"]).to_owned()
}

fn policy(kind: &str, action: &str, conditions: Value) -> Value {
    let mut rule =
        json!({"priority": 5, "action": action, "direction": "INGRESS", "match": conditions});
    rule["match"]["layer4Configs"] = json!([{"ipProtocol": "tcp", "ports": ["22623"]}]);
    json!({"name": kind.to_lowercase(), "type": kind, "rules": [rule]})
}

#[test]
fn the_shared_cases_agree() {
    for case in cases("gcp/cases.json") {
        let flow = &case["flow"];
        let is_ingress = flow["direction"] == "INGRESS";
        let mut arguments = format!("trace rules.json --protocol {}", text(&flow["protocol"]));
        arguments.extend(flow["port"].as_u64().map(|port| format!(" --port {port}")));
        for (flag, end) in ["from", "to"].into_iter().zip(if is_ingress {
            ["peer", "vm"]
        } else {
            ["vm", "peer"]
        }) {
            let end = &flow[end];
            arguments += &format!(" --{flag} {}", text(&end["ip"]));
            arguments.extend(end["tags"].as_array().map(|tags| {
                format!(
                    " --{flag}-tags={}",
                    Vec::from_iter(tags.iter().map(text)).join(",")
                )
            }));
            arguments.extend(
                end["service_account"]
                    .as_str()
                    .map(|account| format!(" --{flag}-account {account}")),
            );
        }
        let report = Rig::new()
            .file("rules.json", case["rules"].to_string())
            .json(&arguments);
        let stage = if is_ingress {
            "gcp-ingress"
        } else {
            "gcp-egress"
        };
        let step = report["steps"]
            .as_array()
            .unwrap()
            .iter()
            .find(|step| step["stage"] == stage)
            .unwrap();
        assert_eq!(
            [
                text(&step["verdict"]),
                step["rule"].as_str().unwrap_or("implied")
            ],
            [text(&case["verdict"]), text(&case["rule"])],
            "{}",
            case["name"]
        );
    }
}

#[test]
fn the_proposal_turns_the_example_green_only_when_named() {
    let rig = example("broken");
    assert_eq!(rig.run("fix --as json --output proposal.json").code, 0);
    assert_eq!(rig.run("check").code, 1);
    let run = rig.run("check . proposal.json");
    assert_eq!(run.code, 0);
    assert_has(&run.stdout, &["a what-if"]);
    assert_eq!(example("fixed").faults(""), [""; 0]);
}

#[test]
fn every_form_of_export_gives_the_same_flows() {
    let rules = rules();
    let page = |items: &[Value], token: Value| json!({"kind": "compute#firewallList", "items": items, "nextPageToken": token});
    let resources = rules.iter().map(|rule| {
        let blocks = |key: &str| Value::from_iter(rule[key].as_array().into_iter().flatten().map(|each| json!({"protocol": each["IPProtocol"], "ports": each["ports"]})));
        let values = json!({"name": rule["name"], "network": "shared", "project": "network-host", "priority": rule["priority"],
            "allow": blocks("allowed"), "deny": blocks("denied"),
            "source_ranges": rule["sourceRanges"], "source_tags": rule["sourceTags"], "target_tags": rule["targetTags"]});
        json!({"mode": "managed", "type": "google_compute_firewall", "values": values})
    });
    let state = json!({"values": {"root_module": {"child_modules": [{"resources": Value::from_iter(resources)}]}}});
    let stranger = json!({"name": "x", "network": "projects/other/global/networks/shared", "priority": 0, "denied": [{"IPProtocol": "all"}]});
    let mixed = Value::from_iter(rules.iter().cloned().chain([stranger]));
    let expected = example("fixed").json("flows")["flows"].clone();
    for export in [
        mixed,
        json!([
            page(&rules[..2], "t".into()),
            page(&rules[2..], Value::Null)
        ]),
        state,
    ] {
        assert_eq!(exported(export).json("flows")["flows"], expected);
    }
    assert!(
        column(&exported(rules.into()).json("check")["not_checked"], "what")
            .contains(&"gcp-policies")
    );
}

#[test]
fn a_partial_export_is_refused_and_judges_nothing() {
    let whole = testdata("gcp/fixed/firewall.json");
    let flat = json!([{"type": "network-firewall", "name": "a", "action": "ALLOW", "ip_ranges": ["0.0.0.0/0"]}]);
    for (export, cause) in [
        (whole[..500].to_owned(), "cut short"),
        (String::new(), "empty"),
        (
            json!({"items": rules(), "nextPageToken": "t"}).to_string(),
            "one page",
        ),
        (flat.to_string(), "flattened rows"),
        (
            json!([rules()[0], {"name": "b"}]).to_string(),
            "not a complete rule",
        ),
        (
            json!({"error": {"code": 403, "errors": []}}).to_string(),
            "error 403",
        ),
    ] {
        let report = example("fixed").file("firewall.json", export).json("check");
        assert_eq!(
            column(&report["findings"], "rule"),
            ["gcp-firewall-owner", "malformed-file"]
        );
        assert_has(text(&report["findings"][1]["message"]), &[cause]);
    }
}

#[test]
fn a_value_known_only_after_apply_widens_nothing() {
    let plan = |unknown: Value| {
        let values = json!({"name": "mcs", "network": "shared", "allow": [{"protocol": "tcp", "ports": []}], "source_tags": ["ocp-worker"]});
        exported(json!({
            "planned_values": {"root_module": {"resources": [{"address": "a", "type": "google_compute_firewall", "values": values}]}},
            "resource_changes": [{"address": "a", "change": {"after_unknown": unknown}}],
        }))
    };
    assert_eq!(
        verdict(
            &plan(json!({"direction": true, "destination_ranges": true, "project": true})),
            IGNITION
        ),
        "allow"
    );
    for key in ["source_tags", "target_tags", "network", "priority", "allow"] {
        assert_eq!(
            verdict(&plan(json!({key: true})), IGNITION),
            "unknown",
            "{key}"
        );
    }
}

#[test]
fn policies_take_their_place_in_the_order() {
    let private = || json!({"srcIpRanges": ["10.0.0.0/8"]});
    let with =
        |policies: Value| exported(json!({"firewalls": rules(), "firewallPolicys": policies}));
    let organisation = with(json!([policy("HIERARCHY", "deny", private())]));
    assert_eq!(verdict(&organisation, IGNITION), "deny");
    let run = organisation.run("fix --as gcloud");
    assert_eq!(run.code, 1);
    assert_has(&run.stdout, &["No VPC rule can override", "goto_next"]);

    assert_eq!(
        verdict(
            &with(json!([policy("HIERARCHY", "goto_next", private())])),
            IGNITION
        ),
        "allow"
    );
    assert_eq!(
        verdict(
            &with(json!([policy(
                "HIERARCHY",
                "deny",
                json!({"srcAddressGroups": ["g"]})
            )])),
            IGNITION
        ),
        "unknown"
    );
    assert_eq!(
        verdict(
            &with(json!([policy(
                "HIERARCHY",
                "deny",
                json!({"srcRegionCodes": ["XX"]})
            )])),
            IGNITION
        ),
        "allow"
    );
    let regional = with(json!([policy("NETWORK_REGIONAL", "deny", private())]));
    assert_eq!(verdict(&regional, IGNITION), "allow");
    let network = json!({"name": "shared", "networkFirewallPolicyEnforcementOrder": "BEFORE_CLASSIC_FIREWALL"});
    assert_eq!(
        verdict(
            &regional.file("network.json", network.to_string()),
            IGNITION
        ),
        "deny"
    );
}

#[test]
fn the_way_out_needs_a_route_and_a_nat() {
    let out = |rig: &Rig| {
        ["compute", "control-plane"].map(|role| {
            verdict(
                rig,
                &format!("trace --from {role} --to quay.io --protocol https"),
            )
        })
    };
    let nat = json!({"sourceSubnetworkIpRangesToNat": "LIST_OF_SUBNETWORKS", "subnetworks": [{"name": "x/prod-compute", "sourceIpRangesToNat": ["ALL_IP_RANGES"]}]});
    let rig = example("fixed").file(
        "a.json",
        json!([{"name": "r", "network": NETWORK, "nats": [nat]}]).to_string(),
    );
    assert_eq!(out(&rig), ["allow", "deny"]);
    let route = json!([{"name": "d", "network": NETWORK, "destRange": "0.0.0.0/0", "nextHopGateway": "g", "tags": ["ocp-control-plane"]}]);
    assert_eq!(
        out(&example("fixed").file("b.json", route.to_string())),
        ["deny", "allow"]
    );
}

#[test]
fn an_export_outside_a_clusters_folder_binds_by_its_network() {
    let rig = Rig::new()
        .file(
            "prod/install-config.yaml",
            testdata("gcp/broken/install-config.yaml"),
        )
        .file("test/install-config.yaml", working("gcp"))
        .file("network/rules.json", testdata("gcp/broken/firewall.json"));
    let clusters = rig.json("check")["clusters"].clone();
    assert_eq!(
        [&clusters[0]["inputs"], &clusters[1]["inputs"]],
        [&json!(["network/rules.json"]), &json!([])]
    );
    let rig = rig.file("prod/shiftcheck.yaml", "inputs: [../network/rules.json]");
    assert_eq!(rig.run("check prod").code, 1);
}

#[test]
fn hostile_names_stay_text_in_a_proposal() {
    let name = "a'$(id)${x}";
    let rig = edited(
        example("broken"),
        CONFIG,
        "network: shared",
        &format!("network: \"{name}\""),
    )
    .file("firewall.json", "[]");
    assert_has(
        &rig.run("fix --as gcloud").stdout,
        &[r"'--network=a'\''$(id)${x}'"],
    );
    assert_has(&rig.run("fix --as terraform").stdout, &["\"a'$(id)$${x}\""]);
}

#[test]
fn a_rule_for_a_tag_that_the_machines_lack_blocks_ignition() {
    let with = |tag: &str| {
        let machine = format!(
            "apiVersion: machine.openshift.io/v1beta1\nkind: Machine\nmetadata: {{name: prod-x7k2p-master-0, namespace: openshift-machine-api}}\nspec: {{providerSpec: {{value: {{kind: GCPMachineProviderSpec, tags: [ocp-control-plane, {tag}]}}}}}}"
        );
        edited(
            example("fixed"),
            "firewall.json",
            "\"ocp-control-plane\"",
            "\"prod-x7k2p-control-plane\"",
        )
        .file("machine.yaml", machine)
    };
    let gist = [
        "Ignition",
        "targets `prod-x7k2p-control-plane`",
        "control-plane VMs carry",
        "`prod-x7k2p-master`",
    ];
    incident(
        "blocked-flow",
        &gist,
        "",
        with("prod-x7k2p-master"),
        with("prod-x7k2p-control-plane"),
    );
}

#[test]
fn a_public_cluster_needs_the_external_health_check_ranges() {
    let internal_ranges = ["35.191.0.0/16", "130.211.0.0/22"];
    let external_ranges = ["209.85.152.0/22", "209.85.204.0/22"];
    incident(
        "blocked-flow",
        &["209.85.152.0/22 and 209.85.204.0/22"],
        "",
        public_cluster(&internal_ranges),
        public_cluster(&[internal_ranges, external_ranges].concat()),
    );
}

/// The working example, with routes that are open to the internet.
fn public_cluster(health_check_ranges: &[&str]) -> Rig {
    let mut rules = rules();
    for rule in &mut rules {
        if rule["name"] == "ocp-routes" {
            rule["sourceRanges"] = json!(["0.0.0.0/0"]);
        } else if rule["name"] == "ocp-health-checks" {
            rule["sourceRanges"] = json!(health_check_ranges);
        }
    }
    let rig = exported(json!({"firewalls": rules}));
    edited(rig, CONFIG, "publish: Internal", "publish: External")
}

#[test]
fn calico_needs_its_own_ports_between_the_nodes() {
    let calico = || {
        edited(
            example("fixed"),
            CONFIG,
            "networking:",
            "networking:\n  networkType: Calico",
        )
    };
    let added = r#"{"IPProtocol": "4"}, {"IPProtocol": "tcp", "ports": ["179", "5473"]}, {"IPProtocol": "udp""#;
    incident(
        "blocked-flow",
        &["ipip", "tcp 179,5473"],
        "",
        calico(),
        edited(calico(), "firewall.json", r#"{"IPProtocol": "udp""#, added),
    );
}

#[test]
fn a_shared_vpc_must_say_who_creates_the_firewall_rules() {
    let config = testdata("gcp/fixed/install-config.yaml");
    let stated = config.replace(
        "    network: shared",
        "    network: shared\n    firewallRulesManagement: Unmanaged",
    );
    incident(
        "gcp-firewall-owner",
        &["firewallRulesManagement", "host project's rules"],
        "--release 4.21",
        Rig::of(config),
        Rig::of(stated),
    );
}

#[test]
fn a_compact_cluster_needs_no_rules_for_workers() {
    let rig = edited(
        example("fixed"),
        CONFIG,
        "worker\n  replicas: 3",
        "worker\n  replicas: 0",
    );
    assert_eq!(
        edited(rig, "firewall.json", "ocp-worker", "ocp-control-plane").faults(""),
        [""; 0]
    );
}

#[test]
fn googles_own_ranges_do_not_hold_a_registry() {
    let egress = |name, action: &str, range| json!({"name": name, "network": NETWORK, "direction": "EGRESS", "priority": 5 + u8::from(action == "denied"), action: [{"IPProtocol": "all"}], "destinationRanges": [range]});
    let rig = exported(json!([
        egress("apis", "allowed", "199.36.153.8/30"),
        egress("rest", "denied", "0.0.0.0/0")
    ]));
    let to = |host| {
        verdict(
            &rig,
            &format!("trace --from compute --to {host} --protocol https"),
        )
    };
    assert_eq!(
        [to("quay.io"), to("compute.googleapis.com")],
        ["deny", "unknown"]
    );
}

#[test]
fn a_plan_is_applied_to_the_export_beside_it() {
    let change = json!({"type": "google_compute_firewall", "change": {"actions": ["delete"], "before": {"name": "ocp-control-plane"}}});
    let rig = example("fixed").file(
        "plan.json",
        json!({"planned_values": {}, "resource_changes": [change]}).to_string(),
    );
    assert_eq!(
        verdict(
            &rig,
            &IGNITION.replace("control-plane", "api-int.prod.corp.example")
        ),
        "deny"
    );
}

/// The project's working example, with another export.
fn with_export(export: Value) -> Rig {
    Rig::of(testdata("gcp/fixed/install-config.yaml"))
        .file("shiftcheck.yaml", testdata("gcp/shiftcheck.yaml"))
        .file("firewall.json", export.to_string())
}

fn allow(name: &str, sources: &[&str], ports: &[&str], targets: &[&str]) -> Value {
    json!({"name": name, "network": "projects/network-host/global/networks/shared", "sourceRanges": sources, "targetTags": targets,
           "allowed": [{"IPProtocol": "tcp", "ports": ports}, {"IPProtocol": "udp"}]})
}

#[test]
fn health_checks_need_only_googles_present_range_and_only_the_routers_nodes() {
    let with_routers_on = |tag: &str| {
        with_export(json!([
            allow("inside", &["10.0.0.0/8"], &[], &[]),
            allow(
                "api-health",
                &["35.191.0.0/16"],
                &["6443"],
                &["ocp-control-plane"]
            ),
            allow(
                "router-health",
                &["35.191.0.0/16"],
                &["30000-32767"],
                &[tag]
            ),
        ]))
    };
    assert_eq!(with_routers_on("ocp-worker").faults(""), [""; 0]);
    assert_has(
        &with_routers_on("ocp-control-plane").run("check").stdout,
        &["error[blocked-flow]", "35.191.0.0/16 -> compute"],
    );
}

#[test]
fn a_tag_of_another_cluster_in_the_fleet_is_never_suggested() {
    let export = json!([allow(
        "nodes",
        &["10.0.0.0/8"],
        &[],
        &["ocp-control-plane", "ocp-workers"]
    )]);
    let has_near_miss =
        |rig: &Rig| column(&rig.json("check")["findings"], "rule").contains(&"gcp-tag-near-miss");
    let alone = with_export(export);
    assert!(has_near_miss(&alone));
    let neighbour = testdata("gcp/fixed/install-config.yaml")
        .replace("name: prod", "name: test")
        .replace("[ocp-worker]", "[ocp-workers]");
    assert!(!has_near_miss(
        &alone.file("test/install-config.yaml", neighbour)
    ));
}

#[test]
fn a_hierarchical_policy_is_called_by_its_readable_name() {
    let rule = json!({"priority": 1, "direction": "INGRESS", "action": "deny", "match": {"srcIpRanges": ["0.0.0.0/0"], "layer4Configs": [{"ipProtocol": "all"}]}});
    let policy = json!({"name": "123456789012", "displayName": "org-baseline", "type": "HIERARCHY", "rules": [rule]});
    assert_has(
        &with_export(json!({"firewallPolicys": [policy]}))
            .run("check")
            .stdout,
        &["policy `org-baseline`"],
    );
}

#[test]
fn a_terraform_policy_with_rules_has_its_blocks_in_the_singular() {
    let verdict = |target_tags: Value| {
        let conditions = json!({"src_ip_ranges": ["0.0.0.0/0"], "layer4_config": [{"ip_protocol": "tcp", "ports": ["22623"]}]});
        let rule = json!({"priority": 1, "direction": "INGRESS", "action": "allow", "match": [conditions], "target_secure_tag": target_tags});
        let association = json!({"firewall_policy": "guard", "attachment_target": "projects/network-host/global/networks/shared"});
        let resources = json!([
            {"type": "google_compute_network_firewall_policy_with_rules", "values": {"name": "guard", "rule": [rule]}},
            {"type": "google_compute_network_firewall_policy_association", "values": association},
        ]);
        let rig = with_export(json!({"values": {"root_module": {"resources": resources}}}));
        rig.json("trace --from compute --to control-plane --protocol tcp --port 22623")["verdict"]
            .clone()
    };
    assert_eq!(verdict(json!([])), "allow");
    assert_eq!(
        verdict(json!([{"name": "tagValues/1", "state": "EFFECTIVE"}])),
        "unknown"
    );
}
