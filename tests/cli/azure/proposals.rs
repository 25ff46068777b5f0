//! The rules that `fix` proposes for the firewall.

use serde_json::json;

use super::{broken_cluster, cluster_with_network_rule};
use crate::rig::{NONE, assert_has, items, items_mut, testdata_json};
use crate::support::azure::GROUPS;

#[test]
fn the_proposal_repairs_the_broken_cluster_once_it_is_named_as_an_input() {
    let rig = broken_cluster();
    rig.run("check").assert_code(1);

    rig.run("fix --as json --output proposal.json")
        .assert_code(0);

    // A proposal that merely lies in the folder has not been applied.
    rig.run("check").assert_code(1);
    assert_eq!(rig.faults(". proposal.json"), NONE);
}

#[test]
fn a_flow_with_an_unknown_verdict_is_opened_too() {
    // The hosts behind an FQDN tag are not known, so this rule may or may not allow any host.
    let rule = json!({
        "name": "updates",
        "ruleType": "ApplicationRule",
        "sourceAddresses": ["*"],
        "protocols": [{"protocolType": "Https", "port": 443}],
        "fqdnTags": ["WindowsUpdate"],
    });
    let mut groups = testdata_json("azure/broken/groups.json");
    items_mut(&mut groups[0]["ruleCollections"][0]["rules"]).push(rule);
    let rig = broken_cluster().file(GROUPS, groups.to_string());

    let proposal = rig.run("fix --as json").stdout;
    let rig = rig.file("proposal.json", proposal);
    let report = rig.json("flows . proposal.json");

    let flows = items(&report["flows"]);
    assert!(!flows.is_empty());
    for flow in flows {
        if flow["need"] != "optional" {
            assert_eq!(flow["verdict"], "allow", "{flow:#}");
        }
    }
}

#[test]
fn no_application_rule_can_override_a_network_rule_that_denies() {
    let run = cluster_with_network_rule("Deny", "*", "*").run("fix --as terraform");

    run.assert_code(1);
    assert_has(&run.stdout, &["deny with an application rule"]);
}
