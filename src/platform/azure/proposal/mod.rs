//! Proposes the Azure Firewall rules that open a cluster's denied flows, and simulates them.

mod draft;
pub mod forms;
#[cfg(test)]
mod properties;
mod slot;

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use draft::Draft;
use slot::Seat;

use crate::firewall::{Action, Rule, Verdict};
use crate::flows::proposal::{Taken, Uncured};
use crate::flows::{Judged, Route, Stage, Step, Survey, Trial};
use crate::net::{Addresses, Application};
use crate::platform::azure::{Estate, Export, Kind, ResourceId, Rulebook};
use crate::source::{File, json};

pub struct Proposal {
    pub cluster: String,
    collections: Vec<Collection>,
    pub uncured: Uncured,
    pub caveats: Vec<String>,
}

struct Collection {
    /// The policy, or the firewall whose rules are classic.
    owner: ResourceId,
    kind: Kind,
    seat: Seat,
    rules: Vec<Draft>,
}

/// One flow that the firewall denies, or may deny.
struct Leg<'a> {
    judged: &'a Judged,
    trial: &'a Trial,
    kind: Kind,
    /// The rules that are known to deny it, and so must be outranked.
    denies: Vec<Arc<Rule>>,
    /// A rule or a route may let it through already. It is opened only if that makes it sure to pass.
    is_unsure: bool,
}

pub fn propose(survey: &Survey, estate: &Estate, taken: &mut Taken) -> Result<Proposal> {
    let caveats = crate::checks::gaps_of_flows(survey).into_iter().map(|gap| gap.why).collect();
    let mut proposal = Proposal {
        cluster: survey.cluster().config.name.to_string(),
        collections: Vec::new(),
        uncured: Uncured::default(),
        caveats,
    };
    let at = |verdict| {
        let flows = survey.flows.iter().filter(move |judged| judged.is(verdict));
        flows.flat_map(move |judged| {
            judged.steps().iter().filter(move |step| step.verdict == verdict).map(move |step| (judged, step))
        })
    };
    for (judged, step) in
        at(Verdict::Deny).filter(|(_, step)| step.stage != Stage::AzureFirewall || step.trial.is_none())
    {
        proposal.uncured.add(judged, before_the_firewall(step));
    }
    for book in &estate.rulebooks {
        let own = at(Verdict::Deny).chain(at(Verdict::Unknown)).filter_map(|(judged, step)| {
            Some((judged, step.trial.as_ref().filter(|trial| Arc::ptr_eq(&trial.firewall, &book.firewall))?))
        });
        let legs = own.map(|(judged, trial)| {
            let has_name = judged.flow.application != Application::Other
                && trial.query.packets.host != crate::net::Names::nameless();
            let is_unsure = judged.is(Verdict::Unknown);
            let in_the_way = book
                .firewall
                .rules()
                .iter()
                .filter(|rule| rule.action == Action::Deny && rule.may_match(&trial.query.packets));
            Leg {
                judged,
                trial,
                kind: if has_name { Kind::Application } else { Kind::Network },
                denies: if is_unsure {
                    in_the_way.cloned().collect()
                } else {
                    Vec::from_iter(trial.decision.whole.rule.clone())
                },
                is_unsure,
            }
        });
        proposal.open(estate, book, legs.collect(), taken)?;
    }
    Ok(proposal)
}

impl Proposal {
    /// Each round of simulation can uncover another deny behind the one that was outranked.
    fn open(&mut self, estate: &Estate, book: &Rulebook, mut legs: Vec<Leg>, taken: &mut Taken) -> Result<()> {
        loop {
            legs.retain(|leg| {
                let Some(remedy) = obstacle(estate, book, leg, taken) else { return true };
                if !leg.is_unsure {
                    self.uncured.add(leg.judged, remedy);
                }
                false
            });
            let (mut claimed, mut collections) = (taken.clone(), Vec::new());
            for kind in [Kind::Network, Kind::Application] {
                let own = Vec::from_iter(legs.iter().filter(|leg| leg.kind == kind));
                let denies = Vec::from_iter(own.iter().flat_map(|leg| &leg.denies));
                let seat = (!own.is_empty())
                    .then(|| Seat::find(estate, book, &self.cluster, kind, &denies, &mut claimed))
                    .flatten();
                collections.extend(seat.map(|seat| Collection {
                    owner: book.id.clone(),
                    kind,
                    seat,
                    rules: draft::rules(&own),
                }));
            }

            let mut is_settled = true;
            let after = simulate(estate, book, &collections)?;
            legs.retain_mut(|leg| {
                let whole = after.decide(&leg.trial.query).whole;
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
                    self.uncured.add(
                        leg.judged,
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
fn simulate(estate: &Estate, book: &Rulebook, collections: &[Collection]) -> Result<Arc<crate::firewall::Firewall>> {
    let text = serde_json::Value::from_iter(collections.iter().map(Collection::resource)).to_string();
    let file = File::read("the proposal", text.as_bytes())?;
    let Some(export) = json::parse(&file)
        .and_then(|documents| Export::read(&file, &documents))
        .map_err(|_| anyhow!("the proposal cannot be read back"))?
    else {
        return Ok(Arc::clone(&book.firewall));
    };
    let after = Estate::assemble(estate.exports.iter().cloned().chain([export.into()]).collect(), &estate.settings)?;
    let same =
        after.rulebooks.into_iter().find(|other| other.id.may_be(&book.id) && other.is_classic == book.is_classic);
    Ok(same.context("the proposal does not belong to its policy")?.firewall)
}

/// What to do in place of a rule, if none of ours can open this leg.
fn obstacle(estate: &Estate, book: &Rulebook, leg: &Leg, taken: &Taken) -> Option<String> {
    if leg.judged.flow.route == Route::Proxy && leg.trial.query.packets.source == Addresses::private() {
        return Some("The proxy is their source, and its address is not known: put `site: {addresses: {NAME: [ADDRESS]}}` in shiftcheck.yaml, and run this again".to_owned());
    }
    leg.denies.iter().find_map(|rule| {
        let is_parents = book.origin(rule).is_some_and(|(layer, ..)| layer < book.depth);
        if Kind::of(rule) < leg.kind {
            let owner = if is_parents { "have the parent policy's owner " } else { "" };
            Some(format!("Every network rule comes before every application rule, so none can override {rule}: {owner}narrow it, or deny with an application rule"))
        } else if Kind::of(rule) > leg.kind {
            None
        } else if is_parents {
            Some(format!("A child policy cannot override {rule}: have the parent policy allow these flows ahead of it"))
        } else {
            let seat = Seat::find(estate, book, "", leg.kind, &[rule], &mut taken.clone());
            seat.is_none().then(|| format!("No free priority comes before {rule}: give it a higher number"))
        }
    })
}

fn before_the_firewall(step: &Step) -> String {
    if let Some(remedy) = step.remedy {
        return format!("No firewall rule opens what {} stops: {remedy}", step.cause());
    }
    match step.stage {
        Stage::AzureNsgOut => format!(
            "No firewall rule overrides an NSG: ahead of {}, add an outbound allow for the final destination, not the firewall's address",
            step.cause()
        ),
        Stage::AzureNsgIn => format!(
            "No firewall rule overrides an NSG: ahead of {}, add an inbound allow for these ports",
            step.cause()
        ),
        _ => format!("No rule overrides {}: send the traffic to the firewall", step.cause()),
    }
}
