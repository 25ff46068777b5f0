//! Azure from the outside: the shared cases, each form of export, the path, and public reports of failed installs.

use serde_json::{Value, json};

use crate::rig::{CONFIG, PROXY, Rig, assert_has, cases, column, incident, testdata, text};

const QUAY: &str = "trace --from compute --to quay.io --protocol https";
const SPOKE: &str = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/spoke/providers/Microsoft.Network";

fn example(name: &str) -> Rig {
    let files = [CONFIG, "groups.json", "policy.json", "network.json"];
    files.into_iter().fold(Rig::new(), |rig, file| {
        rig.file(file, testdata(&format!("azure/{name}/{file}")))
    })
}

pub fn fixed(file: &str) -> Value {
    serde_json::from_str(&testdata(&format!("azure/fixed/{file}"))).unwrap()
}

fn changed(file: &str, change: impl Fn(&mut Value)) -> Rig {
    let mut json = fixed(file);
    change(&mut json);
    example("fixed").file(file, json.to_string())
}

fn push(list: &mut Value, item: Value) {
    list.as_array_mut().unwrap().push(item);
}

fn network_rule(destination: &str, port: &str) -> Value {
    json!({"name": "net", "ruleType": "NetworkRule", "sourceAddresses": ["*"], "ipProtocols": ["TCP"], "destinationAddresses": [destination], "destinationPorts": [port]})
}

fn with_network_rule(action: &str, rule: Value) -> Rig {
    changed("groups.json", |groups| {
        push(
            &mut groups[1]["ruleCollections"],
            json!({"name": "n", "priority": 200, "action": {"type": action}, "rules": [rule]}),
        )
    })
}

#[test]
fn the_shared_cases_agree() {
    for case in cases("azure/cases.json") {
        let flow = &case["flow"];
        let to = flow["host"].as_str().or(flow["ip"].as_str()).unwrap();
        let mut arguments = format!(
            "trace --from {} --to {to} --protocol {} --port {}",
            text(&flow["source_ip"]),
            text(&flow["protocol"]),
            flow["port"]
        );
        arguments.extend(flow["ip"].as_str().map(|ip| format!(" --to-ip {ip}")));
        let report = Rig::new()
            .file("resources.json", case["resources"].to_string())
            .json(&arguments);
        let step = report["steps"]
            .as_array()
            .unwrap()
            .iter()
            .find(|step| step["stage"] == "azure-firewall")
            .unwrap();
        assert_eq!(
            [
                text(&report["verdict"]),
                step["rule"].as_str().unwrap_or("default")
            ],
            [text(&case["verdict"]), text(&case["rule"])],
            "{}",
            case["name"]
        );
    }
}

#[test]
fn the_proposal_turns_the_example_green() {
    let rig = example("broken");
    assert_eq!(
        [
            rig.run("check").code,
            rig.run("fix --as json --output proposal.json").code,
            rig.run("check").code
        ],
        [1, 0, 1]
    );
    assert_eq!(rig.faults(". proposal.json"), [""; 0]);
    assert_eq!(example("fixed").run("check --fail-on unchecked").code, 0);
}

#[test]
fn one_policy_in_five_forms_gives_the_same_verdicts() {
    let az: Value = serde_json::from_str(&testdata("azure/broken/groups.json")).unwrap();
    let each = |convert: &dyn Fn(&Value) -> Value| {
        Value::from_iter(az.as_array().unwrap().iter().map(convert))
    };
    let properties = |group: &Value| json!({"priority": group["priority"], "ruleCollections": group["ruleCollections"]});
    let arm = json!({"value": each(&|group| json!({"id": group["id"], "name": group["name"], "properties": properties(group)}))});
    let resources = each(&|group| {
        let name = format!(
            "[concat(parameters('policy'), '/{}')]",
            text(&group["name"])
        );
        json!({"type": "Microsoft.Network/firewallPolicies/ruleCollectionGroups", "name": name, "properties": properties(group)})
    });
    let template = json!({"$schema": "deploymentTemplate.json#", "parameters": {"policy": {}}, "variables": {"nodes": "10.10.0.0"}, "resources": resources});
    let template = format!(
        "// Exported\n{}",
        template
            .to_string()
            .replace("10.10.0.0/23", "[format('{0}/23', variables('nodes'))]")
    );

    let of_kind = |group: &Value, kind: &str| {
        Vec::from_iter(
            group["ruleCollections"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|each| each["rules"][0]["ruleType"] == kind)
                .cloned(),
        )
    };
    let blocks = |group: &Value, kind: &str| {
        let rule = |rule: &Value| {
            json!({
                "name": rule["name"], "source_addresses": rule["sourceAddresses"], "destination_fqdns": rule["targetFqdns"],
                "destination_addresses": rule["destinationAddresses"], "destination_ports": rule["destinationPorts"],
                "protocols": if kind == "NetworkRule" { rule["ipProtocols"].clone() } else { json!([{"type": "Https", "port": 443}]) },
            })
        };
        let collection = |each: Value| json!({"name": each["name"], "priority": each["priority"], "action": each["action"]["type"], "rule": Value::from_iter(each["rules"].as_array().unwrap().iter().map(rule))});
        Value::from_iter(of_kind(group, kind).into_iter().map(collection))
    };
    let planned = each(&|group| {
        json!({"type": "azurerm_firewall_policy_rule_collection_group", "values": {
            "name": group["name"], "priority": group["priority"],
            "application_rule_collection": blocks(group, "ApplicationRule"), "network_rule_collection": blocks(group, "NetworkRule"),
        }})
    });
    let terraform = json!({"planned_values": {"root_module": {"resources": planned}}});
    let all_of = |kind| [of_kind(&az[0], kind), of_kind(&az[1], kind)].concat();
    let classic = json!({"type": "Microsoft.Network/azureFirewalls", "name": "hub", "applicationRuleCollections": all_of("ApplicationRule"), "networkRuleCollections": all_of("NetworkRule")});

    let verdicts = |export: String| {
        let flows = Rig::of(testdata("azure/broken/install-config.yaml"))
            .file("export.json", export)
            .json("flows")["flows"]
            .clone();
        [
            column(&flows, "verdict").join(" "),
            column(&flows, "rule").join(" "),
        ]
    };
    let expected = verdicts(az.to_string());
    assert_has(&expected[1], &["deny-web", "red-hat"]);
    for export in [
        arm.to_string(),
        template,
        terraform.to_string(),
        classic.to_string(),
    ] {
        assert_eq!(verdicts(export), expected);
    }
}

#[test]
fn rules_that_were_not_exported_never_read_as_a_denial() {
    let parent = changed("policy.json", |policy| {
        policy["basePolicy"] = json!({"id": format!("{SPOKE}/firewallPolicies/parent")})
    });
    let one_group = changed("groups.json", |groups| {
        _ = groups.as_array_mut().unwrap().remove(0)
    });
    let none = Rig::of(testdata("azure/fixed/install-config.yaml"))
        .file("policy.json", fixed("policy.json").to_string());
    for rig in [parent, one_group, none] {
        assert_eq!(rig.json(QUAY)["verdict"], "unknown");
        assert_has(
            &rig.run("check").stdout,
            &["rule-collection-group list", "0 errors"],
        );
    }
}

#[test]
fn a_rule_that_cannot_be_read_is_unknown_and_listed() {
    let rig = with_network_rule("Deny", network_rule("xx.xx.xx.xx", "443"));
    assert_eq!(rig.json(QUAY)["verdict"], "unknown");
    assert!(column(&rig.json("check")["not_checked"], "what").contains(&"unread-rules"));
    assert_eq!(
        with_network_rule("Deny", network_rule("xx.xx.xx.xx", "22")).json(QUAY)["verdict"],
        "allow"
    );
}

#[test]
fn copies_that_differ_are_refused() {
    let run = example("fixed")
        .file("older.json", testdata("azure/broken/groups.json"))
        .run("check");
    assert_eq!(run.code, 2);
    assert_has(&run.stderr, &["different versions of `egress/workloads`"]);
    assert_eq!(
        example("fixed")
            .file("copy.json", fixed("groups.json").to_string())
            .run("check")
            .code,
        0
    );
}

#[test]
fn a_list_of_service_tags_settles_them() {
    let rig = with_network_rule("Deny", network_rule("Sql", "443"));
    let arguments = format!("{QUAY} --to-ip 203.0.113.9");
    assert_eq!(rig.json(&arguments)["verdict"], "unknown");
    let tags = json!({"values": [{"name": "Sql", "properties": {"addressPrefixes": ["198.51.100.0/24"]}}]});
    assert_eq!(
        rig.file("tags.json", tags.to_string()).json(&arguments)["verdict"],
        "allow"
    );
}

#[test]
fn the_nsg_and_the_route_come_before_the_firewall() {
    let guarded = |direction: &str, destination: &str, port: &str| {
        changed("network.json", |network| {
            let id = format!("{SPOKE}/networkSecurityGroups/nodes");
            (0..2)
                .for_each(|i| network[0]["subnets"][i]["networkSecurityGroup"] = json!({"id": id}));
            push(
                network,
                json!({"id": id, "name": "nodes", "securityRules": [{"name": "no", "priority": 100, "access": "Deny", "direction": direction,
            "protocol": "*", "sourceAddressPrefix": "*", "destinationAddressPrefix": destination, "destinationPortRange": port}]}),
            );
        })
    };
    let outbound = guarded("Outbound", "Internet", "*");
    let steps = outbound.json(QUAY)["steps"].clone();
    assert_eq!(
        [column(&steps, "stage"), column(&steps, "verdict")],
        [
            ["azure-nsg", "azure-route", "azure-firewall"],
            ["deny", "allow", "allow"]
        ]
    );
    assert_has(
        &outbound.run("fix --as az").stdout,
        &["No firewall rule overrides an NSG"],
    );
    assert_has(
        &guarded("Inbound", "*", "22623").run("check").stdout,
        &["1 error", "Ignition for every new node"],
    );
    assert_eq!(guarded("Inbound", "*", "3389").faults(""), [""; 0]);

    let routed = |hop: &str| {
        changed("network.json", |network| {
            network[1]["routes"][0]["nextHopType"] = hop.into()
        })
    };
    let verdicts = ["None", "Internet", "VirtualNetworkGateway"]
        .map(|hop| routed(hop).json(&QUAY.replace("quay.io", "example.org"))["verdict"].clone());
    assert_eq!(verdicts, ["deny", "allow", "unknown"]);
}

#[test]
fn behind_a_proxy_the_firewall_sees_the_proxy() {
    let config = format!(
        "{}{PROXY}  noProxy: .corp.example\n",
        testdata("azure/fixed/install-config.yaml")
    );
    let proxied = |rig: Rig, address: &str| {
        rig.file(CONFIG, &config).file(
            "shiftcheck.yaml",
            format!("site: {{addresses: {{proxy.corp.example: [{address}]}}}}"),
        )
    };
    assert_eq!(proxied(example("fixed"), "10.10.1.200").faults(""), [""; 0]);

    let outside = proxied(example("fixed"), "10.9.0.4");
    assert_has(
        &outside.run("check").stdout,
        &["the proxy -> quay.io", "the proxy, tcp 3128"],
    );
    assert_has(
        &outside.run("fix --as az").stdout,
        &[
            "--source-addresses 10.9.0.4/32 --protocols",
            "--destination-ports 3128",
        ],
    );
    outside.run("fix --as json --output proposal.json");
    assert_eq!(outside.faults(". proposal.json"), [""; 0]);

    let only_proxy = example("fixed").file(
        "groups.json",
        fixed("groups.json")
            .to_string()
            .replace("10.10.0.0/23", "10.9.0.4"),
    );
    let findings = proxied(only_proxy, "10.9.0.4").findings("");
    let direct = findings
        .iter()
        .find(|finding| text(&finding["message"]).contains("Azure APIs without the proxy"))
        .unwrap();
    assert_eq!(direct["severity"], "warning");
}

#[test]
fn a_network_deny_kills_the_application_rules_and_no_such_rule_cures_it() {
    let rig = with_network_rule("Deny", network_rule("*", "*"));
    assert_has(
        &rig.run("check").stdout,
        &["warning[dead-rule]", "every network rule comes first"],
    );
    let run = rig.run("fix --as terraform");
    assert_eq!(run.code, 1);
    assert_has(&run.stdout, &["deny with an application rule"]);
}

#[test]
fn allowing_quay_without_its_cdn_hosts_blocks_image_pulls() {
    incident(
        "blocked-flow",
        &["cdn01.quay.io", "cdn06.quay.io"],
        "",
        example("broken"),
        example("fixed"),
    );
}

#[test]
fn a_site_endpoint_must_be_allowed_by_the_firewall() {
    let site = |rig: Rig| {
        rig.file(
            "shiftcheck.yaml",
            "site: {endpoints: [https://images.storage.example]}",
        )
    };
    let allowed = changed("groups.json", |groups| {
        push(
            &mut groups[0]["ruleCollections"][0]["rules"][0]["targetFqdns"],
            "*.storage.example".into(),
        )
    });
    incident(
        "blocked-flow",
        &["site.endpoints", "images.storage.example"],
        "",
        site(example("fixed")),
        site(allowed),
    );
}

#[test]
fn an_endpoint_given_by_address_needs_a_network_rule() {
    let site = |rig: Rig| {
        rig.file(
            "shiftcheck.yaml",
            "site: {endpoints: [https://203.0.113.10]}",
        )
    };
    incident(
        "blocked-flow",
        &["no server name", "network rule"],
        "",
        site(example("fixed")),
        site(with_network_rule(
            "Allow",
            network_rule("203.0.113.10", "443"),
        )),
    );
}

#[test]
fn a_host_that_no_rule_allows_is_stopped_by_the_default_deny() {
    let broken = changed("groups.json", |groups| {
        groups[1]["ruleCollections"].as_array_mut().unwrap().pop();
        groups[0]["ruleCollections"][0]["rules"]
            .as_array_mut()
            .unwrap()
            .pop();
    });
    incident(
        "blocked-flow",
        &["default deny", "registry.redhat.io", "allow-list for 4.22"],
        "",
        broken,
        example("fixed"),
    );
}

#[test]
fn a_flow_that_may_pass_is_opened_too() {
    let rule = json!({"name": "updates", "ruleType": "ApplicationRule", "sourceAddresses": ["*"],
        "protocols": [{"protocolType": "Https", "port": 443}], "fqdnTags": ["WindowsUpdate"]});
    let mut groups: Value = serde_json::from_str(&testdata("azure/broken/groups.json")).unwrap();
    push(&mut groups[0]["ruleCollections"][0]["rules"], rule);
    let rig = example("broken").file("groups.json", groups.to_string());
    let proposal = rig.run("fix --as json").stdout;
    let rig = rig.file("proposal.json", proposal);
    let flows = rig.json("flows . proposal.json");
    let mut needed = flows["flows"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|flow| flow["need"] != "optional");
    assert_eq!(needed.find(|flow| flow["verdict"] != "allow"), None);
}

#[test]
fn rules_that_are_known_to_be_missing_give_no_denial() {
    let group = json!({"type": "Microsoft.Network/firewallPolicies/ruleCollectionGroups", "name": "p/a",
        "properties": {"priority": 200, "ruleCollections": []}});
    let expression =
        json!({"type": group["type"], "name": "p/b", "properties": "[parameters('rules')]"});
    let linked = json!({"type": "Microsoft.Resources/deployments", "name": "more", "properties": {"templateLink": {}}});
    for (other, verdict) in [
        (expression, "unknown"),
        (linked, "unknown"),
        (json!({"type": "x"}), "deny"),
    ] {
        let template = json!({"contentVersion": "1.0.0.0", "resources": [group, other]});
        let rig = Rig::new().file("template.json", template.to_string());
        assert_eq!(
            rig.json("trace --from 10.0.1.4 --to quay.io --protocol https")["verdict"],
            verdict
        );
    }
}

#[test]
fn only_its_own_tag_blocks_a_platform_address() {
    for (destination, verdict) in [("AzurePlatformDNS", "deny"), ("*", "allow")] {
        let rule = json!({"name": "no", "priority": 100, "direction": "Outbound", "access": "Deny", "protocol": "*",
            "sourceAddressPrefix": "*", "destinationAddressPrefix": destination, "destinationPortRange": "*"});
        let rig = Rig::new().file(
            "nsg.json",
            json!({"name": "n", "securityRules": [rule]}).to_string(),
        );
        assert_eq!(
            rig.json("trace --from 10.0.1.4 --to 168.63.129.16 --protocol udp --port 53")["verdict"],
            verdict
        );
    }
}

/// The message and the help of each `blocked-flow` error.
fn blocked(rig: &Rig) -> Vec<String> {
    let errors = rig
        .findings("")
        .into_iter()
        .filter(|each| each["rule"] == "blocked-flow" && each["severity"] == "error");
    errors
        .map(|finding| format!("{}\n{}", text(&finding["message"]), text(&finding["help"])))
        .collect()
}

#[test]
fn a_policy_that_an_export_shows_to_have_no_groups_denies_everything() {
    let cluster = || Rig::of(testdata("azure/fixed/install-config.yaml"));
    let policy = |groups: Value| {
        let mut policy = fixed("policy.json");
        policy["ruleCollectionGroups"] = groups;
        policy.to_string()
    };
    for rig in [
        cluster().file("policy.json", policy(json!([]))),
        cluster()
            .file("policy.json", policy(Value::Null))
            .file("groups.json", "[]\n"),
        cluster().file("rule-collection-groups.json", r#"{"value": []}"#),
    ] {
        assert_has(&blocked(&rig).concat(), &["default deny", "quay.io"]);
        assert_has(
            &rig.run("fix --as az").stdout,
            &["rule-collection-group create"],
        );
        assert_eq!(rig.run("fix --as json -o proposal.json").code, 0);
        assert_eq!(rig.run("check . proposal.json").code, 0);
    }

    assert_has(
        &blocked(&cluster().file("groups.json", "[]")).concat(),
        &["groups.json is an empty list"],
    );

    let in_terraform = json!({"type": "azurerm_firewall_policy", "values": {"name": "egress", "rule_collection_groups": []}});
    for rig in [
        cluster()
            .file("policy.json", policy(Value::Null))
            .file("ip-groups.json", "[]"),
        cluster()
            .file("ad-groups.json", "[]")
            .file("parent-groups.json", "[]")
            .file("ansible/collections.yml", "[]"),
        example("fixed").file("groups.json", "[]"),
        cluster().file(
            "state.json",
            json!({"values": {"root_module": {"resources": [in_terraform]}}}).to_string(),
        ),
    ] {
        assert_eq!(blocked(&rig), [""; 0]);
        assert_has(&rig.run("check").stdout, &["rule-collection-group list"]);
    }
}

/// Both subnets get an NSG that admits `source` from `source_ports`, and denies all other inbound traffic.
fn with_nsg_that_admits(source: &[&str], source_ports: &str) -> Rig {
    changed("network.json", |network| {
        let id = format!("{SPOKE}/networkSecurityGroups/nodes");
        for subnet in network[0]["subnets"].as_array_mut().unwrap() {
            subnet["networkSecurityGroup"] = json!({"id": id});
        }
        let rule = |name: &str, priority: usize, access: &str, source: &str| {
            json!({"name": name, "priority": priority, "direction": "Inbound", "access": access, "protocol": "*", "sourceAddressPrefix": source,
                   "sourcePortRange": source_ports, "destinationAddressPrefix": "*", "destinationPortRange": "*"})
        };
        let allows = source
            .iter()
            .enumerate()
            .map(|(i, source)| rule(&format!("admit-{i}"), 100 + i, "Allow", source));
        let rules = Vec::from_iter(allows.chain([rule("deny-rest", 4000, "Deny", "*")]));
        push(
            network,
            json!({"id": id, "name": "nodes", "securityRules": rules}),
        );
    })
}

#[test]
fn an_nsg_must_admit_the_balancers_probes() {
    for source_ports in ["*", "0-65535", "1-65535"] {
        let said = blocked(&with_nsg_that_admits(&["10.0.0.0/8"], source_ports)).concat();
        assert_has(
            &said,
            &[
                "load balancer probes, tcp 6443,22623: 168.63.129.16",
                "`AzureLoadBalancer`",
            ],
        );
    }
    assert_eq!(
        blocked(&with_nsg_that_admits(&["10.0.0.0/8"], "1024-65535")),
        [""; 0]
    );
    assert_eq!(
        blocked(&with_nsg_that_admits(
            &["10.0.0.0/8", "AzureLoadBalancer"],
            "*"
        )),
        [""; 0]
    );
    let flows = with_nsg_that_admits(&["VirtualNetwork"], "*")
        .run("flows --format csv")
        .stdout;
    let probes = Vec::from_iter(flows.lines().filter(|line| line.contains("168.63.129.16")));
    assert!(
        !probes.is_empty() && probes.iter().all(|line| line.contains(",allow,")),
        "{probes:?}"
    );
}

#[test]
fn a_next_hop_needs_a_connected_peering() {
    let with = |peerings: Value| {
        changed("network.json", |network| {
            network[0]["virtualNetworkPeerings"] = peerings.clone()
        })
    };
    let to = |range: &str, state: &str| json!([{"name": "to-hub", "peeringState": state, "remoteAddressSpace": {"addressPrefixes": [range]}}]);
    for (peerings, cause) in [
        (
            to("10.0.0.0/24", "Disconnected"),
            "Disconnected peering `to-hub`",
        ),
        (
            to("10.0.0.0/24", "Initiated"),
            "(Initiated) peering `to-hub`",
        ),
        (
            to("10.5.0.0/24", "Connected"),
            "missing peering to 10.0.0.4",
        ),
        (json!([]), "missing peering to 10.0.0.4"),
    ] {
        let rig = with(peerings);
        assert!(
            matches!(blocked(&rig).as_slice(), [only] if only.contains(cause) && only.contains("quay.io")),
            "{cause}"
        );
        assert_eq!(rig.run("fix --as az").code, 1);
    }
    for peerings in [
        to("10.0.0.0/24", "Connected"),
        json!([{"name": "to-hub", "peeringState": "Connected"}]),
        Value::Null,
    ] {
        assert_eq!(blocked(&with(peerings)), [""; 0]);
    }
}

#[test]
fn a_public_clusters_subnets_need_an_nsg() {
    let vnet = json!({"id": format!("{SPOKE}/virtualNetworks/prod"), "name": "prod", "virtualNetworkPeerings": [],
        "subnets": [{"name": "control-plane", "addressPrefix": "10.10.0.0/24"}, {"name": "compute", "addressPrefix": "10.10.1.0/24"}]});
    let private = testdata("azure/fixed/install-config.yaml");
    let public = private.replace("publish: Internal", "publish: External");
    let rig = Rig::of(public).file("vnet.json", vnet.to_string());
    assert_has(
        &blocked(&rig).concat(),
        &["missing NSG", "tcp 6443", "tcp 443"],
    );
    assert_has(&rig.run("fix --as az").stderr, &["attach an NSG"]);
    assert_eq!(
        blocked(&Rig::of(private).file("vnet.json", vnet.to_string())),
        [""; 0]
    );
}

#[test]
fn terraform_may_fill_an_ip_group_one_range_at_a_time() {
    let group = format!("{SPOKE}/ipGroups/nodes");
    let rule = json!({"name": "all", "source_ip_groups": [group], "protocols": [{"type": "Https", "port": 443}], "destination_fqdns": ["*"]});
    let collection = json!({"name": "web", "priority": 100, "action": "Allow", "rule": [rule]});
    let verdict = |member_of: &str| {
        let resources = json!([
            {"type": "azurerm_ip_group", "values": {"id": group, "cidrs": []}},
            {"type": "azurerm_ip_group_cidr", "values": {"ip_group_id": member_of, "cidr": "10.10.0.0/23"}},
            {"type": "azurerm_firewall_policy_rule_collection_group", "values": {"name": "g", "priority": 100, "application_rule_collection": [collection]}},
        ]);
        let state = json!({"values": {"root_module": {"resources": resources}}});
        Rig::of(testdata("azure/fixed/install-config.yaml"))
            .file("state.json", state.to_string())
            .json(QUAY)["verdict"]
            .clone()
    };
    assert_eq!(verdict(&group), "allow");
    assert_eq!(verdict(&group.replace("nodes", "others")), "deny");
}
