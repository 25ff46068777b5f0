use crate::checks::{Check, Run};
use crate::diagnostic::prose::quote;
use crate::diagnostic::{Finding, Severity};
use crate::formats::htpasswd::{HtpasswdLine, Logins, MAX_COST, ResolvedUsers, Scheme};

pub const CHECK: Check = Check {
    id: "htpasswd-hash",
    summary: "A hash is one that OpenShift refuses",
    explanation: "\
OpenShift takes `$2y$`, `$2a$`, `$apr1$` and `{SHA}`. It refuses `$2b$`, which most bcrypt libraries write, and which Apache,
nginx and `htpasswd -v` all accept, so that no local test notices. Nothing checks the file as it is loaded: the user just cannot
log in.

`$apr1$` and `{SHA}` are weak. A bcrypt cost above 17 takes a login tens of seconds or more, and is never computed here.",
    run: Run::Logins(run),
};

fn run(logins: &Logins, _: &ResolvedUsers) -> Vec<Finding> {
    logins
        .tables
        .iter()
        .flat_map(|table| &table.entries)
        .filter_map(fault)
        .collect()
}

fn fault(entry: &HtpasswdLine) -> Option<Finding> {
    const AGAIN: &str = "hash it again, with `shiftcheck htpasswd generate` or `htpasswd -B -C 10`";
    let (severity, what, help) = match entry.hash.scheme() {
        Scheme::Bcrypt(..=MAX_COST) => return None,
        Scheme::Bcrypt(cost) => (
            Severity::Error,
            format!("has the cost {cost}, at which a login times out; it was not computed"),
            AGAIN,
        ),
        Scheme::OtherBcrypt => (
            Severity::Error,
            "starts with `$2b$` or `$2x$`, which OpenShift refuses, so the login fails".to_owned(),
            "change `$2b$` to `$2y$`, which is the same algorithm, or hash it again",
        ),
        Scheme::Crypt => (
            Severity::Error,
            "is of a crypt(3) scheme, which OpenShift refuses, so the login fails".to_owned(),
            AGAIN,
        ),
        Scheme::Damaged => (
            Severity::Error,
            "is cut short or has something after it, so the login fails".to_owned(),
            "copy it again, in single quotes; a shell expands its `$` signs",
        ),
        Scheme::Plain => (
            Severity::Error,
            "is not a hash at all, so the login fails".to_owned(),
            AGAIN,
        ),
        Scheme::Apr1 | Scheme::Sha1 => (
            Severity::Note,
            "is MD5 or SHA-1, which works, but is weak".to_owned(),
            AGAIN,
        ),
    };
    Some(
        Finding::new(
            severity,
            &entry.at,
            format!("the hash of {} {what}", quote(&entry.user)),
            help,
        )
        .about(&entry.user),
    )
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn takes_what_openshift_takes() {
        let (sum, with) = (".".repeat(53), |hash: String| {
            CHECK.on("").beside("htpasswd", &format!("a:{hash}\r\n"))
        });
        with(format!("$2a$10${sum} ")).passes();
        with(format!("$2b$10${sum}")).errs("", "`$2y$`");
        with(format!("$2y$31${sum}")).errs("", "not computed");
        with("$2y$10$short".into()).errs("", "cut short");
        with("$6$salt$sum".into()).errs("", "crypt(3)");
        with("letmein".into()).errs("", "not a hash");
    }
}
