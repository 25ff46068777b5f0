//! Whatever the policy holds, the proposal opens all that can be opened, and no host in it is spare.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::*;
use crate::platform::azure::testing::{PRIVATE, groups};
use crate::testing::{check_property, given};

fn existing() -> impl Strategy<Value = Vec<String>> {
    let rule = (
        select(vec![100, 101, 300, 65000]),
        select(vec![100, 101, 500]),
        select(vec!["allow", "deny"]),
        select(vec![
            "https *",
            "https *",
            "https *.quay.io",
            "https *.com",
            "https quay.io",
            "tcp:443 *",
            "tcp:8443 *",
            "udp:53 *",
        ]),
        select(vec!["", "", "from=10.0.0.0/24", "from=10.9.0.0/16"]),
    );
    let rules = prop::collection::btree_map((0..3usize, 0..3i64), rule, 1..6);
    let text = |((_, nudge), (group, priority, action, what, from))| {
        (
            group,
            priority + nudge * 7,
            format!("{action} {what} {from}"),
        )
    };
    rules.prop_map(move |rules| {
        let placed = std::collections::BTreeMap::from_iter(
            rules
                .into_iter()
                .map(text)
                .map(|(group, priority, rest)| ((group, priority), rest)),
        );
        placed
            .into_iter()
            .map(|((group, priority), rest)| {
                format!("{group}/{priority} r{group}-{priority} {rest}")
            })
            .collect()
    })
}

#[test]
fn the_proposal_closes_the_loop() {
    check_property(30, existing(), |existing| {
        let policy = groups(&Vec::from_iter(existing.iter().map(String::as_str))).to_string();
        let subject = |added: &[Value]| {
            let site = "site: {subnets: {control-plane: 10.0.0.0/24, compute: 10.0.1.0/24}, endpoints: ['https://10.9.0.4:8443', a.blob.core.windows.net]}";
            let proposal =
                json!({"version": 1, "kind": "proposal", "resources": added}).to_string();
            given(PRIVATE)
                .with(site)
                .beside("policy.json", &policy)
                .beside("added.json", &proposal)
                .subject()
        };
        let blocked = |added: &[Value]| {
            Vec::from_iter(
                subject(added)
                    .follow_flows()
                    .unwrap()
                    .unwrap()
                    .blocked()
                    .map(|result| result.deciding().unwrap().clone()),
            )
        };

        let before = subject(&[]);
        let proposal = propose(
            &before.follow_flows().unwrap().unwrap(),
            &crate::flows::find_network::<crate::platform::azure::AzureNetwork>(&before.networks)
                .unwrap()
                .resources,
            &mut Taken::default(),
        )
        .unwrap();
        let added: Vec<_> = proposal.resources();
        let left = blocked(&added);
        assert_eq!(left.is_empty(), proposal.still_blocked.is_empty());
        // What is left meets a network deny, or one that nothing can come before.
        let is_final = |rule: &Arc<Rule>| {
            RuleType::of(rule) == RuleType::Network
                || (rule.place.rank <= 101 && rule.origin.label.contains("` 10"))
        };
        for step in &left {
            let evaluation = step.evaluation.as_ref().unwrap();
            assert!(
                evaluation
                    .firewall
                    .rules()
                    .iter()
                    .any(|rule| rule.action == crate::firewall::Action::Deny
                        && is_final(rule)
                        && rule.may_match(&evaluation.query.packets))
            );
        }

        for (i, group) in added.iter().enumerate() {
            for (j, rule) in group["properties"]["ruleCollections"][0]["rules"]
                .as_array()
                .unwrap()
                .iter()
                .enumerate()
            {
                let key = if rule["targetFqdns"].is_null() {
                    "destinationAddresses"
                } else {
                    "targetFqdns"
                };
                let mut without = added.clone();
                without[i]["properties"]["ruleCollections"][0]["rules"][j][key]
                    .as_array_mut()
                    .unwrap()
                    .pop();
                assert!(blocked(&without).len() > left.len(), "spare: {rule}");
            }
        }
    });
}
