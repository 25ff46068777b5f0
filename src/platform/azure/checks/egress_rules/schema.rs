use super::on_egress_rules;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::platform::azure::controller::CompiledRules;
use crate::platform::azure::egress_rules::{API_VERSION, EgressRulesObject};
use crate::source::{DecodeIssue, ExpectedType, FoundType, Location};

pub const CHECK: Check = Check {
    id: "crd-schema",
    summary: "An AzureFirewallRules object does not match its schema",
    explanation: "\
The API server refuses an object that lacks a required field or has a value of the wrong type.
Ports are strings, so `443` needs quotes, and `nodeSelector` is a list of mappings. An unknown key
is refused or dropped, depending on the client. `shiftcheck schema azurefirewallrules` prints the
schema.",
    run: Run::Firewalls(|firewalls| on_egress_rules(firewalls, run)),
};

fn run(compiled: &CompiledRules) -> Vec<Finding> {
    let objects = compiled.objects.iter();
    objects.flat_map(|object| check_object(object)).collect()
}

fn check_object(object: &EgressRulesObject) -> Vec<Finding> {
    // One field can have several faults.
    let subject = |fault: &str| format!("{}/{fault}", object.name);
    let mut findings = Vec::new();
    if !object.api_version.is(API_VERSION) {
        let message = "the egress controller does not serve this API version";
        let help = format!("write `apiVersion: {API_VERSION}`");
        let finding = Finding::error(&object.api_version.at, message, help);
        findings.push(finding.about(subject("api-version")));
    }
    for at in &object.missing_fields {
        let message = format!(
            "`{}` is required, so the API server refuses the object",
            at.key()
        );
        findings.push(
            Finding::error(at, message, format!("add `{}`", at.key())).about(subject("missing")),
        );
    }

    for issue in &object.decode_issues {
        let finding = match issue {
            DecodeIssue::WrongType {
                at,
                expected,
                found,
                written,
            } => wrong_type(at, *expected, *found, written.as_deref()).about(subject("type")),
            DecodeIssue::UnknownKey {
                at,
                key,
                known_keys,
                ..
            } => unknown_key(at, key, known_keys).about(subject("unknown")),
            DecodeIssue::DuplicateKey { at, first } => {
                duplicate_key(at, first).about(subject("duplicate"))
            }
            _ => continue,
        };
        findings.push(finding);
    }
    findings
}

fn wrong_type(
    at: &Location,
    expected: ExpectedType,
    found: FoundType,
    written: Option<&str>,
) -> Finding {
    let message = format!(
        "{} must be {expected}, not {found}, so the API server refuses the object",
        quote(&at.path)
    );
    let help = match (expected, written) {
        (ExpectedType::String, Some(text)) if found != FoundType::List => {
            format!("put it in quotes: \"{text}\"")
        }
        (ExpectedType::List, _) => "start each entry with `- `".to_owned(),
        _ => format!("write {expected}"),
    };
    Finding::error(at, message, help)
}

fn unknown_key(at: &Location, key: &str, known_keys: &[&str]) -> Finding {
    let message = format!(
        "{} is not a known field, so it is refused or dropped",
        quote(key)
    );
    let help = match prose::nearest(key, known_keys.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "remove it; AzureFirewallRules have no such setting".to_owned(),
    };
    Finding::warning(at, message, help)
}

fn duplicate_key(at: &Location, first: &Location) -> Finding {
    let message = format!("`{}` is set twice", at.key());
    Finding::warning(at, message, "remove one of the two").related(first, "first set here")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::CHECK;
    use crate::platform::azure::testing::{PRIVATE, rule_path};
    use crate::testing::Given;

    fn with_rule(overrides: Value) -> Given {
        CHECK.on(PRIVATE).egress_rule(overrides)
    }

    #[test]
    fn a_port_must_be_a_string() {
        with_rule(json!({"ruleType": "Network", "destinationPorts": [443]}))
            .errs(&rule_path("destinationPorts[0]"), "\"443\"");
    }

    #[test]
    fn a_selector_must_be_a_list() {
        CHECK
            .on(PRIVATE)
            .egress_selector("{app: web}")
            .errs("spec.egressRules[0].nodeSelector", "a list");
    }

    #[test]
    fn a_missing_field_is_an_error() {
        with_rule(json!({"action": null})).errs(&rule_path("action"), "required");
    }

    #[test]
    fn keys_are_case_sensitive() {
        with_rule(json!({"targetFQDNs": []})).warns(&rule_path("targetFQDNs"), "`targetFqdns`");
    }

    #[test]
    fn the_schema_does_not_restrict_values() {
        with_rule(json!({"action": "allow", "priority": 5})).passes();
    }
}
