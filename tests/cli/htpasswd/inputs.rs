//! Which files the users are taken from.

use super::{GENERATE, USERS, htpasswd_line, users_in, with_admin, with_users};
use crate::rig::{CONFIG, Rig, SETTINGS, assert_has, assert_lacks, working_config};
use crate::support::logins::user;

/// `htpasswd` was made from `admin`, and from team.htpasswd, in which `dave` is commented out.
fn with_team_included() -> Rig {
    let team = htpasswd_line("carol") + &htpasswd_line("#dave");
    let rig = with_admin().file("team.htpasswd", team);
    let run = rig.run(&format!("{GENERATE} {USERS} team.htpasswd"));
    run.assert_code(0);
    rig
}

#[test]
fn an_htpasswd_file_that_is_named_is_included_with_its_hashes() {
    let rig = with_team_included();

    assert_eq!(users_in(&rig, "htpasswd"), ["admin", "carol"]);
    assert!(rig.read("htpasswd").ends_with(&htpasswd_line("carol")));
}

#[test]
fn an_htpasswd_file_that_is_not_named_is_left_out() {
    let rig = with_team_included();

    let run = rig.run(GENERATE);

    assert_has(
        &run.stderr,
        &["team.htpasswd are not included", "removed `carol`"],
    );
    assert_eq!(users_in(&rig, "htpasswd"), ["admin"]);
}

#[test]
fn an_htpasswd_file_with_a_plain_password_cannot_be_included() {
    let rig = with_team_included().file("plain.htpasswd", "eve:plain\n");

    let run = rig.run(&format!("{GENERATE} {USERS} plain.htpasswd"));

    assert_has(&run.stderr, &["plain.htpasswd:1:1"]);
    assert_eq!(users_in(&rig, "htpasswd"), ["admin", "carol"]);
}

#[test]
fn the_file_to_write_cannot_be_included() {
    let rig = with_team_included();

    let run = rig.run(&format!("{GENERATE} {USERS} htpasswd"));

    assert_has(&run.stderr, &["both an input and the file to write"]);
    assert_eq!(users_in(&rig, "htpasswd"), ["admin", "carol"]);
}

/// Besides `admin`, there are `bob` and `carol`, but only in backups and disabled files.
fn cluster_with_disabled_users() -> Rig {
    let bob = user("bob", "value: example");
    with_admin()
        .file(CONFIG, working_config("none"))
        .file("bob.yaml.disabled", &bob)
        .file("bob.yaml.bak", &bob)
        .file("bob.yml.orig", &bob)
        .file("bob", &bob)
        .file("team.htpasswd.disabled", htpasswd_line("carol"))
}

#[test]
fn generate_skips_a_disabled_file_or_a_backup() {
    let rig = cluster_with_disabled_users();

    let run = rig.run(&format!("{GENERATE} --file .out"));

    assert_has(&run.stderr, &["bob.yaml.disabled was skipped"]);
    assert_eq!(users_in(&rig, ".out"), ["admin"]);
}

#[test]
fn manifests_skips_a_disabled_file_or_a_backup() {
    let run = cluster_with_disabled_users().run("manifests --dir out --dry-run");

    assert_has(&run.stdout, &["with `admin`\n"]);
    assert_has(&run.stderr, &["team.htpasswd.disabled was skipped"]);
}

#[test]
fn a_disabled_file_counts_if_it_is_named() {
    let rig = cluster_with_disabled_users();

    rig.run(&format!("{GENERATE} {USERS} bob.yaml.disabled --file .out"));

    assert_eq!(users_in(&rig, ".out"), ["admin", "bob"]);
}

#[test]
fn a_file_that_is_listed_as_an_input_counts_whatever_its_name() {
    let rig = Rig::with_config(working_config("none"))
        .file("users", user("bob", "value: example"))
        .file(SETTINGS, "inputs: [users]");

    let run = rig.run("manifests --dir out --dry-run");

    assert_has(&run.stdout, &["with `bob`\n"]);
    assert_lacks(&run.stderr, &["skipped"]);
}

fn secret_named(name: &str) -> String {
    format!(
        "\
apiVersion: v1
kind: Secret
metadata: {{name: {name}}}
stringData: {{k: example}}
"
    )
}

#[test]
fn a_skipped_file_with_a_secret_is_named_only_if_a_user_needs_it() {
    let rig = with_users(&user("bob", "secretKeyRef: {name: needed, key: k}"))
        .file("needed.yaml.dec", secret_named("needed"))
        .file("other.yaml.dec", secret_named("other"));

    let run = rig.run(GENERATE);

    assert_has(&run.stderr, &["needed.yaml.dec was skipped"]);
    assert_lacks(&run.stderr, &["other.yaml.dec"]);
}

#[test]
fn objects_that_were_joined_without_a_separator_are_reported() {
    let second_user = user("bob", "value: example").replace("---\n", "");
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: passwords}\n";
    let second_login_in_spec = "  username: {value: bob}\n  password: {value: example}\n";

    for addition in [&second_user, secret, second_login_in_spec] {
        let rig = with_users(&user("alice", "value: example")).append(USERS, addition);

        let run = rig.run(GENERATE);

        run.assert_code(2);
        assert_has(&run.stderr, &["users.yaml:8:", "twice", "`---`"]);
        assert!(!rig.exists("htpasswd"), "{addition}");
        assert_eq!(rig.faults(""), ["malformed-file@8"]);
    }
}

#[test]
fn a_key_may_override_a_merged_one() {
    let rig = with_users(
        "\
kind: List
items:
- &alice
  apiVersion: flanga.io/v1
  kind: HtpasswdUser
  metadata: {name: alice}
  spec: {username: {value: alice}, password: {value: example}}
- <<: *alice
  metadata: {name: bob}
  spec: {username: {value: bob}, password: {value: example}}
",
    );

    let run = rig.run(GENERATE);

    assert_has(&run.stderr, &["2 users"]);
}
