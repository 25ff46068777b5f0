//! What each format of `check` says.

use std::collections::BTreeSet;

use super::hostile::cluster_with_two_denials;
use crate::rig::{Rig, assert_has, assert_lacks, column, parse_json, text, working_config};

const CHECK_WITH_EVERY_REPORT: &str = "check \
    --report sarif=r.sarif --report junit=r.xml --report github=r.txt \
    --report markdown=r.md --report json=r.json --report html=r.html";

#[test]
fn the_reports_of_one_run_are_not_inputs_of_the_next() {
    let rig = Rig::new().copy_testdata("a,b", "proxy/broken");

    let first_run = rig.run(CHECK_WITH_EVERY_REPORT);
    let second_run = rig.run(CHECK_WITH_EVERY_REPORT);

    first_run.assert_code(1);
    assert_has(&first_run.stdout, &["error[proxy-url]"]);
    assert_eq!(second_run.stdout, first_run.stdout);
}

#[test]
fn a_github_annotation_encodes_commas_and_line_breaks() {
    let rig = Rig::new().copy_testdata("a,b", "proxy/broken");

    rig.run(CHECK_WITH_EVERY_REPORT);

    let annotation = "::error file=a%2Cb/install-config.yaml,line=35,col=15,title=proxy-url::";
    assert_has(&rig.read("r.txt"), &[annotation, "%0Ahelp: "]);
}

#[test]
fn every_format_says_what_was_skipped() {
    // Without an export, the firewall is not checked.
    let rig = Rig::with_config(working_config("gcp"));

    rig.run(CHECK_WITH_EVERY_REPORT).assert_code(0);

    assert_has(&rig.read("r.xml"), &["<skipped"]);
    assert_has(&rig.read("r.txt"), &["title=skipped"]);
    assert_has(&rig.read("r.md"), &["Skipped"]);
    assert_has(&rig.read("r.html"), &["Skipped"]);

    let sarif = parse_json(&rig.read("r.sarif"));
    let sarif_run = &sarif["runs"][0];
    let notification = &sarif_run["invocations"][0]["toolExecutionNotifications"][0];
    assert_has(text(&notification["message"]["text"]), &["Skipped"]);
    assert!(!column(&sarif_run["results"], "level").contains(&"error"));
}

#[test]
fn no_color_overrides_forced_colour() {
    let escape = "\u{1b}";
    let rig = Rig::new()
        .copy_testdata(".", "proxy/broken")
        .variable("CLICOLOR_FORCE", "1");
    assert_has(&rig.run("check").stdout, &[escape]);

    let rig = rig.variable("NO_COLOR", "1");
    assert_lacks(&rig.run("check").stdout, &[escape]);
}

fn test_case_names(junit: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for from_name in junit.split("<testcase name=\"").skip(1) {
        let (name, _) = from_name.split_once('"').unwrap();
        names.push(name);
    }
    names
}

#[test]
fn junit_numbers_the_findings_that_would_have_the_same_name() {
    let run = cluster_with_two_denials().run("check --format junit");

    let names = test_case_names(&run.stdout);
    let has_numbered_name = names
        .iter()
        .any(|name| name.starts_with("error[blocked-flow]") && name.ends_with(" (2)"));
    assert!(has_numbered_name, "{names:?}");

    let distinct_names = BTreeSet::from_iter(&names);
    assert_eq!(distinct_names.len(), names.len(), "{names:?}");
}
