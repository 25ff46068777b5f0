//! `htpasswd generate` and `htpasswd verify`, on files.

mod apache;
mod generate;
mod inputs;
mod output_file;
mod verify;

use crate::rig::{Rig, column, testdata};
use crate::support::logins::user;

/// The lowest cost makes hashing fast.
const GENERATE: &str = "htpasswd generate --cost 4";
const USERS: &str = "users.yaml";

fn with_users(objects: &str) -> Rig {
    Rig::new().file(USERS, objects)
}

fn with_admin() -> Rig {
    with_users(&user("admin", "value: example"))
}

/// The users `admin` and `audit@corp.example`, and the file `htpasswd` that was made from them.
/// Their passwords are `example-for-admin` and `example-for-audits`.
fn with_generated_file() -> Rig {
    let rig = with_users(&testdata("day1/users.yaml"));
    rig.run(GENERATE).assert_code(0);
    rig
}

/// An htpasswd line with a bcrypt hash of the right shape, which matches no password.
fn htpasswd_line(user: &str) -> String {
    format!("{user}:$2y$04${}\n", ".".repeat(53))
}

/// The user of each line of an htpasswd file.
fn users_in(rig: &Rig, file: &str) -> Vec<String> {
    let mut users = Vec::new();
    for line in rig.read(file).lines() {
        let (user, _) = line.split_once(':').unwrap();
        users.push(user.to_owned());
    }
    users
}

/// The rule of each finding of `htpasswd verify`.
fn verify_findings(rig: &Rig) -> Vec<String> {
    let report = rig.json("htpasswd verify");
    let rules = column(&report["findings"], "rule");
    rules.into_iter().map(str::to_owned).collect()
}
