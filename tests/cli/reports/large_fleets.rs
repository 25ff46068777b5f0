//! The report of a fleet puts its failures first, and says once what many clusters have in common.

use std::ops::Range;

use crate::rig::{Rig, SETTINGS, assert_has, assert_lacks, column, testdata};

const SIZE: usize = 30;

fn config(number: usize) -> String {
    format!("c{number:02}/install-config.yaml")
}

/// Clusters that share the export of `example`, which is `gcp/fixed` or `gcp/broken`.
fn fleet(example: &str) -> Rig {
    let export = testdata(&format!("{example}/firewall.json"));
    let mut rig = Rig::new()
        .file(SETTINGS, testdata("gcp/shiftcheck.yaml"))
        .file("network/firewall.json", export);
    let text = testdata(&format!("{example}/install-config.yaml"));
    for number in 0..SIZE {
        let name = format!("name: c{number:02}");
        rig = rig.file(&config(number), text.replace("name: prod", &name));
    }
    rig
}

/// Adds the line that `line` makes of each cluster's number. It becomes line 31.
fn with_line(mut rig: Rig, numbers: Range<usize>, line: fn(usize) -> String) -> Rig {
    for number in numbers {
        rig = rig.append(&config(number), &line(number));
    }
    rig
}

fn bad_fips(_: usize) -> String {
    "fips: maybe\n".to_owned()
}

fn proxy_without_scheme(number: usize) -> String {
    format!("proxy: {{httpsProxy: 'proxy{number}.corp.example:3128'}}\n")
}

fn annotations(rig: &Rig) -> Vec<String> {
    let report = rig.run("check --format github").stdout;
    let commands = report.lines().filter(|line| line.starts_with("::"));
    commands.map(str::to_owned).collect()
}

#[test]
fn two_failures_in_thirty_clusters_fit_on_a_screen_and_come_first() {
    let rig = with_line(fleet("gcp/fixed"), 18..20, bad_fips);

    let report = rig.run("check").stdout;

    assert!(report.starts_with("error["), "{report}");
    assert!(report.lines().count() < 40, "{report}");
    assert_has(
        &report,
        &[
            "in clusters c18 and c19",
            "also at c19/install-config.yaml:31:7",
            "gcp-routes, in all 30 clusters: ",
            "all 30 clusters: as OpenShift 4.19",
        ],
    );
    let (_, table) = report.split_once("RESULT\n").unwrap();
    let rows: Vec<_> = table.lines().collect();
    assert_has(rows[0], &["c18/install-config.yaml", "FAILED"]);
    assert_has(rows[1], &["c19/install-config.yaml", "FAILED"]);
    assert_has(rows[2], &["28 clusters, in total", "passed"]);
}

#[test]
fn an_error_that_a_shared_export_causes_is_given_once_with_every_place() {
    let rig = fleet("gcp/broken");

    for format in ["text", "markdown", "github"] {
        let report = rig.run(&format!("check --format {format}")).stdout;

        assert_eq!(report.matches("stops these flows").count(), 1, "{report}");
        for number in 1..SIZE {
            assert_has(&report, &[&format!("{}:12:14", config(number))]);
        }
    }
    // The others are a warning, a note and a gap.
    assert_eq!(annotations(&rig).len(), 4);
}

#[test]
fn clusters_of_one_name_are_told_apart_by_their_folders() {
    let rig = Rig::new().copy_testdata(".", "gcp");

    let report = rig.run("check").stdout;

    assert_has(&report, &["gcp-routes, in clusters broken and fixed: "]);
}

#[test]
fn the_formats_for_programs_keep_an_entry_for_each_cluster() {
    let rig = fleet("gcp/broken");

    let report = rig.json("check --report sarif=.sarif --report junit=.junit");

    let rules = column(&report["findings"], "rule");
    let blocked = rules.iter().filter(|rule| **rule == "blocked-flow");
    assert_eq!(blocked.count(), SIZE);
    let sarif = rig.read(".sarif");
    assert_eq!(sarif.matches("\"level\": \"error\"").count(), SIZE);
    assert_eq!(rig.read(".junit").matches("<failure").count(), SIZE);
}

#[test]
fn a_few_different_helps_are_each_shown_and_many_are_merged() {
    let few = with_line(fleet("gcp/fixed"), 0..2, proxy_without_scheme);
    let report = few.run("check").stdout;
    assert_has(&report, &["http://proxy0.corp", "http://proxy1.corp"]);

    let many = with_line(fleet("gcp/fixed"), 0..5, proxy_without_scheme);
    let report = many.run("check").stdout;
    assert_eq!(report.matches("error[proxy-url]").count(), 1);
    assert_has(&report, &["the help are for cluster c00", &config(4)]);
}

#[test]
fn many_wordings_of_one_gap_are_counted_and_unread_files_are_each_named() {
    let mut rig = fleet("gcp/fixed");
    for number in 0..5 {
        let network = format!("network: own{number}");
        rig = rig
            .edit(&config(number), "network: shared", &network)
            .file(&format!("draft{number}/install-config.yaml"), "a: [");
    }

    let report = rig.run("check").stdout;

    let folded = "gcp-firewall, in clusters c03 and c04: 2 more cases of this kind";
    assert_has(
        &report,
        &[folded, "file: all of draft4/install-config.yaml"],
    );
    assert_eq!(report.matches("NOT READ").count(), 5);
}

#[test]
fn the_page_links_to_each_cluster_and_folds_those_that_passed() {
    let rig = with_line(fleet("gcp/fixed"), 18..19, bad_fips);

    let page = rig.run("check --format html").stdout;

    for number in 0..SIZE {
        let link = format!("<a href=\"#cluster-{}\">{}</a>", number + 1, config(number));
        assert_has(&page, &[&link]);
    }
    let (failures, passes) = page.split_once("Clusters that passed").unwrap();
    assert_has(failures, &["<div id=\"cluster-19\">"]);
    assert_eq!(passes.matches("<details id=\"cluster-").count(), SIZE - 1);
    assert_lacks(&page, &["<script"]);
}
