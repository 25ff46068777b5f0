//! Many clusters in one tree, and the policy that is laid over them.

use crate::rig::{Rig, assert_has, column, testdata, working};

fn clusters(rig: &Rig, arguments: &str) -> Vec<String> {
    column(&rig.json(&format!("check {arguments}"))["clusters"], "id")
        .into_iter()
        .map(str::to_owned)
        .collect()
}

#[test]
fn a_bad_cluster_stops_no_other_and_the_table_has_them_all() {
    let rig = Rig::new()
        .file("a/install-config.yaml", working("none"))
        .file(
            "b/install-config.yaml",
            testdata("proxy/broken/install-config.yaml"),
        )
        .file("c/install-config.yaml", "a: [")
        .file("d/install-config.yaml", working("none"))
        .file("d/shiftcheck.yaml", "relaese: 4.19\n");
    let run = rig.run("check");
    let rows = run
        .stdout
        .lines()
        .skip_while(|line| !line.contains("CLUSTER"))
        .skip(1)
        .take(4);
    assert_eq!(
        Vec::from_iter(rows.map(|row| row.split(' ').next_back().unwrap())),
        ["passed", "FAILED", "READ", "READ"]
    );
    assert_eq!(run.code, 2);
    assert_has(
        &rig.run("check --format junit").stdout,
        &["<error message=\"d/shiftcheck.yaml"],
    );
}

#[test]
fn gitignore_is_honoured_but_hides_no_install_config() {
    let rig = Rig::new()
        .file(".gitignore", "install-config.yaml\nbuild/\n*.json\n")
        .file("a/install-config.yaml", working("none"))
        .file("a/firewall.json", "{ cut")
        .file("build/b/install-config.yaml", working("none"));
    assert_eq!(
        (clusters(&rig, ""), rig.faults("")),
        (vec!["a/install-config.yaml".to_owned()], vec![])
    );
    assert_has(
        &rig.run("check").stdout,
        &["build/b/install-config.yaml", ".gitignore"],
    );
    assert_eq!(clusters(&rig, "build"), ["build/b/install-config.yaml"]);
    let rig = rig
        .file(".gitignore", "*.secret.yaml\n*.json\n")
        .file("a/install-config.secret.yaml", working("none"));
    assert_eq!(clusters(&rig, "a").len(), 2);
}

#[test]
fn a_loop_of_links_ends() {
    let rig = Rig::new().file("a/install-config.yaml", working("none"));
    std::os::unix::fs::symlink(rig.path(""), rig.path("a/up")).unwrap();
    assert_eq!(clusters(&rig, ""), ["a/install-config.yaml"]);
}

#[test]
fn a_severity_is_changed_for_the_folders_below() {
    let doubtful = working("none") + "fisp: true\n";
    let rig = Rig::new()
        .file("dev/install-config.yaml", &doubtful)
        .file("prod/install-config.yaml", &doubtful);
    let rig = rig.file("prod/shiftcheck.yaml", "severity: {unknown-key: error}\n");
    assert_eq!(
        [rig.run("check dev").code, rig.run("check prod").code],
        [0, 1]
    );
}

#[test]
fn a_template_is_one_error_or_else_checked_around_its_placeholders() {
    let template = working("gcp")
        .replace("name: prod", "name: {{ name }}")
        .replace("192.168.10.0/24", "${CIDR}")
        + "fisp: true\n";
    let rig = Rig::of(template).file(
        "other/install-config.yaml.j2",
        format!("{{% if a %}}\n{}{{% endif %}}\n", working("none")),
    );
    assert_eq!(
        rig.faults(""),
        [
            "unrendered-placeholder@3",
            "unknown-key@19",
            "malformed-file@1"
        ]
    );
    assert_eq!(rig.faults("--templates"), ["unknown-key@19"]);
    let run = rig.run("check --templates");
    assert_eq!(run.code, 0);
    assert_has(
        &run.stdout,
        &[
            "`metadata.name` is a placeholder",
            "cidr` is a placeholder",
            "all of other/install-config.yaml.j2",
        ],
    );
}

#[test]
fn the_wrapper_gates_the_installer() {
    let script = crate::rig::repository("examples/ci/openshift-install");
    let rig = Rig::new()
        .folder("bad", "proxy/broken")
        .folder("good", "proxy/fixed");
    let path = format!(
        "{}:/usr/bin:/bin",
        std::path::Path::new(env!("CARGO_BIN_EXE_shiftcheck"))
            .parent()
            .unwrap()
            .display()
    );
    let started = |arguments: &str| {
        let output = rig
            .command(&format!("{} {arguments}", script.display()))
            .env_clear()
            .env("PATH", &path)
            .env("INSTALLER", "echo")
            .output()
            .unwrap();
        String::from_utf8(output.stdout)
            .unwrap()
            .ends_with(&format!("{arguments}\n"))
    };
    let all = [
        "create cluster --dir good",
        "--dir=bad create cluster",
        "create --dir bad manifests",
        "destroy cluster --dir bad",
    ];
    assert_eq!(all.map(started), [true, false, false, true]);
}

#[test]
fn a_placeholder_anywhere_causes_nothing_else() {
    let cases = [
        ("gcp", "[ocp-worker]", "[${TAG}]"),
        ("gcp", "Internal", "$PUBLISH"),
        ("gcp", "name: prod", "name: {{ env }}-ocp"),
        ("gcp", "ZXhhbXBsZTpleGFtcGxl", "${AUTH}"),
        ("azure", "10.10.0.0/23", "${CIDR}"),
        ("azure", "spoke", "{{ $.Values.group }}"),
    ];
    for (cloud, value, placeholder) in cases {
        let rig = Rig::new()
            .folder(".", &format!("{cloud}/fixed"))
            .file("shiftcheck.yaml", testdata("gcp/shiftcheck.yaml"));
        let template = rig.read("install-config.yaml").replace(value, placeholder);
        let rig = rig.file("install-config.yaml", template);
        assert_eq!(
            Vec::from_iter(
                rig.faults("")
                    .iter()
                    .map(|fault| fault.split('@').next().unwrap())
            ),
            ["unrendered-placeholder"],
            "{placeholder}"
        );
        assert_eq!(
            (
                rig.faults("--templates").len(),
                clusters(&rig, "--templates").len()
            ),
            (0, 1),
            "{placeholder}"
        );
    }
    let misindented = working("gcp")
        .replace("prod-project", "${PROJECT}")
        .replace("baseDomain", "   baseDomain");
    assert_eq!(Rig::of(misindented).run("check --templates").code, 1);
}

#[test]
fn an_ignore_entry_is_not_stale_for_a_part_of_the_fleet() {
    let rig = Rig::new()
        .file("a/install-config.yaml", working("none"))
        .file(
            "shiftcheck.yaml",
            "ignore: [{rule: unknown-key, reason: b needs it}]\n",
        );
    assert_eq!(
        ["a", "."].map(|path| rig
            .run(&format!("check {path}"))
            .stdout
            .contains("stale-ignore")),
        [false, true]
    );
}
