//! Which findings a baseline accepts, and what the reports say about them.

use super::{BASELINE, PROXY_WITHOUT_SCHEME, named_config, with_baseline};
use crate::rig::{
    CONFIG, NONE, Rig, SETTINGS, assert_has, assert_lacks, column, item_with, message_and_help,
    run_in, testdata,
};
use crate::support::output::CHECK_FORMATS;

const GATE: &str = "--baseline baseline.json";
const A: &str = "a/install-config.yaml";
const B: &str = "b/install-config.yaml";

/// Cluster `a` has an error, which is in the baseline. Cluster `b` has none.
fn fleet() -> Rig {
    let rig = Rig::new()
        .file(A, named_config("a") + PROXY_WITHOUT_SCHEME)
        .file(B, named_config("b"))
        .file(SETTINGS, "release: '4.19'\n");
    with_baseline(rig)
}

#[test]
fn recorded_findings_are_counted_and_fail_nothing() {
    let rig = fleet();

    let report = rig.json(&format!("check {GATE} --fail-on warning"));

    rig.run("check").assert_code(1);
    rig.run(&format!("check {GATE} --fail-on warning"))
        .assert_code(0);
    assert_eq!(column(&report["findings"], "rule"), NONE);
    assert_eq!(
        item_with(&report["baselined"], "rule", "proxy-url")["cluster"],
        A
    );
    assert_eq!(
        report["summary"]["baselined"],
        column(&report["baselined"], "rule").len()
    );
}

#[test]
fn no_format_lets_a_recorded_error_read_as_a_clean_pass() {
    let rig = fleet();

    for format in CHECK_FORMATS {
        let run = rig.run(&format!("check {GATE} --format {format}"));

        run.assert_code(0);
        assert_has(&run.stdout, &["proxy-url", "baseline"]);
    }
}

#[test]
fn the_same_fault_in_another_cluster_is_new() {
    let rig = fleet().append(B, PROXY_WITHOUT_SCHEME);

    let report = rig.json(&format!("check {GATE}"));

    assert_eq!(
        item_with(&report["findings"], "rule", "proxy-url")["cluster"],
        B
    );
    rig.run(&format!("check {GATE}")).assert_code(1);
}

#[test]
fn another_fault_at_the_same_setting_is_new() {
    let rig = fleet().edit(
        A,
        "proxy.corp.example:3128",
        "http://proxy.corp.example:port",
    );

    assert_eq!(rig.fault_rules(GATE), ["proxy-url"]);
}

#[test]
fn moved_lines_and_other_line_ends_change_nothing() {
    let config = format!("# Ours.\n\n{PROXY_WITHOUT_SCHEME}{}", named_config("a"));
    let rig = fleet().file(A, config.replace('\n', "\r\n"));

    assert_eq!(
        column(&rig.json(&format!("check {GATE}"))["findings"], "rule"),
        NONE
    );
}

#[test]
fn an_entry_of_a_list_is_known_by_its_value_and_not_by_its_position() {
    let with_keys = |keys: &str| {
        named_config("a") + &format!("capabilities:\n  additionalEnabledCapabilities: [{keys}]\n")
    };
    let rig = with_baseline(Rig::with_config(with_keys("Nonsense, Console")));

    let rig = rig.file(CONFIG, with_keys("Console, Build, Nonsense"));
    assert_eq!(rig.fault_rules(GATE), NONE);

    let rig = rig.file(CONFIG, with_keys("Rubbish, Console"));
    assert_eq!(rig.fault_rules(GATE), ["unknown-capability"]);
}

#[test]
fn a_warning_that_has_become_an_error_is_new_and_its_entry_is_not_stale() {
    let rig = with_baseline(Rig::with_config(named_config("a") + "comment: ours\n"));
    let rig = rig.file(SETTINGS, "severity: {unknown-key: error}");

    let report = rig.json(&format!("check {GATE}"));

    assert_eq!(column(&report["findings"], "rule"), ["unknown-key"]);
}

#[test]
fn a_refused_line_of_a_server_is_known_by_its_word() {
    let config = |word: &str| {
        format!(
            "http_access deny {word}\n{}",
            testdata("site/fixed/squid.conf")
        )
    };
    let rig = with_baseline(Rig::new().file("squid.conf", config("no_such_acl")));

    let rig = rig.file("squid.conf", format!("\n\n{}", config("no_such_acl")));
    assert_eq!(rig.fault_rules(GATE), NONE);

    let rig = rig.file("squid.conf", config("another_acl"));
    assert_eq!(rig.fault_rules(GATE).len(), 1);
}

#[test]
fn entries_that_no_longer_occur_are_reported_until_the_baseline_is_written_again() {
    let rig = fleet().file(A, named_config("a"));

    let report = rig.json(&format!("check {GATE}"));

    let note = item_with(&report["findings"], "rule", "stale-baseline");
    assert_eq!(note["severity"], "note");
    assert_eq!(note["location"]["file"], BASELINE);
    assert_has(
        &message_and_help(note),
        &[
            "proxy-url in a/install-config.yaml, for `proxy.httpProxy`",
            "--prune-baseline",
        ],
    );
    assert_lacks(&with_baseline(rig).read(BASELINE), &["proxy-url"]);
}

#[test]
fn the_settings_can_make_stale_entries_fail_or_ignore_them() {
    let rig = fleet().file(A, named_config("a"));

    let rig = rig.file(
        SETTINGS,
        "release: '4.19'\nseverity: {stale-baseline: error}",
    );
    assert_eq!(rig.fault_rules(GATE), ["stale-baseline"]);

    let rig = rig.file(
        SETTINGS,
        "release: '4.19'\nignore: [{rule: stale-baseline, reason: later}]",
    );
    assert_eq!(
        column(&rig.json(&format!("check {GATE}"))["findings"], "rule"),
        NONE
    );
}

#[test]
fn the_entries_of_a_deleted_cluster_are_stale() {
    let rig = fleet();
    std::fs::remove_dir_all(rig.path("a")).unwrap();

    assert_has(
        &rig.run(&format!("check {GATE}")).stdout,
        &["stale-baseline"],
    );
}

#[test]
fn a_run_on_one_cluster_neither_reports_nor_drops_the_entries_of_another() {
    let rig = fleet().append(B, "comment: ours\n");

    assert_lacks(
        &rig.run(&format!("check b {GATE}")).stdout,
        &["stale-baseline"],
    );
    rig.run("check b --write-baseline baseline.json")
        .assert_code(0);

    assert_eq!(rig.fault_rules(GATE), NONE);
    assert_has(&rig.read(BASELINE), &["proxy-url", "unknown-key"]);
}

#[test]
fn a_cluster_that_cannot_be_read_keeps_its_entries() {
    let rig = fleet().append(A, "broken: [\n");

    assert_eq!(rig.fault_rules(GATE), ["malformed-file"]);
    assert_lacks(
        &rig.run(&format!("check {GATE}")).stdout,
        &["stale-baseline"],
    );
    assert_has(&with_baseline(rig).read(BASELINE), &["proxy-url"]);
}

#[test]
fn the_settings_name_the_baseline_from_any_working_directory() {
    let rig = fleet().append(SETTINGS, "baseline: baseline.json\n");

    rig.run("check").assert_code(0);
    run_in(&rig.path("a"), "check", &[]).assert_code(0);
    run_in(&rig.path("b"), "check ../a", &[]).assert_code(0);
    rig.run("check --no-baseline").assert_code(1);
}

#[test]
fn a_copy_of_the_files_without_git_still_matches() {
    let rig = fleet();
    std::fs::remove_dir_all(rig.path(".git")).unwrap();

    rig.run(&format!("check {GATE}")).assert_code(0);
    run_in(&rig.path("a"), "check --baseline ../baseline.json", &[]).assert_code(0);
}

#[test]
fn each_folder_may_have_a_baseline_of_its_own() {
    let rig = fleet().append(B, PROXY_WITHOUT_SCHEME);
    for folder in ["a", "b"] {
        rig.run(&format!(
            "check {folder} --write-baseline {folder}/old.json"
        ))
        .assert_code(0);
    }
    let rig = rig
        .file("a/shiftcheck.yaml", "baseline: old.json")
        .file("b/shiftcheck.yaml", "baseline: old.json");

    assert_eq!(column(&rig.json("check")["findings"], "rule"), NONE);
}

#[test]
fn gaps_are_not_recorded() {
    let rig = Rig::with_config(crate::rig::working_config("vsphere"));

    rig.run("check --fail-on unchecked --write-baseline baseline.json")
        .assert_code(0);

    rig.run(&format!("check --fail-on unchecked {GATE}"))
        .assert_code(1);
}

#[test]
fn recorded_findings_leave_room_in_the_report_for_a_new_one() {
    let keys: String = (0..150).map(|number| format!("key{number}: 1\n")).collect();
    let rig =
        with_baseline(Rig::with_config(named_config("a") + &keys)).append(CONFIG, "last: 1\n");

    let report = rig.json(&format!("check {GATE}"));

    assert_eq!(column(&report["findings"], "rule"), ["unknown-key"]);
    assert_eq!(report["findings"][0]["location"]["path"], "last");
    assert!(!column(&report["not_checked"], "what").contains(&"further-findings"));
}

#[test]
fn pruning_drops_what_is_mended_and_accepts_nothing_new() {
    let rig = fleet()
        .file(A, named_config("a"))
        .append(B, PROXY_WITHOUT_SCHEME);

    let run = rig.run(&format!("check {GATE} --prune-baseline"));

    run.assert_code(1);
    assert_has(&run.stderr, &["added: 0 (0 for errors), dropped: "]);
    assert_lacks(&run.stdout, &["stale-baseline"]);
    assert_lacks(&rig.read(BASELINE), &["proxy-url"]);
    rig.run("check --prune-baseline").assert_code(2);
}

#[test]
fn one_teams_baseline_never_takes_the_findings_of_another_team() {
    let rig = fleet()
        .append(B, PROXY_WITHOUT_SCHEME)
        .file("a/shiftcheck.yaml", "baseline: old.json");

    let run = rig.run("check --write-baseline a/old.json");

    assert_has(&run.stderr, &["(1 for errors)"]);
    assert_lacks(&rig.read("a/old.json"), &[B]);
    let report = rig.json("check");
    assert_eq!(
        item_with(&report["findings"], "rule", "proxy-url")["cluster"],
        B
    );
}

#[test]
fn the_entries_of_a_supporting_file_that_no_longer_parses_are_kept() {
    let rig = with_baseline(Rig::new().copy_testdata(".", "agent/broken"));
    let rig = rig.append("agent-config.yaml", "broken: [\n");

    rig.run(&format!("check {GATE} --prune-baseline"))
        .assert_code(1);

    assert_has(&rig.read(BASELINE), &["host-name-refused"]);
}

#[test]
fn a_damaged_baseline_stops_fix_before_it_edits() {
    let rig = fleet().file(BASELINE, "{");
    let before = rig.all_files();

    rig.run(&format!("check {GATE} --fix")).assert_code(2);

    assert_eq!(rig.all_files(), before);
}

#[test]
fn pruning_keeps_what_a_broken_or_missing_export_hides() {
    let rig = with_baseline(Rig::new().copy_testdata(".", "gcp/broken"));
    let recorded = rig.read(BASELINE);

    rig.run(&format!("check {CONFIG} {GATE} --prune-baseline"));
    assert_has(&rig.read(BASELINE), &["tcp 22623"]);

    let truncated = rig.read("firewall.json")[..300].to_owned();
    let rig = rig
        .file(BASELINE, &recorded)
        .file("firewall.json", truncated);
    rig.run(&format!("check {GATE} --prune-baseline"))
        .assert_code(1);
    assert_eq!(rig.read(BASELINE), recorded);
}

#[test]
fn a_teams_baseline_records_its_malformed_files_wherever_it_is_kept() {
    let rig = fleet()
        .file("a/shiftcheck.yaml", "baseline: ../a.json")
        .file("a/x/install-config.yaml", "broken: [")
        .file("b/x/install-config.yaml", "broken: [");

    rig.run("check --write-baseline a.json").assert_code(0);

    assert_has(&rig.read("a.json"), &["a/x/"]);
    assert_lacks(&rig.read("a.json"), &["b/x/"]);
}

#[test]
fn a_token_in_no_proxy_is_not_recorded() {
    let proxy = format!(
        "{}  noProxy: a.example,hunter2@d.example\n",
        crate::rig::PROXY
    );

    let recorded = with_baseline(Rig::with_config(named_config("a") + &proxy)).read(BASELINE);

    assert_has(&recorded, &["no-proxy-syntax"]);
    assert_lacks(&recorded, &["hunter2"]);
}
