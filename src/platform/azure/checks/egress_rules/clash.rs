use std::collections::{HashMap, HashSet};

use super::on_egress_rules;
use crate::checks::{Check, Run};
use crate::diagnostic::prose::quote;
use crate::diagnostic::{Finding, Severity};
use crate::platform::azure::controller::{CompiledRules, SentCollection};
use crate::platform::azure::egress_rules::{CollectionSetting, EgressRule};

pub const CHECK: Check = Check {
    id: "crd-clash",
    summary: "Two AzureFirewallRules objects clash",
    explanation: "\
The webhook validates one object at a time, but the controller merges the rules of all objects by
collection name, in no defined order.

- The first rule of a collection sets its action and priority, so a Deny can be sent as an Allow.
- Azure refuses the whole group if two collections share a priority, or if one collection mixes
  rule types.
- If two objects have the same name, applying one replaces the other.",
    run: Run::Firewalls(|firewalls| on_egress_rules(firewalls, run)),
};

fn run(compiled: &CompiledRules) -> Vec<Finding> {
    let mut findings = check_object_names(compiled);
    let mut by_priority = HashMap::new();
    for collection in compiled.collections() {
        let first = collection.first;
        if let Some(earlier) = by_priority.insert(first.rule.priority.value, first.rule) {
            findings.push(same_priority(first.rule, earlier).about(&first.object.name));
        }
        findings.extend(check_merged_rules(&collection));
    }
    findings
}

fn check_object_names(compiled: &CompiledRules) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut places_by_name = HashMap::new();
    for name in compiled.objects.iter().map(|object| &object.name) {
        if let Some(earlier) = places_by_name.insert(name.as_str(), &name.at) {
            let message = format!(
                "there is another object named {}, and applying one replaces the other",
                quote(name)
            );
            let finding = Finding::warning(&name.at, message, "give each object a unique name");
            findings.push(finding.about(name).related(earlier, "the other"));
        }
    }
    findings
}

/// The two rules are the first of their collections.
fn same_priority(rule: &EgressRule, earlier: &EgressRule) -> Finding {
    let message = format!(
        "the collections {} and {} both have priority {}, so Azure refuses the whole group",
        quote(&earlier.rule_collection_name),
        quote(&rule.rule_collection_name),
        rule.priority
    );
    let help = "give each collection a priority that is unique across all objects";
    Finding::error(&rule.priority.at, message, help).related(&earlier.priority.at, "the other")
}

fn check_merged_rules(collection: &SentCollection) -> Vec<Finding> {
    let first = collection.first.rule;
    let mut findings = Vec::new();
    // The rules of one object agree among themselves, so one finding for each object is enough.
    let mut reported_objects = HashSet::new();
    let mut by_rule_name = HashMap::new();
    for sent in &collection.rules {
        let object_name = &sent.object.name;
        if let Some(setting) = sent.rule.conflict_with(first)
            && reported_objects.insert(object_name.as_str())
        {
            findings.push(conflicting_setting(sent.rule, first, setting).about(object_name));
        }
        if let Some(earlier) = by_rule_name.insert(sent.rule.rule_name.as_str(), sent.rule) {
            findings.push(same_rule_name(sent.rule, earlier).about(object_name));
        }
    }
    findings
}

fn conflicting_setting(
    rule: &EgressRule,
    first: &EgressRule,
    setting: CollectionSetting,
) -> Finding {
    let outcome = match setting {
        CollectionSetting::Action => {
            format!(
                "this {} can be sent as {}, or the reverse",
                rule.action, first.action
            )
        }
        CollectionSetting::RuleType => {
            "the collection mixes rule types, which Azure forbids".to_owned()
        }
        CollectionSetting::Priority => {
            format!(
                "this rule can be sent at priority {} instead of {}",
                first.priority, rule.priority
            )
        }
    };
    let severity = match setting {
        CollectionSetting::Action | CollectionSetting::RuleType => Severity::Error,
        CollectionSetting::Priority => Severity::Warning,
    };

    let at = rule.location_of(setting);
    let message = format!(
        "another object gives collection {} a different `{}`, and the controller merges the two, \
         so {outcome}",
        quote(&first.rule_collection_name),
        at.key()
    );
    let help = "give this collection its own name and priority";
    Finding::new(severity, at, message, help)
        .related(first.location_of(setting), "in the other object")
}

fn same_rule_name(rule: &EgressRule, earlier: &EgressRule) -> Finding {
    let message = format!(
        "collection {} gets two rules named {}, which Azure may refuse",
        quote(&rule.rule_collection_name),
        quote(&rule.rule_name)
    );
    Finding::warning(&rule.rule_name.at, message, "rename one of the rules")
        .related(&earlier.rule_name.at, "the other")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::CHECK;
    use crate::platform::azure::testing::{PRIVATE, egress_object, egress_rule, rule_path};
    use crate::testing::Given;

    /// Two objects with a rule each, for the same collection unless `overrides` say otherwise.
    fn with_second_rule(overrides: Value) -> Given {
        let first = egress_object("a", "[{x: z}]", &[egress_rule("a", json!({}))]);
        let second = egress_object("b", "[{x: z}]", &[egress_rule("b", overrides)]);
        CHECK
            .on(PRIVATE)
            .with_file("rules.yaml", &(first + &second))
    }

    #[test]
    fn the_first_object_sets_a_collections_action_and_priority() {
        with_second_rule(json!({"action": "Deny"}))
            .errs(&rule_path("action"), "this Deny can be sent as Allow");
        with_second_rule(json!({"priority": 300}))
            .warns(&rule_path("priority"), "sent at priority 200");
        with_second_rule(json!({})).passes();
    }

    #[test]
    fn collections_of_different_objects_need_different_priorities() {
        with_second_rule(json!({"ruleCollectionName": "d"}))
            .errs(&rule_path("priority"), "both have priority 200");
    }

    #[test]
    fn merged_rules_need_different_names() {
        with_second_rule(json!({"ruleName": "a"})).warns(&rule_path("ruleName"), "two rules named");
    }
}
