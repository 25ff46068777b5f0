//! Whatever the network holds, the proposal opens all that can be opened, and no rule of it is spare.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::*;
use crate::cluster::role::Role;
use crate::platform::gcp::testing::{TAGGED, rule};
use crate::testing::{check_property, given};

fn existing() -> impl Strategy<Value = Vec<String>> {
    let rule = (
        select(vec!["allow", "deny"]),
        select(vec![
            "all",
            "tcp",
            "tcp:443",
            "tcp:6443,22623",
            "tcp:9100",
            "udp",
            "tcp:30000-31000",
        ]),
        select(vec![
            "",
            "from=10.0.0.0/8",
            "from=10.0.0.0/24",
            "from=cp",
            "from=35.191.0.0/17",
            "egress",
            "egress dest=10.0.1.0/24",
        ]),
        select(vec!["", "", "to=cp", "to=worker", "to=other"]),
        select(vec![0, 1, 500, 1000, 1000, 1001, 65000, 65535]),
    );
    prop::collection::vec(
        rule.prop_map(|(action, services, peer, target, priority)| {
            format!("{action} {services} {peer} {target} priority={priority}")
        }),
        0..6,
    )
}

#[test]
fn the_proposal_closes_the_loop() {
    let setting = (
        select(vec!["4.16", "4.19"]),
        select(vec!["External", "Internal"]),
    );
    check_property(
        24,
        (existing(), setting),
        |(existing, (release, publish))| {
            let rules = Value::from_iter(
                existing
                    .iter()
                    .enumerate()
                    .map(|(i, text)| rule(&format!("r{i} {text}"))),
            );
            let subject = |added: &[Value]| {
                let site = "site: {subnets: {control-plane: 10.0.0.0/24, compute: 10.0.1.0/24}, clients: [203.0.113.0/24]}";
                let proposal =
                    json!({"version": 1, "kind": "proposal", "resources": added}).to_string();
                given(&format!("{TAGGED}publish: {publish}"))
                    .at(release)
                    .with(site)
                    .beside("rules.json", &rules.to_string())
                    .beside("added.json", &proposal)
                    .subject()
            };
            let blocked = |added: &[Value]| {
                subject(added)
                    .follow_flows()
                    .unwrap()
                    .unwrap()
                    .blocked()
                    .map(|result| result.steps().to_vec())
                    .collect::<Vec<_>>()
            };

            let before = subject(&[]);
            let deployment =
                crate::flows::find_network::<crate::platform::gcp::GcpNetwork>(&before.networks)
                    .unwrap();
            let vpc = deployment.supplied.vpc.as_ref().unwrap();
            let proposal = propose(
                &before.follow_flows().unwrap().unwrap(),
                deployment,
                vpc,
                &mut Taken::default(),
            );
            let added: Vec<_> = proposal.resources();

            let left = blocked(&added);
            assert_eq!(left.is_empty(), proposal.still_blocked.is_empty());
            let is_final = |step: &Step| {
                let at_zero = step.evaluation.iter().flat_map(|evaluation| {
                    evaluation
                        .firewall
                        .rules()
                        .iter()
                        .map(move |rule| (evaluation, rule))
                });
                at_zero.into_iter().any(|(evaluation, rule)| {
                    rule.place.rank == 0 && rule.may_match(&evaluation.query.packets)
                })
            };
            assert!(
                left.iter().all(|steps| steps.iter().any(is_final)),
                "a curable flow is still denied"
            );

            // Following the advice for after the install must cut off nothing but the bootstrap VM.
            let blocked_after_install = |added: &[Value]| {
                let subject = subject(added);
                let results = subject.follow_flows().unwrap().unwrap();
                let roles = |result: &&FlowResult| [result.flow.from.role(), result.flow.to.role()];
                results
                    .blocked()
                    .filter(|result| !roles(result).contains(&Some(Role::Bootstrap)))
                    .count()
            };
            let lasting = proposal
                .rules
                .iter()
                .filter(|rule| !rule.is_temporary)
                .map(Draft::narrowed)
                .collect();
            let narrowed = Vec::from_iter(
                GcpProposal {
                    rules: lasting,
                    ..proposal
                }
                .resources(),
            );
            assert_eq!(
                blocked_after_install(&narrowed),
                blocked_after_install(&added)
            );

            for i in 0..added.len() {
                assert!(
                    blocked(&[&added[..i], &added[i + 1..]].concat()).len() > left.len(),
                    "spare: {}",
                    added[i]
                );
            }
        },
    );
}

#[test]
fn the_advice_for_after_the_install_keeps_the_workers() {
    let subject = given(TAGGED)
        .at("4.16")
        .rules(&["in allow all", "out deny all egress priority=65000"])
        .subject();
    let deployment =
        crate::flows::find_network::<crate::platform::gcp::GcpNetwork>(&subject.networks).unwrap();
    let vpc = deployment.supplied.vpc.as_ref().unwrap();
    let script = propose(
        &subject.follow_flows().unwrap().unwrap(),
        deployment,
        vpc,
        &mut Taken::default(),
    )
    .gcloud();
    assert!(
        script.contains("then give it the target tags cp and worker."),
        "{script}"
    );
}
