//! AzureFirewallRules objects as manifests.

use super::write_manifests;
use crate::rig::{assert_has, files_below};
use crate::support::day1::cluster_with_egress_rules;

#[test]
fn egress_rules_come_after_their_definition_and_with_a_warning() {
    let rig = cluster_with_egress_rules();

    let output = write_manifests(&rig, "manifests --dir out");

    assert_has(&output, &["only once their controller runs", "not checked"]);

    let mut kinds_by_file_name = Vec::new();
    for name in files_below(&rig.path("out")).keys() {
        let object = rig.yaml(&format!("out/{name}"));
        kinds_by_file_name.push(object["kind"].clone());
    }
    assert_eq!(
        kinds_by_file_name,
        ["CustomResourceDefinition", "AzureFirewallRules"]
    );
}
