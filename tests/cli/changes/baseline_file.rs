//! The baseline as a file: its form, and what happens to one that cannot be used.

use super::{BASELINE, PROXY_WITHOUT_SCHEME, named_config, with_baseline};
use crate::rig::{
    CONFIG, NONE, Rig, SETTINGS, assert_has, assert_lacks, column, parse_json, testdata,
};
use crate::support::schemas::validate;

const GATE: &str = "check --baseline baseline.json";

fn cluster_with_baseline() -> Rig {
    with_baseline(Rig::with_config(named_config("a") + PROXY_WITHOUT_SCHEME))
}

fn examples() -> Rig {
    let mut rig = Rig::new().file(SETTINGS, "release: '4.19'");
    for name in ["agent", "aws", "azure", "gcp", "inventory", "proxy", "site"] {
        rig = rig.copy_testdata(name, &format!("{name}/broken"));
    }
    rig
}

#[test]
fn it_is_sorted_with_one_entry_on_a_line_and_is_the_same_each_time() {
    let rig = with_baseline(examples());
    let first = rig.read(BASELINE);

    let content = parse_json(&first);
    validate("baseline", &content);
    let clusters = column(&content["findings"], "cluster");
    assert!(clusters.is_sorted());
    assert_eq!(first.lines().count(), clusters.len() + 6);
    assert_eq!(with_baseline(rig).read(BASELINE), first);
}

#[test]
fn the_search_does_not_take_it_for_an_input() {
    let rig = examples();
    let before = rig.run("check").output();

    assert_eq!(with_baseline(rig).run("check").output(), before);
}

/// The stored file must never be written again: users have baselines like it.
#[test]
fn a_baseline_of_version_1_still_matches() {
    let rig = examples().file(BASELINE, testdata("baselines/version-1.json"));

    let report = rig.json(GATE);

    assert_eq!(report["summary"]["errors"], 0, "{:#}", report["findings"]);
    assert!(!column(&report["findings"], "rule").contains(&"stale-baseline"));
}

#[test]
fn it_may_be_saved_on_windows_or_formatted_anew() {
    let rig = cluster_with_baseline();
    let pretty = format!("{:#}", parse_json(&rig.read(BASELINE)));
    let for_windows = format!("\u{feff}{}", pretty.replace('\n', "\r\n"));
    let utf16: Vec<u8> = for_windows
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();

    let rig = rig.file(BASELINE, for_windows);
    rig.run(GATE).assert_code(0);
    rig.file(BASELINE, utf16).run(GATE).assert_code(0);
}

#[test]
fn an_entry_for_a_rule_that_has_gone_still_loads() {
    let rig = cluster_with_baseline().edit(BASELINE, "proxy-url", "rule-of-old");

    let report = rig.json(GATE);

    assert_eq!(
        column(&report["findings"], "rule"),
        ["proxy-url", "stale-baseline"]
    );
}

#[test]
fn a_baseline_that_cannot_be_used_stops_the_run_and_is_never_replaced() {
    let good = cluster_with_baseline().read(BASELINE);
    for (content, cause) in [
        (
            good.replace("\"version\": 1", "\"version\": 2"),
            "has version 2",
        ),
        (
            good.replace("\"version\": 1,", ""),
            "lacks `\"version\": 1`",
        ),
        (good[..good.len() / 2].to_owned(), "it ends too early"),
        (
            good.replace("[\n", "[\n<<<<<<< HEAD\n"),
            "markers of a merge conflict",
        ),
        (
            good.replace("\"error\"", "\"hunter2\""),
            "this entry needs a `rule` and a `severity`",
        ),
        (
            good.replace("\"findings\"", "\"hunter2\""),
            "a list of `findings`",
        ),
        ("password: hunter2".to_owned(), "it is not valid JSON"),
        (
            "{\"version\": 1, \"findings\": []}".to_owned(),
            "is not a baseline",
        ),
        ("[]".to_owned(), "is not a baseline"),
    ] {
        let rig = cluster_with_baseline().file(BASELINE, &content);

        for command in [GATE, "check --write-baseline baseline.json"] {
            let run = rig.run(command);

            run.assert_code(2);
            assert_has(&run.stderr, &[BASELINE, cause]);
            assert_lacks(&run.output(), &["hunter2"]);
        }
        assert_eq!(rig.read(BASELINE), content);
    }
}

#[test]
fn a_missing_or_empty_baseline_is_no_empty_one() {
    let rig = Rig::with_config(named_config("a"));

    let run = rig.run(GATE);
    run.assert_code(2);
    assert_has(&run.stderr, &["does not exist", "--write-baseline"]);

    let rig = rig.file(BASELINE, "");
    assert_has(&rig.run(GATE).stderr, &["it is empty"]);
    assert_eq!(
        with_baseline(rig).fault_rules("--baseline baseline.json"),
        NONE
    );
}

#[test]
fn it_replaces_no_input_and_no_report_replaces_it() {
    let rig = cluster_with_baseline().file(SETTINGS, "baseline: baseline.json");
    let before = rig.all_files();

    for flags in [
        "--write-baseline install-config.yaml",
        "--write-baseline shiftcheck.yaml",
        "--write-baseline baseline.json --output baseline.json",
        "--output baseline.json",
        "--report json=baseline.json",
    ] {
        rig.run(&format!("check {flags}")).assert_code(2);
    }

    assert_eq!(rig.all_files(), before);
}

#[test]
fn none_is_written_if_an_input_could_not_be_read() {
    let rig = Rig::with_config(named_config("a"));

    let run = rig.run(&format!(
        "check {CONFIG} missing.json --write-baseline baseline.json"
    ));

    run.assert_code(2);
    assert_has(&run.stderr, &["no baseline was written"]);
    assert!(!rig.exists(BASELINE));
}
