//! Proposes the Azure Firewall rules that open a cluster's denied flows, and simulates them.

mod draft;
pub mod forms;
#[cfg(test)]
mod properties;
mod slot;

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use draft::Draft;
use slot::CollectionSlot;

use crate::firewall::{Action, Rule, Verdict};
use crate::flows::StageKind;
use crate::flows::proposal::Proposal;
use crate::flows::proposal::{StillBlocked, Taken};
use crate::flows::{Evaluation, FlowResult, FlowResults, Route, Step};
use crate::net::{Addresses, Application};
use crate::platform::azure::stages;
use crate::platform::azure::{AzureExport, AzureResources, EffectivePolicy, ResourceId, RuleType};
use crate::source::{File, json};

pub struct AzureProposal {
    pub cluster: String,
    collections: Vec<Collection>,
    pub still_blocked: StillBlocked,
    pub caveats: Vec<String>,
}

struct Collection {
    /// The policy, or the firewall whose rules are classic.
    owner: ResourceId,
    kind: RuleType,
    seat: CollectionSlot,
    rules: Vec<Draft>,
}

impl Proposal for AzureProposal {
    fn cloud(&self) -> &'static str {
        "Azure"
    }

    fn command_line_tool(&self) -> &'static str {
        "az"
    }

    fn commands(&self) -> String {
        self.az()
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

/// One  flow that the firewall denies, or may deny.
struct Leg<'a> {
    result: &'a FlowResult,
    evaluation: &'a Evaluation,
    kind: RuleType,
    /// The rules that are known to deny it, and so must be outranked.
    denies: Vec<Arc<Rule>>,
    /// A rule or a route may let it through already. It is opened only if that makes it sure to pass.
    is_unsure: bool,
}

pub fn propose(
    results: &FlowResults,
    resources: &AzureResources,
    taken: &mut Taken,
) -> Result<AzureProposal> {
    let caveats = results.caveats().into_iter().map(|gap| gap.why).collect();
    let mut proposal = AzureProposal {
        cluster: results.cluster.config.name.to_string(),
        collections: Vec::new(),
        still_blocked: StillBlocked::default(),
        caveats,
    };
    let at = |verdict| {
        let flows = results
            .flows
            .iter()
            .filter(move |result| result.is(verdict));
        flows.flat_map(move |result| {
            result
                .steps()
                .iter()
                .filter(move |step| step.verdict == verdict)
                .map(move |step| (result, step))
        })
    };
    for (result, step) in at(Verdict::Deny)
        .filter(|(_, step)| !step.is_at(&stages::FIREWALL) || step.evaluation.is_none())
    {
        proposal
            .still_blocked
            .add(result, before_the_firewall(step));
    }
    for book in &resources.effective_policies {
        let own = at(Verdict::Deny)
            .chain(at(Verdict::Unknown))
            .filter_map(|(result, step)| {
                Some((
                    result,
                    step.evaluation
                        .as_ref()
                        .filter(|evaluation| Arc::ptr_eq(&evaluation.firewall, &book.firewall))?,
                ))
            });
        let legs = own.map(|(result, evaluation)| {
            let has_name = result.flow.application != Application::Other
                && evaluation.query.packets.host != crate::net::Names::nameless();
            let is_unsure = result.is(Verdict::Unknown);
            let in_the_way = book.firewall.rules().iter().filter(|rule| {
                rule.action == Action::Deny && rule.may_match(&evaluation.query.packets)
            });
            Leg {
                result,
                evaluation,
                kind: if has_name {
                    RuleType::Application
                } else {
                    RuleType::Network
                },
                denies: if is_unsure {
                    in_the_way.cloned().collect()
                } else {
                    Vec::from_iter(evaluation.decision.whole.rule.clone())
                },
                is_unsure,
            }
        });
        proposal.open(resources, book, legs.collect(), taken)?;
    }
    Ok(proposal)
}

impl AzureProposal {
    /// Each round of simulation can uncover another deny behind the one that was outranked.
    fn open(
        &mut self,
        resources: &AzureResources,
        book: &EffectivePolicy,
        mut legs: Vec<Leg>,
        taken: &mut Taken,
    ) -> Result<()> {
        loop {
            legs.retain(|leg| {
                let Some(remedy) = obstacle(resources, book, leg, taken) else {
                    return true;
                };
                if !leg.is_unsure {
                    self.still_blocked.add(leg.result, remedy);
                }
                false
            });
            let (mut claimed, mut collections) = (taken.clone(), Vec::new());
            for kind in [RuleType::Network, RuleType::Application] {
                let own = Vec::from_iter(legs.iter().filter(|leg| leg.kind == kind));
                let denies = Vec::from_iter(own.iter().flat_map(|leg| &leg.denies));
                let seat = (!own.is_empty())
                    .then(|| {
                        CollectionSlot::find(
                            resources,
                            book,
                            &self.cluster,
                            kind,
                            &denies,
                            &mut claimed,
                        )
                    })
                    .flatten();
                collections.extend(seat.map(|seat| Collection {
                    owner: book.id.clone(),
                    kind,
                    seat,
                    rules: draft::rules(&own),
                }));
            }

            let mut is_settled = true;
            let after = simulate(resources, book, &collections)?;
            legs.retain_mut(|leg| {
                let whole = after.decide(&leg.evaluation.query).whole;
                if leg.is_unsure {
                    is_settled &= whole.verdict == Verdict::Allow;
                    return whole.verdict == Verdict::Allow;
                }
                let deny = whole.rule.and_then(|rule| book.firewall.rules().iter().find(|own| own.id == rule.id));
                let further = deny.filter(|rule| {
                    whole.verdict == Verdict::Deny && !leg.denies.iter().any(|known| Arc::ptr_eq(known, rule))
                });
                is_settled &= whole.verdict != Verdict::Deny;
                leg.denies.extend(further.cloned());
                if whole.verdict == Verdict::Deny && further.is_none() {
                    self.still_blocked.add(
                        leg.result,
                        "No one place comes before all the rules that deny it: give those higher numbers".to_owned(),
                    );
                }
                whole.verdict != Verdict::Deny || further.is_some()
            });
            if is_settled {
                *taken = claimed;
                self.collections.append(&mut collections);
                return Ok(());
            }
        }
    }
}

/// Reads the proposal back as `check` would.
fn simulate(
    resources: &AzureResources,
    book: &EffectivePolicy,
    collections: &[Collection],
) -> Result<Arc<crate::firewall::Firewall>> {
    let text =
        serde_json::Value::from_iter(collections.iter().map(Collection::resource)).to_string();
    let file = File::read("the proposal", text.as_bytes())?;
    let Some(export) = json::parse(&file)
        .and_then(|documents| AzureExport::read(&file, &documents))
        .map_err(|_| anyhow!("the proposal cannot be read back"))?
    else {
        return Ok(Arc::clone(&book.firewall));
    };
    let after = AzureResources::assemble(
        resources
            .exports
            .iter()
            .cloned()
            .chain([export.into()])
            .collect(),
        &resources.settings,
    )?;
    let same = after
        .effective_policies
        .into_iter()
        .find(|other| other.id.may_be(&book.id) && other.is_classic == book.is_classic);
    Ok(same
        .context("the proposal does not belong to its policy")?
        .firewall)
}

/// What to do in place of a rule, if none of ours can open this leg.
fn obstacle(
    resources: &AzureResources,
    book: &EffectivePolicy,
    leg: &Leg,
    taken: &Taken,
) -> Option<String> {
    if leg.result.flow.route == Route::Proxy
        && leg.evaluation.query.packets.source == Addresses::private()
    {
        return Some("The proxy is their source, and its address is not known: put `site: {addresses: {NAME: [ADDRESS]}}` in shiftcheck.yaml, and run this again".to_owned());
    }
    leg.denies.iter().find_map(|rule| {
        let is_parents = book.origin(rule).is_some_and(|(layer, ..)| layer < book.depth);
        if RuleType::of(rule) < leg.kind {
            let owner = if is_parents { "have the parent policy's owner " } else { "" };
            Some(format!("Every network rule comes before every application rule, so none can override {rule}: {owner}narrow it, or deny with an application rule"))
        } else if RuleType::of(rule) > leg.kind {
            None
        } else if is_parents {
            Some(format!("A child policy cannot override {rule}: have the parent policy allow these flows ahead of it"))
        } else {
            let seat = CollectionSlot::find(resources, book, "", leg.kind, &[rule], &mut taken.clone());
            seat.is_none().then(|| format!("No free priority comes before {rule}: give it a higher number"))
        }
    })
}

fn before_the_firewall(step: &Step) -> String {
    if let Some(remedy) = step.remedy {
        return format!(
            "No firewall rule opens what {} stops: {remedy}",
            step.cause()
        );
    }
    match step.stage.kind {
        StageKind::Egress => format!(
            "No firewall rule overrides an NSG: ahead of {}, add an outbound allow for the final destination, not the firewall's address",
            step.cause()
        ),
        StageKind::Ingress => format!(
            "No firewall rule overrides an NSG: ahead of {}, add an inbound allow for these ports",
            step.cause()
        ),
        _ => format!(
            "No rule overrides {}: send the traffic to the firewall",
            step.cause()
        ),
    }
}
