//! Network tags that almost match a rule.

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
