//! `verify` compares an htpasswd file with the declared users.

use super::{GENERATE, USERS, verify_findings, with_generated_file};
use crate::rig::{NONE, assert_has, assert_lacks};

#[test]
fn a_generated_file_passes() {
    assert_eq!(verify_findings(&with_generated_file()), NONE);
}

#[test]
fn a_hash_of_another_password_is_reported_and_neither_is_printed() {
    let rig = with_generated_file().edit(USERS, "for-admin", "documented");

    assert_eq!(verify_findings(&rig), ["htpasswd-mismatch"]);

    let report = rig.run("htpasswd verify").stdout;
    assert_has(&report, &["does not match", "admin"]);

    let file = rig.read("htpasswd");
    let salt_and_hash = file.strip_prefix("admin:$2y$04$").unwrap();
    assert_lacks(&report, &["documented", &salt_and_hash[..26]]);
}

/// Gives the hash of `admin` another `prefix`, which holds the bcrypt variant and the cost.
#[track_caller]
fn assert_reported_and_then_replaced(prefix: &str) {
    let changed_start = format!("admin:{prefix}");
    let rig = with_generated_file().edit("htpasswd", "admin:$2y$04$", &changed_start);
    assert_eq!(verify_findings(&rig), ["htpasswd-hash"]);

    rig.run(GENERATE);
    assert_eq!(verify_findings(&rig), NONE);
}

#[test]
fn a_2b_hash_is_reported_and_generate_replaces_it() {
    assert_reported_and_then_replaced("$2b$04$");
}

#[test]
fn an_absurd_cost_is_reported_and_generate_replaces_it() {
    assert_reported_and_then_replaced("$2y$31$");
}
