use super::on_egress_rules;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::platform::azure::controller::Compiled;

pub const CHECK: Check = Check {
    id: "crd-webhook",
    summary: "The controller's webhook refuses an AzureFirewallRules object",
    explanation: "\
Within one object, each collection has one priority, action and rule type, and no two share a priority. An application
rule needs `targetFqdns`, and takes no `destination…` field. Any other rule needs `destinationPorts` and one of
`destinationAddresses` and `destinationFqdns`, and takes no `target…` field. An empty list counts as set.

A refused object never reaches the cluster, so its rules are left out of every verdict.",
    run: Run::Firewalls(|firewalls| on_egress_rules(firewalls, run)),
};

fn run(compiled: &Compiled) -> Vec<Finding> {
    let refusals = compiled
        .objects
        .iter()
        .filter(|object| object.fits_schema())
        .flat_map(|object| object.refusals());
    let findings = refusals.map(|refusal| {
        let finding = Finding::error(
            refusal.at,
            format!("{}, so the webhook refuses the object", refusal.cause),
            refusal.help,
        );
        refusal
            .other
            .into_iter()
            .fold(finding, |finding, at| finding.related(at, "set here"))
    });
    findings.collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use serde_json::json;

    use crate::platform::azure::testing::{PRIVATE, RULE, object};

    #[test]
    fn each_type_has_its_own_fields() {
        let with = |fields| CHECK.on(PRIVATE).egress_rule(fields);
        with(json!({"targetFqdns": null, "targetUrls": ["a.io/b"]}))
            .errs(&format!("{RULE}.ruleName"), "no `targetFqdns`");
        with(json!({"destinationPorts": []}))
            .errs(&format!("{RULE}.destinationPorts"), "cannot have");
        with(json!({"ruleType": "application"}))
            .errs(&format!("{RULE}.targetFqdns"), "spelt just so");
        with(json!({"ruleType": "Network", "destinationFqdns": []}))
            .errs(&format!("{RULE}.destinationFqdns"), "beside");
        with(json!({"ruleType": "Network", "destinationPorts": null}))
            .errs(&format!("{RULE}.ruleName"), "ICMP too");
        with(json!({"targetFqdns": []})).passes();
    }

    #[test]
    fn a_collection_has_one_set_of_settings() {
        let with = |name, action| {
            let second = json!({"ruleName": "b", "ruleCollectionName": name, "priority": 200, "action": action, "ruleType": "Application", "protocol": [], "targetFqdns": []});
            CHECK.on(PRIVATE).beside(
                "a.yaml",
                &object("a", "[]", json!({})).replace("}]}]}", &format!("}}, {second}]}}]}}")),
            )
        };
        with("d", "Allow").errs(
            "spec.egressRules[0].rules[1].priority",
            "already that of collection `c`",
        );
        with("c", "Deny").errs("spec.egressRules[0].rules[1].action", "another `action`");
        with("c", "Allow").passes();
    }
}
