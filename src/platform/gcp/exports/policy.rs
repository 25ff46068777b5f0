//! Firewall policies and their rules. Unlike VPC rules, they cannot match network tags.

use std::sync::Arc;

use super::policy_match::{self, PolicyDoubts};
use crate::diagnostic::prose::quote;
use crate::firewall::{Action, Place, Rule, RuleKind, RuleOrigin};
use crate::platform::gcp::direction::TrafficDirection;
use crate::platform::gcp::names::NetworkId;
use crate::source::json::Json;
use crate::source::{Doubts, File, Location};

/// GCP ends every policy with `goto_next` rules from this priority on.
const FIRST_PREDEFINED_PRIORITY: u32 = 2_147_483_644;

/// In the order in which GCP tries them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PolicyType {
    /// A policy of the organization or of a folder.
    Hierarchical,
    /// A policy that Google manages.
    System,
    GlobalNetwork,
    RegionalNetwork,
}

#[derive(Debug)]
pub struct GcpPolicy {
    pub name: String,
    pub policy_type: PolicyType,
    /// Orders the policies of one type.
    pub association_priority: i64,
    /// `None` if the file does not say which network the policy applies to.
    pub network: Option<NetworkId>,
    pub rules: Vec<GcpPolicyRule>,
}

#[derive(Debug)]
pub struct GcpPolicyRule {
    /// `None` if the direction could not be read.
    pub direction: Option<TrafficDirection>,
    /// The rule's `targetResources`. If the list is empty, the rule applies to every network.
    target_networks: Vec<NetworkId>,
    /// This is one of the rules with which GCP ends every policy, and which change nothing.
    pub is_predefined: bool,
    /// Its tier and block are set later, once the order of the policies is known.
    pub engine_rule: Rule,
    pub unreadable_fields: Doubts,
}

impl PolicyType {
    fn parse(text: &str) -> Option<Self> {
        match text.to_ascii_uppercase().as_str() {
            "HIERARCHY" => Some(Self::Hierarchical),
            "SYSTEM" | "SYSTEM_GLOBAL" | "SYSTEM_REGIONAL" => Some(Self::System),
            "NETWORK" => Some(Self::GlobalNetwork),
            "NETWORK_REGIONAL" => Some(Self::RegionalNetwork),
            _ => None,
        }
    }
}

impl GcpPolicy {
    /// Reads an entry of `firewallPolicys`.
    pub fn read(policy: &Json, network: Option<NetworkId>, file: &Arc<File>) -> Self {
        let policy_type = PolicyType::parse(&policy.get("type").string());
        let doubt = match policy_type {
            Some(_) => None,
            None => Some("its policy has an unknown type, so the order of evaluation is not known"),
        };

        // A hierarchical policy's `name` is a number, so reports prefer its other names.
        let name = policy.get("name").string();
        let display_name = nonempty_text(policy, "shortName")
            .or(nonempty_text(policy, "displayName"))
            .unwrap_or(&name);

        let mut rules = Vec::new();
        for rule in policy.get("rules").items() {
            rules.push(GcpPolicyRule::read(rule, display_name, doubt, file));
        }

        let priority = policy.get("priority").scalar();
        Self {
            name,
            // A policy of an unknown type is put first, where it could change the most.
            policy_type: policy_type.unwrap_or(PolicyType::Hierarchical),
            association_priority: priority.and_then(|text| text.parse().ok()).unwrap_or(0),
            network,
            rules,
        }
    }
}

impl GcpPolicyRule {
    /// `policy_doubt` is a reason why the whole policy may not apply.
    pub fn read(
        rule: &Json,
        policy_name: &str,
        policy_doubt: Option<&str>,
        file: &Arc<File>,
    ) -> Self {
        let mut doubts = PolicyDoubts::default();
        if let Some(doubt) = policy_doubt {
            doubts.undecidable.add(doubt);
        }

        let unreadable = &mut doubts.unreadable;
        let direction = TrafficDirection::read(rule, unreadable);
        let priority = unreadable.one(rule, "priority", None, |text| text.parse::<u32>().ok());
        let disabled = unreadable.one(rule, "disabled", Some(false), |text| text.parse().ok());
        let action = unreadable.one(rule, "action", None, parse_action);
        let networks = unreadable.list(rule, "targetResources", |url| Some(NetworkId::parse(url)));
        let packets = policy_match::read(rule, &mut doubts);

        let priority_text = match priority {
            Some(priority) => priority.to_string(),
            None => "?".to_owned(),
        };
        let id = format!("{policy_name}/{priority_text}");
        let name = nonempty_text(rule, "ruleName").unwrap_or(&id);
        let label = format!("policy {}, priority {priority_text}", quote(policy_name));
        let place = Place {
            rank: priority.unwrap_or(0).into(),
            ..Place::default()
        };
        let engine_rule = Rule {
            id: id.clone(),
            origin: RuleOrigin::new(RuleKind::Other, label),
            at: Some(location_of(rule, file).named(&id)),
            disabled: disabled == Some(true),
            may: packets.possible,
            doubt: doubts.describe(),
            ..Rule::new(
                name,
                action.unwrap_or(Action::Opaque),
                place,
                packets.certain,
            )
        };

        let has_predefined_priority = priority >= Some(FIRST_PREDEFINED_PRIORITY);
        Self {
            direction,
            target_networks: if networks.may_have_more {
                Vec::new()
            } else {
                networks.known
            },
            is_predefined: action == Some(Action::Next) && has_predefined_priority,
            engine_rule,
            unreadable_fields: doubts.unreadable,
        }
    }

    pub fn applies_to(&self, network: &NetworkId) -> bool {
        let targets = &self.target_networks;
        targets.is_empty() || targets.iter().any(|target| target.may_be(network))
    }
}

fn parse_action(text: &str) -> Option<Action> {
    match text.to_ascii_lowercase().as_str() {
        "allow" => Some(Action::Allow),
        "deny" => Some(Action::Deny),
        "goto_next" => Some(Action::Next),
        "apply_security_profile_group" => Some(Action::Opaque),
        _ => None,
    }
}

/// A policy rule need not have a name, so a finding may have to point at its action.
fn location_of(rule: &Json, file: &Arc<File>) -> Location {
    if rule.has("ruleName") {
        rule.get("ruleName").location(file)
    } else {
        rule.get("action").location(file)
    }
}

fn nonempty_text<'j>(object: &'j Json, key: &str) -> Option<&'j str> {
    object.get(key).text().filter(|text| !text.is_empty())
}
