//! AzureFirewallRules: what the controller would send, and what then happens to a node's traffic.

use serde_json::json;

use crate::rig::{Rig, assert_has, testdata, text};

fn example() -> String {
    testdata("azure/egress-rules/rules.yaml")
}

fn verdict(rules: &str, labels: &str, protocol: &str) -> String {
    let report = Rig::new().file("rules.yaml", rules).json(&format!(
        "trace --from-labels {labels} --to deb.debian.org --protocol {protocol} --port 80"
    ));
    text(&report["verdict"]).to_owned()
}

#[test]
fn compile_prints_what_is_sent_and_not_what_was_meant() {
    let settings = "azure: {policy: /subscriptions/s/resourceGroups/g/providers/Microsoft.Network/firewallPolicies/p, controllerGroup: {name: ours, priority: 450}}";
    let run = Rig::new()
        .file("rules.yaml", example())
        .file("shiftcheck.yaml", settings)
        .run("compile");
    let group: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    let rule = &group["properties"]["ruleCollections"][0]["rules"][0];
    assert_eq!(
        [&group["name"], &group["properties"]["priority"]],
        [&json!("ours"), &json!(450)]
    );
    assert_eq!(
        rule["protocols"],
        json!([{"protocolType": "Https", "port": 80}])
    );
    assert_eq!(
        rule["sourceIpGroups"],
        json!([
            "/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/ipGroups/IPGroup-node-poolbuild"
        ])
    );
    assert_has(&run.stderr, &["crd-protocol"]);
}

#[test]
fn a_crash_sends_nothing() {
    let crashing = example().replace("http:80", "HTTP");
    let run = Rig::new().file("rules.yaml", &crashing).run("compile");
    assert_eq!((run.code, run.stdout.as_str()), (1, ""));
    assert_eq!(verdict(&crashing, "pool=build", "http"), "unknown");
}

#[test]
fn any_one_label_selects_a_node() {
    assert_eq!(
        [
            verdict(&example(), "pool=build", "http"),
            verdict(&example(), "pool=build", "https")
        ],
        ["deny", "allow"]
    );
    let mended = example()
        .replace("http:80", "HTTP:80")
        .replace("- pool: build", "- {pool: build, zone: a}");
    assert_eq!(
        ["zone=a", "x=y,pool=build", "pool=web"].map(|labels| verdict(&mended, labels, "http")),
        ["allow", "allow", "deny"]
    );
    let run = Rig::new()
        .file("rules.yaml", mended)
        .run("trace --from-labels pool=web --to a.io --protocol https");
    assert_has(&run.stdout, &["other groups were not seen"]);
}

#[test]
fn entries_of_one_name_share_the_last_selector() {
    let second = example()
        .replace("build-nodes", "web-nodes")
        .replace("pool: build", "pool: web")
        .replace("debian", "other");
    let both = format!("{}---\n{second}", example());
    assert_eq!(
        ["pool=build", "pool=web"].map(|labels| verdict(&both, labels, "https")),
        ["deny", "allow"]
    );
}

#[test]
fn they_cannot_open_the_firewall_for_an_install() {
    let rules = example()
        .replace("http:80", "HTTPS:443")
        .replace("deb.debian.org", "'*'");
    let rig = Rig::of(testdata("azure/fixed/install-config.yaml")).file("rules.yaml", rules);
    let run = rig.file("groups.json", "[]").run("check");
    assert_eq!(run.code, 1);
    assert_has(&run.stdout, &["the bootstrap VM never becomes a node"]);
}

#[test]
fn with_no_policy_they_leave_the_installs_flows_unchecked() {
    let rig = Rig::of(testdata("azure/fixed/install-config.yaml")).file("rules.yaml", example());
    let report = rig.json("check");
    assert_eq!(report["summary"]["errors"], 0);
    let not_checked = crate::rig::column(&report["not_checked"], "what");
    assert!(not_checked.contains(&"azure-firewall") && not_checked.contains(&"azure-other-groups"));
    assert!(!crate::rig::column(&rig.json("flows")["flows"], "verdict").contains(&"deny"));
}
