//! One host, with its variables and facts as the installer sees them.

use std::net::IpAddr;

use ipnet::IpNet;

use super::lists::REGISTRY_VARIABLES;
use super::{AnsibleInstall, V3_9, V3_11};
use crate::cluster::release::Release;
use crate::formats::inventory::{InventoryHost, Secrets, Value, holds_secret};
use crate::net::{Endpoint, parse_cidr};
use crate::source::secret::{self, MASK, is_secret_name};
use crate::source::{Field, Location, Shown};

/// The variables that differ on every host by their nature.
pub(super) const PERSONAL: [&str; 6] = [
    "openshift_hostname",
    "openshift_kubelet_name_override",
    "openshift_public_hostname",
    "openshift_ip",
    "openshift_public_ip",
    "openshift_node_labels",
];
pub const POD_NETWORK: &str = "osm_cluster_network_cidr";
const SERVICE_NETWORK: [&str; 2] = ["openshift_portal_net", "openshift_master_portal_net"];

#[derive(Clone, Copy)]
pub struct Machine<'a> {
    pub install: &'a AnsibleInstall,
    pub host: &'a InventoryHost,
}

impl<'a> Machine<'a> {
    pub fn release(self) -> Release {
        self.install.release()
    }

    pub fn is_in(self, group: &str) -> bool {
        self.install.inventory.is_in(self.host, group)
    }

    pub fn is_master(self) -> bool {
        self.is_in("masters") || self.is_in("new_masters")
    }

    pub fn is_node(self) -> bool {
        self.is_in("nodes") || self.is_in("new_nodes")
    }

    /// Whether the installer's sanity checks look at it, which they do not at a mere storage server.
    pub fn is_vetted(self) -> bool {
        super::GROUPS
            .iter()
            .any(|group| !group.starts_with("glusterfs") && self.is_in(group))
    }

    /// Whether it misses the deployment type that the hosts in `OSEv3` have.
    pub fn is_stray(self) -> bool {
        let is_typed = |machine: Self| {
            !(machine.lacks("openshift_deployment_type") && machine.lacks("deployment_type"))
        };
        let inventory = &self.install.inventory;
        !self.is_in("OSEv3")
            && !is_typed(self)
            && inventory.group("OSEv3").is_some_and(|group| {
                group.sets("openshift_deployment_type") || group.sets("deployment_type")
            })
    }

    /// Where it is first listed, with its name for a path.
    pub fn line(self) -> Location {
        self.host.at.named(self.host.shown_name())
    }

    /// Where `name` is set, whether or not its value can be known.
    pub fn defined(self, name: &str) -> Option<&'a Location> {
        self.install
            .inventory
            .variable(self.host, name)
            .map(|variable| &variable.at)
    }

    /// Whether `name` is surely not set. A vault may set anything.
    pub fn lacks(self, name: &str) -> bool {
        self.defined(name).is_none() && self.install.inventory.sealed.is_empty()
    }

    /// Where `name` is set, or would be.
    pub fn at(self, name: &str) -> Location {
        self.defined(name)
            .cloned()
            .unwrap_or_else(|| self.install.start.missing(name))
    }

    /// `None` if it is not set, or cannot be known. `AnsibleInstall::unknown_values` lists the latter.
    pub fn get(self, name: &str) -> Option<Field<Value>> {
        self.expanded(name, Secrets::Kept)
    }

    fn expanded(self, name: &str, secrets: Secrets) -> Option<Field<Value>> {
        #[cfg(test)]
        super::unknown_values::assert_listed(self, name, secrets);
        let variable = self.install.inventory.variable(self.host, name)?;
        let value = self
            .install
            .inventory
            .expand(self.host, variable, secrets)
            .ok()?;
        Some(Field::new(value, variable.at.clone()))
    }

    pub fn is_unknown(self, name: &str) -> bool {
        self.defined(name).is_some() && self.expanded(name, secrets_in(name)).is_none()
    }

    /// A value that is not blank, as text that may be printed.
    pub fn text(self, name: &str) -> Option<Field<String>> {
        let value = self
            .expanded(name, secrets_in(name))
            .filter(|value| !value.is_blank())?;
        Some(value.map(|value| printable_text(name, &value)))
    }

    /// A list or a mapping, which may be written as JSON text.
    pub fn structure(self, name: &str) -> Option<Field<Value>> {
        self.get(name).map(|value| value.map(Value::or_parsed))
    }

    /// `None` if it cannot be known.
    pub fn flag(self, name: &str, default: bool) -> Option<bool> {
        self.defined(name).map_or(Some(default), |_| {
            self.get(name).map(|value| value.is_true())
        })
    }

    /// `openshift_deployment_type`, or the older name that stands in for it.
    pub fn deployment_type(self) -> Option<Field<String>> {
        let name = ["openshift_deployment_type", "deployment_type"]
            .into_iter()
            .find(|name| self.defined(name).is_some())?;
        self.expanded(name, Secrets::Withheld)
            .map(|value| value.map(|value| Shown::new(&value.to_string()).into()))
    }

    pub fn is_enterprise(self) -> bool {
        self.deployment_type()
            .is_some_and(|kind| kind.is("openshift-enterprise"))
    }

    /// The variable that replaces the discovered host name.
    pub fn name_override(self) -> &'static str {
        if self.release() == V3_9 {
            "openshift_hostname"
        } else {
            "openshift_kubelet_name_override"
        }
    }

    /// What the host calls itself, if an override or its facts say.
    pub fn known_name(self) -> Option<String> {
        let discovered = || {
            let stated = self.install.settings.site.host_names.get(&self.host.name);
            let names = Vec::from_iter(
                stated.into_iter().chain(
                    self.install
                        .facts
                        .get(&self.host.name)
                        .into_iter()
                        .flat_map(|facts| &facts.names),
                ),
            );
            let is_acceptable = |name: &str| {
                (1..=63).contains(&name.len())
                    && !name.starts_with("localhost")
                    && !name.ends_with("localdomain")
            };
            let best = names
                .iter()
                .filter(|name| is_acceptable(name))
                .min_by_key(|name| name.parse::<IpAddr>().is_ok());
            best.map(|name| name.to_lowercase()).or_else(|| {
                Some(
                    self.discovered_address()
                        .filter(|_| !names.is_empty())?
                        .to_string(),
                )
            })
        };
        self.text(self.name_override())
            .map(|name| name.value)
            .or_else(discovered)
    }

    /// That, or else its name in the inventory.
    pub fn name(self) -> String {
        self.known_name()
            .unwrap_or_else(|| self.host.shown_name().to_lowercase())
    }

    fn discovered_address(self) -> Option<IpAddr> {
        let stated = self
            .install
            .settings
            .site
            .hosts
            .get(&self.host.name)
            .map(|address| address.value);
        stated.or_else(|| self.install.facts.get(&self.host.name)?.address)
    }

    pub fn address(self) -> Option<IpAddr> {
        let own = (self.release() < V3_11).then(|| self.text("openshift_ip")?.parse().ok());
        own.flatten().or_else(|| self.discovered_address())
    }

    fn network(self, name: &str, default: &str) -> Option<Field<String>> {
        self.text(name).or_else(|| {
            (!self.is_unknown(name))
                .then(|| Field::new(default.to_owned(), self.install.start.missing(name)))
        })
    }

    /// As written, or the default. `None` if it cannot be known.
    pub fn service_network(self) -> Option<Field<String>> {
        self.network(
            SERVICE_NETWORK
                .into_iter()
                .find(|name| self.defined(name).is_some())
                .unwrap_or(SERVICE_NETWORK[0]),
            "172.30.0.0/16",
        )
    }

    pub fn pod_network(self) -> Option<Field<String>> {
        self.network(POD_NETWORK, "10.128.0.0/14")
    }

    /// The address at which pods reach the API.
    pub fn first_service_address(self) -> Option<IpAddr> {
        match parse_cidr(&self.service_network()?)?.trunc() {
            IpNet::V4(network) => network.hosts().next().map(IpAddr::V4),
            IpNet::V6(network) => network.hosts().nth(1).map(IpAddr::V6),
        }
    }

    /// The hosts in a variable that names registries or images. An image with no host in front names none.
    pub fn registries(self, name: &str) -> Vec<Endpoint> {
        let host = |reference: &str| {
            let reference = reference.trim();
            let host = reference
                .split_once("://")
                .map_or(reference, |(_, rest)| rest)
                .split('/')
                .next()?;
            let is_range = parse_cidr(reference).is_some();
            Endpoint::parse(&format!(
                "{}{host}",
                if reference.starts_with("http://") {
                    "http://"
                } else {
                    ""
                }
            ))
            .filter(|_| host.contains(['.', ':']) && !is_range)
        };
        self.text(name)
            .iter()
            .flat_map(|value| value.split(',').filter_map(host))
            .collect()
    }

    pub fn api_port(self) -> u16 {
        self.text("openshift_master_api_port")
            .and_then(|port| port.parse().ok())
            .unwrap_or(8443)
    }
}

/// Secrets and proxy URLs are expected to refer to passwords, and are masked when they are printed.
pub(super) fn secrets_in(name: &str) -> Secrets {
    let holds_proxy_url =
        name.ends_with("http_proxy") || name.ends_with("https_proxy") || name == REGISTRY_VARIABLES;
    if holds_proxy_url || is_secret_name(name) {
        Secrets::Kept
    } else {
        Secrets::Withheld
    }
}

/// A list becomes one text with commas. It may be of any length, so the bound is on each entry.
fn printable_text(name: &str, value: &Value) -> String {
    if is_secret_name(name)
        || value
            .text()
            .is_some_and(|text| text.contains(' ') && holds_secret(text))
    {
        return MASK.to_owned();
    }
    match value.items() {
        Some(items) => {
            secret::mask_list(&Vec::from_iter(items.iter().map(Value::to_string)).join(","))
        }
        None => secret::mask_list(&value.to_string()),
    }
}
