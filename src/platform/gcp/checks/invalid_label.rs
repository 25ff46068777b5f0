use crate::checks::field_rules::spelling_fault;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "gcp-invalid-label",
    summary: "An entry of `userLabels` is malformed or reserved",
    explanation: "\
A label's key and its value each have 1 to 63 lower-case letters, digits, `_` and `-`. The key starts with a letter, and
not with `kubernetes-io` or `openshift-io`.",
    run: Run::InstallConfig(run),
};

const MAX_LENGTH: usize = 63;
const RESERVED_PREFIXES: [&str; 2] = ["kubernetes-io", "openshift-io"];
const SPELLING_HELP: &str = "write 1 to 63 lower-case letters, digits, `_` and `-`";

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(gcp) = cluster.config.platform.gcp() else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for label in gcp.user_labels.iter() {
        findings.extend(check_key(&label.key));
        findings.extend(check_spelling(&label.value));
    }
    findings
}

fn check_key(key: &Field<String>) -> Option<Finding> {
    if let Some(finding) = check_spelling(key) {
        return Some(finding);
    }
    if !key.starts_with(|c: char| c.is_ascii_lowercase()) {
        let message = format!("the label key {} does not start with a letter", quote(key));
        let help = "put a lower-case letter first";
        return Some(Finding::rejected(&key.at, message, help));
    }
    let mut prefixes = RESERVED_PREFIXES.iter();
    let prefix = prefixes.find(|prefix| key.starts_with(*prefix))?;
    let message = format!("label keys that start with `{prefix}` are reserved");
    let help = "start the key with another word";
    Some(Finding::rejected(&key.at, message, help))
}

fn check_spelling(field: &Field<String>) -> Option<Finding> {
    let fault = spelling_fault(field, 1..=MAX_LENGTH, is_label_character)?;
    let message = format!("this label's {} {fault}", field.at.key());
    Some(Finding::rejected(&field.at, message, SPELLING_HELP))
}

fn is_label_character(c: char) -> bool {
    c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_' || c == '-'
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    const KEY: &str = "platform.gcp.userLabels[0].key";
    const VALUE: &str = "platform.gcp.userLabels[0].value";

    fn label(key: &str, value: &str) -> Given {
        let labels = format!("userLabels: [{{key: '{key}', value: '{value}'}}]");
        CHECK.on(&format!("platform: {{gcp: {{{labels}}}}}"))
    }

    #[test]
    fn a_key_is_a_lower_case_name() {
        label("cost_centre-1", "1").passes();
        label("Team", "a").rejects(KEY, "may not hold `T`");
        label("1team", "a").rejects(KEY, "start with a letter");
        label("openshift-io-a", "a").rejects(KEY, "reserved");
    }

    #[test]
    fn a_value_has_1_to_63_characters() {
        label("team", "").rejects(VALUE, "is empty");
        label("team", &"a".repeat(63)).passes();
        label("team", &"a".repeat(64)).rejects(VALUE, "longer than 63");
    }
}
