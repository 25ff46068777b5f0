//! `diff` between two folders, and between two releases.

use super::{PROXY_WITHOUT_SCHEME, deny_from_workers, export, gcp_fleet, named_config};
use crate::rig::{NONE, Rig, assert_has, assert_lacks, column, item_with, items, text};

const DIFF: &str = "diff old new";
const FORMATS: [&str; 4] = ["text", "json", "markdown", "github"];
const CLUSTERS: [&str; 3] = ["c01", "c03", "c14"];

fn two_fleets() -> Rig {
    gcp_fleet(gcp_fleet(Rig::new(), "old", &CLUSTERS), "new", &CLUSTERS)
}

fn with_deny(rig: Rig, side: &str, ports: &[&str]) -> Rig {
    let rules = export(&[deny_from_workers("guard", ports)]);
    rig.file(&format!("{side}/firewall.json"), rules)
}

/// Cluster `a` on each side, with these lines added to its install-config.
fn two_configs(old_lines: &str, new_lines: &str) -> Rig {
    Rig::new()
        .file("old/a/install-config.yaml", named_config("a") + old_lines)
        .file("new/a/install-config.yaml", named_config("a") + new_lines)
}

#[test]
fn it_says_which_flow_breaks_in_which_clusters_and_what_allowed_it() {
    let mut rig = with_deny(two_fleets(), "new", &["3128"]);
    for side in ["old", "new"] {
        let config = format!("{side}/c01/install-config.yaml");
        rig = rig.edit(&config, "tags: [ocp-worker]", "tags: [ocp-control-plane]");
    }

    let run = rig.run(DIFF);

    run.assert_code(1);
    assert_eq!(
        run.stdout.lines().next(),
        Some("breaks c03 and c14: compute to the proxy, tcp 3128, which `ocp-proxy` allowed")
    );
    assert_lacks(&run.stdout, &["c01", "quay.io"]);
}

#[test]
fn old_faults_are_counted_and_not_shown() {
    let rig = with_deny(
        with_deny(two_fleets(), "old", &["22623"]),
        "new",
        &["22623"],
    );

    let run = rig.run(DIFF);

    run.assert_code(0);
    assert_has(
        &run.stdout,
        &[
            "No finding and no verdict changed in 3 clusters.",
            "3 errors and warnings were there before",
        ],
    );
    assert_lacks(&run.stdout, &["22623"]);
}

#[test]
fn each_entry_has_only_the_flows_that_changed() {
    let rig = with_deny(two_fleets(), "old", &["22623", "10250"]);
    let rig = with_deny(rig, "new", &["22623", "3128"]);

    let report = rig.json(DIFF);

    let new = item_with(&report["new"], "rule", "blocked-flow");
    assert_has(text(&new["message"]), &["tcp 3128"]);
    assert_lacks(text(&new["message"]), &["22623", "10250"]);
    assert_eq!(new["location"]["file"], "new/c01/install-config.yaml");
    let resolved = text(&item_with(&report["resolved"], "rule", "blocked-flow")["message"]);
    assert_has(resolved, &["tcp 10250"]);
    assert_lacks(resolved, &["22623", "3128"]);
    let mended = item_with(&report["flows"], "change", "mended");
    assert_eq!(mended["ports"], "10250");
    assert_eq!(mended["before"], "deny");
}

#[test]
fn a_deleted_export_leaves_flows_undecided_and_mends_none() {
    let rig = with_deny(two_fleets(), "old", &["22623"]);
    std::fs::remove_file(rig.path("new/firewall.json")).unwrap();

    let report = rig.json(DIFF);
    let run = rig.run(DIFF);

    assert!(!column(&report["resolved"], "rule").contains(&"blocked-flow"));
    assert!(
        column(&report["flows"], "change")
            .iter()
            .all(|&change| change == "lost-verdict")
    );
    assert_has(
        &run.stdout,
        &["was allowed and is now not judged", "Newly not checked"],
    );
    run.assert_code(0);
    rig.run("diff old new --fail-on unchecked").assert_code(1);
    rig.run("diff old new --require firewall").assert_code(1);
}

#[test]
fn a_flow_that_becomes_unknown_is_shown() {
    let mut rig = two_fleets();
    for side in ["old", "new"] {
        rig = with_deny(rig, side, &["3128"]).edit(
            &format!("{side}/firewall.json"),
            "\"priority\": 10,",
            "\"priority\": 2000,",
        );
    }
    let rig = rig.edit("new/shiftcheck.yaml", "proxy.corp.example: [10.9.0.4]", "");

    assert_has(
        &rig.run(DIFF).stdout,
        &["compute to the proxy, tcp 3128, which was allowed and is now unknown"],
    );
}

#[test]
fn clusters_that_appear_disappear_or_move_are_shown() {
    let faulty = |name| named_config(name) + PROXY_WITHOUT_SCHEME;
    let rig = Rig::new()
        .file("old/gone/install-config.yaml", faulty("gone"))
        .file("old/here/install-config.yaml", faulty("mover"))
        .file("new/eu/there/install-config.yaml", faulty("mover"))
        .file("new/fresh/install-config.yaml", named_config("fresh"));

    let report = rig.json(DIFF);

    assert_eq!(
        column(&report["clusters"], "change"),
        ["removed", "added", "moved"]
    );
    assert_eq!(
        column(&report["clusters"], "name"),
        ["gone", "fresh", "mover"]
    );
    assert_eq!(column(&report["resolved"], "rule"), NONE);
    for format in FORMATS {
        let run = rig.run(&format!("{DIFF} --format {format}"));
        run.assert_code(0);
        assert_has(&run.stdout, &["old/gone/", "new/fresh/", "new/eu/there/"]);
    }
}

#[test]
fn all_findings_of_an_added_cluster_are_new() {
    let rig = Rig::new().file("old/README.md", "").file(
        "new/install-config.yaml",
        named_config("a") + PROXY_WITHOUT_SCHEME,
    );

    let run = rig.run(DIFF);

    run.assert_code(1);
    assert_has(&run.stdout, &["adds 1 cluster", "error[proxy-url]"]);
}

#[test]
fn a_cluster_that_no_longer_parses_has_resolved_nothing() {
    let rig = two_configs(PROXY_WITHOUT_SCHEME, "broken: [\n");

    let report = rig.json(DIFF);

    assert_eq!(column(&report["new"], "rule"), ["malformed-file"]);
    assert_eq!(column(&report["resolved"], "rule"), NONE);
    assert_eq!(column(&report["clusters"], "change"), ["unreadable"]);
}

#[test]
fn a_cluster_that_parses_on_neither_side_is_named() {
    let run = two_configs("broken: [\n", "broken: [\n").run(DIFF);

    assert_has(
        &run.stdout,
        &["Not read, and so not compared: new/a/install-config.yaml"],
    );
}

#[test]
fn a_finding_that_is_newly_ignored_is_not_called_resolved() {
    let rig = two_configs(PROXY_WITHOUT_SCHEME, PROXY_WITHOUT_SCHEME).file(
        "new/shiftcheck.yaml",
        "ignore: [{rule: proxy-url, reason: next week}]",
    );

    let report = rig.json(DIFF);

    assert_eq!(column(&report["resolved"], "rule"), NONE);
    assert_eq!(column(&report["newly_ignored"], "reason"), ["next week"]);
    assert_has(&rig.run(DIFF).stdout, &["Newly ignored:"]);
}

#[test]
fn a_baseline_hides_nothing_from_a_reviewer() {
    let rig = two_configs("", PROXY_WITHOUT_SCHEME);
    rig.run("check new --write-baseline new/baseline.json")
        .assert_code(0);

    rig.file("new/shiftcheck.yaml", "baseline: baseline.json")
        .run(DIFF)
        .assert_code(1);
}

#[test]
fn the_exit_code_follows_fail_on_in_every_format() {
    let rig = two_configs("", "comment: ours\n");

    for format in FORMATS {
        let run = rig.run(&format!("{DIFF} --format {format}"));
        run.assert_code(0);
        assert_has(&run.stdout, &["unknown-key"]);
        rig.run(&format!("{DIFF} --format {format} --fail-on warning"))
            .assert_code(1);
    }
}

#[test]
fn two_files_of_different_names_are_compared() {
    let rig = Rig::new()
        .file("before.yaml", named_config("a") + PROXY_WITHOUT_SCHEME)
        .file("after.yaml", named_config("a") + "comment: ours\n");

    let report = rig.json("diff before.yaml after.yaml");

    assert_eq!(column(&report["new"], "rule"), ["unknown-key"]);
    assert!(column(&report["resolved"], "rule").contains(&"proxy-url"));
    assert!(items(&report["clusters"]).is_empty());
}

#[test]
fn two_releases_are_compared() {
    let config = named_config("a").replace(
        "networking:\n",
        "networking:\n  networkType: OpenShiftSDN\n",
    );
    let rig = Rig::with_config(config);

    let later = rig.json("diff --release 4.14 --to-release 4.16");
    let earlier = rig.json("diff --release 4.16 --to-release 4.14");

    assert_eq!(
        item_with(&later["new"], "rule", "network-type")["severity"],
        "error"
    );
    assert_eq!(earlier["summary"]["errors"], 0);
    rig.run("diff --release 4.14 --to-release 4.16")
        .assert_code(1);
    rig.run("diff --release 4.16 --to-release 4.16")
        .assert_code(0);
}

#[test]
fn a_comment_keeps_the_users_text_as_text() {
    let name = "@everyone [x](y) <b>";
    let rig = two_configs("", "").file(
        &format!("new/{name}/install-config.yaml"),
        named_config("b"),
    );

    let comment = rig.run("diff old new --format markdown").stdout;

    assert_has(&comment, &["&#64;everyone \\[x\\](y) &lt;b>"]);
    assert_lacks(&comment, &[name]);
}

#[test]
fn a_comment_is_never_too_long_to_be_posted() {
    let mut rig = two_configs("", "");
    for cluster in 0..8 {
        let keys: String = (0..90)
            .map(|key| format!("key{cluster}x{key}: 1\n"))
            .collect();
        let config = named_config(&format!("c{cluster}")) + &keys;
        rig = rig.file(&format!("new/c{cluster}/install-config.yaml"), config);
    }

    let comment = rig.run("diff old new --format markdown").stdout;

    assert!(comment.len() < 65_536);
    assert_has(&comment, &["720 new warnings", "too long for a comment"]);
}

#[test]
fn bad_usage_and_missing_folders_exit_2() {
    let rig = two_configs("", "").file("empty/README.md", "");

    for (arguments, cause) in [
        ("diff", "say what to compare"),
        ("diff old", "say what to compare"),
        ("diff old nowhere", "nowhere does not exist"),
        ("diff empty empty", "nothing was compared"),
        ("diff old new -o new/a/install-config.yaml", "is an input"),
    ] {
        let run = rig.run(arguments);

        run.assert_code(2);
        assert_has(&run.stderr, &[cause]);
    }
}

#[test]
fn no_format_shows_a_secret_of_either_side() {
    let proxy = |password| format!("proxy:\n  httpProxy: svc:{password}@proxy.corp.example:3128\n");
    let rig = two_configs(
        &(proxy("old-hunter2") + "pasword: old-hunter2\n"),
        &proxy("new-hunter2").replace("svc:", "ftp://svc:"),
    );

    for format in FORMATS {
        let output = rig.run(&format!("{DIFF} --format {format}")).output();

        assert_has(&output, &["proxy-url", "pasword"]);
        assert_lacks(&output, &["hunter2"]);
    }
}

#[test]
fn a_fault_that_comes_with_its_own_ignore_entry_is_shown() {
    let rig = two_configs("", PROXY_WITHOUT_SCHEME).file(
        "new/shiftcheck.yaml",
        "ignore: [{rule: proxy-url, reason: trust me}]",
    );

    let comment = rig.run("diff old new --format markdown").stdout;

    assert_has(
        &comment,
        &[
            "passes, with findings that are newly ignored",
            "proxy-url",
            "trust me",
        ],
    );
}

#[test]
fn a_lowered_severity_is_shown() {
    let rig = two_configs(PROXY_WITHOUT_SCHEME, PROXY_WITHOUT_SCHEME)
        .file("new/shiftcheck.yaml", "severity: {proxy-url: note}");

    let report = rig.json(DIFF);

    assert_eq!(column(&report["less_severe"], "rule"), ["proxy-url"]);
    assert_eq!(column(&report["resolved"], "rule"), NONE);
}

#[test]
fn to_delete_or_break_the_file_that_shows_a_fault_resolves_nothing() {
    let mut rig = Rig::new();
    for side in ["old", "new"] {
        rig = rig
            .copy_testdata(&format!("{side}/site"), "site/broken")
            .copy_testdata(&format!("{side}/agent"), "agent/broken");
    }
    std::fs::remove_file(rig.path("new/site/haproxy.cfg")).unwrap();
    let rig = rig.append("new/agent/agent-config.yaml", "broken: [\n");

    let report = rig.json(DIFF);

    let unseen = column(&report["no_longer_checked"], "rule");
    assert!(unseen.contains(&"haproxy-http-mode") && unseen.contains(&"host-name-refused"));
    assert_eq!(column(&report["resolved"], "rule"), NONE);
}

#[test]
fn a_moved_cluster_keeps_the_findings_in_its_own_and_in_shared_files() {
    let mut rig = Rig::new();
    for (side, folder) in [("old", "a"), ("new", "eu/a")] {
        rig = rig.copy_testdata(&format!("{side}/{folder}"), "agent/broken");
        let balancer = crate::rig::testdata("site/broken/haproxy.cfg");
        rig = rig.file(&format!("{side}/net/haproxy.cfg"), balancer);
    }

    let report = rig.json(DIFF);

    assert_eq!(column(&report["clusters"], "change"), ["moved"]);
    assert_eq!(column(&report["new"], "rule"), NONE);
    assert_eq!(column(&report["resolved"], "rule"), NONE);
}
