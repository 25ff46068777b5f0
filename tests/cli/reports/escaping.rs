//! Text from the user's files stays plain text in every format.

use super::hostile::{cluster_with_hostile_names, cluster_with_two_denials};
use crate::rig::{CONFIG, PROXY, Rig, assert_has, assert_lacks};
use crate::support::install_config::edited_config;
use crate::support::output::CHECK_FORMATS;

const ESCAPE: &str = "\u{1b}";
const PROXY_PASSWORD: &str = "hunter2";
const PART_OF_PULL_SECRET: &str = "ZXhhbXBsZT";

/// The hostile name is shown, but nothing in it can take effect.
#[track_caller]
fn assert_harmless(rig: &Rig, command: &str, format: &str) {
    let report = rig.run(&format!("{command} --format {format}")).stdout;

    assert_has(&report, &["1+1"]);
    assert_lacks(&report, &[PROXY_PASSWORD, PART_OF_PULL_SECRET, ESCAPE]);

    // GitHub Actions runs such a line as a command, whichever program printed it.
    for line in report.lines() {
        assert!(!line.trim_start().starts_with("::error::"), "{report}");
    }

    let is_markup = matches!(format, "junit" | "markdown" | "html");
    if is_markup {
        assert_lacks(&report, &["<script"]);
    }
}

#[test]
fn no_format_of_check_has_a_secret_an_escape_or_a_stray_command() {
    let rig = cluster_with_hostile_names();

    for format in CHECK_FORMATS {
        assert_harmless(&rig, "check", format);
    }
}

#[test]
fn no_format_of_flows_has_a_secret_an_escape_or_a_stray_command() {
    let rig = cluster_with_hostile_names();

    for format in ["text", "csv", "markdown"] {
        assert_harmless(&rig, "flows", format);
    }
}

#[test]
fn markdown_escapes_cell_borders_and_links() {
    let run = cluster_with_hostile_names().run("check --format markdown");

    assert_has(&run.stdout, &[r"a\|b", r"\[x\]"]);
}

#[test]
fn no_csv_cell_is_a_formula() {
    let csv = cluster_with_hostile_names()
        .run("flows --format csv")
        .stdout;

    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let headers = reader.headers().unwrap();
    let rule_column = headers.iter().position(|name| name == "rule").unwrap();
    let rows: Vec<_> = reader.records().map(Result::unwrap).collect();

    for cell in rows.iter().flatten() {
        assert!(!cell.starts_with('='), "{cell}");
    }
    assert!(rows.iter().any(|row| row[rule_column].starts_with("'=1+1")));
}

#[test]
fn an_escape_in_the_cluster_name_does_not_reach_the_terminal() {
    let rig = edited_config("name: prod", r#"name: "a\e[2J""#).append(CONFIG, PROXY);

    for command in ["check", "no-proxy", "flows", "fix --as squid"] {
        assert_lacks(&rig.run(command).stdout, &[ESCAPE]);
    }

    // The report's own colours still do.
    assert_has(&rig.run("check --color always").stdout, &["\x1b[0m"]);
}

#[test]
fn junit_escapes_characters_that_xml_does_not_allow() {
    let run = cluster_with_two_denials().run("check --format junit");

    assert_has(&run.stdout, &[r"deny-\u{ffff}", r"deny-\u{fffe}"]);
}
