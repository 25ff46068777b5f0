//! How the site's files are found, included and given to clusters.

use super::working_site;
use crate::rig::{NONE, Rig, SETTINGS, assert_has, gap_ids, item_with, testdata};

const ALL_REQUIRED: &str = "--require dns,balancer,proxy --fail-on unchecked";
const LIST_LINE: &str = "acl openshift dstdomain \"/etc/squid/allowed.txt\"";

fn site_file(name: &str) -> String {
    testdata(&format!("site/fixed/{name}"))
}

/// The working site's install-config, and a Squid whose rules all come from a list.
fn proxy_with_list() -> Rig {
    let squid = format!("http_port 3128\n{LIST_LINE}\nhttp_access allow openshift\n");
    Rig::with_config(site_file("install-config.yaml"))
        .file("squid.conf", squid)
        .file("allowed.txt", ".io\n.com\n")
}

#[test]
fn a_repository_may_keep_the_files_in_any_folders() {
    let named_conf = site_file("named.conf").replace("file \"", "file \"/var/named/");
    let rig = Rig::with_config(site_file("install-config.yaml"))
        .file("dns/etc/named.conf", named_conf)
        .file(
            "dns/zones/corp.example.zone",
            site_file("corp.example.zone"),
        )
        .file("dns/zones/192.168.10.zone", site_file("192.168.10.zone"))
        .file("lb/openshift.cfg", site_file("haproxy.cfg"))
        .file("proxy/squid.conf", site_file("squid.conf"));

    rig.run(&format!("check {ALL_REQUIRED}")).assert_code(0);
}

#[test]
fn an_included_list_may_be_found_named_or_listed() {
    let rig = proxy_with_list().file("listing.yaml", "inputs: [squid.conf, allowed.txt]");
    for paths in [
        ".",
        "install-config.yaml squid.conf allowed.txt",
        "install-config.yaml --config listing.yaml",
    ] {
        let command = format!("check {paths} --require proxy --fail-on unchecked");

        let run = rig.run(&command);

        run.assert_code(0);
        assert_has(&run.stdout, &["allowed.txt"]);
    }
}

#[test]
fn a_list_outside_the_given_paths_is_not_opened() {
    let rig = proxy_with_list();
    let paths = "install-config.yaml squid.conf";

    assert_eq!(rig.faults(paths), NONE);
    assert!(gap_ids(&rig.json(&format!("check {paths}"))).contains(&"undecided-line"));
    rig.run(&format!("check {paths} --require proxy"))
        .assert_code(1);
}

#[test]
fn a_named_file_that_nothing_includes_is_still_refused() {
    let rig = working_site().file("allowed.txt", ".quay.io\n");

    rig.run("check . allowed.txt").assert_code(2);
}

#[test]
fn a_server_outside_the_clusters_folder_counts_for_the_only_cluster_or_once_it_is_listed() {
    let rig = Rig::new()
        .file("prod/install-config.yaml", site_file("install-config.yaml"))
        .file("lb/haproxy.cfg", site_file("haproxy.cfg"));
    let strict = "--require balancer --fail-on unchecked";
    rig.run(&format!("check {strict}")).assert_code(0);

    let rig = rig.file("test/install-config.yaml", site_file("install-config.yaml"));
    assert_eq!(gap_ids(&rig.json("check")), ["server-without-cluster"]);

    let rig = rig.file(&format!("prod/{SETTINGS}"), "inputs: [../lb/haproxy.cfg]");
    rig.run(&format!("check prod {strict}")).assert_code(0);
}

#[test]
fn notes_that_quote_a_configuration_decide_nothing() {
    let notes = format!("This is our balancer.\n\n{}", site_file("haproxy.cfg"));
    let rig = working_site().file("NOTES.txt", notes);

    assert_eq!(rig.faults(""), NONE);
    assert_eq!(gap_ids(&rig.json("check")), ["unread-file"]);
}

#[test]
fn a_backup_and_a_template_decide_nothing() {
    let broken = site_file("haproxy.cfg").replace("mode tcp", "mode http");
    let rig = working_site()
        .file("haproxy.cfg.bak", &broken)
        .file("haproxy.cfg.20260101", &broken)
        .file("haproxy.cfg.rpmnew", &broken)
        .file("haproxy-old.cfg", &broken)
        .file(
            "templates/lb.cfg",
            broken.replace("192.168.10.5", "{{ vip }}"),
        );

    let report = rig.json("check");

    assert_eq!(rig.faults(""), NONE);
    let gap = item_with(&report["not_checked"], "file", "templates/lb.cfg");
    assert_eq!(gap["what"], "unread-file");
}

#[test]
fn an_included_template_is_named_and_decides_nothing() {
    let rig = working_site().edit("corp.example.zone", "192.168.10.5", "{{ balancer }}");

    assert_eq!(rig.faults(""), NONE);
    let report = rig.json("check");
    let gap = item_with(&report["not_checked"], "file", "corp.example.zone");
    assert_eq!(gap["what"], "unread-file");
}

#[test]
fn a_zone_may_be_named_after_its_domain() {
    let zone = format!("$ORIGIN corp.example.\n{}", site_file("corp.example.zone"));
    let rig = Rig::with_config(site_file("install-config.yaml")).file("db.corp.example", zone);

    rig.run("check --require dns").assert_code(0);
}
