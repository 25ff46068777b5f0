use crate::checks::{Check, Run};
use crate::diagnostic::{Finding, Severity};
use crate::formats::htpasswd::{Effect, Logins, ResolvedUsers};

pub const CHECK: Check = Check {
    id: "htpasswd-user",
    summary: "An HtpasswdUser does not resolve to a name and a password",
    explanation: "\
Each of `spec.username` and `spec.password` has exactly one of `value`, `secretKeyRef` and `configMapKeyRef`. A reference is
looked up in the resource's own namespace, among the files that were read. A name is there once, and holds no `:` or line
break; a password has 1 to 72 bytes. Nothing is trimmed, so a newline at the end of a password is part of it.",
    run: Run::Logins(run),
};

fn run(_: &Logins, resolved: &ResolvedUsers) -> Vec<Finding> {
    let severity = |effect| {
        if matches!(effect, Effect::Skipped | Effect::Doubtful) {
            Severity::Warning
        } else {
            Severity::Error
        }
    };
    resolved
        .problems
        .iter()
        .map(|problem| {
            Finding::new(
                severity(problem.effect),
                &problem.at,
                problem.message(),
                problem.help,
            )
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    use crate::testing::{object, user};

    #[test]
    fn follows_references_within_the_namespace() {
        let with = |reference: &str, metadata| {
            let secret = object("v1", "Secret", metadata) + "data: {p: cHc=, line: cHcK}";
            CHECK.on("").beside(
                "users.yaml",
                &format!(
                    "{}---\n{secret}",
                    user("a", &format!("secretKeyRef: {{name: s, {reference}}}"))
                ),
            )
        };
        with("key: p", "name: s").passes();
        with("key: p", "name: s, namespace: other").errs(
            "spec.password",
            "HtpasswdUser `a`: the password refers to `p` in Secret `s`, which was not found",
        );
        with("key: q", "name: s").errs("spec.password", "no such key");
        with("key: q, optional: true", "name: s").warns("spec.password", "left out");
        with("key: line", "name: s").warns("spec.password", "newline");
    }

    #[test]
    fn refuses_what_would_spoil_the_file() {
        let with = |text: String| CHECK.on("").beside("users.yaml", &text);
        with(user("a", &format!("value: {}", "x".repeat(72)))).passes();
        with(user("a", &format!("value: {}", "x".repeat(73)))).errs("spec.password", "72 bytes");
        with(user("a", "value: ''")).errs("spec.password", "empty");
        with(user("a", "value: 1234")).errs("spec.password", "quotes");
        with(user("'a:b'", "value: x")).errs("spec.username", "`:`");
        with(user("a", "value: x") + "---\n" + &user("a", "value: z"))
            .errs("spec.username", "duplicate");
    }
}
