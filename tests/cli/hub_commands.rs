//! The commands other than `check`, on the clusters that a hub installs.

use crate::rig::{Rig, assert_has, assert_lacks, testdata};

const USERS: &str = "ada:$2y$05$abcdefghijklmnopqrstuuBzJnSQqU1nFcXNuJIGh0V0DnSLeZhIa\n";
const SECRET: &str = "out/openshift/99-shiftcheck-htpasswd-secret.yaml";

fn two_clusters_in_one_file() -> Rig {
    let first = testdata("fleet/fixed/edge1.yaml");
    let second = first.replace("edge1", "edge2");
    Rig::new().file("sites.yaml", format!("{first}---\n{second}"))
}

fn cluster_beside_users() -> Rig {
    Rig::new()
        .file("edge1.yaml", testdata("fleet/fixed/edge1.yaml"))
        .file("users.htpasswd", USERS)
}

#[test]
fn the_id_of_a_cluster_chooses_it() {
    let rig = two_clusters_in_one_file();
    assert_has(&rig.run("fix --as dnsmasq").stderr, &["sites.yaml#edge2"]);

    let run = rig.run("fix sites.yaml#edge2 --as dnsmasq");
    assert_has(&run.stdout, &["api.edge2.corp.example"]);
    assert_lacks(&run.stdout, &["edge1"]);
    assert_eq!(
        rig.cluster_ids(". ./sites.yaml#edge1"),
        ["sites.yaml#edge1"]
    );
}

#[test]
fn an_unknown_id_is_answered_with_the_known_ones() {
    let run = two_clusters_in_one_file().run("check sites.yaml#edge3");

    run.assert_code(2);
    assert_has(&run.stderr, &["sites.yaml#edge1 or sites.yaml#edge2"]);
}

#[test]
fn a_file_may_have_such_a_name_itself() {
    let rig =
        two_clusters_in_one_file().file("sites.yaml#old.yaml", testdata("fleet/fixed/edge1.yaml"));

    assert_eq!(
        rig.cluster_ids("sites.yaml#old.yaml"),
        ["sites.yaml#old.yaml"]
    );
}

#[test]
fn users_count_only_if_they_are_named_or_listed() {
    let found = cluster_beside_users();
    assert_has(&found.run("manifests --dir out").stderr, &["`inputs`"]);
    assert!(!found.exists(SECRET));

    let named = cluster_beside_users();
    assert_lacks(&named.run("check . users.htpasswd").stdout, &["not linked"]);
    named
        .run("manifests . users.htpasswd --dir out")
        .assert_code(0);
    assert!(named.exists(SECRET));

    let listed = cluster_beside_users().file("shiftcheck.yaml", "inputs: [users.htpasswd]");
    listed.run("manifests --dir out").assert_code(0);
    assert!(listed.exists(SECRET));
}
