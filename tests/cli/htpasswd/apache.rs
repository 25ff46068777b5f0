//! Apache's `htpasswd` and shiftcheck accept each other's hashes.

use super::{verify_findings, with_users};
use crate::rig::Rig;
use crate::support::logins::user;

struct Login {
    name: &'static str,
    password: String,
}

fn logins() -> Vec<Login> {
    vec![
        login("plain", "example"),
        login("spaced", " a b:c$d "),
        login("wide", "pässwörd✓"),
        login("longest", &"x".repeat(72)),
    ]
}

fn login(name: &'static str, password: &str) -> Login {
    let password = password.to_owned();
    Login { name, password }
}

/// The logins as HtpasswdUser objects, and the file that `generate` made from them.
fn with_generated_logins() -> Rig {
    let mut objects = String::new();
    for login in logins() {
        objects += &user(login.name, &format!("value: '{}'", login.password));
    }
    let rig = with_users(&objects);
    rig.run("htpasswd generate").assert_code(0);
    rig
}

/// Runs Apache's tool on the file `htpasswd`.
fn apache_succeeds(rig: &Rig, flags: &str, name: &str, password: &str) -> bool {
    let mut command = rig.command(&format!("htpasswd {flags} htpasswd {name}"));
    // The password may hold spaces, so it cannot be part of the line above.
    command.arg(password);
    command.output().unwrap().status.success()
}

fn verify_reports_a_mismatch(rig: &Rig) -> bool {
    verify_findings(rig).contains(&"htpasswd-mismatch".to_owned())
}

#[test]
#[ignore = "needs Apache's htpasswd; run ci/e2e"]
fn apache_accepts_the_generated_hashes() {
    let rig = with_generated_logins();

    for Login { name, password } in logins() {
        assert!(apache_succeeds(&rig, "-vb", name, &password), "{name}");
        assert!(!apache_succeeds(&rig, "-vb", name, "other"), "{name}");
    }
}

#[test]
#[ignore = "needs Apache's htpasswd; run ci/e2e"]
fn verify_understands_apaches_hashes() {
    let rig = with_generated_logins();
    let bcrypt = "-bB";
    let md5 = "-bm";
    let sha1 = "-bs";

    for flags in [bcrypt, md5, sha1] {
        for Login { name, password } in logins() {
            assert!(apache_succeeds(&rig, flags, name, &password), "{name}");
        }
        assert!(!verify_reports_a_mismatch(&rig), "{flags}");

        assert!(apache_succeeds(&rig, flags, "wide", "other"), "{flags}");
        assert!(verify_reports_a_mismatch(&rig), "{flags}");
    }
}
