//! The reports, in the programs that people open them with.

use super::hostile::{cluster_with_hostile_names, cluster_with_two_denials};
use crate::rig::{Rig, assert_has, assert_lacks, items};
use crate::support::azure::working_cluster;

#[test]
#[ignore = "needs sarif-tools; run ci/e2e"]
fn sarif_tools_counts_the_same_errors() {
    let rig = cluster_with_hostile_names();
    let report = rig.json("check --report sarif=r.sarif");

    let summary = rig.run_program("sarif summary r.sarif");

    let errors = &report["summary"]["errors"];
    assert_has(&summary, &[&format!("error: {errors}"), "blocked-flow"]);
}

/// Prints the number of failed test cases in r.xml, and then the number of skipped ones.
const COUNT_SCRIPT: &str = "\
from junitparser import JUnitXml
cases = [case for suite in JUnitXml.fromfile('r.xml') for case in suite]
failed = [case for case in cases if not case.is_passed and not case.is_skipped]
skipped = [case for case in cases if case.is_skipped]
print(len(failed), len(skipped))
";

#[test]
#[ignore = "needs junitparser; run ci/e2e"]
fn junitparser_counts_the_same_errors_and_gaps() {
    let rig = cluster_with_hostile_names();
    let report = rig.json("check --report junit=r.xml");

    let counts = rig
        .file("count.py", COUNT_SCRIPT)
        .run_program("python3 count.py");

    let errors = &report["summary"]["errors"];
    let gaps = items(&report["not_checked"]).len();
    assert_eq!(counts.trim(), format!("{errors} {gaps}"));
}

#[test]
#[ignore = "needs junitparser; run ci/e2e"]
fn junitparser_loads_two_findings_at_one_line_whose_rules_names_are_not_valid_xml() {
    let rig = cluster_with_two_denials();
    rig.run("check --report junit=r.xml");

    let counts = rig
        .file("count.py", COUNT_SCRIPT)
        .run_program("python3 count.py");

    let (failed, _) = counts.split_once(' ').unwrap();
    assert_eq!(failed, "2");
}

const SECTIONS: [&str; 3] = ["<svg", "Flow matrix", "Findings"];
const SIGNS_OF_BLOCKED_FLOWS: [&str; 2] = ["<path class=\"deny\"", "Rules to add"];
const SCRIPTS_AND_REQUESTS: [&str; 6] = ["<script", "<img", "<a ", "<iframe", "url(", "@import"];

/// An image or a PDF of a blank page is smaller than this.
const BLANK_PAGE_BYTES: u64 = 20_000;

/// Opens page.html with these flags, and returns what Chromium printed.
fn chromium(rig: &Rig, flags: &str) -> String {
    rig.run_program(&format!(
        "chromium --headless --no-sandbox --disable-gpu --user-data-dir=profile {flags} page.html"
    ))
}

/// The files are kept if `SCREENSHOTS` names a folder for them.
fn assert_page_draws_and_prints(rig: &Rig, name: &str) {
    let folder = match std::env::var("SCREENSHOTS") {
        Ok(folder) if !folder.is_empty() => folder,
        _ => ".".to_owned(),
    };
    let image = format!("{folder}/{name}.png");
    let pdf = format!("{folder}/{name}.pdf");

    chromium(
        rig,
        &format!("--window-size=1150,2600 --screenshot={image}"),
    );
    chromium(rig, &format!("--print-to-pdf={pdf}"));

    for file in [image, pdf] {
        let size = rig.path(&file).metadata().unwrap().len();
        assert!(size > BLANK_PAGE_BYTES, "{file} has {size} bytes");
    }
}

#[test]
#[ignore = "needs Chromium; run ci/e2e"]
fn the_page_of_a_blocked_cluster_renders_with_no_script_and_no_request() {
    let rig = cluster_with_hostile_names();
    rig.run("check --report html=page.html");

    let dom = chromium(&rig, "--dump-dom");

    assert_has(&dom, &SECTIONS);
    assert_has(&dom, &SIGNS_OF_BLOCKED_FLOWS);
    assert_lacks(&dom, &SCRIPTS_AND_REQUESTS);
    assert_page_draws_and_prints(&rig, "hostile");
}

#[test]
#[ignore = "needs Chromium; run ci/e2e"]
fn the_page_of_a_working_cluster_renders_with_no_script_and_no_request() {
    let rig = working_cluster();
    rig.run("check --report html=page.html");

    let dom = chromium(&rig, "--dump-dom");

    assert_has(&dom, &SECTIONS);
    assert_lacks(&dom, &SIGNS_OF_BLOCKED_FLOWS);
    assert_lacks(&dom, &SCRIPTS_AND_REQUESTS);
    assert_page_draws_and_prints(&rig, "azure");
}
