//! The files of oc-mirror, in the places where repositories keep them.

use crate::rig::{NONE, Rig, assert_has, gap_ids, item_with, testdata, text};

const OUTPUT: &str = "mirror/fixed/working-dir/cluster-resources/idms-oc-mirror.yaml";

fn with_wrong_paths_in(folder: &str) -> Rig {
    let config = testdata("mirror/broken/install-config.yaml");
    Rig::new().file(&format!("{folder}/install-config.yaml"), config)
}

#[test]
fn the_printed_block_mends_the_install_config() {
    let rig = with_wrong_paths_in(".").file("idms.yaml", testdata(OUTPUT));
    let findings = rig.json("check");
    let finding = item_with(&findings["findings"], "rule", "mirror-path-differs");
    let (_, block) = text(&finding["help"]).split_once('\n').unwrap();

    assert_has(&testdata("mirror/fixed/install-config.yaml"), &[block]);
}

#[test]
fn a_sibling_folder_counts_only_while_there_is_one_cluster() {
    let rig = with_wrong_paths_in("a").file("mirror/idms.yaml", testdata(OUTPUT));
    assert_eq!(rig.fault_rules(""), ["mirror-path-differs"]);

    let rig = rig.file(
        "b/install-config.yaml",
        testdata("mirror/broken/install-config.yaml"),
    );
    assert_eq!(rig.faults(""), NONE);
    assert!(gap_ids(&rig.json("check")).contains(&"mirror-without-cluster"));

    let rig = rig.file("b/shiftcheck.yaml", "inputs: [../mirror/idms.yaml]");
    assert_eq!(rig.fault_rules(""), ["mirror-path-differs"]);
}

#[test]
fn a_mirror_set_among_the_manifests_is_evidence_too() {
    let rig = with_wrong_paths_in(".").file("manifests/idms.yaml", testdata(OUTPUT));

    assert!(
        rig.fault_rules("")
            .contains(&"mirror-path-differs".to_owned())
    );
    assert!(gap_ids(&rig.json("check")).contains(&"manifests"));
}

#[test]
fn without_a_cluster_only_an_image_set_can_be_checked() {
    let rig = Rig::new().file("idms.yaml", testdata(OUTPUT));
    let run = rig.run("check");
    run.assert_code(2);
    assert_has(&run.stderr, &["idms.yaml", "install-config"]);

    let rig = rig.file("set.yaml", testdata("mirror/fixed/imageset-config.yaml"));
    rig.run("check").assert_code(0);
    let rig = rig.append("set.yaml", "storageConfig: {}\n");
    assert_eq!(rig.fault_rules(""), ["image-set-refused"]);
}

#[test]
fn a_template_is_named_and_a_broken_image_set_is_an_error() {
    let with_image_set = |body: &str| {
        let image_set = format!("kind: ImageSetConfiguration\nmirror:\n{body}");
        Rig::new()
            .copy_testdata(".", "mirror/fixed")
            .file("set.yaml", image_set)
    };
    let template = with_image_set("{% if release %}\n  platform: {}\n{% endif %}\n");
    assert_eq!(template.faults(""), NONE);
    assert_has(
        &template.run("check").stdout,
        &["set.yaml is an unrendered"],
    );

    with_image_set("  platform: [\n")
        .run("check")
        .assert_code(1);
}

#[test]
fn an_agents_ready_registries_conf_is_named_and_trusted() {
    let registries = "[[registry]]\nlocation = \"quay.io/openshift-release-dev/ocp-release\"\n\
                      mirror-by-digest-only = true\n[[registry.mirror]]\nlocation = \"m.corp/a\"\n";
    let rig = with_wrong_paths_in(".")
        .file("idms.yaml", testdata(OUTPUT))
        .file("mirror/registries.conf", registries);

    let report = rig.run("check --method agent").stdout;
    assert_has(&report, &["mirror/registries.conf"]);
    assert!(!report.contains("mirror-path-differs"), "{report}");
}
