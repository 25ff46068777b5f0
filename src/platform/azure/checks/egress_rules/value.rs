use super::on_egress_rules;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::platform::azure::checks::host_finding;
use crate::platform::azure::controller::{self, Compiled, PRIORITIES};
use crate::platform::azure::egress_rules::WrittenRule;
use crate::platform::azure::{Address, RuleSpec, RuleType};
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "crd-value",
    summary: "The cluster admits a value that Azure refuses or never matches",
    explanation: r#"Neither the schema nor the webhook looks at the action, the rule type, the priority's range or the form of a
destination. One refused rule fails the update for every object. The failure is only logged, and the earlier group
stays in force.

A network rule's `destinationFqdns` takes no wildcard, so `["*"]` does not mean everywhere. Write
`destinationAddresses: ["*"]`, and mind that this rule then comes before every application rule."#,
    run: Run::Firewalls(|firewalls| on_egress_rules(firewalls, run)),
};

const REFUSED: &str = "so Azure refuses the whole group, and the earlier one stays in force";

fn run(compiled: &Compiled) -> Vec<Finding> {
    let rules = compiled
        .objects
        .iter()
        .filter(|object| object.fits_schema())
        .flat_map(|object| object.rules());
    rules
        .flat_map(|rule| settings(rule).chain(destinations(rule)))
        .collect()
}

fn settings(rule: &WrittenRule) -> impl Iterator<Item = Finding> {
    let refused = |is_so: bool, at: &Location, what: String, help| {
        is_so.then(|| Finding::error(at, format!("{what}, {REFUSED}"), help))
    };
    let (action, kind) = (&rule.action, &rule.rule_type);
    let findings = [
        refused(
            !PRIORITIES.contains(&(*rule.priority).into()),
            &rule.priority.at,
            format!("priority {} is out of range", rule.priority),
            "use a number from 100 to 65000",
        ),
        refused(
            controller::action(rule).is_none(),
            &action.at,
            format!("{} is not an action", quote(action)),
            "write `Allow` or `Deny`",
        ),
        refused(
            !rule.is_application() && !kind.is("Network"),
            &kind.at,
            format!("the rule type {} is sent as a null rule", quote(kind)),
            "write `Application` or `Network`; case matters",
        ),
        (controller::action(rule).is_some() && !action.is("Allow") && !action.is("Deny")).then(
            || {
                Finding::warning(
                    &action.at,
                    format!(
                        "{} is passed on as it is, and Azure's spelling is `Allow` or `Deny`",
                        quote(action)
                    ),
                    "write it with a capital",
                )
            },
        ),
    ];
    findings.into_iter().flatten()
}

fn destinations(rule: &WrittenRule) -> Vec<Finding> {
    let terms = RuleSpec {
        kind: Some(if rule.is_application() {
            RuleType::Application
        } else {
            RuleType::Network
        }),
        ..RuleSpec::default()
    };
    let [targets, urls, addresses, names, ports] = [
        &rule.target_fqdns,
        &rule.target_urls,
        &rule.destination_addresses,
        &rule.destination_fqdns,
        &rule.destination_ports,
    ]
    .map(|list| list.as_ref().map_or(&[][..], |list| list));
    let mut findings: Vec<_> = targets
        .iter()
        .chain(names)
        .filter_map(|host| host_finding(&host.at, &terms, host))
        .collect();
    let is_address = |text: &str| {
        Address::parse(text).is_some_and(
            |address| !matches!(address, Address::Tag(tag) if Address::is_nsg_tag(&tag)),
        )
    };
    let is_port = |text: &str| {
        text == "*" || (!text.contains([',', ' ']) && text.parse::<crate::net::Ports>().is_ok())
    };
    let malformed = (addresses
        .iter()
        .filter(|each| !is_address(each))
        .map(|each| (each, "an address, a CIDR, a range, a service tag or `*`")))
    .chain(
        ports
            .iter()
            .filter(|each| !is_port(each))
            .map(|each| (each, "a port, a range such as `80-90`, or `*`")),
    );
    findings.extend(malformed.map(|(text, form)| {
        Finding::warning(
            &text.at,
            format!(
                "{} is not {form}, so Azure is likely to refuse the whole group",
                quote(text)
            ),
            "write one of those to an entry",
        )
    }));
    if let (Some(url), [_, ..]) = (urls.first(), targets) {
        findings.push(Finding::warning(
            &url.at,
            "it is not confirmed that Azure takes URLs and host names in one rule",
            "make them two rules, and give this one `targetFqdns: []`",
        ));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use serde_json::json;

    use crate::platform::azure::testing::{PRIVATE, RULE};

    #[test]
    fn finds_what_nothing_validates() {
        let with = |fields| CHECK.on(PRIVATE).egress_rule(fields);
        with(json!({"priority": 5})).errs(&format!("{RULE}.priority"), "out of range");
        with(json!({"action": "Permit"})).errs(&format!("{RULE}.action"), "not an action");
        with(
            json!({"ruleType": "Network", "destinationAddresses": null, "destinationFqdns": ["*"]}),
        )
        .warns(
            &format!("{RULE}.destinationFqdns[0]"),
            "destinationAddresses",
        );
        with(json!({"ruleType": "Network", "destinationPorts": ["80,443"]}))
            .warns(&format!("{RULE}.destinationPorts[0]"), "not a port");
        with(json!({"ruleType": "Network", "destinationAddresses": ["AzureCloud", "10.0.0.1-10.0.0.9"]})).passes();
    }
}
