use std::collections::{HashMap, HashSet};

use super::on_egress_rules;
use crate::checks::{Check, Run};
use crate::diagnostic::prose::quote;
use crate::diagnostic::{Finding, Severity};
use crate::platform::azure::controller::{Compiled, Sent};

pub const CHECK: Check = Check {
    id: "crd-clash",
    summary: "Two AzureFirewallRules objects clash",
    explanation: "\
The webhook sees one object at a time, and the controller merges them all by collection name, in no defined order. The
first rule to name a collection fixes its action and priority, so a Deny can be sent as an Allow. Two collections of one
priority, or two rule types in one, make Azure refuse the group. Two objects of one name replace each other.",
    run: Run::Firewalls(|firewalls| on_egress_rules(firewalls, run)),
};

fn run(compiled: &Compiled) -> Vec<Finding> {
    let (mut findings, mut names, mut priorities) = (Vec::new(), HashMap::new(), HashMap::new());
    for name in compiled.objects.iter().map(|object| &object.name) {
        findings.extend(names.insert(name.as_str(), name).map(|other| {
            Finding::warning(
                &name.at,
                format!(
                    "there is another object named {}, and applying one replaces the other",
                    quote(name)
                ),
                "give each its own name",
            )
            .related(&other.at, "the other")
        }));
    }
    for sent in compiled.collections() {
        let first = sent.first;
        findings.extend(priorities.insert(*first.priority, first).map(|other| {
            let message = format!(
                "the collections {} and {} both have priority {}, so Azure refuses the whole group",
                quote(&other.rule_collection_name),
                quote(&first.rule_collection_name),
                first.priority
            );
            Finding::error(
                &first.priority.at,
                message,
                "give each collection its own priority, across all objects",
            )
            .related(&other.priority.at, "the other")
        }));
        findings.extend(within(&sent));
    }
    findings
}

fn within(Sent { first, rules }: &Sent) -> Vec<Finding> {
    let (name, mut findings, mut objects, mut names) = (
        quote(&first.rule_collection_name),
        Vec::new(),
        HashSet::new(),
        HashMap::new(),
    );
    for (object, rule, _) in rules {
        if let Some((at, other)) = rule
            .departure_from(first)
            .filter(|_| objects.insert(object))
        {
            let (severity, outcome) = match at.key() {
                "action" => (
                    Severity::Error,
                    format!(
                        "this {} can be sent as {}, or the reverse",
                        rule.action, first.action
                    ),
                ),
                "ruleType" => (
                    Severity::Error,
                    "it mixes rule types, which Azure forbids".to_owned(),
                ),
                _ => (
                    Severity::Warning,
                    format!(
                        "it can be sent at {} in place of {}",
                        first.priority, rule.priority
                    ),
                ),
            };
            let message = format!(
                "another object gives collection {name} another `{}`, and the controller merges the two, so {outcome}",
                at.key()
            );
            findings.push(
                Finding::new(
                    severity,
                    at,
                    message,
                    "give this collection its own name and priority",
                )
                .related(other, "in the other object"),
            );
        }
        findings.extend(
            names
                .insert(rule.rule_name.as_str(), &rule.rule_name.at)
                .map(|other| {
                    let message = format!(
                        "collection {name} gets two rules named {}, which Azure may refuse",
                        quote(&rule.rule_name)
                    );
                    Finding::warning(&rule.rule_name.at, message, "rename one")
                        .related(other, "the other")
                }),
        );
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use serde_json::json;

    use crate::platform::azure::testing::{PRIVATE, RULE, object};

    #[test]
    fn the_first_object_fixes_a_collections_settings() {
        let with = |fields| {
            CHECK.on(PRIVATE).beside(
                "a.yaml",
                &(object("a", "[{x: z}]", json!({})) + &object("b", "[{x: z}]", fields)),
            )
        };
        with(json!({"action": "Deny"}))
            .errs(&format!("{RULE}.action"), "this Deny can be sent as Allow");
        with(json!({"priority": 300})).warns(&format!("{RULE}.priority"), "sent at 200");
        with(json!({"ruleCollectionName": "d"}))
            .errs(&format!("{RULE}.priority"), "both have priority 200");
        with(json!({"ruleName": "a"})).warns(&format!("{RULE}.ruleName"), "two rules named");
        with(json!({})).passes();
    }
}
