//! What `generate` writes for good users, and what it says about bad ones.

use super::{
    GENERATE, USERS, htpasswd_line, users_in, with_admin, with_generated_file, with_users,
};
use crate::rig::{assert_has, assert_lacks, testdata};
use crate::support::logins::user;

#[test]
fn the_file_is_sorted_and_private_and_has_the_hashes_that_openshift_takes() {
    let last_user = user("zed", "value: example-z");
    let other_users = testdata("day1/users.yaml");
    let rig = with_users(&format!("{last_user}---\n{other_users}"));

    rig.run("htpasswd generate").assert_code(0);

    let users = users_in(&rig, "htpasswd");
    assert_eq!(users, ["admin", "audit@corp.example", "zed"]);
    assert_eq!(rig.mode("htpasswd"), 0o600);
    for line in rig.read("htpasswd").lines() {
        assert_has(line, &[":$2y$10$"]);
    }
}

#[test]
fn a_second_run_changes_nothing() {
    let rig = with_generated_file();
    let before = rig.read("htpasswd");

    let run = rig.run(GENERATE);

    assert_has(&run.stderr, &["already holds 2 users"]);
    assert_eq!(rig.read("htpasswd"), before);
}

#[test]
fn only_a_changed_password_gets_a_new_hash() {
    let rig = with_generated_file().edit(USERS, "for-audits", "anew");
    let before = rig.read("htpasswd");

    rig.run(GENERATE);

    let after = rig.read("htpasswd");
    let lines: Vec<&str> = after.lines().collect();
    let [admin_line, auditor_line] = lines[..] else {
        panic!("there should be two users in:\n{after}");
    };
    assert_has(&before, &[admin_line]);
    assert_lacks(&before, &[auditor_line]);
}

#[test]
fn each_user_that_is_removed_is_named() {
    let old_users: Vec<String> = (0..20).map(|number| format!("user{number}")).collect();
    let old_file: String = old_users.iter().map(|name| htpasswd_line(name)).collect();
    let rig = with_admin().file("htpasswd", old_file);

    let run = rig.run(GENERATE);

    for name in old_users {
        assert_has(&run.stderr, &[&format!("removed `{name}`")]);
    }
}

#[test]
fn a_password_that_ends_in_a_newline_is_accepted_with_a_warning() {
    let rig = with_users(&user("admin", r#"value: "example\n""#));

    let run = rig.run(GENERATE);

    run.assert_code(0);
    assert_has(&run.stderr, &["warning", "newline"]);
}

/// Adds `object`, whose name is `bad`, to two good users. The error must name it and `cause` but no
/// password, and the old file must stay.
#[track_caller]
fn assert_user_is_refused(object: &str, cause: &str) {
    let rig = with_generated_file().file("z.yaml", object);
    let before = rig.read("htpasswd");

    let run = rig.run(GENERATE);

    run.assert_code(1);
    assert_eq!(rig.read("htpasswd"), before);
    // "asswdUser" also matches the kind when its capitals are wrong.
    assert_has(&run.stderr, &["error: z.yaml", "asswdUser", "bad", cause]);
    assert_lacks(&run.stderr, &["example-for", "xxx"]);
}

#[test]
fn a_password_in_a_missing_secret_or_key_is_refused() {
    let missing_secret = user("bad", "secretKeyRef: {name: absent, key: k}");
    assert_user_is_refused(&missing_secret, "absent");

    let missing_key = user("bad", "secretKeyRef: {name: passwords, key: absent}");
    assert_user_is_refused(&missing_key, "absent");
}

#[test]
fn an_empty_password_is_refused() {
    assert_user_is_refused(&user("bad", "value: ''"), "empty");
}

#[test]
fn a_password_that_is_too_long_for_bcrypt_is_refused() {
    let password = "x".repeat(73);

    assert_user_is_refused(&user("bad", &format!("value: {password}")), "72");
}

#[test]
fn a_misspelt_kind_is_refused() {
    let object = user("bad", "value: example").replace("kind: Htpasswd", "kind: HTPasswd");

    assert_user_is_refused(&object, "`kind");
}

fn object_with_username(username: &str) -> String {
    user("bad", "value: example").replace("value: bad", &format!("value: {username}"))
}

#[test]
fn a_username_that_is_already_taken_is_refused() {
    assert_user_is_refused(&object_with_username("admin"), "duplicate");
}

#[test]
fn a_username_that_would_break_the_files_format_is_refused() {
    assert_user_is_refused(&object_with_username("'a:b'"), "`:`");
    assert_user_is_refused(&object_with_username(r#""a\nb""#), "line");
}
