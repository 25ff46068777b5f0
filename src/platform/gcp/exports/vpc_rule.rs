//! A VPC firewall rule, from the API, gcloud or Terraform.

use std::sync::Arc;

use ipnet::IpNet;

use crate::firewall::{Action, Packets, Place, Rule};
use crate::firewall::{RuleKind, RuleOrigin};
use crate::net::{Addresses, Names, Ports, Protocol, Services, parse_range};
use crate::platform::gcp::names::{self, NetworkId};
use crate::source::json::Json;
use crate::source::{Doubts, File, Listed, Location};

const SELECTORS: [&str; 6] = [
    "sourceRanges",
    "sourceTags",
    "sourceServiceAccounts",
    "destinationRanges",
    "targetTags",
    "targetServiceAccounts",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    Ingress,
    Egress,
}

impl Direction {
    pub const ALL: [Self; 2] = [Self::Ingress, Self::Egress];

    pub fn name(self) -> &'static str {
        match self {
            Self::Ingress => "INGRESS",
            Self::Egress => "EGRESS",
        }
    }

    pub fn read(rule: &Json, doubts: &mut Doubts) -> Option<Self> {
        let parse = |text: &str| {
            Self::ALL
                .into_iter()
                .find(|each| each.name().eq_ignore_ascii_case(text))
        };
        doubts.one(rule, "direction", Some(Self::Ingress), |text| {
            if text.is_empty() {
                Some(Self::Ingress)
            } else {
                parse(text)
            }
        })
    }
}

/// A field that is `None` could not be read, and `doubts` says why.
#[derive(Debug, Clone)]
pub struct VpcRule {
    pub name: String,
    pub at: Option<Location>,
    pub network: Option<NetworkId>,
    pub direction: Option<Direction>,
    pub priority: Option<u16>,
    pub disabled: Option<bool>,
    pub action: Action,
    pub services: Listed<Services>,
    pub source_ranges: Listed<IpNet>,
    pub destination_ranges: Listed<IpNet>,
    /// Tags and service accounts.
    pub senders: Listed<String>,
    pub targets: Listed<String>,
    pub doubts: Doubts,
}

impl VpcRule {
    pub const DEFAULT_PRIORITY: u16 = 1000;

    /// From anywhere, to every VM.
    pub fn allow(
        name: String,
        network: &NetworkId,
        direction: Direction,
        services: Services,
    ) -> Self {
        Self {
            name,
            at: None,
            network: Some(network.clone()),
            direction: Some(direction),
            priority: Some(Self::DEFAULT_PRIORITY),
            disabled: Some(false),
            action: Action::Allow,
            services: vec![services].into(),
            source_ranges: Listed::default(),
            destination_ranges: Listed::default(),
            senders: Listed::default(),
            targets: Listed::default(),
            doubts: Doubts::default(),
        }
    }

    pub fn read(rule: &Json, name: &str, file: &Arc<File>) -> Self {
        let mut doubts = Doubts::default();
        let [allowed, denied] =
            [["allowed", "allow"], ["denied", "deny"]].map(|[api, terraform]| {
                doubts.each(
                    rule,
                    if rule.has(api) { api } else { terraform },
                    read_service,
                )
            });
        let action = match (allowed.is_unset(), denied.is_unset()) {
            (false, true) => Action::Allow,
            (true, false) => Action::Deny,
            _ => {
                doubts
                    .0
                    .push("it is not plain whether it allows or denies".to_owned());
                Action::Opaque
            }
        };
        let services = allowed.join(denied);
        let mut symbols = |keys: [&str; 2]| {
            let [tags, accounts] = keys.map(|key| {
                doubts.list(rule, key, |text| {
                    (!text.is_empty()).then(|| text.to_owned())
                })
            });
            tags.join(accounts)
        };
        let (senders, targets) = (
            symbols(["sourceTags", "sourceServiceAccounts"]),
            symbols(["targetTags", "targetServiceAccounts"]),
        );
        let project = rule
            .get("project")
            .text()
            .or_else(|| names::segment(rule.get("selfLink").text()?, "projects"));
        let mut read = Self {
            name: name.to_owned(),
            at: Some(rule.location(file).named(name)),
            network: doubts.one(rule, "network", None, |link| {
                Some(NetworkId::parse(link).or_in(project))
            }),
            direction: Direction::read(rule, &mut doubts),
            priority: doubts.one(rule, "priority", Some(Self::DEFAULT_PRIORITY), |text| {
                text.parse().ok()
            }),
            disabled: doubts.one(rule, "disabled", Some(false), |text| text.parse().ok()),
            action,
            services: Listed {
                open: services.open || services.is_unset(),
                ..services
            },
            source_ranges: doubts.list(rule, "sourceRanges", parse_range),
            destination_ranges: doubts.list(rule, "destinationRanges", parse_range),
            senders,
            targets,
            doubts,
        };
        read.heed_strange_keys(rule);
        read
    }

    /// A selector under a key that is not known must not leave the rule open to everything.
    fn heed_strange_keys(&mut self, rule: &Json) {
        for (key, value) in rule.entries().iter().filter(|(_, value)| !value.is_null()) {
            let open = match key.get(..4) {
                _ if SELECTORS
                    .iter()
                    .any(|known| std::ptr::eq(rule.get(known), value)) =>
                {
                    continue;
                }
                Some("sour" | "srcI" | "src_") => &mut self.source_ranges.open,
                Some("dest") => &mut self.destination_ranges.open,
                Some("targ") => &mut self.targets.open,
                _ => continue,
            };
            *open = true;
            self.doubts.0.push(format!(
                "the key {} is not known",
                crate::diagnostic::prose::quote(key)
            ));
        }
    }

    /// `block` must differ between rules, as those of one priority and action are in no order.
    pub fn lower(&self, tier: u32, block: usize) -> Rule {
        let priority = self.priority.unwrap_or(0);
        let place = Place {
            tier,
            rank: u64::from(priority) * 2 + u64::from(self.action == Action::Allow),
            block,
        };
        let is_sure = self.network.is_some()
            && self.direction.is_some()
            && self.priority.is_some()
            && self.disabled.is_some();
        let network = self
            .network
            .as_ref()
            .and_then(|network| network.project.as_ref());
        Rule {
            id: network.map_or_else(
                || self.name.clone(),
                |project| format!("projects/{project}/global/firewalls/{}", self.name),
            ),
            origin: RuleOrigin::new(
                RuleKind::DenyWinsTie {
                    priority: self.priority.map(u64::from),
                },
                self.priority
                    .map_or("priority not known".to_owned(), |priority| {
                        format!("priority {priority}")
                    }),
            ),
            at: self.at.clone(),
            disabled: self.disabled == Some(true),
            may: if self.doubts.is_empty() {
                Vec::new()
            } else {
                self.matches(true)
            },
            doubt: self.doubts.to_string(),
            ..Rule::new(
                &self.name,
                self.action,
                place,
                if is_sure {
                    self.matches(false)
                } else {
                    Vec::new()
                },
            )
        }
    }

    /// With `at_most`, a list that is not wholly known holds everything.
    fn matches(&self, at_most: bool) -> Vec<Packets> {
        let ranges = self
            .source_ranges
            .known
            .iter()
            .chain(&self.destination_ranges.known);
        let family = if ranges.into_iter().any(|range| range.addr().is_ipv6()) {
            Addresses::ipv6()
        } else {
            Addresses::ipv4()
        };
        let addresses = |list: &Listed<IpNet>, unset: bool| match at_most && list.open {
            true => Addresses::all(),
            false if unset => family.clone(),
            false => list.known.iter().copied().collect(),
        };
        let symbols = |list: &Listed<String>| {
            if at_most && list.open {
                Names::all()
            } else {
                Names::exactly(&list.known)
            }
        };
        let by_range = Packets {
            services: if at_most && self.services.open {
                Services::all()
            } else {
                Services::union(&self.services.known)
            },
            source: addresses(
                &self.source_ranges,
                self.source_ranges.is_unset() && self.senders.is_unset(),
            ),
            destination: addresses(&self.destination_ranges, self.destination_ranges.is_unset()),
            target: if self.targets.is_unset() {
                Names::all()
            } else {
                symbols(&self.targets)
            },
            ..Packets::all()
        };
        let by_sender = Packets {
            source: family.clone(),
            sender: symbols(&self.senders),
            ..by_range.clone()
        };
        [by_range, by_sender]
            .into_iter()
            .filter(|packets| !packets.is_empty())
            .collect()
    }

    /// The network tags that it names, on either side.
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.targets
            .known
            .iter()
            .chain(&self.senders.known)
            .map(String::as_str)
            .filter(|name| !name.contains('@'))
    }
}

/// One entry of `allowed`, `denied` or a policy's `layer4Configs`.
pub fn read_service(doubts: &mut Doubts, entry: &Json) -> Option<Services> {
    let key = if entry.has("protocol") {
        "protocol"
    } else {
        "IPProtocol"
    };
    let parse = |text: &str| {
        if text.eq_ignore_ascii_case("all") {
            Some(None)
        } else {
            text.parse::<Protocol>().ok().map(Some)
        }
    };
    let (protocol, ports) = (
        doubts.one(entry, key, None, parse)?,
        doubts.list(entry, "ports", |text| text.parse::<Ports>().ok()),
    );
    match protocol {
        _ if ports.open => None,
        None => Some(Services::all()),
        Some(protocol) if ports.known.is_empty() => Some(Services::on(protocol, None)),
        Some(protocol) => Some(Services::union(&Vec::from_iter(
            ports
                .known
                .iter()
                .map(|ports| Services::on(protocol, Some(ports))),
        ))),
    }
}
