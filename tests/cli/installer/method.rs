//! How the install method is chosen, and what it changes.

use serde_json::Value;

use crate::rig::{CONFIG, NONE, Rig, SETTINGS, assert_has, item_with, text, working_config};
use crate::support::install_config::{indented, without_pull_secret};

const AGENT_CONFIG: &str = "apiVersion: v1beta1\nkind: AgentConfig\n";

/// A bare-metal config that lists no hosts, which only an agent-based install accepts.
fn without_hosts() -> Rig {
    let platform = "baremetal: {apiVIPs: [192.168.10.5], ingressVIPs: [192.168.10.6]}";
    Rig::with_config(working_config("none").replace("none: {}", platform))
}

fn in_secret(config: &str) -> Rig {
    let secret = format!(
        "apiVersion: v1\nkind: Secret\nmetadata: {{name: prod}}\n\
         stringData:\n  install-config.yaml: |\n{}",
        indented(config, 4)
    );
    Rig::new().file("secret.yaml", secret)
}

/// The method of the only cluster, and how it was chosen.
fn method(rig: &Rig, arguments: &str) -> String {
    let cluster = &rig.json(&format!("check {arguments}"))["clusters"][0];
    let origin = text(&cluster["method_origin"]);
    format!("{} ({origin})", text(&cluster["method"]))
}

fn rejection(rig: &Rig, arguments: &str) -> Value {
    let report = rig.json(&format!("check --release 4.19 {arguments}"));
    item_with(&report["findings"], "rule", "baremetal-too-few-hosts").clone()
}

#[test]
fn the_flag_wins_over_the_settings_and_those_over_the_files() {
    let rig = Rig::with_config(working_config("none"));
    assert_eq!(
        method(&rig, ""),
        "installer (assumed; set it with --method)"
    );

    let rig = rig.file("agent-config.yaml", AGENT_CONFIG);
    assert_eq!(
        method(&rig, ""),
        "agent (as agent-config.yaml is beside it)"
    );

    let rig = rig.file(SETTINGS, "method: hive\n");
    assert_eq!(method(&rig, ""), "hive (from shiftcheck.yaml)");
    assert_eq!(
        method(&rig, "--method installer"),
        "installer (from --method)"
    );
}

#[test]
fn what_an_earlier_run_left_behind_shows_an_agent_based_install() {
    for left_behind in ["rendezvousIP", "cluster-manifests/infraenv.yaml"] {
        let rig = Rig::with_config(working_config("none")).file(left_behind, "");

        assert_has(&method(&rig, CONFIG), &["agent (as "]);
    }
}

#[test]
fn an_agent_config_may_be_named_like_its_install_config() {
    let rig = Rig::new()
        .file("install-config.yaml.j2", working_config("none"))
        .file("agent-config.yaml.j2", AGENT_CONFIG);

    assert_has(&method(&rig, ""), &["agent-config.yaml.j2 is beside it"]);
}

#[test]
fn an_agent_config_in_another_folder_says_nothing() {
    let rig = Rig::with_config(working_config("none")).file("lab/agent-config.yaml", AGENT_CONFIG);

    assert_has(&method(&rig, ""), &["installer (assumed"]);
}

#[test]
fn the_text_report_names_the_method() {
    let run = without_hosts().run("check --method agent");

    assert_has(&run.stdout, &["install method: agent (from --method)"]);
}

#[test]
fn a_rejection_that_spares_the_agent_is_a_warning_until_the_method_is_known() {
    let rig = without_hosts();

    let assumed = rejection(&rig, "");
    assert_eq!(assumed["severity"], "warning");
    assert_eq!(assumed["installer_rejects"], true);
    assert_has(text(&assumed["help"]), &["--method"]);

    assert_eq!(rejection(&rig, "--method installer")["severity"], "error");
    assert_eq!(rejection(&rig, "--method hive")["severity"], "error");
    assert_eq!(rig.faults("--release 4.19 --method agent"), NONE);
}

#[test]
fn an_unknown_key_in_hives_secret_stays_a_warning() {
    let rig = in_secret(&(working_config("none") + "colour: red\n"));

    assert_has(&method(&rig, ""), &["hive (as "]);
    rig.run("check --release 4.22").assert_code(0);
    rig.run("check --release 4.22 --method installer")
        .assert_code(1);
}

#[test]
fn hive_supplies_the_pull_secret() {
    let rig = Rig::with_config(without_pull_secret(&working_config("none")));

    assert_eq!(rig.fault_rules(""), ["pull-secret"]);
    let report = rig.json("check --method hive");
    assert_eq!(report["summary"]["errors"], 0);
    item_with(&report["not_checked"], "what", "pull-secret");
}

#[test]
fn an_unknown_method_is_refused() {
    let rig = Rig::with_config(working_config("none"));
    rig.run("check --method ipi").assert_code(2);

    let run = rig.file(SETTINGS, "method: ipi\n").run("check");

    run.assert_code(2);
    assert_has(&run.stderr, &["installer, agent or hive"]);
}
