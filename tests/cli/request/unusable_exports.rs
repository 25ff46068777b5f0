//! An export that cannot be used is never taken for no export.

use super::{ASSUMPTION, config_alone};
use crate::rig::{CONFIG, Rig, assert_has, assert_lacks, testdata};

const FORMS: [&str; 4] = ["markdown", "csv", "terraform", "json"];

#[track_caller]
fn assert_nothing_is_assumed(rig: &Rig, paths: &str, file: &str) {
    for form in FORMS {
        let run = rig.run(&format!("fix {paths} --as {form}"));

        run.assert_code(2);
        assert_eq!(run.stdout, "");
        assert_has(&run.stderr, &[file]);
    }
}

fn cut_short(export: &str) -> String {
    let whole = testdata(export);
    whole[..whole.len() / 2].to_owned()
}

#[test]
fn an_export_that_is_cut_short_stops_the_request() {
    let exports = [
        ("gcp", "firewall.json"),
        ("azure", "groups.json"),
        ("aws", "network-acls.json"),
    ];
    for (cloud, file) in exports {
        let rig = config_alone(cloud).file(file, cut_short(&format!("{cloud}/fixed/{file}")));

        assert_nothing_is_assumed(&rig, ".", file);
    }
}

#[test]
fn so_does_one_that_lies_in_another_folder() {
    let rig = Rig::new()
        .file(
            "prod/install-config.yaml",
            testdata("gcp/fixed/install-config.yaml"),
        )
        .file(
            "network/firewall.json",
            cut_short("gcp/fixed/firewall.json"),
        );

    assert_nothing_is_assumed(&rig, ".", "network/firewall.json");
}

#[test]
fn so_does_a_named_file_that_is_missing() {
    let paths = format!("{CONFIG} firewall.json");

    assert_nothing_is_assumed(&config_alone("gcp"), &paths, "firewall.json");
}

#[test]
fn rules_in_source_code_stop_it_until_the_install_config_alone_is_named() {
    let source = "resource \"google_compute_firewall\" \"a\" {\n  name = \"a\"\n}\n";
    let rig = config_alone("gcp").file("firewall.tf", source);

    assert_nothing_is_assumed(&rig, ".", "firewall.tf");
    let run = rig.run(&format!("fix {CONFIG} --as markdown"));
    assert_has(&run.stdout, &[ASSUMPTION]);
}

#[test]
fn a_policy_without_its_groups_is_not_taken_for_an_empty_one() {
    let rig = config_alone("azure").file("policy.json", testdata("azure/fixed/policy.json"));

    assert_nothing_is_assumed(&rig, ".", "the policy `egress`");
}

#[test]
fn an_export_of_another_network_is_named_beside_the_assumption() {
    let other = testdata("gcp/fixed/firewall.json").replace("networks/shared", "networks/other");
    let rig = config_alone("gcp").file("firewall.json", other);

    for form in FORMS {
        let output = rig.run(&format!("fix --as {form}")).output();

        assert_has(&output, &[ASSUMPTION, "were found in firewall.json"]);
    }
}

#[test]
fn one_clusters_broken_export_does_not_stop_the_others() {
    let config = testdata("gcp/fixed/install-config.yaml");
    let rig = Rig::new()
        .file("a/install-config.yaml", &config)
        .file("a/firewall.json", cut_short("gcp/fixed/firewall.json"))
        .file("b/install-config.yaml", &config);

    let run = rig.run("fix --as csv");

    run.assert_code(2);
    assert_has(&run.stdout, &["b/install-config.yaml"]);
    assert_has(
        &run.stdout,
        &["a/install-config.yaml,,,,,,,,,,,no request,"],
    );
    assert_eq!(run.stdout.matches("\na/install-config.yaml").count(), 1);
}

#[test]
fn a_cluster_that_gets_no_request_is_in_the_output_and_in_the_exit_code() {
    let config = testdata("gcp/fixed/install-config.yaml");
    let source = "resource \"google_compute_firewall\" \"a\" {\n  name = \"a\"\n}\n";
    let rig = Rig::new()
        .file("a/install-config.yaml", &config)
        .file("b/install-config.yaml", &config)
        .file("b/main.tf", source);

    for form in ["markdown", "csv", "terraform", "json", "gcloud"] {
        let run = rig.run(&format!("fix --as {form}"));

        run.assert_code(2);
        assert_has(
            &run.stdout,
            &["b/install-config.yaml", "terraform plan", "22623"],
        );
        assert_lacks(&run.output(), &["export them again"]);
    }
}
