//! One network's firewall, put together from the exports that show it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::exports::export::{GcpExport, View};
use super::exports::policy::{Level, Policy};
use super::exports::vpc_rule::{Direction, VpcRule};
use super::names::NetworkId;
use crate::diagnostic::prose::quote;
use crate::firewall::{Firewall, Place, Rule, Verdict};

#[derive(Debug)]
pub struct Vpc {
    pub id: NetworkId,
    pub rules: Vec<VpcRule>,
    /// Each tag that a rule in force names, with the last that does.
    pub tags: std::collections::BTreeMap<String, crate::source::Location>,
    /// The engine's tier that holds `rules`. No VPC rule can undo what an earlier one decides.
    pub tier: u32,
    /// Network policies exist, and no export says whether they come before or after `rules`.
    pub is_order_assumed: bool,
    /// Each rule that has a field which could not be read, and why.
    pub unread: Vec<String>,
    ingress: Arc<Firewall>,
    egress: Arc<Firewall>,
}

/// Clusters that share a network and its exports share the work on them.
#[derive(Default)]
pub struct Vpcs(HashMap<(NetworkId, bool, Vec<String>), Arc<Vpc>>);

impl Vpcs {
    pub fn get(
        &mut self,
        id: &NetworkId,
        is_new: bool,
        exports: &[Arc<GcpExport>],
    ) -> Result<Arc<Vpc>> {
        let key = (
            id.clone(),
            is_new,
            exports
                .iter()
                .map(|export| export.file.name.clone())
                .collect(),
        );
        if let Some(vpc) = self.0.get(&key) {
            return Ok(Arc::clone(vpc));
        }
        let vpc = Arc::new(Vpc::assemble(id, is_new, exports)?);
        Ok(Arc::clone(self.0.entry(key).or_insert(vpc)))
    }
}

impl Vpc {
    /// Every network that `exports` hold rules for, with no cluster to choose one.
    pub fn all_in(exports: &[Arc<GcpExport>]) -> Result<Vec<Self>> {
        let mut ids = Vec::<NetworkId>::new();
        let shown = exports.iter().filter(|export| export.view.is_some());
        let of_rules = shown.clone().flat_map(|export| {
            export
                .rules
                .iter()
                .map(|rule| &rule.network)
                .chain(export.policies.iter().map(|policy| &policy.network))
        });
        for id in std::collections::BTreeSet::from_iter(of_rules.flatten())
            .into_iter()
            .rev()
        {
            if !ids.iter().any(|known| known.may_be(id)) {
                ids.insert(0, id.clone());
            }
        }
        if ids.is_empty() && shown.count() > 0 {
            ids.push(NetworkId::parse("not named"));
        }
        ids.iter()
            .map(|id| Self::assemble(id, false, exports))
            .collect()
    }

    /// A network that `is_new` has no rules yet, but inherits the policies of its project's folders.
    fn assemble(id: &NetworkId, is_new: bool, exports: &[Arc<GcpExport>]) -> Result<Self> {
        let applies = |policy: &&Policy| {
            policy.network.as_ref().is_none_or(|own| {
                own.may_be(id)
                    || (is_new
                        && policy.level == Level::Hierarchy
                        && id.may_be_in(own.project.as_deref()))
            })
        };
        let policies = distinct_policies(exports.iter().flat_map(|export| {
            export
                .policies
                .iter()
                .filter(applies)
                .map(move |policy| (policy, &**export))
        }))?;
        let order = exports
            .iter()
            .flat_map(|export| &export.networks)
            .find(|network| network.id.may_be(id));
        let is_before = |policy: &&&Policy| {
            policy.level < Level::Global || order.is_some_and(|network| network.policies_first)
        };
        let tier = policies.iter().filter(is_before).count() as u32;

        let rules = distinct_rules(id, exports)?;
        let mut unread: Vec<_> = rules
            .iter()
            .filter(|rule| !rule.doubts.is_empty())
            .map(|rule| format!("{}: {}", quote(&rule.name), rule.doubts))
            .collect();
        let mut lowered: Vec<_> = rules
            .iter()
            .enumerate()
            .map(|(i, rule)| (rule.direction, Arc::new(rule.lower(tier, i))))
            .collect();
        for (number, policy) in (0..).zip(&policies) {
            let on_network = policy.rules.iter().filter(|each| {
                each.networks.is_empty() || each.networks.iter().any(|own| own.may_be(id))
            });
            for (block, each) in on_network.filter(|each| !each.is_stock).enumerate() {
                let place = Place {
                    tier: number + u32::from(number >= tier),
                    block,
                    ..each.rule.place
                };
                lowered.push((
                    each.direction,
                    Arc::new(Rule {
                        place,
                        ..each.rule.clone()
                    }),
                ));
                unread.extend(
                    (!each.unread.is_empty())
                        .then(|| format!("{}: {}", quote(&each.rule.id), each.unread)),
                );
            }
        }
        let firewall = |direction, default| {
            let own = lowered
                .iter()
                .filter(|(own, _)| own.is_none_or(|own| own == direction));
            Arc::new(Firewall::new(
                own.map(|(_, rule)| Arc::clone(rule)),
                default,
            ))
        };
        Ok(Self {
            tags: rules
                .iter()
                .filter(|rule| rule.disabled != Some(true))
                .flat_map(|rule| {
                    rule.tags()
                        .filter_map(|tag| Some((tag.to_owned(), rule.at.clone()?)))
                })
                .collect(),
            id: id.clone(),
            is_order_assumed: order.is_none()
                && policies.iter().any(|policy| policy.level >= Level::Global),
            ingress: firewall(Direction::Ingress, Verdict::Deny),
            egress: firewall(Direction::Egress, Verdict::Allow),
            rules,
            tier,
            unread,
        })
    }

    pub fn firewall(&self, direction: Direction) -> &Arc<Firewall> {
        match direction {
            Direction::Ingress => &self.ingress,
            Direction::Egress => &self.egress,
        }
    }

    /// The priority of `rule`, if it is a VPC rule.
    pub fn priority_of(&self, rule: &Rule) -> Option<u16> {
        u16::try_from(rule.place.rank / 2)
            .ok()
            .filter(|_| rule.place.tier == self.tier)
    }
}

/// In order of name, with any plan applied. Other copies of a rule must be equal, or it is not known which is deployed.
fn distinct_rules(id: &NetworkId, exports: &[Arc<GcpExport>]) -> Result<Vec<VpcRule>> {
    let mut by_name = BTreeMap::<&str, Vec<(&VpcRule, &GcpExport)>>::new();
    let plans = exports
        .iter()
        .filter_map(|export| Some((export, export.deleted.as_ref()?)));
    let planned: HashSet<_> = plans
        .flat_map(|(plan, deleted)| plan.rules.iter().map(|rule| &rule.name).chain(deleted))
        .collect();
    for export in exports {
        let stands = |rule: &&VpcRule| export.deleted.is_some() || !planned.contains(&rule.name);
        for rule in export
            .rules
            .iter()
            .filter(stands)
            .filter(|rule| rule.network.as_ref().is_none_or(|own| own.may_be(id)))
        {
            let copies = by_name.entry(&rule.name).or_default();
            match copies.first() {
                Some((first, _))
                    if first.direction == rule.direction
                        && first.lower(0, 0).acts_like(&rule.lower(0, 0)) => {}
                Some((_, other))
                    if !std::ptr::eq(*other, &**export) && export.view != Some(View::Proposal) =>
                {
                    return conflict("rule", &rule.name, other, export);
                }
                _ => copies.push((rule, export)),
            }
        }
    }
    Ok(by_name
        .into_values()
        .flatten()
        .map(|(rule, _)| rule.clone())
        .collect())
}

/// In the order in which they are tried. Among folders, replies list the parent first.
fn distinct_policies<'a>(
    all: impl Iterator<Item = (&'a Policy, &'a GcpExport)>,
) -> Result<Vec<&'a Policy>> {
    let mut distinct = Vec::<(&Policy, &GcpExport)>::new();
    for (policy, export) in all {
        let is_copy = |(other, from): &&(&Policy, &GcpExport)| {
            (other.level, &other.name) == (policy.level, &policy.name)
                && !std::ptr::eq(*from, export)
        };
        let covers = |a: &Policy, b: &Policy| {
            b.rules
                .iter()
                .all(|b| b.is_stock || a.rules.iter().any(|a| a.rule.acts_like(&b.rule)))
        };
        match distinct.iter().find(is_copy) {
            Some((first, _)) if covers(first, policy) && covers(policy, first) => {}
            Some((_, other)) => return conflict("policy", &policy.name, other, export),
            None => distinct.push((policy, export)),
        }
    }
    distinct.sort_by_key(|(policy, _)| {
        (
            policy.level,
            if policy.level == Level::Hierarchy {
                0
            } else {
                policy.priority
            },
        )
    });
    Ok(distinct.into_iter().map(|(policy, _)| policy).collect())
}

fn conflict<T>(kind: &str, name: &str, a: &GcpExport, b: &GcpExport) -> Result<T> {
    bail!(
        "{} and {} hold different versions of the {kind} {}; keep one of the two",
        a.file.name,
        b.file.name,
        quote(name)
    )
}
