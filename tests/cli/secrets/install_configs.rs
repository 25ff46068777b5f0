//! Secrets in an install-config that is mistyped, or is still a template.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::{SECRET, hive_secret, proxy_and_pull_secret};
use crate::rig::{NONE, Rig, assert_has, assert_lacks, working_config};
use crate::support::install_config::without_pull_secret;
use crate::support::output::{check_in_every_format, output_of};

/// It has a capital letter, so that a copy in lower case, as of a host name, differs from it.
const PASSWORD: &str = "Zq9hunter2";
const PART_OF_PASSWORD: &str = "hunter";

/// No command crashes on `config`, or prints its password in any case.
#[track_caller]
fn assert_password_is_hidden(config: &str, commands: &[&str]) {
    let rig = Rig::with_config(config);
    for command in commands {
        let run = rig.run(command);

        let output = run.output();
        assert!(!run.has_crashed(), "{config}\n{output}");
        let shows_password = output.to_lowercase().contains(PART_OF_PASSWORD);
        assert!(!shows_password, "{config}\n{output}");
    }
}

/// Adds each of `mistakes` in turn to a working install-config that has no pull secret.
#[track_caller]
fn assert_no_mistake_reveals_the_password(mistakes: &[String]) {
    let config = working_config("none").replace("pullSecret", "#");
    let commands = [
        "check",
        "check --format json",
        "no-proxy",
        "flows",
        "fix --as squid",
    ];
    for mistake in mistakes {
        assert_password_is_hidden(&format!("{config}{mistake}\n"), &commands);
    }
}

fn pull_secret() -> String {
    format!(r#"{{"auths":{{"quay.io":{{"auth":"{PASSWORD}"}}}}}}"#)
}

#[test]
fn a_malformed_pull_secret_is_not_shown() {
    let json = pull_secret();

    assert_no_mistake_reveals_the_password(&[
        format!("pullSecret: {json}"),
        format!("pullSecret: '{json}"),
        format!("pullSecret: '{json}}}'"),
        format!("pullSecret: {PASSWORD}"),
        format!("pullSecret: '{json}'\npullSecret: '{json}'"),
    ]);
}

#[test]
fn a_secret_under_the_wrong_key_is_not_shown() {
    let json = pull_secret();

    assert_no_mistake_reveals_the_password(&[
        format!("pull_secret: '{json}'"),
        format!("pullSecret '{json}': x"),
        format!("pasword: {PASSWORD}"),
        format!("sshKey: '{json}'"),
        format!("publish: |\n  External\n  pullSecret: '{json}'"),
    ]);
}

#[test]
fn the_password_in_a_malformed_proxy_setting_is_not_shown() {
    assert_no_mistake_reveals_the_password(&[
        format!("proxy: http://me:{PASSWORD}@p:1"),
        format!("proxy: {{http_proxy: 'http://me:{PASSWORD}@p', fips: 1}}"),
        format!("proxy:\n  httpProxy: http://me:{PASSWORD} #x@p:1"),
        format!("proxy:\n  httpProxy: me:{PASSWORD}"),
        format!("proxy:\n  httpsProxy: http://me:1/{PASSWORD}@p:1"),
        format!("proxy:\n  httpsProxy: http://p:1\n  noProxy: a,http://me:x,{PASSWORD}@p"),
        format!("proxy:\n  httpProxy: ['http://me:{PASSWORD}@p']"),
    ]);
}

/// At one place in a text, a few characters are removed and at most one is inserted.
#[derive(Debug)]
struct Edit {
    place: Index,
    removed_count: usize,
    inserted: String,
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let at_most_one_character = "[ \n:'\"#,{}\\[*&é-]?";
    let parts = (any::<Index>(), 0..3usize, at_most_one_character);
    let edit = parts.prop_map(|(place, removed_count, inserted)| Edit {
        place,
        removed_count,
        inserted,
    });
    prop::collection::vec(edit, 1..4)
}

fn apply(edits: &[Edit], text: &str) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    for edit in edits {
        let start = edit.place.index(characters.len() - edit.removed_count);
        let removed = start..start + edit.removed_count;
        characters.splice(removed, edit.inserted.chars());
    }
    characters.into_iter().collect()
}

/// The password is vCenter's, the registry's and the proxy's.
fn config_with_passwords() -> String {
    let config = working_config("vsphere")
        .replace("password: example", &format!("password: {PASSWORD}"))
        .replace("ZXhhbXBsZTpleGFtcGxl", PASSWORD);
    let url = format!("http://me:{PASSWORD}@proxy.corp.example:3128");
    format!("{config}proxy:\n  httpProxy: {url}\n  httpsProxy: {url}\n  noProxy: a,b\n")
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn edits_anywhere_in_the_file_neither_crash_nor_reveal_a_password(edits in edits()) {
        let config = apply(&edits, &config_with_passwords());

        assert_password_is_hidden(&config, &["check", "no-proxy"]);
    }
}

#[test]
fn a_helm_template_of_hives_secret_is_named_by_its_placeholder() {
    let template = working_config("aws").replace("name: prod", "name: {{ .Values.name }}");
    let config = without_pull_secret(&template) + &proxy_and_pull_secret();
    let secret = hive_secret("{{ .Values.name }}-install-config", &config);
    let rig = Rig::new().file("secret.yaml", secret);

    let report = rig.json("check --templates");

    assert_eq!(report["clusters"][0]["name"], "{{ .Values.name }}");
    assert_lacks(&check_in_every_format(&rig, "--templates"), &[SECRET]);
}

#[test]
fn a_password_with_a_comma_is_not_split_by_a_flow_mapping() {
    let rig = Rig::with_config(format!(
        "\
apiVersion: v1
baseDomain: corp.example
metadata: {{name: prod}}
proxy: {{httpProxy: http://me:ab,{SECRET}@proxy:3128}}
"
    ));

    let output = output_of(&rig, "check");

    assert_has(&output, &["`***`"]);
    assert_lacks(&output, &[SECRET]);
}

#[test]
fn a_feature_gate_that_only_sounds_secret_changes_no_verdict() {
    let gates = "\
featureSet: CustomNoUpgrade
featureGates: [ServiceAccountTokenNodeBinding=true]
";
    let rig = Rig::with_config(working_config("none") + gates);

    assert_eq!(rig.faults(""), NONE);
}
