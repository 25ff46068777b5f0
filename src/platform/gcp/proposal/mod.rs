//! Proposes the VPC rules that open a cluster's denied flows, and simulates them.

mod draft;
pub mod forms;
mod narrow;
#[cfg(test)]
mod properties;
mod scope;

use std::sync::Arc;

use draft::Draft;

use crate::firewall::{Axis, Decision, Firewall, Verdict};
use crate::flows::proposal::Proposal;
use crate::flows::proposal::{StillBlocked, Taken, plain_name};
use crate::flows::{Evaluation, FlowResult, FlowResults, Miss, Stage, Step};
use crate::platform::gcp::stages;
use crate::platform::gcp::{Direction, GcpNetwork, NetworkId, Vpc};

pub struct GcpProposal {
    pub cluster: String,
    pub network: NetworkId,
    rules: Vec<Draft>,
    pub still_blocked: StillBlocked,
    pub caveats: Vec<String>,
}

impl Proposal for GcpProposal {
    fn cloud(&self) -> &'static str {
        "GCP"
    }

    fn command_line_tool(&self) -> &'static str {
        "gcloud"
    }

    fn commands(&self) -> String {
        self.gcloud()
    }

    fn terraform(&self) -> String {
        self.as_terraform()
    }

    fn markdown(&self) -> String {
        self.as_markdown()
    }

    fn resources(&self) -> Vec<serde_json::Value> {
        self.as_resources().collect()
    }

    fn still_blocked(&self) -> &StillBlocked {
        &self.still_blocked
    }

    fn caveats(&self) -> &[String] {
        &self.caveats
    }
}

/// One  denied check of one flow, at one kind of VM.
struct Leg<'a> {
    direction: Direction,
    evaluation: &'a Evaluation,
    /// Only the bootstrap VM makes or takes it.
    is_temporary: bool,
}

pub fn propose(
    results: &FlowResults,
    deployment: &GcpNetwork,
    vpc: &Vpc,
    taken: &mut Taken,
) -> GcpProposal {
    let (mut drafts, mut legs, mut still_blocked) =
        (Vec::new(), Vec::new(), StillBlocked::default());
    for result in results.blocked() {
        let (routes, filters): (Vec<&Step>, Vec<_>) = result
            .steps()
            .iter()
            .filter(|step| step.verdict == Verdict::Deny)
            .partition(|step| step.is_at(&stages::ROUTE));
        for step in routes {
            let tagged = step
                .evaluation
                .iter()
                .flat_map(Evaluation::near_misses)
                .find(|each| each.miss == Miss::On(Axis::Target));
            still_blocked.add(
                result,
                match tagged {
                    Some(route) => format!("{} {}: add that tag to both pools", route.rule, route.describe()),
                    None => format!(
                        "The cause is {}: the subnets need a default route and a Cloud NAT, or a proxy",
                        step.cause()
                    ),
                },
            );
        }
        let cures = filters.into_iter().filter_map(|step| {
            Some(cure(
                results,
                deployment,
                vpc,
                result,
                step.stage,
                step.evaluation.as_ref()?,
            ))
        });
        match cures.collect::<Result<Vec<_>, _>>() {
            Ok(cures) => cures.into_iter().for_each(|(draft, leg)| {
                drafts.push(draft);
                legs.push(leg);
            }),
            Err(remedy) => still_blocked.add(result, remedy),
        }
    }

    // What a lasting rule opens anyway needs no temporary one.
    let (temporary, lasting): (Vec<_>, Vec<_>) =
        drafts.into_iter().partition(|draft| draft.is_temporary);
    let mut rules = draft::merge(lasting);
    let is_open = |draft: &Draft| {
        let own = draft.to_rule(&vpc.id).lower(vpc.tier, 0).must;
        let mut others = rules
            .iter()
            .filter(|other| other.direction == draft.direction && other.priority <= draft.priority);
        others.any(|other| {
            own.iter().all(|own| {
                other
                    .to_rule(&vpc.id)
                    .lower(vpc.tier, 0)
                    .must
                    .iter()
                    .any(|other| other.covers(own))
            })
        })
    };
    let temporary = temporary
        .into_iter()
        .filter(|draft| !is_open(draft))
        .collect();
    rules.extend(draft::merge(temporary));
    drop_spare(&mut rules, &legs, vpc);
    mark_temporary(&mut rules, &legs, vpc);
    narrow::advise(&mut rules, &legs, deployment, vpc);

    taken.names.extend(
        deployment
            .supplied
            .exports
            .iter()
            .flat_map(|export| &export.rules)
            .map(|rule| rule.name.clone()),
    );
    for rule in &mut rules {
        rule.name = free_name(&results.cluster.config.name, rule, taken);
    }
    let caveats = results.caveats().into_iter().map(|gap| gap.why).collect();
    GcpProposal {
        cluster: results.cluster.config.name.to_string(),
        network: vpc.id.clone(),
        rules,
        still_blocked,
        caveats,
    }
}

/// A rule for one leg at the weakest priority that wins, or what to do in its place.
fn cure<'a>(
    results: &FlowResults,
    deployment: &GcpNetwork,
    vpc: &Vpc,
    result: &FlowResult,
    stage: &'static Stage,
    evaluation: &'a Evaluation,
) -> Result<(Draft, Leg<'a>), String> {
    let direction = if *stage == stages::INGRESS {
        Direction::Ingress
    } else {
        Direction::Egress
    };
    let (mut draft, untagged) = scope::draft(
        results.cluster,
        deployment,
        &result.flow,
        direction,
        &evaluation.query,
    );
    let leg = Leg {
        direction,
        evaluation,
        is_temporary: draft.is_temporary,
    };
    loop {
        let Decision { whole, parts } = leg
            .evaluation
            .firewall
            .with(lowered(std::slice::from_ref(&draft), direction, vpc))
            .decide(&evaluation.query);
        // A deny of a few outside addresses is there on purpose, so a rule for the whole internet stays behind it.
        let is_narrow = draft.remote.size() <= scope::WIDE;
        let partly = parts
            .iter()
            .filter(|part| is_narrow && part.verdict == Verdict::Deny)
            .filter_map(|part| vpc.priority_of(part.rule.as_ref()?));
        let beaten = match (whole.verdict, &whole.rule) {
            (Verdict::Deny, Some(rule)) => match vpc.priority_of(rule) {
                Some(0) => {
                    return Err(format!(
                        "Nothing outranks {rule}: narrow it, or give it a higher number"
                    ));
                }
                Some(priority) => priority,
                None => {
                    return Err(format!(
                        "No VPC rule can override {rule}: ask the policy's owner for an earlier `goto_next` or `allow` rule"
                    ));
                }
            },
            (Verdict::Deny, None) => return Err("No rule that was tried opens it".to_owned()),
            _ => match partly.filter(|&priority| priority > 0).max() {
                Some(priority) => priority,
                None => return untagged.map_or(Ok((draft, leg)), Err),
            },
        };
        draft.priority = beaten
            .checked_sub(1)
            .filter(|&lower| lower < draft.priority)
            .ok_or("No rule that was tried opens it")?;
    }
}

fn lowered(
    drafts: &[Draft],
    direction: Direction,
    vpc: &Vpc,
) -> impl Iterator<Item = Arc<crate::firewall::Rule>> {
    let own = drafts
        .iter()
        .enumerate()
        .filter(move |(_, draft)| draft.direction == direction);
    own.map(|(i, draft)| Arc::new(draft.to_rule(&vpc.id).lower(vpc.tier, usize::MAX - i)))
}

/// The verdict on each leg once `drafts` are deployed.
fn simulate(drafts: &[Draft], legs: &[Leg], vpc: &Vpc) -> Vec<Verdict> {
    let mut firewalls: [Option<Firewall>; 2] = [None, None];
    let verdict = |leg: &Leg| {
        let firewall = firewalls[leg.direction as usize].get_or_insert_with(|| {
            leg.evaluation
                .firewall
                .with(lowered(drafts, leg.direction, vpc))
        });
        firewall.decide(&leg.evaluation.query).whole.verdict
    };
    legs.iter().map(verdict).collect()
}

/// As `simulate`, for the legs that are still needed once the bootstrap VM is gone.
fn lasting_verdicts(drafts: &[Draft], legs: &[Leg], vpc: &Vpc) -> Vec<Verdict> {
    let verdicts = simulate(drafts, legs, vpc).into_iter().zip(legs);
    verdicts
        .filter(|(_, leg)| !leg.is_temporary)
        .map(|(verdict, _)| verdict)
        .collect()
}

/// The narrowest go first, since a wide rule that is needed anyway makes them spare.
fn drop_spare(rules: &mut Vec<Draft>, legs: &[Leg], vpc: &Vpc) {
    rules.sort_by_key(|rule| (rule.targets.is_empty(), rule.remote.size()));
    let wanted = simulate(rules, legs, vpc);
    let mut next = 0;
    while next < rules.len() {
        let rule = rules.remove(next);
        if simulate(rules, legs, vpc) != wanted {
            rules.insert(next, rule);
            next += 1;
        }
    }
    rules.sort_by_key(|rule| (rule.is_temporary, rule.direction));
}

/// A rule made for the bootstrap VM must stay if it has made a lasting one spare.
fn mark_temporary(rules: &mut [Draft], legs: &[Leg], vpc: &Vpc) {
    let wanted = lasting_verdicts(rules, legs, vpc);
    let mut kept = rules.to_vec();
    for i in (0..rules.len()).rev() {
        let rule = kept.remove(i);
        rules[i].is_temporary = lasting_verdicts(&kept, legs, vpc) == wanted;
        if !rules[i].is_temporary {
            kept.insert(i, rule);
        }
    }
}

fn free_name(cluster: &str, rule: &Draft, taken: &mut Taken) -> String {
    let direction = if rule.direction == Direction::Ingress {
        "in"
    } else {
        "out"
    };
    let temporary = if rule.is_temporary { "-install" } else { "" };
    let flow = match rule.flows.as_slice() {
        [(id, _), rest @ ..] if rest.iter().all(|(other, _)| other == id) => id,
        _ if rule.direction == Direction::Egress && rule.remote.size() > scope::WIDE => "internet",
        [(id, _), ..] if rule.services.edges().len() <= 6 => id,
        _ => "cluster",
    };
    taken.name(&format!(
        "{}{temporary}-{direction}-{flow}",
        plain_name(cluster)
    ))
}
