//! YAML is read as Go reads it, where that differs from YAML 1.2.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::rig::{CONFIG, NONE, Rig, assert_has, message_and_help, working_config};
use crate::support::day1::install_directory;

// The verdicts in both tables were measured with sigs.k8s.io/yaml 1.3.0, on go-yaml 2.4.0.

const GO_REFUSES: &[&str] = &[
    "a: b\n\t\nc: d\n",
    "a: b\r\n\t\r\nc: d\r\n",
    "a: b\n\t# comment\nc: d\n",
    "a: b\n\tc: d\n",
    "a: b\n\t",
    "a: 'b'\n  \t\nc: d\n",
    "a: b # comment\n  \t\nc: d\n",
    "a: []\n  \t\nc: d\n",
    "a:\n  \t\n  b: c\n",
    "a:\n  \tb: c\n",
    "a:\n  b: c\n  \t\n",
    "a:\n-\tb\n",
    "a:\n- \tb: c\n",
    "a:\n-\t\n  b: c\n",
    "a: b\n\tc\n",
    "a: [b,\n\tc\n\t]\n",
    "a: |\n  \tb\n",
    "a: |\n  b\n\t\n  c\n",
    "a: |\n  b\n \t\nc: d\n",
];

const GO_ACCEPTS: &[&str] = &[
    "a:\tb\n",
    "a\t: b\t\n",
    "a: b\t# comment\t\n",
    "a: 'b'\t# comment\n",
    "a:\t\n  b: c\n",
    "a: b\n \t\nc: d\n",
    "a: b\r\n \t# comment\r\nc: d\r\n",
    "a: b\n \tc\n",
    "a: 'b\n\tc'\n",
    "a: \"b\\\"\n\t\nc\"\n",
    "a: [\n\t'b',\n\t\n\t'c'\n]\n",
    "a: {\n\t\"b\":\t\"c\"\n}\n",
    "a: |\t\n  b\n  \tc\n  \t\n  -\td\n",
    "a: |2\n  \tb\n",
    "a: b\n---\t\n",
    "a: b\n---\n\t\n",
    "a: \"b\"# comment\n",
    "a: 'b'#it's é\nc: 'd'#\n",
    "a: [b]#comment\n",
    "a: {b: c}#comment\n",
    "a: [#comment\n  b,#comment\n  c]\n",
    "a: |-#comment\n  b\n",
    "a:\n  b: 'c\nd'\n",
    "a:\n  b: {\"c\":\n\"d\"\n}\n",
];

const MANIFEST: &str = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: ours\n";

/// Whether the installer is said to refuse `text` at the end of an install-config, and at the end
/// of a manifest.
fn refusals(text: &str) -> Vec<String> {
    let config = Rig::with_config(working_config("none") + text);
    let manifest =
        install_directory().file("install/openshift/a.yaml", format!("{MANIFEST}{text}"));
    let mut refusals = Vec::new();
    for finding in [config.findings("."), manifest.findings("install")].concat() {
        let message = message_and_help(&finding);
        if message.contains("cannot be read") {
            assert_eq!(finding["installer_rejects"], true, "{text:?}");
            refusals.push(message);
        }
    }
    refusals
}

fn config_with_tab() -> String {
    working_config("none").replace("platform:", "\t\nplatform:")
}

#[test]
fn a_tab_that_go_refuses_is_named() {
    for text in GO_REFUSES {
        let refusals = refusals(text);
        assert_eq!(refusals.len(), 2, "{text:?}");
        for message in refusals {
            assert_has(&message, &["a tab", "(after `a", "with spaces"]);
        }
    }
}

#[test]
fn what_go_accepts_is_read() {
    for text in GO_ACCEPTS {
        assert_eq!(refusals(text), NONE, "{text:?}");
    }
}

#[test]
fn one_finding_names_the_key_and_every_line_with_a_tab() {
    let rig = Rig::with_config(config_with_tab() + "\t# the end\n");
    assert_has(
        &rig.run("check").output(),
        &["`networking.machineNetwork[0].cidr`", "lines 14 and 18"],
    );
}

#[test]
fn any_syntax_error_names_the_nearest_key() {
    let rig = Rig::with_config(working_config("none") + "proxy:\n  noProxy: *\n");
    assert_has(&rig.run("check").output(), &["(after `proxy.noProxy`)"]);
}

#[test]
fn a_tab_is_reported_under_any_file_name() {
    let rig = Rig::new().file("prod.yaml", config_with_tab());
    assert_eq!(rig.faults("."), ["malformed-file@14"]);
}

#[test]
fn a_tab_is_reported_in_a_template_unless_rendering_may_remove_it() {
    let statements = "\t{% if fips %}\nfips: true\n\t\n{%- endif %}\n{#\n\tA note.\n#}\n";
    let rig = Rig::with_config(working_config("none") + statements);
    assert_eq!(rig.faults("--templates"), NONE);

    let rig = rig.file(CONFIG, config_with_tab() + statements);
    assert_eq!(rig.faults("."), ["malformed-file@14"]);
    assert_has(&rig.run("check").output(), &["holds a tab"]);

    let indented = working_config("none") + statements + "proxy:\n\tnoProxy: a\n";
    let rig = rig.file(CONFIG, indented);
    assert_has(&rig.run("check").output(), &["indented with a tab"]);

    let rig = rig.file(CONFIG, config_with_tab().replace("prod", "{{ name }}"));
    assert_eq!(rig.faults("--templates"), ["malformed-file@14"]);
}

#[test]
fn a_tab_is_reported_inside_a_secret() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: prod\n";

    let block = config_with_tab().replace('\n', "\n    ");
    let plain = format!("{secret}stringData:\n  install-config.yaml: |\n    {block}");
    let rig = Rig::new().file("secret.yaml", plain);
    assert_eq!(rig.faults("."), ["malformed-file@20"]);

    let base64 = BASE64_STANDARD.encode(config_with_tab());
    let encoded = format!("{secret}data:\n  install-config.yaml: {base64}\n");
    let rig = rig.file("secret.yaml", encoded);
    assert_eq!(rig.faults("."), ["malformed-file@6"]);
}

#[test]
fn json_may_be_indented_with_tabs() {
    let rig = Rig::with_config(working_config("none"));
    let json = serde_json::to_string_pretty(&rig.yaml(CONFIG)).unwrap();
    let rig = rig.file(CONFIG, json.replace("  ", "\t"));
    assert_eq!(rig.faults("."), NONE);
}

#[test]
fn files_that_the_installer_does_not_read_may_hold_such_a_tab() {
    let rig = Rig::with_config(working_config("none"))
        .file("shiftcheck.yaml", "\t\nignore: []\n\t# None yet.\n")
        .file("other.yaml", format!("{MANIFEST}\t\n"));
    rig.run("check").assert_code(0);
}
