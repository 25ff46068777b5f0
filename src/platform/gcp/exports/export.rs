//! One exported file: which shape it has, and what it holds.

use std::sync::Arc;

use super::policy::Policy;
use super::resources::{Instance, Network, Route, Router, Subnet};
use super::vpc_rule::VpcRule;
use crate::formats::snapshot::Snapshot;
use crate::platform::gcp::names::{NetworkId, segment};
use crate::source::json::Json;
use crate::source::{Doubts, File, Unreadable};

const AS_JSON: &str = "export it again with exactly `--format=json`, and no `--flatten`";

/// How much of a network's firewall a file shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View {
    /// A project's VPC rules, and no policies.
    Rules,
    /// One network's rules and policies.
    Effective,
    /// What one configuration manages.
    Terraform,
    /// Rules that `fix` proposed, which are not deployed.
    Proposal,
}

/// A list that is `None` was not exported; an empty one was, and has nothing in it.
#[derive(Debug)]
pub struct GcpExport {
    pub file: Arc<File>,
    pub snapshot: Option<Arc<Snapshot>>,
    pub view: Option<View>,
    /// Where an API reply says which it lists.
    pub project: Option<String>,
    pub region: Option<String>,
    pub rules: Vec<VpcRule>,
    /// For a Terraform plan, the rules that it deletes.
    pub deleted: Option<Vec<String>>,
    pub policies: Vec<Policy>,
    pub networks: Vec<Network>,
    pub subnets: Vec<Subnet>,
    pub routers: Option<Vec<Router>>,
    pub routes: Option<Vec<Route>>,
    pub instances: Option<Vec<Instance>>,
    /// Rules that are in the file and do not count, and why.
    pub left_out: Doubts,
}

impl GcpExport {
    /// Whether a file that may not parse was meant as an export.
    pub fn looks_like(file: &File) -> bool {
        let words = [
            "\"IPProtocol\"",
            "\"compute#",
            "kind: compute#",
            "\"google_compute_firewall",
            "\"firewallPolicys\"",
        ];
        words.iter().any(|word| file.text.contains(word))
            || (file.base_name().contains("firewall") && file.name.ends_with(".json"))
    }

    /// `None` if it is something else. An empty reply says nothing of its kind, so its name must, unless it was `named`.
    pub fn read(
        file: &Arc<File>,
        documents: &[Json],
        named: bool,
    ) -> Result<Option<Self>, Unreadable> {
        let mut export = Self {
            file: Arc::clone(file),
            snapshot: None,
            view: None,
            project: None,
            region: None,
            rules: Vec::new(),
            deleted: None,
            policies: Vec::new(),
            networks: Vec::new(),
            subnets: Vec::new(),
            routers: None,
            routes: None,
            instances: None,
            left_out: Doubts::default(),
        };
        match documents
            .iter()
            .map(unwrapped)
            .collect::<Vec<_>>()
            .as_slice()
        {
            [empty @ (Json::List(_) | Json::Map(_))]
                if empty.items().is_empty() && empty.entries().is_empty() =>
            {
                let kind = ["router", "route", "instance", "subnet", "firewall"]
                    .into_iter()
                    .find(|kind| file.base_name().contains(kind));
                export.expect(kind.unwrap_or("firewall"));
                export.view = export.view.map(|view| {
                    if matches!(empty, Json::Map(_)) {
                        View::Effective
                    } else {
                        view
                    }
                });
                Ok((named || kind.is_some()).then_some(export))
            }
            _ => Ok(export.add_all(documents)?.then_some(export)),
        }
    }

    pub fn rule_count(&self) -> usize {
        self.rules.len()
            + self
                .policies
                .iter()
                .map(|policy| policy.rules.len())
                .sum::<usize>()
    }

    /// Every network that something in it belongs to.
    pub fn named_networks(&self) -> impl Iterator<Item = &NetworkId> {
        let rules = self.rules.iter().filter_map(|rule| rule.network.as_ref());
        rules
            .chain(
                self.policies
                    .iter()
                    .filter_map(|policy| policy.network.as_ref()),
            )
            .chain(self.networks.iter().map(|network| &network.id))
            .chain(self.subnets.iter().map(|subnet| &subnet.network))
            .chain(self.routers.iter().flatten().map(|router| &router.network))
            .chain(self.routes.iter().flatten().map(|route| &route.network))
            .chain(
                self.instances
                    .iter()
                    .flatten()
                    .filter_map(|instance| instance.network.as_ref()),
            )
    }

    /// Records that the file lists things of this kind, even if there are none.
    fn expect(&mut self, kind: &str) {
        match kind {
            "firewall" => _ = self.view.get_or_insert(View::Rules),
            "router" => _ = self.routers.get_or_insert_default(),
            "route" => _ = self.routes.get_or_insert_default(),
            "instance" => _ = self.instances.get_or_insert_default(),
            _ => {}
        }
    }

    /// Whether any of them was GCP's. If so, all must be.
    fn add_all(&mut self, items: &[Json]) -> Result<bool, Unreadable> {
        if let Some(page) = items.last().map(unwrapped).filter(|page| {
            page.get("nextPageToken")
                .text()
                .is_some_and(|token| !token.is_empty())
        }) && (page.get("kind").string().starts_with("compute#")
            || page
                .get("items")
                .items()
                .iter()
                .any(|item| kind_of(item).is_some()))
        {
            let help = "export it with gcloud, or put every page, in order, in this one file";
            return Err(self.refusal(
                page,
                "it is one page of a paged reply, as it has a `nextPageToken`",
                help,
            ));
        }
        let known = items
            .iter()
            .map(|item| self.add(unwrapped(item)))
            .collect::<Result<Vec<_>, _>>()?;
        match items.iter().zip(&known).find(|(_, known)| !**known) {
            Some((odd, _)) if known.contains(&true) => Err(self.refusal(
                odd,
                "an entry is not a whole rule or other resource",
                AS_JSON,
            )),
            _ => Ok(known.contains(&true)),
        }
    }

    fn add(&mut self, json: &Json) -> Result<bool, Unreadable> {
        let kind = json.get("kind").text().unwrap_or_default();
        if let Json::List(items) = json {
            self.add_all(items)
        } else if let Some(resources) =
            crate::formats::terraform::resources(json, "google_compute_")
        {
            self.deleted = crate::formats::terraform::deleted(json, "google_compute_firewall");
            Ok(super::terraform::add(self, &resources))
        } else if kind == "proposal" {
            let resources = json.get("resources").items();
            self.view = Some(View::Proposal);
            Ok(self.add_all(resources)? || resources.is_empty())
        } else if json.get("error").has("errors") || json.get("error").has("status") {
            let code = json
                .get("error")
                .get("code")
                .scalar()
                .filter(|code| code.len() == 3)
                .unwrap_or_default();
            Err(self.refusal(
                json,
                &format!("it is the API's error {code}, and holds no resources"),
                "correct the cause that the error names, and export it again",
            ))
        } else if (json.has("firewalls") || json.has("firewallPolicys")) && !json.has("name") {
            self.add_effective(json)
        } else if kind.starts_with("compute#") && kind.ends_with("List")
            || json.has("items") && kind.is_empty()
        {
            self.add_page(json, kind)
        } else {
            self.add_resource(json)
        }
    }

    fn add_effective(&mut self, reply: &Json) -> Result<bool, Unreadable> {
        let (rules, policies) = (reply.get("firewalls"), reply.get("firewallPolicys"));
        let lists = [rules, policies]
            .into_iter()
            .chain(policies.items().iter().map(|policy| policy.get("rules")));
        if lists
            .into_iter()
            .any(|list| !matches!(list, Json::Null | Json::List(_)))
        {
            return Err(self.refusal(reply, "its rules or policies are not lists", AS_JSON));
        }
        if !self.add_all(rules.items())? && !rules.items().is_empty() {
            return Ok(false);
        }
        self.view = Some(View::Effective);
        let network = self
            .rules
            .last()
            .and_then(|rule| rule.network.clone())
            .filter(|_| !rules.items().is_empty());
        self.policies.extend(
            policies
                .items()
                .iter()
                .map(|policy| Policy::read(policy, network.clone(), &self.file)),
        );
        Ok(true)
    }

    fn add_page(&mut self, page: &Json, kind: &str) -> Result<bool, Unreadable> {
        let (link, items) = (
            page.get("selfLink")
                .text()
                .or(page.get("id").text())
                .unwrap_or_default(),
            page.get("items"),
        );
        self.project = segment(link, "projects").map(str::to_owned);
        self.region = segment(link, "regions").map(str::to_owned);
        let listed = kind
            .trim_start_matches("compute#")
            .trim_end_matches("List")
            .trim_end_matches("Aggregated");
        self.expect(listed);
        // An aggregated list has one object for each region or zone, with the list inside.
        let scoped = items
            .entries()
            .iter()
            .flat_map(|(_, scope)| scope.entries())
            .map(|(_, list)| list);
        let mut known = false;
        for list in scoped.chain([items]) {
            known |= self.add_all(list.items())?;
        }
        let is_read = [
            "firewall",
            "router",
            "route",
            "instance",
            "subnetwork",
            "network",
        ]
        .contains(&listed);
        match items {
            Json::Null | Json::Map(_) if listed != "firewall" || items.is_null() => Ok(is_read),
            Json::List(items) if known || items.is_empty() => Ok(known || is_read),
            _ if is_read => Err(self.refusal(page, "its items are not whole resources", AS_JSON)),
            _ => Ok(false),
        }
    }

    fn add_resource(&mut self, json: &Json) -> Result<bool, Unreadable> {
        let (file, Some(kind)) = (Arc::clone(&self.file), kind_of(json)) else {
            return Ok(false);
        };
        self.expect(kind);
        match kind {
            "row" => {
                return Err(self.refusal(
                    json,
                    "it holds gcloud's flattened rows, which leave out ports and targets",
                    AS_JSON,
                ));
            }
            "firewall"
                if !json.has("name")
                    || !json.has("network")
                    || ["allowed", "denied"]
                        .iter()
                        .all(|key| json.get(key).items().is_empty()) =>
            {
                return Err(self.refusal(
                    json,
                    "a rule lacks its name, network or protocols, so the export was flattened or cut down",
                    AS_JSON,
                ));
            }
            "firewall" => self
                .rules
                .push(VpcRule::read(json, &json.get("name").string(), &file)),
            "firewallPolicy" => {
                let help = "use `gcloud compute network-firewall-policies get-effective-firewalls --format=json`";
                return Err(self.refusal(
                    json,
                    "it is a policy by itself, which does not show its place in the order",
                    help,
                ));
            }
            "network" => self.networks.push(Network::read(json)),
            "subnetwork" => self.subnets.push(Subnet::read(json, &file)),
            "router" => self
                .routers
                .get_or_insert_default()
                .push(Router::read(json)),
            "instance" => self
                .instances
                .get_or_insert_default()
                .push(Instance::read(json, &file)),
            "route" => {
                let route = Route::read(json, self.routes.as_ref().map_or(0, Vec::len), &file);
                let route = route.ok_or_else(|| {
                    self.refusal(json, "a route's range or priority cannot be read", AS_JSON)
                })?;
                self.routes.get_or_insert_default().push(route);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn refusal(&self, at: &Json, cause: &str, help: &str) -> Unreadable {
        Unreadable::malformed(at.location(&self.file), cause, help)
    }
}

/// A recorded reply has its headers beside it.
fn unwrapped<'j, 'a>(json: &'j Json<'a>) -> &'j Json<'a> {
    if json.has("headers") && json.has("body") {
        json.get("body")
    } else {
        json
    }
}

/// The API's name for the kind of resource, from its shape where `kind` was left out.
fn kind_of<'j>(json: &'j Json) -> Option<&'j str> {
    const SHAPES: [(&str, &str); 7] = [
        ("sourceRanges", "firewall"),
        ("ipCidrRange", "subnetwork"),
        ("destRange", "route"),
        ("nats", "router"),
        ("bgpPeers", "router"),
        ("autoCreateSubnetworks", "network"),
        ("networkFirewallPolicyEnforcementOrder", "network"),
    ];
    let kind = json.get("type").text().unwrap_or_default();
    let has_protocol = |list: &Json| {
        list.has("IPProtocol") || list.items().iter().any(|entry| entry.has("IPProtocol"))
    };
    if json.has("action")
        && (kind.ends_with("-firewall")
            || kind.ends_with("-firewall-policy")
            || json.has("ip_ranges"))
    {
        Some("row")
    } else if let Some(kind) = json.get("kind").text() {
        kind.strip_prefix("compute#")
    } else if has_protocol(json.get("allowed")) || has_protocol(json.get("denied")) {
        Some("firewall")
    } else if json.get("tags").has("items")
        || json
            .get("networkInterfaces")
            .items()
            .iter()
            .any(|nic| nic.has("network"))
    {
        Some("instance")
    } else {
        SHAPES
            .into_iter()
            .find(|(key, _)| json.has("name") && json.has(key))
            .map(|(_, kind)| kind)
    }
}
