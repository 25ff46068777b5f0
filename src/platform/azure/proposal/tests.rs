//! Whatever the policy holds, the proposal opens all that can be opened, with no redundant rule.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::propose;
use crate::firewall::{Action, Rule};
use crate::flows::proposal::Proposal;
use crate::flows::rule_names::NamesInUse;
use crate::flows::{Step, find_network};
use crate::platform::azure::effective_policy::{EffectivePolicy, type_of_rule};
use crate::platform::azure::exports::rule_spec::RuleType;
use crate::platform::azure::network::AzureNetwork;
use crate::platform::azure::testing::PRIVATE;
use crate::project::Cluster;
use crate::testing::{check_property, given};

const SETTINGS: &str = "\
site:
  subnets: {control-plane: 10.0.0.0/24, compute: 10.0.1.0/24}
  endpoints: ['https://10.9.0.4:8443', a.blob.core.windows.net]
";
const TRAFFIC: &[&str] = &[
    "https *",
    "https *",
    "https *.quay.io",
    "https *.com",
    "https quay.io",
    "tcp:443 *",
    "tcp:8443 *",
    "udp:53 *",
];

#[derive(Debug)]
struct ExistingRule {
    group_priority: i64,
    collection_priority: i64,
    /// The action, the traffic and the source, in the form that `testing::groups` takes.
    effect: String,
}

prop_compose! {
    /// Priorities of 100 and 101 leave little or no room before a rule.
    fn existing_rule()(
        group_priority in select(vec![100, 101, 300, 65000]),
        base_priority in select(vec![100, 101, 500]),
        offset in select(vec![0, 7, 14]),
        action in select(vec!["allow", "deny"]),
        traffic in select(TRAFFIC),
        source in select(vec!["", "", "from=10.0.0.0/24", "from=10.9.0.0/16"]),
    ) -> ExistingRule {
        ExistingRule {
            group_priority,
            collection_priority: base_priority + offset,
            effect: format!("{action} {traffic} {source}"),
        }
    }
}

/// The lines of a policy in which no two collections of a group share a priority.
fn existing_policy() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec(existing_rule(), 1..6).prop_map(|rules| {
        let mut lines = BTreeMap::new();
        for rule in rules {
            let group = rule.group_priority;
            let collection = rule.collection_priority;
            let line = format!("{group}/{collection} r{group}-{collection} {}", rule.effect);
            lines.insert((group, collection), line);
        }
        lines.into_values().collect()
    })
}

fn cluster_with(policy: &[String], proposed: &[Value]) -> Cluster {
    let policy: Vec<&str> = policy.iter().map(String::as_str).collect();
    let proposal = json!({"version": 1, "kind": "proposal", "resources": proposed});
    given(PRIVATE)
        .with(SETTINGS)
        .policy(&policy)
        .with_file("proposal.json", &proposal.to_string())
        .whole_cluster()
}

fn network_of(cluster: &Cluster) -> &AzureNetwork {
    find_network(&cluster.networks).unwrap()
}

fn proposal_for(policy: &[String]) -> Proposal {
    let cluster = cluster_with(policy, &[]);
    let results = cluster.follow_flows().unwrap().unwrap();
    propose(
        &results,
        &network_of(&cluster).resources,
        &mut NamesInUse::default(),
    )
    .unwrap()
}

/// For each blocked flow, the step that denies it.
fn denials(cluster: &Cluster) -> Vec<Step> {
    let results = cluster.follow_flows().unwrap().unwrap();
    let blocked = results.blocked();
    blocked
        .map(|result| result.deciding().unwrap().clone())
        .collect()
}

/// A network deny comes before every application rule, and nothing fits before priority 100.
fn may_be_impossible_to_override(policy: &EffectivePolicy, deny: &Rule) -> bool {
    let position = policy.position_of(deny).unwrap();
    let has_no_room_before =
        position.group.priority <= Some(101) && position.collection.priority < Some(110);
    type_of_rule(deny) == RuleType::Network || has_no_room_before
}

#[test]
fn the_proposal_opens_every_flow_that_can_be_opened() {
    check_property(30, existing_policy(), |policy| {
        let proposal = proposal_for(&policy);
        let cluster = cluster_with(&policy, &proposal.rules.resources());
        let remaining = denials(&cluster);
        assert_eq!(remaining.is_empty(), proposal.still_blocked.is_empty());

        let policy = &network_of(&cluster).resources.effective_policies[0];
        for step in remaining {
            let packets = step.evaluation.unwrap().query.packets;
            let rules = policy.firewall.rules().iter();
            let mut deny_rules =
                rules.filter(|rule| rule.action == Action::Deny && rule.may_match(&packets));
            assert!(deny_rules.any(|deny| may_be_impossible_to_override(policy, deny)));
        }
    });
}

#[test]
fn removing_a_destination_from_any_proposed_rule_blocks_a_flow() {
    check_property(30, existing_policy(), |policy| {
        let proposed = proposal_for(&policy).rules.resources();
        let denial_count = denials(&cluster_with(&policy, &proposed)).len();

        for (group_index, group) in proposed.iter().enumerate() {
            let rules = group["properties"]["ruleCollections"][0]["rules"].as_array();
            for (rule_index, rule) in rules.unwrap().iter().enumerate() {
                let mut narrowed = proposed.clone();
                remove_last_destination(&mut narrowed[group_index], rule_index);
                let new_count = denials(&cluster_with(&policy, &narrowed)).len();
                assert!(
                    new_count > denial_count,
                    "not all of this is needed: {rule}"
                );
            }
        }
    });
}

fn remove_last_destination(group: &mut Value, rule_index: usize) {
    let rule = &mut group["properties"]["ruleCollections"][0]["rules"][rule_index];
    let key = if rule["targetFqdns"].is_null() {
        "destinationAddresses"
    } else {
        "targetFqdns"
    };
    rule[key].as_array_mut().unwrap().pop();
}
