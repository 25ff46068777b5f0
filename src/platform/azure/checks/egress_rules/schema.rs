use super::on_egress_rules;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::platform::azure::controller::Compiled;
use crate::platform::azure::egress_rules::API_VERSION;
use crate::source::DecodeIssue;

pub const CHECK: Check = Check {
    id: "crd-schema",
    summary: "An AzureFirewallRules object does not fit its schema",
    explanation: "\
The API server refuses an object that lacks a required field or has a value of the wrong type. Ports are strings, so
`443` needs quotes, and `nodeSelector` is a list of mappings. An unknown key is refused or dropped, depending on the
client. `shiftcheck schema azurefirewallrules` prints the schema.",
    run: Run::Firewalls(|firewalls| on_egress_rules(firewalls, run)),
};

fn run(compiled: &Compiled) -> Vec<Finding> {
    let mut findings = Vec::new();
    for object in &compiled.objects {
        if !object.api_version.is(API_VERSION) {
            findings.push(Finding::error(
                &object.api_version.at,
                "this is not the controller's API version",
                format!("write `apiVersion: {API_VERSION}`"),
            ));
        }
        findings.extend(object.missing.iter().map(|at| {
            Finding::error(
                at,
                format!(
                    "`{}` is required, so the API server refuses the object",
                    at.key()
                ),
                "add it",
            )
        }));
        findings.extend(object.decode_issues.iter().filter_map(issue));
    }
    findings
}

fn issue(issue: &DecodeIssue) -> Option<Finding> {
    Some(match issue {
        DecodeIssue::WrongType {
            at,
            expected,
            found,
            written,
        } => {
            let help = match (*expected, written) {
                ("a string", Some(text)) if *found != "a list" => {
                    format!("put it in quotes: \"{text}\"")
                }
                ("a list", _) => "start each entry with `- `".to_owned(),
                _ => format!("write {expected}"),
            };
            Finding::error(
                at,
                format!(
                    "{} must be {expected}, not {found}, so the API server refuses the object",
                    quote(&at.path)
                ),
                help,
            )
        }
        DecodeIssue::UnknownKey {
            at, key, beside, ..
        } => {
            let help = prose::nearest(key, beside.iter().copied()).map_or(
                "remove it; the resource cannot express this".to_owned(),
                |meant| format!("did you mean `{meant}`?"),
            );
            Finding::warning(
                at,
                format!(
                    "{} is not a field here, so it is refused or dropped",
                    quote(key)
                ),
                help,
            )
        }
        DecodeIssue::DuplicateKey { at, first } => {
            Finding::warning(at, format!("`{}` is set twice", at.key()), "keep one")
                .related(first, "first set here")
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use serde_json::json;

    use crate::platform::azure::testing::{PRIVATE, RULE, object};

    #[test]
    fn types_are_strict_and_six_fields_required() {
        let with = |fields| CHECK.on(PRIVATE).egress_rule(fields);
        with(json!({"ruleType": "Network", "destinationPorts": [443]}))
            .errs(&format!("{RULE}.destinationPorts[0]"), "\"443\"");
        with(json!({"action": null})).errs(&format!("{RULE}.action"), "required");
        with(json!({"targetFQDNs": []})).warns(&format!("{RULE}.targetFQDNs"), "`targetFqdns`");
        CHECK
            .on(PRIVATE)
            .beside("a.yaml", &object("a", "{app: web}", json!({})))
            .errs("spec.egressRules[0].nodeSelector", "a list");
        with(json!({"action": "allow", "priority": 5})).passes();
    }
}
