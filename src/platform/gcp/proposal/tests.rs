//! Whatever rules a network has, the proposal opens every flow that a VPC rule can open, and each
//! of its rules is needed.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::{ProposedVpcRules, narrow, plan_rules};
use crate::cluster::role::Role;
use crate::flows::proposal::{ProposedRules, StillBlocked};
use crate::flows::rule_names::NamesInUse;
use crate::flows::{FlowResult, Step, find_network};
use crate::platform::gcp::network::GcpNetwork;
use crate::platform::gcp::testing::{TAGGED, rule};
use crate::project::Cluster;
use crate::testing::{check_property, given};

const SETTINGS: &str = "\
site:
  subnets: {control-plane: 10.0.0.0/24, compute: 10.0.1.0/24}
  clients: [203.0.113.0/24]
";

const ACTIONS: &[&str] = &["allow", "deny"];
const SERVICES: &[&str] = &[
    "all",
    "tcp",
    "tcp:443",
    "tcp:6443,22623",
    "tcp:9100",
    "udp",
    "tcp:30000-31000",
];
const REMOTE_ENDS: &[&str] = &[
    "",
    "from=10.0.0.0/8",
    "from=10.0.0.0/24",
    "from=cp",
    "from=35.191.0.0/17",
    "egress",
    "egress dest=10.0.1.0/24",
];
/// A value that is listed twice is chosen twice as often.
const TARGETS: &[&str] = &["", "", "to=cp", "to=worker", "to=other"];
const PRIORITIES: &[u16] = &[0, 1, 500, 1000, 1000, 1001, 65000, 65535];

/// A cluster, and the rules that its network has before the proposal.
#[derive(Debug)]
struct ProposalScenario {
    /// Each is written as for [`rule`], but without a name.
    existing_rules: Vec<String>,
    release: &'static str,
    publish: &'static str,
}

prop_compose! {
    fn any_rule()(
        action in select(ACTIONS),
        services in select(SERVICES),
        remote_end in select(REMOTE_ENDS),
        target in select(TARGETS),
        priority in select(PRIORITIES),
    ) -> String {
        format!("{action} {services} {remote_end} {target} priority={priority}")
    }
}

prop_compose! {
    fn any_scenario()(
        existing_rules in prop::collection::vec(any_rule(), 0..6),
        release in select(vec!["4.16", "4.19"]),
        publish in select(vec!["External", "Internal"]),
    ) -> ProposalScenario {
        ProposalScenario { existing_rules, release, publish }
    }
}

impl ProposalScenario {
    fn cluster_with(&self, added_rules: &[Value]) -> Cluster {
        let mut export = Vec::new();
        for (index, text) in self.existing_rules.iter().enumerate() {
            export.push(rule(&format!("r{index} {text}")));
        }
        let proposal = json!({"version": 1, "kind": "proposal", "resources": added_rules});

        given(&format!("{TAGGED}publish: {}", self.publish))
            .at(self.release)
            .with(SETTINGS)
            .with_file("rules.json", &json!(export).to_string())
            .with_file("added.json", &proposal.to_string())
            .whole_cluster()
    }

    fn blocked_flows_with(&self, added_rules: &[Value]) -> Vec<FlowResult> {
        let cluster = self.cluster_with(added_rules);
        let results = cluster.follow_flows().unwrap().unwrap();
        results.blocked().cloned().collect()
    }
}

fn proposal_for(cluster: &Cluster, still_blocked: &mut StillBlocked) -> ProposedVpcRules {
    let network: &GcpNetwork = find_network(&cluster.networks).unwrap();
    let vpc = network.inputs.vpc.as_ref().unwrap();
    let results = cluster.follow_flows().unwrap().unwrap();
    plan_rules(
        &results,
        network,
        vpc,
        &mut NamesInUse::default(),
        still_blocked,
    )
}

/// No VPC rule can override such a rule.
fn meets_deny_at_priority_zero(step: &Step) -> bool {
    let Some(evaluation) = &step.evaluation else {
        return false;
    };
    let mut rules = evaluation.firewall.rules().iter();
    rules.any(|rule| rule.place.rank == 0 && rule.may_match(&evaluation.query.packets))
}

fn count_without_bootstrap(results: &[FlowResult]) -> usize {
    let bootstrap = Some(Role::Bootstrap);
    let flows = results.iter().map(|result| &result.flow);
    flows
        .filter(|flow| flow.from.role() != bootstrap && flow.to.role() != bootstrap)
        .count()
}

#[test]
fn a_proposal_opens_what_it_can_with_no_redundant_rule() {
    check_property(24, any_scenario(), |scenario| {
        let mut not_opened = StillBlocked::default();
        let mut proposal = proposal_for(&scenario.cluster_with(&[]), &mut not_opened);
        let added_rules = proposal.resources();
        let still_blocked = scenario.blocked_flows_with(&added_rules);

        assert_eq!(still_blocked.is_empty(), not_opened.is_empty());
        for result in &still_blocked {
            let cannot_be_opened = result
                .reportable_steps()
                .iter()
                .any(meets_deny_at_priority_zero);
            assert!(
                cannot_be_opened,
                "a rule could open {}",
                result.flow.label()
            );
        }

        for index in 0..added_rules.len() {
            let mut other_rules = added_rules.clone();
            let removed_rule = other_rules.remove(index);
            let is_needed = scenario.blocked_flows_with(&other_rules).len() > still_blocked.len();
            assert!(is_needed, "this rule is redundant: {removed_rule}");
        }

        // Following the advice for after the install must cut off only the bootstrap VM.
        proposal.rules = narrow::rules_after_install(&proposal.rules);
        let blocked_after_install = scenario.blocked_flows_with(&proposal.resources());
        assert_eq!(
            count_without_bootstrap(&blocked_after_install),
            count_without_bootstrap(&still_blocked)
        );
    });
}

#[test]
fn the_advice_for_after_the_install_keeps_the_workers() {
    let cluster = given(TAGGED)
        .at("4.16")
        .rules(&["in allow all", "out deny all egress priority=65000"])
        .whole_cluster();

    let script = proposal_for(&cluster, &mut StillBlocked::default()).commands();
    let advice = "then give it the target tags cp and worker.";
    assert!(script.contains(advice), "{script}");
}
