//! A proposal as gcloud commands, Terraform, API resources, or a request to the cloud team.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::narrow::Narrowing;
use super::{Direction, Draft, GcpProposal};
use crate::diagnostic::escape::{self, comments, hcl, hcl_list, markdown as text, shell};
use crate::diagnostic::prose::{self, count, quote};
use crate::net::Addresses;

impl GcpProposal {
    fn project(&self) -> &str {
        self.network.project.as_deref().unwrap_or_default()
    }

    fn summary(&self) -> String {
        match self.rules.len() {
            0 if self.still_blocked.is_empty() => format!(
                "No required or degraded flow of cluster {} is known to be denied, so no rule is proposed.",
                quote(&self.cluster)
            ),
            0 => format!(
                "No VPC rule can open the denied flows of cluster {}.",
                quote(&self.cluster)
            ),
            rules => format!(
                "{} for cluster {}, on network {}, simulated against the export.",
                count(rules, "rule"),
                quote(&self.cluster),
                self.network
            ),
        }
    }

    fn script(&self, rule: impl Fn(&Draft) -> String) -> String {
        let rules = self
            .rules
            .iter()
            .map(|each| format!("\n{}{}", comments(each.remarks()), rule(each)));
        std::iter::once(comments(
            [self.summary()]
                .into_iter()
                .chain(self.still_blocked.lines())
                .chain(
                    self.caveats
                        .iter()
                        .map(|why| format!("Not checked: {why}.")),
                ),
        ))
        .chain(rules)
        .collect()
    }

    pub fn gcloud(&self) -> String {
        self.script(|rule| {
            // gcloud takes the `443` of `tcp:80,443` for a protocol, so each port repeats its own.
            let services = rule
                .services()
                .flat_map(|(protocol, ports)| match ports.is_empty() {
                    true => vec![protocol],
                    false => ports
                        .iter()
                        .map(|port| format!("{protocol}:{port}"))
                        .collect(),
                });
            let fixed = [
                format!("--project={}", self.project()),
                format!("--network={}", self.network.name),
                format!("--direction={}", rule.direction.name()),
                format!("--priority={}", rule.priority),
                "--action=ALLOW".to_owned(),
            ];
            let lists = [("rules", services.collect())]
                .into_iter()
                .chain(rule.selectors().map(|([flag, ..], list)| (flag, list)));
            let lists = lists.map(|(flag, list): (_, Vec<String>)| {
                shell(&format!("--{flag}={}", list.join(",")))
            });
            let lines = [
                fixed.map(|flag| shell(&flag)).join(" "),
                Vec::from_iter(lists).join(" "),
                format!("--description={}", shell(&rule.description())),
            ];
            format!(
                "gcloud compute firewall-rules create {} \\\n  {}\n",
                shell(&rule.name),
                lines.join(" \\\n  ")
            )
        })
    }

    pub(super) fn as_terraform(&self) -> String {
        self.script(|rule| {
            let fixed = [
                ("name", hcl(&rule.name)),
                ("description", hcl(&rule.description())),
                ("project", hcl(self.project())),
                ("network", hcl(&self.network.name)),
                ("direction", hcl(rule.direction.name())),
                ("priority", rule.priority.to_string()),
            ];
            let arguments: Vec<_> = fixed
                .into_iter()
                .chain(
                    rule.selectors()
                        .map(|([_, key, _], list)| (key, hcl_list(list))),
                )
                .collect();
            let blocks = rule.services().map(|(protocol, ports)| {
                let ports = (!ports.is_empty()).then(|| ("ports", hcl_list(ports)));
                format!(
                    "\n  allow {{\n{}  }}\n",
                    escape::hcl_body(
                        4,
                        &Vec::from_iter([("protocol", hcl(&protocol))].into_iter().chain(ports))
                    )
                )
            });
            format!(
                "resource \"google_compute_firewall\" {} {{\n{}{}}}\n",
                hcl(&rule.name),
                escape::hcl_body(2, &arguments),
                String::from_iter(blocks)
            )
        })
    }

    pub(super) fn as_resources(&self) -> impl Iterator<Item = Value> {
        self.rules.iter().map(|rule| {
            let allowed = rule.services().map(|(protocol, ports)| match ports.is_empty() {
                true => json!({"IPProtocol": protocol}),
                false => json!({"IPProtocol": protocol, "ports": ports}),
            });
            let mut resource = json!({
                "kind": "compute#firewall",
                "name": rule.name,
                "description": rule.remarks().join(" "),
                "network": format!("projects/{}/global/networks/{}", self.project(), self.network.name),
                "direction": rule.direction.name(),
                "priority": rule.priority,
                "allowed": Vec::from_iter(allowed),
            });
            rule.selectors().for_each(|([.., key], list)| resource[key] = list.into());
            resource
        })
    }

    pub(super) fn as_markdown(&self) -> String {
        let mut page = format!(
            "# Firewall request for OpenShift cluster {}\n\n",
            text(&self.cluster)
        );
        if self.rules.is_empty() {
            page += &format!("{}\n", text(&self.summary().replace('`', "")));
        } else {
            page += &format!(
                "Please create these allow rules in project **{}**, on network **{}**.\n\n",
                text(self.project()),
                text(&self.network.name)
            );
            page += "| Rule | Direction | Priority | From | To | Allows | Purpose | Needed |\n|---|---|---|---|---|---|---|---|\n";
        }
        for rule in &self.rules {
            let (vms, peers) = (
                end(&rule.targets, &rule.local),
                end(&rule.senders, &rule.remote),
            );
            let (from, to) = if rule.direction == Direction::Ingress {
                (peers, vms)
            } else {
                (vms, peers)
            };
            let needed = &rule.lifetime();
            let cells = [
                &rule.name,
                rule.direction.name(),
                &rule.priority.to_string(),
                &from,
                &to,
                &rule.services.to_string(),
                &rule.purpose(),
                needed,
            ];
            page += &format!("| {} |\n", cells.map(text).join(" | "));
        }
        let wider = self.rules.iter().flat_map(|rule| {
            rule.excess
                .iter()
                .map(|why| format!("{}: {why}.", rule.name))
        });
        page + &escape::section("Wider than the flows need", wider)
            + &escape::section("What VPC rules cannot do", self.still_blocked.lines())
            + &escape::section("Not checked", self.caveats.iter().cloned())
    }
}

fn end(tags: &BTreeSet<String>, ranges: &Addresses) -> String {
    let parts = Vec::from_iter(
        tags.iter()
            .map(|tag| format!("tag {tag}"))
            .chain(cidrs(ranges)),
    );
    if parts.is_empty() {
        "every VM".to_owned()
    } else {
        parts.join(", ")
    }
}

fn cidrs(ranges: &Addresses) -> Vec<String> {
    ranges.cidrs().iter().map(ToString::to_string).collect()
}

impl Draft {
    fn services(&self) -> impl Iterator<Item = (String, Vec<String>)> {
        let each = self.services.by_protocol().into_iter();
        each.map(|(protocol, ports)| {
            (
                protocol.to_string(),
                ports.iter().flat_map(|ports| ports.pieces()).collect(),
            )
        })
    }

    /// Each list that is set, with its name for gcloud, Terraform and the API.
    fn selectors(&self) -> impl Iterator<Item = ([&'static str; 3], Vec<String>)> {
        let [sources, destinations] = self.ranges().map(cidrs);
        let lists = [
            (["source-ranges", "source_ranges", "sourceRanges"], sources),
            (
                ["source-tags", "source_tags", "sourceTags"],
                Vec::from_iter(self.senders.clone()),
            ),
            (
                [
                    "destination-ranges",
                    "destination_ranges",
                    "destinationRanges",
                ],
                destinations,
            ),
            (
                ["target-tags", "target_tags", "targetTags"],
                Vec::from_iter(self.targets.clone()),
            ),
        ];
        lists.into_iter().filter(|(_, list)| !list.is_empty())
    }

    fn description(&self) -> String {
        format!("OpenShift: {}.", self.purpose())
    }

    fn lifetime(&self) -> String {
        let Narrowing { targets, senders } = &self.narrowing;
        let tags = |tags: &BTreeSet<String>| {
            format!(
                "{} {}",
                if tags.len() == 1 { "tag" } else { "tags" },
                prose::and(tags)
            )
        };
        let mut changes = Vec::new();
        if !targets.is_empty() {
            changes.push(format!("give it the target {}", tags(targets)));
        }
        if !senders.is_empty() {
            changes.push(format!(
                "admit the {} in place of {}",
                tags(senders),
                self.node_range
            ));
        }
        if self.is_temporary {
            "only during the install".to_owned()
        } else if changes.is_empty() {
            "always".to_owned()
        } else {
            format!(
                "this wide only during the install; then {}",
                changes.join(", and ")
            )
        }
    }

    fn remarks(&self) -> Vec<String> {
        let temporary = (self.is_temporary || self.narrowing != Narrowing::default())
            .then(|| format!("Needed {}.", self.lifetime()));
        let excess = (!self.excess.is_empty()).then(|| {
            format!(
                "Opens more than the flows need: {}.",
                prose::and(&self.excess)
            )
        });
        [self.description()]
            .into_iter()
            .chain(temporary)
            .chain(excess)
            .collect()
    }
}
