//! Which file `generate` writes, and which files it never replaces.

use super::{GENERATE, USERS, htpasswd_line, users_in, with_admin};
use crate::rig::assert_has;

#[test]
fn the_operators_variable_names_the_file() {
    let rig = with_admin().variable("HTPASSWD_FILE", "auth");

    rig.run(GENERATE);

    assert_eq!(users_in(&rig, "auth"), ["admin"]);
}

#[test]
fn a_mode_that_was_set_once_is_kept() {
    let rig = with_admin();

    rig.run(&format!("{GENERATE} --mode 640"));
    rig.run(GENERATE);

    assert_eq!(rig.mode("htpasswd"), 0o640);
}

#[test]
fn the_output_flag_is_refused() {
    let run = with_admin().run(&format!("{GENERATE} --output other"));

    run.assert_code(2);
}

#[test]
fn the_file_that_declares_the_users_is_not_replaced() {
    let rig = with_admin();
    let before = rig.read(USERS);

    let run = rig.run(&format!("{GENERATE} --file {USERS}"));

    run.assert_code(2);
    assert_eq!(rig.read(USERS), before);
}

#[track_caller]
fn assert_not_replaced(file: &str, content: &str) {
    let rig = with_admin().file(file, content);

    let run = rig.run(&format!("{GENERATE} {USERS} --file {file}"));

    run.assert_code(2);
    assert_has(&run.stderr, &["is not an htpasswd file"]);
    assert_eq!(rig.read(file), content);
}

#[test]
fn a_file_of_other_credentials_is_not_replaced() {
    let pull_secret = r#"{"auths":{"quay.io":{"auth":"ZXhhbXBsZTpleGFtcGxl"}}}"#;
    assert_not_replaced("pull-secret", pull_secret);
    assert_not_replaced("htpasswd", pull_secret);

    assert_not_replaced("credentials", "me:example\n");
    assert_not_replaced("git-credentials", "https://me:example@git.corp.example\n");
    assert_not_replaced("shadow", "root:$6$salt$hash:19000:0:99999:7:::\n");
}

#[test]
fn a_manifest_a_note_or_a_script_is_not_replaced() {
    assert_not_replaced("htpasswd", "kind: Secret\n");
    assert_not_replaced("notes.md", "# Notes\n");

    let script_with_a_hash = format!("cat <<END\n{}END\n", htpasswd_line("carol"));
    assert_not_replaced("setup.sh", &script_with_a_hash);
}

#[test]
fn a_plain_password_as_long_as_a_crypt_hash_is_not_replaced() {
    let login = "admin:abcdefghijklm\n";
    let rig = with_admin().file("login.txt", login);

    let run = rig.run(&format!("{GENERATE} --file login.txt"));

    run.assert_code(2);
    assert_eq!(rig.read("login.txt"), login);
}

#[track_caller]
fn assert_replaced(file: &str, content: &str) {
    let rig = with_admin().file(file, content);

    let run = rig.run(&format!("{GENERATE} {USERS} --file {file}"));

    run.assert_code(0);
    assert_eq!(users_in(&rig, file), ["admin"]);
}

#[test]
fn an_empty_file_is_replaced() {
    assert_replaced("auth", "");
}

#[test]
fn an_htpasswd_file_with_a_comment_and_a_bad_line_is_replaced() {
    let good_lines = htpasswd_line("a") + &htpasswd_line("b");

    assert_replaced("auth", &format!("# ours\n{good_lines}carol\n"));
}

#[test]
fn a_file_named_htpasswd_is_replaced_even_with_a_plain_password() {
    assert_replaced("htpasswd", "admin:plain\n");
}
