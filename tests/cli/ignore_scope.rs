//! The `cluster` and `expires` of an `ignore` entry.

use crate::rig::{NONE, Rig, SETTINGS, assert_has, column, item_with, items, text, working_config};

/// Three clusters, each with one unknown key. Two of them lie in the folder `eu`.
fn fleet(entry_fields: &str) -> Rig {
    let mut rig = Rig::new();
    for (folder, name) in [("eu/a", "alpha"), ("eu/b", "beta"), ("europe", "gamma")] {
        let config = working_config("none").replace("name: prod", &format!("name: {name}"));
        rig = rig.file(
            &format!("{folder}/install-config.yaml"),
            config + "comment: ours\n",
        );
    }
    let entry = format!("{{rule: unknown-key, reason: our tooling reads it, {entry_fields}}}");
    rig.file(SETTINGS, format!("release: '4.19'\nignore:\n- {entry}\n"))
}

fn clusters_with_unknown_key(rig: &Rig) -> Vec<String> {
    let mut folders = Vec::new();
    for finding in rig.findings("") {
        if finding["rule"] == "unknown-key" {
            folders.push(text(&finding["cluster"]).replace("/install-config.yaml", ""));
        }
    }
    folders
}

#[test]
fn a_cluster_is_chosen_by_its_name_its_file_or_its_folder() {
    for (value, still_reported) in [
        ("alpha", &["eu/b", "europe"][..]),
        ("eu/b/install-config.yaml", &["eu/a", "europe"]),
        ("eu", &["europe"]),
        ("./eu/", &["europe"]),
        ("[beta, europe]", &["eu/a"]),
    ] {
        let rig = fleet(&format!("cluster: {value}"));

        assert_eq!(clusters_with_unknown_key(&rig), still_reported, "{value}");
    }
}

#[test]
fn a_folder_is_relative_to_the_settings_wherever_the_command_runs() {
    let rig = fleet("cluster: eu/a");

    let run = crate::rig::run_in(&rig.path("eu/a"), "check --fail-on warning", &[]);

    run.assert_code(0);
}

#[test]
fn an_entry_for_no_cluster_of_the_fleet_is_stale() {
    let rig = fleet("cluster: delta");

    assert_eq!(clusters_with_unknown_key(&rig).len(), 3);
    assert!(column(&rig.json("check")["findings"], "rule").contains(&"stale-ignore"));
}

#[test]
fn an_empty_cluster_is_refused_and_does_not_mean_all() {
    for value in ["''", "[]", "null", "[alpha, {a: b}]"] {
        let run = fleet(&format!("cluster: {value}")).run("check");

        run.assert_code(2);
        assert_has(&run.stderr, &["`cluster` needs a cluster's name"]);
    }
}

#[test]
fn a_gap_is_ignored_for_one_cluster() {
    let rig = Rig::new()
        .file("a/install-config.yaml", working_config("vsphere"))
        .file("b/install-config.yaml", working_config("vsphere"))
        .file(
            SETTINGS,
            "ignore: [{what: platform-vsphere, cluster: a, reason: their own team checks it}]",
        );

    let report = rig.json("check");

    let ignored = column(&report["ignored"], "cluster");
    assert_eq!(ignored, ["a/install-config.yaml"]);
    let gap = item_with(&report["not_checked"], "what", "platform-vsphere");
    assert_eq!(gap["cluster"], "b/install-config.yaml");
}

#[test]
fn an_entry_holds_until_it_expires() {
    let rig = fleet("expires: 2999-12-31");

    assert_eq!(clusters_with_unknown_key(&rig), NONE);
}

#[test]
fn after_the_last_day_the_findings_are_back_and_say_why() {
    let report = fleet("expires: 2020-01-31").json("check");

    let findings = &report["findings"];
    let returned = item_with(findings, "rule", "unknown-key");
    assert_eq!(returned["related"][0]["file"], SETTINGS);
    let notes: Vec<_> = items(findings)
        .iter()
        .filter(|finding| finding["location"]["file"] == SETTINGS)
        .map(|finding| text(&finding["message"]))
        .collect();
    assert_eq!(
        notes,
        ["this entry for `unknown-key` expired on 2020-01-31, and ignores nothing"]
    );
}

#[test]
fn a_date_that_could_be_read_in_two_ways_is_refused() {
    let run = fleet("expires: 01/02/2027").run("check");

    run.assert_code(2);
    assert_has(&run.stderr, &["is not a date such as 2027-03-31"]);
}
