//! A proposal as az commands, Terraform, ARM resources, or a request to the firewall's owners.

use serde_json::{Value, json};

use super::draft::{Draft, Service};
use super::slot::Placement;
use super::{AzureProposal, Collection};
use crate::diagnostic::escape::{self, comments, hcl, hcl_body, hcl_list, markdown as text, shell};
use crate::diagnostic::prose::{count, quote};
use crate::platform::azure::RuleType;

impl AzureProposal {
    fn summary(&self) -> String {
        match self.collections.iter().map(|each| each.rules.len()).sum() {
            0 if self.still_blocked.is_empty() => format!(
                "No required or degraded flow of cluster {} is known to be denied, so no rule is proposed.",
                quote(&self.cluster)
            ),
            0 => format!(
                "No new firewall rule can open the denied flows of cluster {}.",
                quote(&self.cluster)
            ),
            rules => {
                format!(
                    "{} for cluster {}, simulated against the export.",
                    count(rules, "rule"),
                    quote(&self.cluster)
                )
            }
        }
    }

    fn script(&self, collection: fn(&Collection) -> String) -> String {
        let remarks = self
            .excesses()
            .map(|why| format!("Wider than needed: {why}."))
            .chain(self.still_blocked.lines());
        let remarks = [self.summary()].into_iter().chain(remarks).chain(
            self.caveats
                .iter()
                .map(|why| format!("Not checked: {why}.")),
        );
        std::iter::once(comments(remarks))
            .chain(self.collections.iter().map(collection))
            .collect()
    }

    fn excesses(&self) -> impl Iterator<Item = String> {
        self.collections
            .iter()
            .flat_map(|each| &each.rules)
            .filter_map(Draft::excess)
    }

    pub fn az(&self) -> String {
        self.script(Collection::az)
    }

    pub(super) fn as_terraform(&self) -> String {
        self.script(Collection::terraform)
    }

    pub(super) fn as_resources(&self) -> impl Iterator<Item = Value> {
        self.collections.iter().map(Collection::resource)
    }

    pub(super) fn as_markdown(&self) -> String {
        let mut page = format!(
            "# Firewall request for OpenShift cluster {}\n",
            text(&self.cluster)
        );
        page.extend(
            self.collections
                .is_empty()
                .then(|| format!("\n{}\n", text(&self.summary().replace('`', "")))),
        );
        page.extend(self.collections.iter().map(Collection::markdown));
        page + &escape::section("Wider than the flows need", self.excesses())
            + &escape::section(
                "What new firewall rules cannot do",
                self.still_blocked.lines(),
            )
            + &escape::section("Not checked", self.caveats.iter().cloned())
    }
}

impl Service {
    /// The protocol as Azure spells it, and its ports.
    fn spelled(&self) -> (String, Vec<String>) {
        match self {
            Self::Web { is_https, port } => (
                if *is_https { "Https" } else { "Http" }.to_owned(),
                vec![port.to_string()],
            ),
            Self::Network(protocol, Some(ports)) => (
                protocol.to_string().to_uppercase(),
                ports.pieces().collect(),
            ),
            // Azure Firewall names no other protocol.
            Self::Network(protocol, None) => (
                if protocol.0 == 1 { "ICMP" } else { "Any" }.to_owned(),
                vec!["*".to_owned()],
            ),
        }
    }
}

impl Collection {
    fn is_network(&self) -> bool {
        self.kind == RuleType::Network
    }

    fn rule_type(&self) -> &'static str {
        if self.is_network() {
            "NetworkRule"
        } else {
            "ApplicationRule"
        }
    }

    fn az(&self) -> String {
        // What no file says is left to a shell variable, which stops the script if it is unset.
        let known = |value: Option<&str>, variable: &str| {
            value
                .filter(|value| !value.is_empty() && !value.contains('{'))
                .map_or(format!("\"${{{variable}:?}}\""), shell)
        };
        let subscription = self
            .owner
            .subscription
            .as_deref()
            .map_or(String::new(), |id| format!(" --subscription {}", shell(id)));
        let scope = format!(
            "--resource-group {}{subscription}",
            known(self.owner.resource_group.as_deref(), "RESOURCE_GROUP")
        );
        let (seat, policy) = (
            &self.seat,
            format!(
                "{scope} --policy-name {}",
                known(Some(self.owner.name()), "POLICY")
            ),
        );
        let command =
            |words: &[String]| format!("\naz network firewall {}\n", words.join(" \\\n  "));

        let created = match &seat.group {
            Placement::New { name, priority } => command(&[
                "policy rule-collection-group create".to_owned(),
                policy.clone(),
                format!("--name {} --priority {priority}", shell(name)),
            ]),
            _ => String::new(),
        };
        let rules = self.rules.iter().enumerate().map(|(i, rule)| {
            let (collection, name, (protocol, ports)) = (shell(&seat.name), shell(&rule.name), rule.service.spelled());
            let words = |list: &[String]| Vec::from_iter(list.iter().map(|word| shell(word))).join(" ");
            let mut lines = match &seat.group {
                Placement::Classic => vec![
                    format!("{}-rule create", self.kind.name()),
                    format!("{scope} --firewall-name {}", known(Some(self.owner.name()), "FIREWALL")),
                    format!("--collection-name {collection}{} --name {name}", if i == 0 { format!(" --priority {} --action Allow", seat.priority) } else { String::new() }),
                ],
                Placement::New { name: group, .. } | Placement::Existing { name: group, .. } => vec![
                    format!("policy rule-collection-group collection {}", if i == 0 { "add-filter-collection" } else { "rule add" }),
                    format!("{policy} --rule-collection-group-name {}", shell(group)),
                    match i {
                        0 => format!("--name {collection} --collection-priority {} --action Allow --rule-name {name} --rule-type {}", seat.priority, self.rule_type()),
                        _ => format!("--collection-name {collection} --name {name} --rule-type {}", self.rule_type()),
                    },
                ],
            };
            let (sources, destinations) = (words(&rule.sources()), words(&rule.destinations));
            let flag = if matches!(seat.group, Placement::Classic) { "--protocols" } else { "--ip-protocols" };
            lines.push(match self.is_network() {
                true => format!("--source-addresses {sources} {flag} {protocol} --destination-ports {} --destination-addresses {destinations}", words(&ports)),
                false => format!("--source-addresses {sources} --protocols {protocol}={} --target-fqdns {destinations}", words(&ports)),
            });
            command(&lines)
        });
        std::iter::once(created).chain(rules).collect()
    }

    fn terraform(&self) -> String {
        let (seat, is_classic) = (&self.seat, matches!(self.seat.group, Placement::Classic));
        let indent = if is_classic { 2 } else { 4 };
        let block = |depth: usize, name: &str, body: String| {
            format!("\n{0:depth$}{name} {{\n{body}{0:depth$}}}\n", "")
        };
        let rules = self.rules.iter().map(|rule| {
            let (protocol, ports) = rule.service.spelled();
            let mut arguments = vec![
                ("name", hcl(&rule.name)),
                ("source_addresses", hcl_list(rule.sources())),
            ];
            if self.is_network() {
                arguments.extend([
                    ("protocols", hcl_list([protocol])),
                    ("destination_addresses", hcl_list(&rule.destinations)),
                    ("destination_ports", hcl_list(ports)),
                ]);
                return block(indent, "rule", hcl_body(indent + 2, &arguments));
            }
            arguments.push((
                if is_classic {
                    "target_fqdns"
                } else {
                    "destination_fqdns"
                },
                hcl_list(&rule.destinations),
            ));
            let pair = hcl_body(
                indent + 4,
                &[("type", hcl(&protocol)), ("port", ports.concat())],
            );
            block(
                indent,
                "rule",
                hcl_body(indent + 2, &arguments)
                    + &block(
                        indent + 2,
                        if is_classic { "protocol" } else { "protocols" },
                        pair,
                    ),
            )
        });
        let settings = [
            ("name", hcl(&seat.name)),
            ("priority", seat.priority.to_string()),
            ("action", hcl("Allow")),
        ];
        let (rules, kind) = (
            String::from_iter(rules),
            format!("{}_rule_collection", self.kind.name()),
        );
        let resource = |kind: &str, body: String| {
            format!(
                "\nresource \"azurerm_firewall_{kind}\" {} {{\n{body}}}\n",
                hcl(&seat.name)
            )
        };
        match &seat.group {
            Placement::Classic => {
                let group = self
                    .owner
                    .resource_group
                    .as_deref()
                    .map_or("var.resource_group_name".to_owned(), hcl);
                let owner = [
                    ("azure_firewall_name", hcl(self.owner.name())),
                    ("resource_group_name", group),
                ];
                resource(
                    &kind,
                    hcl_body(2, &[&settings[..], &owner].concat()) + &rules,
                )
            }
            Placement::New { name, priority } => {
                let policy = self
                    .policy_id()
                    .as_deref()
                    .map_or("var.firewall_policy_id".to_owned(), hcl);
                let own = hcl_body(
                    2,
                    &[
                        ("name", hcl(name)),
                        ("firewall_policy_id", policy),
                        ("priority", priority.to_string()),
                    ],
                );
                resource(
                    "policy_rule_collection_group",
                    own + &block(2, &kind, hcl_body(4, &settings) + &rules),
                )
            }
            Placement::Existing { name, .. } => {
                format!(
                    "\n{}{}",
                    comments([format!(
                        "Add this block to the resource of the group {}.",
                        quote(name)
                    )]),
                    block(2, &kind, hcl_body(4, &settings) + &rules)
                )
            }
        }
    }

    fn policy_id(&self) -> Option<String> {
        self.owner
            .subscription
            .as_ref()
            .and(self.owner.resource_group.as_ref())
            .map(|_| self.owner.sibling("firewallPolicies", self.owner.name()))
    }

    /// One that only adds to what exists says so with `addToExisting`, since deployed as it is it would replace the rest.
    pub(super) fn resource(&self) -> Value {
        let is_classic = matches!(self.seat.group, Placement::Classic);
        let rules = self.rules.iter().map(|rule| {
            let (protocol, ports) = rule.service.spelled();
            let mut own = match rule.service {
                Service::Web { port, .. } => json!({"protocols": [{"protocolType": protocol, "port": port}], "targetFqdns": rule.destinations}),
                Service::Network(..) => json!({if is_classic { "protocols" } else { "ipProtocols" }: [protocol], "destinationPorts": ports, "destinationAddresses": rule.destinations}),
            };
            (own["name"], own["description"], own["sourceAddresses"]) = (json!(rule.name), json!(format!("OpenShift: {}", rule.purpose)), json!(rule.sources()));
            if !is_classic {
                own["ruleType"] = self.rule_type().into();
            }
            own
        });
        let mut collection = json!({"priority": self.seat.priority, "action": {"type": "Allow"}, "rules": Vec::from_iter(rules)});
        let (Placement::New { name, priority } | Placement::Existing { name, priority }) =
            &self.seat.group
        else {
            let collections = json!({format!("{}RuleCollections", self.kind.name()): [{"name": self.seat.name, "properties": collection}]});
            return json!({"type": "Microsoft.Network/azureFirewalls", "name": self.owner.name(), "addToExisting": true, "properties": collections});
        };
        (collection["name"], collection["ruleCollectionType"]) = (
            json!(self.seat.name),
            json!("FirewallPolicyFilterRuleCollection"),
        );
        let mut group = json!({
            "type": "Microsoft.Network/firewallPolicies/ruleCollectionGroups",
            "name": self.owner.child(name).names.join("/"),
            "properties": {"priority": priority, "ruleCollections": [collection]},
        });
        if let Some(policy) = self.policy_id() {
            (group["id"], group["name"]) = (
                json!(format!("{policy}/ruleCollectionGroups/{name}")),
                json!(name),
            );
        }
        if matches!(self.seat.group, Placement::Existing { .. }) {
            group["addToExisting"] = true.into();
        }
        group
    }

    fn markdown(&self) -> String {
        let owner = Some(self.owner.name())
            .filter(|name| !name.is_empty())
            .map_or(String::new(), |name| format!(" **{}**", text(name)));
        let place = match &self.seat.group {
            Placement::New { name, priority } => {
                format!(
                    "in a new group **{}** at priority {priority}, of the firewall policy{owner}",
                    text(name)
                )
            }
            Placement::Existing { name, .. } => {
                format!(
                    "in the existing group **{}** of the firewall policy{owner}",
                    text(name)
                )
            }
            Placement::Classic => format!("on the firewall{owner}"),
        };
        let rows = self.rules.iter().map(|rule| {
            let (protocol, ports) = rule.service.spelled();
            let cells = [
                &rule.name,
                &rule.sources().join(", "),
                &rule.destinations.join(", "),
                &format!("{protocol} {}", ports.join(",")),
                rule.purpose,
            ];
            format!("| {} |\n", cells.map(text).join(" | "))
        });
        format!(
            "\nPlease create the {} rule collection **{}**, action Allow, priority {}, {place}.\n\n| Rule | From | To | Allows | Purpose |\n|---|---|---|---|---|\n{}",
            self.kind.name(),
            text(&self.seat.name),
            self.seat.priority,
            String::from_iter(rows)
        )
    }
}
