//! Compares the password of each HtpasswdUser with its hash in the htpasswd files.

use std::collections::{HashMap, HashSet};

use super::LoginTarget;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::htpasswd::{HtpasswdFile, HtpasswdLine, Logins, ResolvedUsers, User};
use crate::source::Shown;
use crate::threads;

pub const CHECK: Check = Check {
    id: "htpasswd-mismatch",
    summary: "A stored hash does not match the supplied password",
    explanation: "\
Each HtpasswdUser that is read together with an htpasswd file, or with a Secret that holds one, is compared with its hash there.
`htpasswd verify --user NAME` does the same for a password on standard input.",
    run: Run::Logins(run),
};

/// This many rounds of bcrypt take several seconds. They are 200 hashes of cost 10.
const MAX_BCRYPT_ROUNDS: u64 = 200 << 10;

const HELP: &str = "regenerate the entry, with `shiftcheck htpasswd generate`";

/// The entries of one htpasswd file, by user name.
type EntriesByUser<'a> = HashMap<&'a str, &'a HtpasswdLine>;

/// Whether comparing all passwords would take more than several seconds.
pub fn is_slow(logins: &Logins, resolved: &ResolvedUsers) -> bool {
    let names: HashSet<_> = resolved.users.iter().map(|user| &user.name).collect();
    let entries = logins.tables.iter().flat_map(|file| &file.entries);
    let compared = entries.filter(|entry| names.contains(&entry.user));
    let rounds: u64 = compared.map(|entry| entry.hash.rounds()).sum();
    rounds > MAX_BCRYPT_ROUNDS
}

fn run(target: &LoginTarget) -> Vec<Finding> {
    if !target.compares_passwords {
        return Vec::new();
    }
    let files: Vec<_> = target
        .logins
        .tables
        .iter()
        .map(|file| entries_by_user(file))
        .collect();
    threads::map(&target.users.users, |user| check_user(user, &files)).concat()
}

/// If a user is in the file twice, the last line wins, as it does in OpenShift.
fn entries_by_user(file: &HtpasswdFile) -> EntriesByUser<'_> {
    file.entries
        .iter()
        .map(|entry| (entry.user.as_str(), entry))
        .collect()
}

fn check_user(user: &User, files: &[EntriesByUser]) -> Vec<Finding> {
    let name = quote(&user.name);
    let subject = Shown::new(&user.name);
    let entries: Vec<_> = files
        .iter()
        .filter_map(|file| file.get(user.name.as_str()))
        .collect();

    let mut findings = Vec::new();
    if entries.is_empty() && !files.is_empty() {
        let message = format!("{name} is not in the htpasswd file, and so cannot log in");
        findings.push(Finding::error(&user.origin.at, message, HELP).about(&subject));
    }
    for entry in entries {
        // A hash that cannot be compared is reported by `htpasswd-hash`.
        if entry.hash.matches(&user.password) == Some(false) {
            let message = format!(
                "the stored hash of {name} does not match the password from {}",
                user.origin.value
            );
            findings.push(Finding::error(&entry.at, message, HELP).about(&subject));
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    use crate::formats::htpasswd::Hash;
    use crate::testing::{Given, user};

    /// `users`, and an htpasswd file in which the user `a` has the password `right`.
    fn with_users(users: &str) -> Given {
        let file = format!("a:{}\n", Hash::make(b"right", 4).unwrap().expose());
        CHECK
            .on("")
            .with_file("htpasswd", &file)
            .with_file("users.yaml", users)
    }

    #[test]
    fn each_user_needs_an_entry_that_matches_the_password() {
        with_users(&user("a", "value: right")).passes();
        with_users(&user("a", "value: wrong"))
            .errs("", "does not match the password from HtpasswdUser `a`");
        with_users(&user("b", "value: right")).errs("spec.password", "not in the htpasswd file");
    }

    #[test]
    fn the_subject_is_the_user() {
        let users = [user("b", "value: x"), user("c", "value: x")].join("---\n");
        let findings = with_users(&users).findings();
        let subjects: Vec<_> = findings.iter().map(|finding| &finding.subject).collect();
        assert_eq!(subjects, ["b", "c"]);
    }
}
