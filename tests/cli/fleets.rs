//! Many clusters in one tree of folders.

use crate::rig::{NONE, Rig, assert_has, testdata, working_config};

/// `a` is clean, `b` has an error, `c` is not YAML, and the settings of `d` have a typo.
fn mixed_fleet() -> Rig {
    let broken_config = testdata("proxy/broken/install-config.yaml");
    Rig::new()
        .file("a/install-config.yaml", working_config("none"))
        .file("b/install-config.yaml", broken_config)
        .file("c/install-config.yaml", "a: [")
        .file("d/install-config.yaml", working_config("none"))
        .file("d/shiftcheck.yaml", "relaese: 4.19\n")
}

/// The last word of each line below the heading of the table of clusters.
fn last_words_of_table(report: &str) -> Vec<&str> {
    let (_, table) = report.split_once("CLUSTER").unwrap();
    let rows = table.lines().skip(1);
    rows.map(|row| row.rsplit(' ').next().unwrap()).collect()
}

#[test]
fn a_bad_cluster_stops_no_other_and_the_table_has_them_all() {
    let run = mixed_fleet().run("check");

    run.assert_code(2);
    let results = last_words_of_table(&run.stdout);
    assert_eq!(results[..4], ["FAILED", "READ", "READ", "passed"]);
}

#[test]
fn a_cluster_that_could_not_be_read_is_an_error_in_junit() {
    let run = mixed_fleet().run("check --format junit");

    assert_has(&run.stdout, &["<error message=\"d/shiftcheck.yaml"]);
}

fn fleet_with_gitignore(patterns: &str) -> Rig {
    Rig::new()
        .file(".gitignore", patterns)
        .file("a/install-config.yaml", working_config("none"))
        .file("a/firewall.json", "{ cut")
        .file("build/b/install-config.yaml", working_config("none"))
}

const IGNORE_CONFIGS_BUILD_AND_JSON: &str = "install-config.yaml\nbuild/\n*.json\n";

#[test]
fn gitignore_hides_other_files_but_no_install_config() {
    let rig = fleet_with_gitignore(IGNORE_CONFIGS_BUILD_AND_JSON);

    assert_eq!(rig.cluster_ids(""), ["a/install-config.yaml"]);
    assert_eq!(rig.faults(""), NONE);
}

#[test]
fn an_install_config_in_an_ignored_folder_is_mentioned_and_can_be_named() {
    let rig = fleet_with_gitignore(IGNORE_CONFIGS_BUILD_AND_JSON);

    let report = rig.run("check").stdout;

    assert_has(&report, &["build/b/install-config.yaml", ".gitignore"]);
    assert_eq!(rig.cluster_ids("build"), ["build/b/install-config.yaml"]);
}

#[test]
fn gitignore_does_not_hide_an_install_config_with_a_longer_name() {
    let rig = fleet_with_gitignore("*.secret.yaml\n*.json\n")
        .file("a/install-config.secret.yaml", working_config("none"));

    assert_eq!(rig.cluster_ids("a").len(), 2);
}

#[test]
fn a_link_to_a_parent_folder_does_not_make_the_search_loop() {
    let rig = Rig::new().file("a/install-config.yaml", working_config("none"));
    std::os::unix::fs::symlink(rig.path(""), rig.path("a/up")).unwrap();

    assert_eq!(rig.cluster_ids(""), ["a/install-config.yaml"]);
}
