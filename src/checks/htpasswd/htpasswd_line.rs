//! Checks the encoding, the lines and the user names of htpasswd files.
//!
//! All findings in one file share a setting, so each has a subject. That is the user's name, or
//! else an id with a colon, which no name can hold.

use std::collections::HashSet;

use super::LoginTarget;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::htpasswd::{HtpasswdFile, HtpasswdLine, NameFault};
use crate::source::{ByteOrderMark, Shown};

pub const CHECK: Check = Check {
    id: "htpasswd-line",
    summary: "A line or a name in an htpasswd file does not do what it seems to",
    explanation: "\
OpenShift splits each line at its first colon, and trims nothing. It has no comments, so `#alice:…` is a live user. A line with no
colon is skipped and logged in full. If a user is repeated, the last line wins, where Apache and nginx take the first. A byte order
mark becomes part of the first name.

A name has at most 255 bytes and no `%`, and is not `.`, `..` or `~`. One with a `/` is encoded, so role bindings do not match it.",
    run: Run::Logins(run),
};

fn run(target: &LoginTarget) -> Vec<Finding> {
    let logins = target.logins;
    let mut findings = Vec::new();
    for file in &logins.tables {
        findings.extend(check_whole_file(file));
        // The installer stops on such a line, which `installer-file` reports.
        if !file.is_read_by_installer {
            findings.extend(describe_lines_without_colon(file));
        }
        let mut seen_users = HashSet::new();
        for entry in &file.entries {
            findings.extend(check_user_name(entry, &mut seen_users));
        }
    }
    findings
}

fn check_whole_file(file: &HtpasswdFile) -> Option<Finding> {
    if let Some(mark) = file.mark {
        let message = match mark {
            ByteOrderMark::Utf8 => {
                "the htpasswd file starts with a byte order mark, so its first user cannot log in"
            }
            ByteOrderMark::Utf16 => "the htpasswd file is UTF-16, so nobody can log in",
        };
        let help = "save it as UTF-8 without a BOM";
        return Some(Finding::error(&file.at, message, help).about("file:encoding"));
    }
    if file.entries.is_empty() {
        let message = "the htpasswd file holds no user";
        return Some(Finding::warning(&file.at, message, "add one").about("file:empty"));
    }
    None
}

fn describe_lines_without_colon(file: &HtpasswdFile) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, (line_number, at)) in file.lines_without_colon.iter().enumerate() {
        let message = format!(
            "line {line_number} of the htpasswd file has no colon, so OpenShift skips it, and logs \
             it in full"
        );
        let help = "write `user:hash`, or remove it";
        // The line's text may be a password and its number may change, so such lines are counted.
        let subject = format!("no-colon:{}", index + 1);
        findings.push(Finding::warning(at, message, help).about(subject));
    }
    findings
}

fn check_user_name<'a>(
    entry: &'a HtpasswdLine,
    seen_users: &mut HashSet<&'a str>,
) -> Option<Finding> {
    let at = &entry.at;
    let user = &entry.user;
    let message = |problem: &str| format!("the user {} {problem}", quote(user));
    let finding = if user.starts_with('#') {
        let problem = "can log in, as OpenShift does not support comments";
        Finding::warning(at, message(problem), "delete the line")
    } else if let Some(name_fault) = NameFault::of(user) {
        let help = "choose another name";
        match name_fault {
            NameFault::Unwise(problem) => Finding::warning(at, message(problem), help),
            _ => Finding::error(at, message(name_fault.cause()), help),
        }
    } else if !seen_users.insert(user) {
        let problem = "appears twice; OpenShift takes this later line, and Apache the first";
        Finding::warning(at, message(problem), "keep one of the two lines")
    } else {
        return None;
    };
    Some(finding.about(Shown::new(user)))
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    use crate::testing::Given;

    /// Each `@` in `text` stands for a valid hash.
    fn with_file(text: &str) -> Given {
        let text = text.replace('@', "$apr1$s$......................");
        CHECK.on("").with_file("htpasswd", &text)
    }

    #[test]
    fn a_commented_out_user_can_still_log_in() {
        with_file("# note: ours\n\na:@").passes();
        with_file("#a:@\n").warns("", "not support comments");
    }

    #[test]
    fn warns_of_a_repeated_user_and_of_a_line_without_a_colon() {
        with_file("a:@\na:@\n").warns("", "twice");
        with_file("a:@\nstray\n").warns("", "line 2");
    }

    #[test]
    fn reports_names_that_cannot_log_in() {
        with_file("\u{feff}a:@\n").errs("", "byte order mark");
        with_file("a%b:@\n").errs("", "`%`");
        with_file(" a:@\n").errs("", "space");
    }

    #[test]
    fn each_finding_in_a_file_has_its_own_subject() {
        let findings = with_file("\u{feff}a:@\nfirst\nsecond\na%b:@\n#c:@\n").findings();
        let mut subjects: Vec<_> = findings.iter().map(|finding| &finding.subject).collect();
        subjects.sort();
        assert_eq!(
            subjects,
            ["#c", "a%b", "file:encoding", "no-colon:1", "no-colon:2"]
        );
    }
}
