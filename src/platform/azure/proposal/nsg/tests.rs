//! Whatever an NSG holds, the proposal opens all that can be opened, with rules that Azure accepts.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::PRIORITIES;
use crate::firewall::Verdict;
use crate::flows::rule_names::NamesInUse;
use crate::platform::azure::testing::PRIVATE;
use crate::project::Cluster;
use crate::testing::{check_property, given};

const SETTINGS: &str = "\
site:
  subnets: {control-plane: 10.0.0.0/24, compute: 10.0.1.0/24}
  clients: [192.168.0.0/16]
  endpoints: ['https://10.9.0.4:8443', a.corp.example]
  flows: [{from: nodes, to: 10.9.0.5, protocol: vrrp}]
";
const PREFIXES: &[&str] = &["*", "*", "Internet", "VirtualNetwork", "10.0.0.0/24"];

prop_compose! {
    fn existing_rule()(
        priority in select(vec![100, 101, 150, 151, 4000, 4095, 4096]),
        direction in select(vec!["Inbound", "Outbound"]),
        access in select(vec!["Allow", "Deny", "Deny"]),
        source in select(PREFIXES),
        destination in select(PREFIXES),
        port in select(vec!["*", "*", "443", "6443", "9100-9200"]),
    ) -> Value {
        json!({
            "name": format!("r-{direction}-{priority}"),
            "priority": priority,
            "direction": direction,
            "access": access,
            "protocol": "*",
            "sourceAddressPrefix": source,
            "destinationAddressPrefix": destination,
            "destinationPortRange": port,
        })
    }
}

/// No two of the rules have the same direction and priority.
fn existing_rules() -> impl Strategy<Value = Vec<Value>> {
    prop::collection::vec(existing_rule(), 1..6).prop_map(|rules| {
        let named = rules
            .into_iter()
            .map(|rule| (rule["name"].to_string(), rule));
        named.collect::<BTreeMap<_, _>>().into_values().collect()
    })
}

fn cluster_with(existing: &[Value], proposed: &[Value]) -> Cluster {
    let nsg = json!({"name": "nodes", "securityRules": existing});
    let mut cluster = given(PRIVATE)
        .with(SETTINGS)
        .with_file("nsg.json", &nsg.to_string());
    if !proposed.is_empty() {
        let proposal = json!({"kind": "proposal", "resources": proposed});
        cluster = cluster.with_file("proposal.json", &proposal.to_string());
    }
    cluster.whole_cluster()
}

fn place_of(rule: &Value) -> (String, u64) {
    let priority = rule["priority"].as_u64().unwrap();
    (rule["direction"].to_string(), priority)
}

#[test]
fn the_proposal_opens_every_flow_that_has_room_ahead_of_its_deny() {
    check_property(40, existing_rules(), |existing| {
        let cluster = cluster_with(&existing, &[]);
        let results = cluster.follow_flows().unwrap().unwrap();
        let proposal = results
            .propose(&mut NamesInUse::default())
            .unwrap()
            .unwrap();
        let proposed = proposal.rules.resources();

        let mut places: BTreeSet<_> = existing.iter().map(place_of).collect();
        for rule in &proposed {
            let place = place_of(&rule["properties"]);
            assert!(PRIORITIES.contains(&place.1), "{rule}");
            assert!(places.insert(place), "{rule}");
        }

        let changed = cluster_with(&existing, &proposed);
        let results = changed.follow_flows().unwrap().unwrap();
        let remaining: Vec<_> = results.blocked().collect();
        assert_eq!(remaining.is_empty(), proposal.still_blocked.is_empty());
        for result in remaining {
            let evaluation = result.deciding().unwrap().evaluation.as_ref().unwrap();
            let mut parts = evaluation.decision.parts.iter();
            let first_deny = parts.find(|part| part.verdict == Verdict::Deny).unwrap();
            let rule = first_deny.rule.as_ref().unwrap();
            assert!(rule.place.rank <= 101, "{} at {rule}", result.flow.label());
        }
    });
}
