//! One file's Azure resources: ARM replies, az output, a template, Terraform, or AzureFirewallRules.

use std::collections::HashMap;
use std::sync::Arc;

use super::group::RuleCollectionGroup;
use super::id::{Resource, ResourceId, Resources, fields, key_in, spelled};
use super::policy::{Appliance, IpGroup, IpGroupMember, Link, Policy};
use super::template;
use super::vnet::{Route, Subnet, Table, Vnet};
use crate::formats::snapshot::Snapshot;
use crate::net::{Addresses, parse_range};
use crate::platform::azure::egress_rules::Object;
use crate::platform::azure::nsg::SecurityRule;
use crate::source::json::Json;
use crate::source::{File, Unreadable};

/// Terraform attaches a route table or an NSG with a resource of its own.
#[derive(Debug, Clone)]
pub struct Association {
    pub subnet: Link,
    pub route_table: Link,
    pub nsg: Link,
}

#[derive(Debug)]
pub struct AzureExport {
    pub file: Arc<File>,
    pub snapshot: Option<Arc<Snapshot>>,
    pub is_proposal: bool,
    /// A template or a Terraform configuration, which shows only what it manages.
    pub is_partial: bool,
    /// It deploys a template that is in another file.
    pub has_linked_template: bool,
    /// It is the export of a policy's groups, and there are none. It cannot say which policy that is.
    pub is_empty_group_list: bool,
    /// The policies whose own export lists no groups.
    pub policies_without_groups: Vec<ResourceId>,
    pub policies: Resources<Policy>,
    pub appliances: Resources<Appliance>,
    pub groups: Resources<RuleCollectionGroup>,
    pub ip_groups: Resources<IpGroup>,
    pub ip_group_members: Vec<IpGroupMember>,
    pub vnets: Resources<Vnet>,
    pub subnets: Resources<Subnet>,
    pub route_tables: Resources<Table>,
    pub routes: Resources<Route>,
    pub nsgs: Resources<Table>,
    pub security_rules: Resources<SecurityRule>,
    pub associations: Vec<Association>,
    /// By name, in lower case.
    pub service_tags: HashMap<String, Addresses>,
    pub objects: Vec<Arc<Object>>,
}

impl AzureExport {
    pub fn new(file: &Arc<File>) -> Self {
        Self {
            file: Arc::clone(file),
            snapshot: None,
            is_proposal: false,
            is_partial: false,
            has_linked_template: false,
            is_empty_group_list: false,
            policies_without_groups: Vec::new(),
            policies: Vec::new(),
            appliances: Vec::new(),
            groups: Vec::new(),
            ip_groups: Vec::new(),
            ip_group_members: Vec::new(),
            vnets: Vec::new(),
            subnets: Vec::new(),
            route_tables: Vec::new(),
            routes: Vec::new(),
            nsgs: Vec::new(),
            security_rules: Vec::new(),
            associations: Vec::new(),
            service_tags: HashMap::new(),
            objects: Vec::new(),
        }
    }

    /// Whether a file that may not parse was meant as an export.
    pub fn looks_like(file: &File) -> bool {
        let words = [
            "\"Microsoft.Network/",
            "/Microsoft.Network/",
            "\"ruleCollections\"",
            "\"azurerm_firewall",
        ];
        (file.text.trim_start().starts_with(['{', '[']) || file.name.ends_with(".json"))
            && words.iter().any(|word| file.text.contains(word))
    }

    /// `None` if it is something else.
    pub fn read(file: &Arc<File>, documents: &[Json]) -> Result<Option<Self>, Unreadable> {
        let mut export = Self::new(file);
        if matches!(documents, [reply] if is_empty_list(reply) || is_empty_list(reply.get("value")))
        {
            export.is_empty_group_list = is_named_for_groups(file);
            return Ok(export.is_empty_group_list.then_some(export));
        }
        Ok(export.add_all(documents)?.then_some(export))
    }

    /// Firewall and NSG rules, as written.
    pub fn rule_count(&self) -> usize {
        let written = self
            .objects
            .iter()
            .flat_map(|object| object.rules())
            .count();
        self.groups.iter().flat_map(|group| group.rules()).count()
            + self.security_rules.len()
            + written
    }

    pub fn names_vnet(&self, name: &str) -> bool {
        let attached = self
            .route_tables
            .iter()
            .chain(&self.nsgs)
            .flat_map(|table| &table.subnets);
        let mut ids = self
            .vnets
            .iter()
            .map(|vnet| &vnet.id)
            .chain(self.subnets.iter().map(|subnet| &subnet.id))
            .chain(attached);
        ids.any(|id| {
            id.names
                .first()
                .is_some_and(|vnet| vnet.eq_ignore_ascii_case(name))
        })
    }

    fn add_all(&mut self, items: &[Json]) -> Result<bool, Unreadable> {
        let known = items
            .iter()
            .map(|item| self.add(item))
            .collect::<Result<Vec<_>, _>>()?;
        if !known.contains(&true) {
            return Ok(false);
        }
        if let Some(page) = items.last().filter(|page| {
            page.get("nextLink")
                .text()
                .is_some_and(|link| !link.is_empty())
        }) {
            let help = "export it with az, or put every page, in order, in this one file";
            return Err(Unreadable::malformed(
                page.location(&self.file),
                "it is one page of a paged reply, as it has a `nextLink`",
                help,
            ));
        }
        // Other kinds of resource may stand among them, but each says what it is.
        match items
            .iter()
            .zip(known)
            .find(|(item, known)| !known && !item.has("type") && !item.has("value"))
        {
            Some((odd, _)) => Err(Unreadable::malformed(
                odd.location(&self.file),
                "an entry is not a whole resource",
                "export it again, with no `--query`",
            )),
            None => Ok(true),
        }
    }

    fn add(&mut self, json: &Json) -> Result<bool, Unreadable> {
        let example = json.get("responses").get("200").get("body");
        if let Json::List(items) = json {
            self.add_all(items)
        } else if let Some(resources) = crate::formats::terraform::resources(json, "azurerm_") {
            self.is_partial = true;
            Ok(super::terraform::add(self, &resources))
        } else if template::is_one(json) {
            self.is_partial = true;
            Ok(template::resources(json)?
                .iter()
                .filter(|resource| self.add_typed(resource))
                .count()
                > 0)
        } else if json.get("kind").is("proposal") {
            self.is_proposal = true;
            self.add_all(json.get("resources").items())
        } else if !example.is_null() {
            self.add_all(std::slice::from_ref(example))
        } else if let Json::List(items) = json.get("value") {
            self.add_all(items)
        } else if json
            .get("values")
            .items()
            .iter()
            .any(|tag| fields(tag).has("addressPrefixes"))
        {
            let tags = json.get("values").items().iter();
            let addresses = |tag| {
                fields(tag)
                    .get("addressPrefixes")
                    .texts()
                    .filter_map(parse_range)
                    .collect()
            };
            self.service_tags.extend(tags.map(|tag| {
                (
                    tag.get("name").string().to_ascii_lowercase(),
                    addresses(tag),
                )
            }));
            Ok(true)
        } else {
            Ok(self.add_typed(json))
        }
    }

    /// Its kind comes from its type, else its id, else its shape.
    fn add_typed(&mut self, json: &Json) -> bool {
        let [kind, id] = ["type", "id"].map(|key| json.get(key).string().to_ascii_lowercase());
        self.has_linked_template |= kind == "microsoft.resources/deployments";
        let by_id = id
            .rsplit('/')
            .nth(1)
            .filter(|_| id.contains("/microsoft.network/") && json.entries().len() > 2);
        let by_shape = || {
            let shapes = [
                ("ruleCollections", "rulecollectiongroups"),
                ("securityRules", "networksecuritygroups"),
            ];
            let by_key = shapes
                .into_iter()
                .find(|(key, _)| fields(json).has(key))
                .map(|(_, kind)| kind);
            by_key.or(RuleCollectionGroup::is_one(json).then_some("azurefirewalls"))
        };
        let kind = kind
            .strip_prefix("microsoft.network/")
            .and_then(|path| path.rsplit('/').next())
            .or(by_id)
            .or_else(by_shape);
        kind.is_some_and(|kind| self.add_resource(kind, ResourceId::of(json), json))
    }

    /// `kind` is the last part of ARM's type, in lower case.
    pub fn add_resource(&mut self, kind: &str, id: ResourceId, json: &Json) -> bool {
        let (file, own) = (&Arc::clone(&self.file), fields(json));
        let list = |keys: &[&str]| own.get(key_in(own, keys));
        let children = match kind {
            "virtualnetworks" => Some(("subnets", list(&["subnets", "subnet"]))),
            "routetables" => Some(("routes", list(&["routes", "route"]))),
            "networksecuritygroups" => {
                Some(("securityrules", list(&["securityRules", "security_rule"])))
            }
            _ => None,
        };
        for (kind, child) in children
            .iter()
            .flat_map(|(kind, list)| list.items().iter().map(move |child| (kind, child)))
        {
            self.add_resource(
                kind,
                id.child(spelled(child.get("name")).unwrap_or("(no name)")),
                child,
            );
        }
        let table = || Table::read(json, children.map_or(&Json::Null, |(_, list)| list));
        match kind {
            "firewallpolicies" => {
                // Terraform's copy of this list is made before the groups are, so it is empty whatever the policy holds.
                if !self.is_partial && is_empty_list(own.get("ruleCollectionGroups")) {
                    self.policies_without_groups.push(id.clone());
                }
                self.policies
                    .push(Resource::new(id, json, file, Policy::read(json)));
            }
            "rulecollectiongroups" => self.groups.push(Resource::new(
                id,
                json,
                file,
                RuleCollectionGroup::read(json, false, file),
            )),
            "azurefirewalls" => {
                let classic = RuleCollectionGroup::read(json, true, file);
                self.appliances.extend(
                    (!classic.is_addition)
                        .then(|| Resource::new(id.clone(), json, file, Appliance::read(json))),
                );
                self.groups.extend(
                    (!classic.collections.is_empty())
                        .then(|| Resource::new(id, json, file, classic)),
                );
            }
            "ipgroups" => self
                .ip_groups
                .push(Resource::new(id, json, file, IpGroup::read(json))),
            "virtualnetworks" => self
                .vnets
                .push(Resource::new(id, json, file, Vnet::read(json))),
            "subnets" => self
                .subnets
                .push(Resource::new(id, json, file, Subnet::read(json))),
            "routetables" => self
                .route_tables
                .push(Resource::new(id, json, file, table())),
            "routes" => self
                .routes
                .push(Resource::new(id, json, file, Route::read(json))),
            "networksecuritygroups" => self.nsgs.push(Resource::new(id, json, file, table())),
            "securityrules" => {
                self.security_rules
                    .push(Resource::new(id, json, file, SecurityRule::read(json)))
            }
            _ => return false,
        }
        true
    }
}

fn is_empty_list(json: &Json) -> bool {
    matches!(json, Json::List(items) if items.is_empty())
}

/// An empty export does not say what it lists, so the file's name must. Many other things are called groups too.
fn is_named_for_groups(file: &File) -> bool {
    let name = file.base_name();
    let Some(stem) = name.strip_suffix(".json") else {
        return false;
    };
    if stem.contains("parent") {
        return false;
    }
    let letters = stem.replace(|c: char| !c.is_ascii_alphabetic(), "");
    ["groups", "firewallgroups", "policygroups"].contains(&letters.as_str())
        || letters.contains("rulecollection")
        || stem
            .split(['-', '_', '.'])
            .any(|word| word == "rcg" || word == "rcgs")
}
