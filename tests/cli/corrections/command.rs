//! What the two flags print, and their exit codes.

use super::{assert_corrects, assert_leaves_alone};
use crate::rig::{CONFIG, PROXY, Rig, SETTINGS, assert_has, parse_json, working_config};

const MISSPELT: &str = "  no_proxy: .corp.example, 192.168.10.0/24\n";
const CORRECTED: &str = "  noProxy: .corp.example,192.168.10.0/24\n";

fn with_misspelt_key() -> Rig {
    Rig::with_config(working_config("none") + PROXY + MISSPELT)
}

#[test]
fn fix_says_what_it_changed_and_reports_what_is_left() {
    let rig = with_misspelt_key();

    let run = rig.run("check --fix --format json --release 4.22");

    run.assert_code(0);
    assert_eq!(parse_json(&run.stdout)["summary"]["errors"], 0);
    assert_has(
        &run.stderr,
        &[
            "(unknown-key at `proxy.no_proxy`): renamed the key to `noProxy`",
            "(no-proxy-syntax at `proxy.noProxy`): changed the value to",
            "made 2 corrections in 1 file",
        ],
    );
}

#[test]
fn fix_fails_on_the_findings_that_are_left() {
    let rig = with_misspelt_key().append(CONFIG, "publish: Sideways\n");
    rig.run("check --fix").assert_code(1);
    assert_has(&rig.read(CONFIG), &[CORRECTED]);
}

#[test]
fn diff_changes_nothing_and_exits_1_until_the_file_is_corrected() {
    let rig = with_misspelt_key();
    let before = rig.read(CONFIG);
    let line = before.lines().count();

    let run = rig.run("check --diff");

    run.assert_code(1);
    let header = format!("--- {CONFIG}\n+++ {CONFIG}\n@@ -{line} +{line} @@\n");
    assert_eq!(run.stdout, format!("{header}-{MISSPELT}+{CORRECTED}"));
    assert_eq!(rig.read(CONFIG), before);

    assert_corrects(&rig, "", CONFIG, MISSPELT, CORRECTED);
    let run = rig.run("check --diff");
    run.assert_code(0);
    assert_eq!(run.stdout, "");
}

#[test]
fn diff_exits_2_if_an_input_cannot_be_read() {
    let run = with_misspelt_key().run("check . absent.yaml --diff");
    run.assert_code(2);
    assert_has(&run.stderr, &["absent.yaml"]);
}

#[test]
fn the_diff_is_never_written_over_an_input() {
    let rig = with_misspelt_key();
    let run = rig.run("check --diff --output install-config.yaml");
    run.assert_code(2);
    assert_has(&rig.read(CONFIG), &["baseDomain"]);
}

#[test]
fn flags_that_contradict_each_other_are_refused() {
    let rig = with_misspelt_key();
    for flags in ["--fix --diff", "--unsafe-fixes", "--diff --format json"] {
        rig.run(&format!("check {flags}")).assert_code(2);
    }
    assert_has(&rig.read(CONFIG), &[MISSPELT]);
}

#[test]
fn an_ignored_finding_is_not_corrected() {
    let settings = "ignore: [{rule: unknown-key, reason: a script reads it}]";
    assert_leaves_alone(&with_misspelt_key().file(SETTINGS, settings), "");
}

#[test]
fn a_decision_needs_unsafe_fixes() {
    let rig = Rig::with_config(working_config("none") + PROXY);

    let stderr = assert_leaves_alone(&rig, "");

    assert_has(&stderr, &["left 1 correction for you to decide"]);
    let added = "  noProxy: \".apps.prod.corp.example,api.prod.corp.example\"\n";
    assert_corrects(
        &rig,
        "--unsafe-fixes",
        CONFIG,
        PROXY,
        &format!("{PROXY}{added}"),
    );
}

#[test]
fn an_edit_that_does_not_remove_its_finding_is_dropped() {
    let rig = Rig::with_config(working_config("none") + "publish: internal\n");
    let rig = rig.edit(
        CONFIG,
        "networking:",
        "networking:\n  clusterNetworkMTU: '99999999999'",
    );

    let run = rig.run("check --fix");

    assert_has(
        &run.stderr,
        &["the finding would still be there after the edit"],
    );
    assert_has(&rig.read(CONFIG), &["'99999999999'", "publish: Internal"]);
}

#[test]
fn an_edit_that_would_break_the_file_is_not_made() {
    // Each of the two keys would become `machineNetwork`.
    let both = "  machineCIDR: 10.0.0.0/16\n  machineNetwrok:";
    let rig = Rig::with_config(working_config("none")).edit(CONFIG, "  machineNetwork:", both);

    assert_corrects(&rig, "", CONFIG, "machineNetwrok", "machineNetwork");
}
