//! Which files make up an inventory, and what happens to those that cannot be read in full.

use crate::rig::{Rig, assert_has, column, items, testdata};
use crate::support::inventory::{inventory_with, working_inventory};

#[test]
fn a_working_inventory_passes_whatever_its_line_ends() {
    let original = testdata("working/hosts");
    let with_crlf = original.replace('\n', "\r\n");
    let with_trailing_spaces = original.replace('\n', " \n");
    let without_last_newline = original.trim_end().to_owned();

    for inventory in [
        original,
        with_crlf,
        with_trailing_spaces,
        without_last_newline,
    ] {
        let findings = Rig::new().file("hosts", inventory).findings("");

        assert!(findings.is_empty(), "{findings:#?}");
    }
}

#[test]
fn a_byte_order_mark_is_reported() {
    let inventory = format!("\u{feff}{}", testdata("working/hosts"));

    let run = Rig::new().file("hosts", inventory).run("check");

    assert_has(&run.stdout, &["byte order mark"]);
}

#[test]
fn a_yaml_inventory_is_found_however_it_starts() {
    let block_style = "OSEv3:\n  children:\n    nodes:\n      hosts:\n        n1:\n";
    let flow_style = "{OSEv3: {children: {nodes: {hosts: {n1: null}}}}}\n";
    let inventories = [
        format!("--- # prod\n{block_style}"),
        format!("%YAML 1.1\n---\n{block_style}"),
        flow_style.to_owned(),
        format!("--- {flow_style}"),
    ];

    for inventory in inventories {
        let rig = Rig::new().file("hosts.yml", &inventory);

        assert_eq!(rig.cluster_ids(""), ["hosts.yml"], "{inventory}");
    }
}

#[test]
fn the_files_of_a_folder_are_merged_as_ansible_merges_them() {
    let wildcard = "[OSEv3:vars]\nopenshift_no_proxy=*.corp.example\n";
    let rig = working_inventory()
        .file("more", "[masters]\nmaster2.corp.example\n")
        .file("sub/proxy", wildcard);

    // The second master causes the first fault, and the wildcard causes the other.
    let faults = rig.faults("").concat();
    assert_has(&faults, &["master-settings", "broker-manifest"]);
}

#[test]
fn a_file_that_ansible_skips_in_a_folder_is_reported() {
    let variables = "[OSEv3:vars]\nopenshift_no_proxy=.corp.example\n";
    let rig = Rig::new()
        .file("prod/hosts", testdata("working/hosts"))
        .file("prod/proxy.ini", variables);

    assert_eq!(rig.faults("prod"), ["skipped-file@1"]);
}

#[test]
fn an_ini_file_is_read_if_it_is_the_only_inventory() {
    let inventory = testdata("working/hosts") + "openshift_hostname=x";
    let rig = Rig::new()
        .file("hosts.ini", inventory)
        .file("ansible.cfg", "[defaults]\nlog_path=openshift_install.log");

    assert_has(&rig.faults("").concat(), &["removed-variable"]);
}

#[test]
fn a_lookup_is_never_run_and_its_variable_is_not_checked() {
    let rig = inventory_with("openshift_no_proxy={{ lookup('pipe', 'touch ran') }}");

    let report = rig.json("check");

    let reasons = column(&report["not_checked"], "why").concat();
    assert_has(&reasons, &["`openshift_no_proxy` is not known"]);
    assert!(items(&report["findings"]).is_empty());
    assert!(!rig.exists("ran"));
}

/// Adds `lines` to the working inventory. `check` must fail, and name the `bad_line`th of them.
#[track_caller]
fn assert_fails_at(lines: &str, bad_line: usize) {
    let line_in_file = testdata("working/hosts").lines().count() + bad_line;

    let run = inventory_with(lines).run("check");

    assert_ne!(run.code, 0);
    assert_has(&run.output(), &[&format!("hosts:{line_in_file}")]);
}

#[test]
fn a_group_that_is_its_own_ancestor_is_reported_at_its_line() {
    assert_fails_at("[masters:children]\nOSEv3", 2);
}

#[test]
fn a_huge_range_of_hosts_is_reported_at_its_line() {
    assert_fails_at("[nodes]\nn[1:1000000000]", 2);
}

#[test]
fn a_deeply_nested_value_is_reported_at_its_line() {
    assert_fails_at(&format!("v={}", "[".repeat(100_000)), 1);
}

#[test]
fn variables_that_double_each_other_are_reported_at_the_first() {
    let mut lines = String::new();
    for level in 0..60 {
        let next_variable = format!("{{{{ v{} }}}}", level + 1);
        lines += &format!("v{level}={next_variable}{next_variable}\n");
    }
    lines += "v60=x";

    assert_fails_at(&lines, 1);
}
