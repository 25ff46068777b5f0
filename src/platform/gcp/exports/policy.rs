//! Firewall policies: hierarchical, global and regional. They cannot see network tags.

use std::sync::Arc;

use super::vpc_rule::{Direction, read_service};
use crate::firewall::{Action, Packets, Place, Rule};
use crate::firewall::{RuleKind, RuleOrigin};
use crate::net::{Addresses, Names, Services, parse_range};
use crate::platform::gcp::names::NetworkId;
use crate::platform::gcp::vms::ANY_VM;
use crate::source::json::Json;
use crate::source::{Doubts, File};

/// Every policy ends with `goto_next` rules from this priority on, which change nothing.
const STOCK_RULES: u32 = 2_147_483_644;

/// In the order in which they are tried.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Hierarchy,
    System,
    Global,
    Regional,
}

#[derive(Debug)]
pub struct Policy {
    pub name: String,
    pub level: Level,
    /// Of its association, among the policies of its level.
    pub priority: i64,
    /// `None` where the file does not say.
    pub network: Option<NetworkId>,
    pub rules: Vec<PolicyRule>,
}

#[derive(Debug)]
pub struct PolicyRule {
    pub direction: Option<Direction>,
    /// Empty for all.
    pub networks: Vec<NetworkId>,
    pub is_stock: bool,
    pub rule: Rule,
    /// The fields that could not be read, as opposed to those that cannot be decided.
    pub unread: Doubts,
}

impl Policy {
    /// An entry of `firewallPolicys`.
    pub fn read(policy: &Json, network: Option<NetworkId>, file: &Arc<File>) -> Self {
        let (level, doubt) = match policy.get("type").string().to_ascii_uppercase().as_str() {
            "HIERARCHY" => (Level::Hierarchy, None),
            "SYSTEM" | "SYSTEM_GLOBAL" | "SYSTEM_REGIONAL" => (Level::System, None),
            "NETWORK" => (Level::Global, None),
            "NETWORK_REGIONAL" => (Level::Regional, None),
            _ => (
                Level::Hierarchy,
                Some("the type of its policy, and so its place in the order, is not known"),
            ),
        };
        let name = policy.get("name").string();
        // A hierarchical policy's `name` is a number.
        let mut readable = ["shortName", "displayName"]
            .iter()
            .filter_map(|key| policy.get(key).text());
        let shown = readable.find(|name| !name.is_empty()).unwrap_or(&name);
        let rules = policy
            .get("rules")
            .items()
            .iter()
            .map(|rule| PolicyRule::read(rule, shown, doubt, file))
            .collect();
        let priority = policy
            .get("priority")
            .scalar()
            .and_then(|text| text.parse().ok())
            .unwrap_or(0);
        Self {
            name,
            level,
            priority,
            network,
            rules,
        }
    }
}

impl PolicyRule {
    /// `doubt` is a reason why the whole policy may not apply.
    pub fn read(rule: &Json, policy: &str, doubt: Option<&str>, file: &Arc<File>) -> Self {
        let (mut unread, mut undecidable) = (
            Doubts::default(),
            Doubts(Vec::from_iter(doubt.map(str::to_owned))),
        );
        let direction = Direction::read(rule, &mut unread);
        let priority = unread.one(rule, "priority", None, |text| text.parse::<u32>().ok());
        let disabled = unread.one(rule, "disabled", Some(false), |text| text.parse().ok());
        let action = unread.one(rule, "action", None, |text| {
            match text.to_ascii_lowercase().as_str() {
                "allow" => Some(Action::Allow),
                "deny" => Some(Action::Deny),
                "goto_next" => Some(Action::Next),
                "apply_security_profile_group" => Some(Action::Opaque),
                _ => None,
            }
        });
        let networks = unread.list(rule, "targetResources", |link| Some(NetworkId::parse(link)));
        // Terraform writes the one block as a list.
        let conditions = rule
            .get("match")
            .items()
            .first()
            .unwrap_or(rule.get("match"));
        let mut services = unread.each(
            conditions,
            as_written(conditions, "layer4Configs"),
            read_service,
        );
        if services.is_unset() {
            services.open = true;
            unread.0.push("it names no protocol".to_owned());
        }
        let is_sure = unread.is_empty() && doubt.is_none();

        let [sources, destinations] = [Side::Source, Side::Destination]
            .map(|side| side.read(conditions, &mut unread, &mut undecidable));
        let [sure_targets, possible_targets] = targets(rule, &mut unread, &mut undecidable);
        let boxes = |bound: usize, services: Services, target: Names| {
            let common = Packets {
                services,
                target,
                ..Packets::all()
            };
            let pairs = sources[bound]
                .iter()
                .flat_map(|source| destinations[bound].iter().map(|to| source.and(to)));
            pairs
                .map(|packets| packets.and(&common))
                .filter(|packets| !packets.is_empty())
                .collect::<Vec<_>>()
        };
        let known = Services::union(&services.known);
        let must = if is_sure {
            boxes(0, known.clone(), sure_targets)
        } else {
            Vec::new()
        };
        undecidable.0.extend(unread.0.iter().cloned());
        let may = if undecidable.is_empty() {
            Vec::new()
        } else {
            boxes(
                1,
                if services.open {
                    Services::all()
                } else {
                    known
                },
                possible_targets,
            )
        };

        let number = priority.map_or("?".to_owned(), |priority| priority.to_string());
        let id = format!("{policy}/{number}");
        let name = rule
            .get("ruleName")
            .text()
            .filter(|name| !name.is_empty())
            .unwrap_or(&id);
        let place = Place {
            rank: priority.unwrap_or(0).into(),
            ..Place::default()
        };
        let lowered = Rule {
            origin: RuleOrigin::new(
                RuleKind::Other,
                format!(
                    "policy {}, priority {number}",
                    crate::diagnostic::prose::quote(policy)
                ),
            ),
            at: Some(
                if rule.has("ruleName") {
                    rule.get("ruleName")
                } else {
                    rule.get("action")
                }
                .location(file)
                .named(&id),
            ),
            disabled: disabled == Some(true),
            may,
            doubt: undecidable.to_string(),
            id: id.clone(),
            ..Rule::new(name, action.unwrap_or(Action::Opaque), place, must)
        };
        let is_stock = action == Some(Action::Next) && priority >= Some(STOCK_RULES);
        Self {
            direction,
            networks: if networks.open {
                Vec::new()
            } else {
                networks.known
            },
            is_stock,
            rule: lowered,
            unread,
        }
    }
}

/// The VMs that it surely applies to, and those that it may.
fn targets(rule: &Json, unread: &mut Doubts, undecidable: &mut Doubts) -> [Names; 2] {
    let accounts = unread.list(rule, "targetServiceAccounts", |text| Some(text.to_owned()));
    let (named, tags) = (
        Names::exactly(&accounts.known),
        rule.get(as_written(rule, "targetSecureTags")),
    );
    if rule.get("targetType").is("INTERNAL_MANAGED_LB") {
        [Names::default(), Names::default()]
    } else if has_effective(tags) {
        undecidable
            .0
            .push("it targets secure tags, whose bindings are in no export".to_owned());
        [named, Names::all()]
    } else if accounts.is_unset() && tags.items().is_empty() {
        [Names::all(), Names::all()]
    } else {
        [
            named.clone(),
            if accounts.open { Names::all() } else { named },
        ]
    }
}

/// `plural`, or its singular if that is what `object` has. Terraform's `*_with_rules` resources name their blocks so.
fn as_written<'k>(object: &Json, plural: &'k str) -> &'k str {
    plural
        .strip_suffix('s')
        .filter(|singular| object.has(singular))
        .unwrap_or(plural)
}

fn has_effective(list: &Json) -> bool {
    matches!(list, Json::Unknown(_))
        || list
            .items()
            .iter()
            .any(|tag| !tag.get("state").is("INEFFECTIVE"))
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Source,
    Destination,
}

impl Side {
    fn key(self, rest: &str) -> String {
        format!(
            "{}{rest}",
            if self == Self::Source { "src" } else { "dest" }
        )
    }

    fn at(self, addresses: Addresses) -> Packets {
        match self {
            Self::Source => Packets {
                source: addresses,
                ..Packets::all()
            },
            Self::Destination => Packets {
                destination: addresses,
                ..Packets::all()
            },
        }
    }

    /// What this side surely matches, and what it may. Its conditions are alternatives, narrowed by the context.
    fn read(
        self,
        conditions: &Json,
        unread: &mut Doubts,
        undecidable: &mut Doubts,
    ) -> [Vec<Packets>; 2] {
        let get = |rest| conditions.get(as_written(conditions, &self.key(rest)));
        let ranges = unread.list(conditions, &self.key("IpRanges"), parse_range);
        let names = unread.list(conditions, &self.key("Fqdns"), |name| Some(name.to_owned()));
        let mut must = vec![self.at(ranges.known.iter().copied().collect())];
        let mut may = Vec::from_iter((ranges.open || names.open).then(Packets::all));
        if !names.known.is_empty() {
            undecidable
                .0
                .push("it names hosts, whose addresses are not known".to_owned());
            must.extend((self == Self::Destination).then(|| Packets {
                host: Names::matching(&names.known),
                ..Packets::all()
            }));
            may.push(if self == Self::Destination {
                Packets {
                    host: Names::nameless(),
                    ..self.at(Addresses::public())
                }
            } else {
                Packets::all()
            });
        }
        let lists = [
            (
                "SecureTags",
                "secure tags",
                Packets {
                    sender: Names::exactly([ANY_VM]),
                    ..Packets::all()
                },
            ),
            ("AddressGroups", "address groups", Packets::all()),
            ("RegionCodes", "countries", self.at(Addresses::public())),
            (
                "ThreatIntelligences",
                "Google's threat lists",
                self.at(Addresses::public()),
            ),
        ];
        let is_unset = ranges.is_unset()
            && names.is_unset()
            && lists.iter().all(|(key, ..)| get(key).items().is_empty());
        for (_, what, reach) in lists
            .into_iter()
            .filter(|(key, ..)| has_effective(get(key)))
        {
            undecidable
                .0
                .push(format!("it names {what}, whose members are in no export"));
            may.push(reach);
        }
        if is_unset && may.is_empty() {
            must = vec![Packets::all()];
        }
        may.extend(must.iter().cloned());

        let context = get("NetworkContext")
            .text()
            .or(get("NetworkType").text())
            .unwrap_or_default();
        let (scope, is_exact) = self.context(context);
        if !is_exact {
            must.clear();
            undecidable.0.push(format!(
                "it depends on the network context {}",
                crate::diagnostic::prose::quote(context)
            ));
        }
        [must, may].map(|boxes| {
            boxes
                .iter()
                .flat_map(|each| scope.iter().map(|scope| each.and(scope)))
                .collect()
        })
    }

    /// Google's probers and APIs do not count as the internet.
    fn context(self, name: &str) -> (Vec<Packets>, bool) {
        let internet = crate::platform::gcp::internet();
        let google = if self == Self::Destination {
            Names::matching(["*.googleapis.com"])
        } else {
            Names::default()
        };
        let inside = vec![
            self.at(Addresses::all().minus(&internet)),
            Packets {
                host: google.clone(),
                ..Packets::all()
            },
        ];
        match name {
            "" | "UNSPECIFIED" => (vec![Packets::all()], true),
            "INTERNET" => (
                vec![Packets {
                    host: Names::all().minus(&google),
                    ..self.at(internet)
                }],
                true,
            ),
            "NON_INTERNET" => (inside, true),
            "INTRA_VPC" if self == Self::Source => (
                vec![Packets {
                    sender: Names::exactly([ANY_VM]),
                    ..Packets::all()
                }],
                true,
            ),
            "INTRA_VPC" | "VPC_NETWORKS" => (
                vec![self.at(Addresses::all().minus(&Addresses::public()))],
                false,
            ),
            _ => (vec![Packets::all()], false),
        }
    }
}
