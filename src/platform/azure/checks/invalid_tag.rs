use std::collections::HashMap;

use super::on_azure;
use crate::checks::field_rules::spelling_fault;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::user_tag::UserTag;
use crate::platform::azure::AzurePlatform;

pub const CHECK: Check = Check {
    id: "azure-invalid-tag",
    summary: "An entry of `userTags` is malformed or reserved",
    explanation: "\
- A key has at most 128 ASCII letters, digits and `_ . -`. It starts with a letter, and does not end in `.` or `-`.
- In any letter case, a key is not `name`, and does not start with `kubernetes.io`, `openshift.io`, `microsoft`, `azure`
  or `windows`.
- Two keys differ in more than letter case.
- A value has 1 to 256 ASCII letters, digits and `_ . = + , - / : ; < > ? @`. It has no spaces.",
    run: Run::InstallConfig(|cluster| on_azure(cluster, run)),
};

const MAX_KEY_LENGTH: usize = 128;
const MAX_VALUE_LENGTH: usize = 256;
const RESERVED_PREFIXES: [&str; 5] = [
    "kubernetes.io",
    "openshift.io",
    "microsoft",
    "azure",
    "windows",
];

fn run(_: &Ocp4Cluster, azure: &AzurePlatform) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut first_uses = HashMap::new();
    for tag in azure.user_tags.iter() {
        if tag.has_placeholder_in_key() {
            continue;
        }
        let lower_case_key = tag.key.expose().to_ascii_lowercase();
        let finding = match first_uses.get(&lower_case_key) {
            Some(&first_use) => Some(repeated_key(tag, first_use)),
            None => check_tag(tag),
        };
        if let Some(finding) = finding {
            findings.push(finding.about(tag.quoted_key()));
        }
        first_uses.entry(lower_case_key).or_insert(tag);
    }
    findings
}

fn repeated_key(tag: &UserTag, first_use: &UserTag) -> Finding {
    let message = format!(
        "the tag keys {} and {} differ only in letter case",
        first_use.quoted_key(),
        tag.quoted_key()
    );
    let finding = Finding::rejected(&tag.key.at, message, "keep one of the two");
    finding.related(&first_use.key.at, "the other key")
}

fn check_tag(tag: &UserTag) -> Option<Finding> {
    let key = tag.quoted_key();
    if let Some(fault) = key_fault(tag.key.expose()) {
        let message = format!("the tag key {key} {fault}");
        let help = "write up to 128 ASCII letters, digits and `_ . -`, with a letter first and no \
                    `.` or `-` last";
        return Some(Finding::rejected(&tag.key.at, message, help));
    }
    if let Some(reason) = why_reserved(tag.key.expose()) {
        let message = format!("the tag key {key} {reason}");
        let help = "start the key with another word, such as your organisation's name";
        return Some(Finding::rejected(&tag.key.at, message, help));
    }
    let fault = spelling_fault(tag.value.expose(), 1..=MAX_VALUE_LENGTH, is_value_character)?;
    let message = format!("the value of the tag {key} {fault}");
    let help = "write 1 to 256 ASCII letters, digits and `_ . = + , - / : ; < > ? @`";
    Some(Finding::rejected(&tag.value.at, message, help))
}

fn key_fault(key: &str) -> Option<String> {
    if let Some(fault) = spelling_fault(key, 1..=MAX_KEY_LENGTH, is_key_character) {
        return Some(fault);
    }
    if !key.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return Some("does not start with a letter".to_owned());
    }
    if key.ends_with(['.', '-']) {
        return Some("may not end in `.` or `-`".to_owned());
    }
    None
}

fn why_reserved(key: &str) -> Option<String> {
    let key = key.to_ascii_lowercase();
    if key == "name" {
        return Some("is reserved".to_owned());
    }
    let mut prefixes = RESERVED_PREFIXES.iter();
    let prefix = prefixes.find(|prefix| key.starts_with(*prefix))?;
    Some(format!("starts with `{prefix}`, which is reserved"))
}

fn is_key_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.-".contains(c)
}

fn is_value_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.=+,-/:;<>?@".contains(c)
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::platform;
    use crate::testing::Given;

    const TEAM: &str = "platform.azure.userTags.team";

    fn with_tags(tags: &str) -> Given {
        CHECK.on(&platform(&format!("userTags: {{{tags}}}")))
    }

    #[test]
    fn keys_are_plain_names_that_are_not_reserved() {
        with_tags("name2: a, b: c, cost.centre_: d").passes();
        for (key, problem) in [
            ("NAME", "is reserved"),
            ("Azure-team", "starts with `azure`"),
            ("1a", "start with a letter"),
            ("a-", "may not end"),
            ("a/b", "may not hold `/`"),
            (&"k".repeat(129), "longer than 128"),
        ] {
            with_tags(&format!("{key}: v"))
                .rejects(&format!("platform.azure.userTags.{key}"), problem);
        }
    }

    #[test]
    fn keys_differ_in_more_than_letter_case() {
        with_tags("Team: a, team: b").rejects(TEAM, "letter case");
    }

    #[test]
    fn a_value_is_one_word() {
        with_tags("team: 'a@b.example,c'").passes();
        with_tags("team: a b").rejects(TEAM, "a space");
        with_tags("team: ''").rejects(TEAM, "is empty");
    }
}
