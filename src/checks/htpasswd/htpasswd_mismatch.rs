use std::collections::{HashMap, HashSet};

use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::htpasswd::{Logins, ResolvedUsers};

pub const CHECK: Check = Check {
    id: "htpasswd-mismatch",
    summary: "A stored hash is not that of the password supplied",
    explanation: "\
Each HtpasswdUser that is read together with an htpasswd file, or with a Secret that holds one, is held against its hash there.
`htpasswd verify --user NAME` does the same for a password on standard input.",
    run: Run::Logins(run),
};

/// Rounds of bcrypt: several seconds' worth.
const BUDGET: u64 = 200 << 10;

pub fn is_slow(logins: &Logins, resolved: &ResolvedUsers) -> bool {
    let names: HashSet<_> = resolved.users.iter().map(|user| &user.name).collect();
    let compared = logins
        .tables
        .iter()
        .flat_map(|table| &table.entries)
        .filter(|entry| names.contains(&entry.user));
    compared.map(|entry| entry.hash.rounds()).sum::<u64>() > BUDGET
}

fn run(logins: &Logins, resolved: &ResolvedUsers) -> Vec<Finding> {
    // The last line of each file wins.
    let tables = Vec::from_iter(logins.tables.iter().map(|table| {
        HashMap::<_, _>::from_iter(table.entries.iter().map(|entry| (&entry.user, entry)))
    }));
    let of_user = |user: &crate::formats::htpasswd::User| {
        let (entries, name, origin) = (
            Vec::from_iter(tables.iter().filter_map(|table| table.get(&user.name))),
            quote(&user.name),
            &user.origin,
        );
        const HELP: &str = "regenerate the entry, with `shiftcheck htpasswd generate`";
        let absent = (entries.is_empty() && !tables.is_empty()).then(|| {
            Finding::error(
                &origin.at,
                format!("{name} is not in the htpasswd file, and so cannot log in"),
                HELP,
            )
        });
        let wrong = entries
            .into_iter()
            .filter(|entry| entry.hash.matches(&user.password) == Some(false));
        Vec::from_iter(
            wrong
                .map(|entry| {
                    Finding::error(
                        &entry.at,
                        format!(
                            "the stored hash of {name} does not match the password from {}",
                            origin.value
                        ),
                        HELP,
                    )
                })
                .chain(absent),
        )
    };
    crate::threads::map(&resolved.users, of_user).concat()
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    use crate::formats::htpasswd::Hash;
    use crate::testing::user;

    #[test]
    fn compares_each_user() {
        let file = format!("a:{}\n", Hash::make(b"right", 4).unwrap().expose());
        let with = |name, password| {
            CHECK
                .on("")
                .beside("htpasswd", &file)
                .beside("users.yaml", &user(name, password))
        };
        with("a", "value: right").passes();
        with("a", "value: wrong").errs("", "does not match the password from HtpasswdUser `a`");
        with("b", "value: right").errs("spec.password", "not in the htpasswd file");
    }
}
