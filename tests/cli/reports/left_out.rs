//! Every format lists what was ignored, and the files that were left out on purpose.

use serde_json::json;

use crate::rig::{
    Rig, SETTINGS, assert_has, assert_lacks, column, item_with, items, parse_json, working_config,
};
use crate::support::output::CHECK_FORMATS;

const IGNORE_A_RULE_AND_A_GAP: &str = "\
ignore:
- {rule: blocked-flow, reason: waiting for ticket 4711}
- {what: gcp-routes, reason: the network team checks routes}
";

fn blocked_cluster(settings: &str) -> Rig {
    Rig::new()
        .copy_testdata(".", "gcp/broken")
        .file(SETTINGS, format!("release: '4.19'\n{settings}"))
}

#[test]
fn every_format_gives_the_reasons() {
    let rig = blocked_cluster(IGNORE_A_RULE_AND_A_GAP);

    for format in CHECK_FORMATS {
        let run = rig.run(&format!("check --format {format}"));

        run.assert_code(0);
        assert_has(&run.stdout, &["blocked-flow", "waiting for ticket 4711"]);
        assert_has(&run.stdout, &["gcp-routes", "network team checks routes"]);
    }
}

#[test]
fn json_tells_an_ignored_finding_from_an_ignored_gap() {
    let report = blocked_cluster(IGNORE_A_RULE_AND_A_GAP).json("check");

    let ignored = &report["ignored"];
    assert_eq!(column(ignored, "rule"), ["blocked-flow", "null"]);
    assert_eq!(column(ignored, "what"), ["null", "gcp-routes"]);
    assert_eq!(ignored[0]["cluster"], "install-config.yaml");
    assert_eq!(ignored[0]["reason"], "waiting for ticket 4711");
    assert_eq!(ignored[0]["location"]["line"], 12);
}

#[test]
fn sarif_has_an_ignored_finding_as_a_suppressed_note() {
    let run = blocked_cluster(IGNORE_A_RULE_AND_A_GAP).run("check --format sarif");

    let sarif = parse_json(&run.stdout);
    let result = item_with(&sarif["runs"][0]["results"], "ruleId", "blocked-flow");
    assert_eq!(result["level"], "note");
    assert_eq!(result["properties"]["severity"], "error");
    let justification = &result["suppressions"][0]["justification"];
    assert_eq!(justification, "waiting for ticket 4711");
}

#[test]
fn a_reason_stays_text_and_loses_its_password() {
    let reason = r#""<script>[x](y)\e[2J\n::error::x password=hunter2""#;
    let rig = blocked_cluster(&format!(
        "ignore: [{{rule: blocked-flow, reason: {reason}}}]"
    ));

    for format in CHECK_FORMATS {
        let report = rig.run(&format!("check --format {format}")).stdout;

        assert_has(&report, &["::error::x"]);
        assert_lacks(&report, &["hunter2", "\u{1b}", "\n::error::x"]);
        if matches!(format, "junit" | "markdown" | "html") {
            assert_lacks(&report, &["<script"]);
        }
        if matches!(format, "sarif" | "markdown") {
            assert_lacks(&report, &["[x](y)"]);
        }
    }
}

#[test]
fn many_findings_that_one_entry_ignores_take_one_line() {
    let keys: String = (0..150).map(|number| format!("key{number}: 1\n")).collect();
    let rig = Rig::with_config(working_config("none") + &keys).file(
        SETTINGS,
        "ignore: [{rule: unknown-key, reason: our own keys}]",
    );

    let text = rig.run("check").stdout;
    let report = rig.json("check");

    assert_has(&text, &["unknown-key, 150 warnings at ", "147 more: our"]);
    assert_eq!(report["summary"]["ignored"], 150);
    assert_eq!(items(&report["ignored"]).len(), 100);
}

/// Each install directory also holds the installer's copy of its install-config.
fn install_directories(number: usize) -> Rig {
    let mut rig = Rig::new();
    for index in 0..number {
        rig = rig
            .file(
                &format!("{index}/install-config.yaml"),
                working_config("none"),
            )
            .file(
                &format!("{index}/manifests/cluster-config.yaml"),
                STORED_COPY,
            );
    }
    rig
}

const STORED_COPY: &str = "\
apiVersion: v1
kind: ConfigMap
metadata: {name: cluster-config-v1, namespace: kube-system}
data: {install-config: 'apiVersion: v1'}
";

#[test]
fn a_file_that_was_left_out_is_named_in_every_format_and_fails_nothing() {
    let rig = install_directories(1);

    for format in CHECK_FORMATS {
        let run = rig.run(&format!("check --fail-on unchecked --format {format}"));

        run.assert_code(0);
        assert_has(&run.stdout, &["0/manifests/cluster-config.yaml"]);
        assert_lacks(&run.stdout, &["Skipped", "<skipped", "title=skipped"]);
    }
    let skipped = json!([{
        "file": "0/manifests/cluster-config.yaml",
        "why": "it is the installer's copy of install-config.yaml",
    }]);
    assert_eq!(rig.json("check")["skipped"], skipped);
}

#[test]
fn only_json_lists_all_of_many_files_that_were_left_out() {
    let rig = install_directories(20);

    assert_has(&rig.run("check").stdout, &["and 12 more files"]);
    assert_eq!(items(&rig.json("check")["skipped"]).len(), 20);
}

#[test]
fn a_gap_about_a_file_points_at_that_file() {
    let rig = Rig::with_config("a: [");

    let report = rig.json("check --report sarif=.sarif --report github=.github");

    assert_eq!(report["not_checked"][0]["file"], "install-config.yaml");
    assert_has(
        &rig.read(".github"),
        &["::notice file=install-config.yaml,title=skipped file::"],
    );
    let sarif = parse_json(&rig.read(".sarif"));
    let notification = &sarif["runs"][0]["invocations"][0]["toolExecutionNotifications"][0];
    let location = &notification["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "install-config.yaml");
}
