use std::ops::RangeInclusive;

use super::on_egress_rules;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::platform::azure::controller::CompiledRules;
use crate::platform::azure::controller::protocol::{
    ANY_PROTOCOL, SentApplicationProtocol, sent_network_protocol,
};
use crate::platform::azure::egress_rules::EgressRule;
use crate::platform::azure::exports::rule_spec::RuleType;
use crate::platform::azure::exports::services::WebProtocol;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "crd-protocol",
    summary: "The controller sends a different protocol than the rule specifies",
    explanation: "\
Nothing validates `protocol`, and the controller recognises only upper-case names.

| Rule | Written | Sent |
|---|---|---|
| Application | `HTTP:80`, `HTTPS:443`, `https:443` | As intended |
| | `http:80`, `MSSQL:1433` | HTTPS on that port |
| | `HTTPS:*`, `HTTPS:80-90` | HTTPS on port 0 |
| | `HTTPS` | Nothing: the controller crashes at every restart until the object is deleted |
| Network | `TCP`, `UDP`, `ICMP`, `ANY` | As intended |
| | `tcp`, `TCP:443`, a typo | Any |",
    run: Run::Firewalls(|firewalls| on_egress_rules(firewalls, run)),
};

/// The ports that an application rule can match.
const APPLICATION_PORTS: RangeInclusive<i32> = 1..=64000;
const USUAL_HELP: &str = "write `HTTP:80` or `HTTPS:443`, in upper case";

fn run(compiled: &CompiledRules) -> Vec<Finding> {
    let mut findings = Vec::new();
    for object in &compiled.objects {
        for finding in object.rules().flat_map(check_rule) {
            findings.push(finding.about(&object.name));
        }
    }
    findings
}

fn check_rule(rule: &EgressRule) -> Vec<Finding> {
    let protocols = rule.protocol.iter();
    match rule.parsed_type() {
        Some(RuleType::Application) => protocols.filter_map(check_application_protocol).collect(),
        Some(RuleType::Network) => protocols.filter_map(check_network_protocol).collect(),
        Some(RuleType::Nat) | None => Vec::new(),
    }
}

fn check_application_protocol(written: &Field<String>) -> Option<Finding> {
    let Some(sent) = SentApplicationProtocol::from_written(written) else {
        let message = format!(
            "{} has no port, so the controller crashes at every restart until the object is \
             deleted",
            quote(written)
        );
        return Some(Finding::error(&written.at, message, USUAL_HELP));
    };
    let SentApplicationProtocol { protocol, port } = sent;
    let (written_name, _) = written.split_once(':')?;

    if !APPLICATION_PORTS.contains(&port) {
        let problem = format!("is sent with port {port}, and matches nothing");
        let help = "write one port from 1 to 64000 in each entry, with no spaces";
        return Some(warning(written, &problem, help));
    }
    if protocol == WebProtocol::Https && written_name.eq_ignore_ascii_case("http") {
        let problem = format!(
            "is sent as HTTPS on port {port}, because only `HTTP` in upper case means plain HTTP"
        );
        return Some(warning(written, &problem, USUAL_HELP));
    }
    if protocol == WebProtocol::Https && !written_name.eq_ignore_ascii_case("https") {
        let problem = format!("is sent as HTTPS on port {port}");
        let help = "use a network rule for any other protocol";
        return Some(warning(written, &problem, help));
    }
    if matches!(
        (protocol, port),
        (WebProtocol::Https, 80) | (WebProtocol::Http, 443)
    ) {
        let name = protocol.arm_name().to_uppercase();
        let problem = format!("is {name} on port {port}; the ports look swapped");
        return Some(warning(written, &problem, USUAL_HELP));
    }
    None
}

fn check_network_protocol(written: &Field<String>) -> Option<Finding> {
    let is_sent_as_any = sent_network_protocol(written) == ANY_PROTOCOL;
    if !is_sent_as_any || written.eq_ignore_ascii_case(ANY_PROTOCOL) {
        return None;
    }
    let problem = "is sent as Any, which means TCP and UDP, or every protocol if the port is `*`";
    let help = "write `TCP`, `UDP` or `ICMP`, in upper case, and the ports in `destinationPorts`";
    Some(warning(written, problem, help))
}

fn warning(written: &Field<String>, problem: &str, help: &str) -> Finding {
    Finding::warning(&written.at, format!("{} {problem}", quote(written)), help)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::CHECK;
    use crate::platform::azure::testing::{PRIVATE, egress_object, egress_rule, rule_path};
    use crate::testing::Given;

    fn with_protocol(rule_type: &str, protocol: &str) -> Given {
        let fields = json!({"ruleType": rule_type, "protocol": [protocol]});
        CHECK.on(PRIVATE).egress_rule(fields)
    }

    #[test]
    fn says_what_is_sent_for_an_application_rule() {
        let path = rule_path("protocol[0]");
        with_protocol("Application", "http:80").warns(&path, "sent as HTTPS on port 80");
        with_protocol("Application", "HTTPS: 443").warns(&path, "port 0");
        with_protocol("Application", "HTTPS").errs(&path, "crashes");
        with_protocol("Application", "https:443").passes();
    }

    #[test]
    fn says_what_is_sent_for_a_network_rule() {
        with_protocol("Network", "tcp").warns(&rule_path("protocol[0]"), "sent as Any");
        with_protocol("Network", "ANY").passes();
    }

    #[test]
    fn objects_in_one_file_have_findings_of_their_own() {
        let mut text = String::new();
        for (name, protocol) in [("a", "http:80"), ("b", "HTTPS")] {
            let rule = egress_rule(name, json!({"protocol": [protocol]}));
            text += &egress_object(name, "[{app: web}]", &[rule]);
        }
        let findings = CHECK.on(PRIVATE).with_file("rules.yaml", &text).findings();
        assert_eq!(findings.len(), 2);
    }
}
