//! Install-configs that still have placeholders in them, with and without `--templates`.

use crate::rig::{CONFIG, NONE, Rig, SETTINGS, assert_has, testdata, working_config};

/// The first template has two placeholders and a typo. The second is not YAML until it is rendered.
fn two_templates() -> Rig {
    let jinja_template = format!("{{% if a %}}\n{}{{% endif %}}\n", working_config("none"));
    Rig::with_config(working_config("gcp") + "fisp: true\n")
        .edit(CONFIG, "name: prod", "name: {{ name }}")
        .edit(CONFIG, "192.168.10.0/24", "${CIDR}")
        .file("other/install-config.yaml.j2", jinja_template)
}

#[test]
fn a_template_is_one_error_however_many_placeholders_it_has() {
    let expected = [
        "unrendered-placeholder@3",
        "unknown-key@19",
        "malformed-file@1",
    ];

    assert_eq!(two_templates().faults(""), expected);
}

#[test]
fn with_the_flag_a_template_is_checked_around_its_placeholders() {
    let rig = two_templates();

    let run = rig.run("check --templates");

    run.assert_code(0);
    let gaps = [
        "`metadata.name` is a placeholder",
        "cidr` is a placeholder",
        "all of other/install-config.yaml.j2",
    ];
    assert_has(&run.stdout, &gaps);
    assert_eq!(rig.faults("--templates"), ["unknown-key@19"]);
}

/// Puts `placeholder` in the place of `value` in the working cluster of `cloud`.
#[track_caller]
fn assert_causes_no_other_finding(cloud: &str, value: &str, placeholder: &str) {
    let rig = Rig::new()
        .copy_testdata(".", &format!("{cloud}/fixed"))
        .file(SETTINGS, testdata("gcp/shiftcheck.yaml"))
        .edit(CONFIG, value, placeholder);

    assert_eq!(rig.fault_rules(""), ["unrendered-placeholder"]);
    assert_eq!(rig.faults("--templates"), NONE);
    assert_eq!(rig.cluster_ids("--templates"), [CONFIG]);
}

#[test]
fn a_placeholder_in_a_gcp_cluster_causes_no_other_finding() {
    assert_causes_no_other_finding("gcp", "[ocp-worker]", "[${TAG}]");
    assert_causes_no_other_finding("gcp", "Internal", "$PUBLISH");
    assert_causes_no_other_finding("gcp", "name: prod", "name: {{ env }}-ocp");
    assert_causes_no_other_finding("gcp", "ZXhhbXBsZTpleGFtcGxl", "${AUTH}");
}

#[test]
fn a_placeholder_in_an_azure_cluster_causes_no_other_finding() {
    assert_causes_no_other_finding("azure", "10.10.0.0/23", "${CIDR}");
    assert_causes_no_other_finding("azure", "spoke", "{{ $.Values.group }}");
}

#[test]
fn a_placeholder_does_not_excuse_wrong_indentation() {
    let rig = Rig::with_config(working_config("gcp"))
        .edit(CONFIG, "prod-project", "${PROJECT}")
        .edit(CONFIG, "baseDomain", "   baseDomain");

    rig.run("check --templates").assert_code(1);
}
