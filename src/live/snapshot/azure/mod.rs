//! Walks from a cluster's subnets to the firewall that their routes lead to, and on to all that its rules name.

mod arm;

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::api::Api;
use super::{Access, SnapshotFile, credentials, needed};
use crate::cluster::role::Role;
use crate::diagnostic::prose::{self, quote};
use crate::formats::snapshot::{MissingPart, SnapshotCloud, SnapshotPart};
use crate::platform::azure::{Address, AzurePlatform, ResourceId};
use arm::{Arm, Kind};

/// Each cloud's API and token service.
const CLOUDS: [(&str, &str, &str); 4] = [
    (
        "AzurePublicCloud",
        "https://management.azure.com",
        "https://login.microsoftonline.com",
    ),
    (
        "AzureUSGovernmentCloud",
        "https://management.usgovcloudapi.net",
        "https://login.microsoftonline.us",
    ),
    (
        "AzureChinaCloud",
        "https://management.chinacloudapi.cn",
        "https://login.chinacloudapi.cn",
    ),
    (
        "AzureGermanCloud",
        "https://management.microsoftazure.de",
        "https://login.microsoftonline.de",
    ),
];

/// What the user says of where things are.
pub struct Hints {
    pub subscription: Option<String>,
    pub firewall: Option<ResourceId>,
    pub policy: Option<ResourceId>,
}

struct Walk {
    arm: Arm,
    subscription: String,
    document: SnapshotFile,
    seen: Vec<(Kind, ResourceId)>,
}

pub async fn read(azure: &AzurePlatform, access: &Access, hints: &Hints) -> Result<SnapshotFile> {
    let has_vnet = !azure.virtual_network.is_empty() && !azure.network_group.is_empty();
    let is_named = hints.firewall.is_some() || hints.policy.is_some();
    if !has_vnet && !is_named {
        bail!(
            "`platform.azure` names no `virtualNetwork` with its resource group, so there is nothing to read; pass --firewall or --policy"
        );
    }
    let (_, api, login) = CLOUDS
        .into_iter()
        .find(|(name, ..)| *name == azure.cloud())
        .with_context(|| format!("the cloud {} is not supported", quote(azure.cloud())))?;
    let token = credentials::for_azure(access, login, api).await?;
    let mut walk = Walk {
        subscription: hints
            .subscription
            .clone()
            .map_or_else(credentials::azure_subscription, Ok)?,
        arm: Arm::new(Api::new(
            access.endpoint.clone().map_or_else(|| api.parse(), Ok)?,
            Some(token),
            access.timeout,
        )?)?,
        document: SnapshotFile::new(SnapshotCloud::Azure)?,
        seen: Vec::new(),
    };

    if has_vnet {
        walk.network(azure).await?;
    }
    for (kind, id) in [
        (Kind::Firewall, &hints.firewall),
        (Kind::Policy, &hints.policy),
    ] {
        if let Some(id) = id {
            let id = walk.placed(id.clone());
            walk.document.add(needed(
                &kind.name(&id),
                &kind.permission(),
                walk.arm.get(kind, &id).await,
            )?)?;
            walk.seen.push((kind, id));
        }
    }
    if hints.firewall.is_none() {
        let missing = walk.firewalls(azure.has_own_routing()).await?;
        // A named policy stands in for a firewall that cannot be found, and never for one that can.
        walk.document
            .missing
            .extend(missing.filter(|_| hints.policy.is_none()));
    }
    walk.policies().await?;
    for id in walk.texts(&["sourceIpGroups", "destinationIpGroups"]) {
        walk.fetch(Kind::IpGroup, &id).await?;
    }
    walk.service_tags(&azure.region).await?;

    match walk.document.missing.first() {
        Some(missing) if walk.document.resources.is_empty() => bail!("{}", missing.why),
        _ => Ok(walk.document),
    }
}

impl Walk {
    async fn network(&mut self, azure: &AzurePlatform) -> Result<()> {
        let vnet = format!(
            "/resourceGroups/{}/providers/Microsoft.Network/virtualNetworks/{}",
            *azure.network_group, *azure.virtual_network
        );
        let listed = self.fetch(Kind::Vnet, &vnet).await?.unwrap_or_default();
        let listed = listed["properties"]["subnets"]
            .as_array()
            .map_or(&[][..], Vec::as_slice);
        for name in [Role::ControlPlane, Role::Compute]
            .into_iter()
            .flat_map(|role| azure.subnets_of(role))
        {
            let known = listed.iter().find(|subnet| {
                subnet["name"]
                    .as_str()
                    .is_some_and(|own| own.eq_ignore_ascii_case(name))
            });
            let subnet = match known {
                Some(subnet) => subnet.clone(),
                None => self
                    .fetch(Kind::Subnet, &format!("{vnet}/subnets/{}", **name))
                    .await?
                    .unwrap_or_default(),
            };
            for (kind, key) in [
                (Kind::RouteTable, "routeTable"),
                (Kind::Nsg, "networkSecurityGroup"),
            ] {
                if let Some(id) = subnet["properties"][key]["id"].as_str() {
                    self.fetch(kind, id).await?;
                }
            }
        }
        Ok(())
    }

    /// Those at the routes' next hops, in this subscription or that of a peered network.
    async fn firewalls(&mut self, is_expected: bool) -> Result<Option<MissingPart>> {
        let mut hops = self.texts(&["nextHopIpAddress"]);
        let (wanted, peers) = (hops.len(), self.texts(&["remoteVirtualNetwork"]));
        let others = BTreeSet::from_iter(
            peers
                .iter()
                .filter_map(|id| ResourceId::parse(id).subscription),
        );
        let others = others
            .into_iter()
            .filter(|other| !other.eq_ignore_ascii_case(&self.subscription));
        let mut refusals = SnapshotFile::new(SnapshotCloud::Azure)?;
        for subscription in Vec::from_iter([self.subscription.clone()].into_iter().chain(others)) {
            if hops.is_empty() {
                break;
            }
            let (what, read) = (
                format!("the firewalls of subscription {subscription}"),
                self.arm.firewalls(&subscription).await,
            );
            for firewall in refusals
                .optional(
                    SnapshotPart::Firewall,
                    &what,
                    &Kind::Firewall.permission(),
                    read,
                )?
                .into_iter()
                .flatten()
            {
                let own = texts_in([&firewall], &["privateIPAddress"]);
                if !own.is_disjoint(&hops) {
                    hops = &hops - &own;
                    self.document.add(firewall)?;
                }
            }
        }
        // Where some hops were found, the others are judged unknown each by itself.
        if hops.len() == wanted && (wanted > 0 || (is_expected && !self.has_default_route())) {
            let cause = match refusals.missing.first() {
                Some(refusal) => refusal.why.clone(),
                None if hops.is_empty() => "no route that was read leads to a firewall".to_owned(),
                None => format!("no Azure Firewall was found at {}", prose::or(&hops)),
            };
            return Ok(Some(MissingPart {
                part: SnapshotPart::Firewall,
                why: format!("{cause}; name it with --firewall or --policy"),
            }));
        }
        Ok(None)
    }

    fn has_default_route(&self) -> bool {
        self.texts(&["addressPrefix"]).contains("0.0.0.0/0")
    }

    /// Each firewall's policy, its ancestors, and the groups of them all.
    async fn policies(&mut self) -> Result<()> {
        let mut known = None;
        while known.replace(self.seen.len()) != Some(self.seen.len()) {
            for id in self.texts(&["firewallPolicy", "basePolicy"]) {
                self.fetch(Kind::Policy, &id).await?;
            }
        }
        for (_, id) in self.seen.iter().filter(|(kind, _)| *kind == Kind::Policy) {
            let (what, permission) = (
                format!("the rules of {}", Kind::Policy.name(id)),
                "Microsoft.Network/firewallPolicies/ruleCollectionGroups/read",
            );
            for group in self
                .document
                .optional(
                    SnapshotPart::Firewall,
                    &what,
                    permission,
                    self.arm.groups(id).await,
                )?
                .into_iter()
                .flatten()
            {
                self.document.add(group)?;
            }
        }
        Ok(())
    }

    /// Only those in use: the whole list is megabytes.
    async fn service_tags(&mut self, region: &str) -> Result<()> {
        let is_tag = |text: &String| {
            text.starts_with(|c: char| c.is_ascii_alphabetic()) && !text.contains(':')
        };
        let named = self
            .texts(&[
                "sourceAddresses",
                "destinationAddresses",
                "addressPrefix",
                "sourceAddressPrefix",
                "destinationAddressPrefix",
            ])
            .into_iter()
            .filter(is_tag);
        let named = BTreeSet::from_iter(
            named
                .map(|tag| tag.to_ascii_lowercase())
                .filter(|tag| !Address::is_nsg_tag(tag)),
        );
        if named.is_empty() {
            return Ok(());
        }
        let read = self.arm.service_tags(region, &self.subscription).await;
        let permission = "Microsoft.Network/locations/serviceTags/read";
        let all = self
            .document
            .optional(
                SnapshotPart::ServiceTags,
                "the service tags",
                permission,
                read,
            )?
            .unwrap_or_default();
        let is_named = |tag: &&Value| {
            tag["name"]
                .as_str()
                .is_some_and(|name| named.contains(&name.to_ascii_lowercase()))
        };
        let used = Vec::from_iter(
            all["values"]
                .as_array()
                .into_iter()
                .flatten()
                .filter(is_named),
        );
        if used.is_empty() {
            Ok(())
        } else {
            self.document.add(serde_json::json!({"values": used}))
        }
    }

    /// Adds a resource, once. `None` if it was asked for before, or is missing.
    async fn fetch(&mut self, kind: Kind, id: &str) -> Result<Option<Value>> {
        let id = self.placed(ResourceId::parse(id));
        if self
            .seen
            .iter()
            .any(|(own, seen)| *own == kind && seen.may_be(&id))
        {
            return Ok(None);
        }
        let read = self.arm.get(kind, &id).await;
        let resource =
            self.document
                .optional(kind.part(), &kind.name(&id), &kind.permission(), read)?;
        resource
            .iter()
            .try_for_each(|resource| self.document.add(resource))?;
        self.seen.push((kind, id));
        Ok(resource)
    }

    fn placed(&self, id: ResourceId) -> ResourceId {
        ResourceId {
            subscription: id.subscription.or(Some(self.subscription.clone())),
            ..id
        }
    }

    fn texts(&self, keys: &[&str]) -> BTreeSet<String> {
        texts_in(&self.document.resources, keys)
    }
}

/// What stands under one of `keys` at any depth: a text, a list of texts, or a reference's id.
fn texts_in<'a>(values: impl IntoIterator<Item = &'a Value>, keys: &[&str]) -> BTreeSet<String> {
    let (mut found, mut waiting) = (
        BTreeSet::new(),
        Vec::from_iter(values.into_iter().map(|value| (value, false))),
    );
    while let Some((value, is_wanted)) = waiting.pop() {
        match value {
            Value::String(text) if is_wanted && !text.is_empty() => _ = found.insert(text.clone()),
            Value::Array(items) => waiting.extend(items.iter().map(|item| (item, is_wanted))),
            Value::Object(fields) => waiting.extend(fields.iter().map(|(key, value)| {
                (
                    value,
                    (is_wanted && key == "id")
                        || keys.iter().any(|wanted| wanted.eq_ignore_ascii_case(key)),
                )
            })),
            _ => {}
        }
    }
    found
}
