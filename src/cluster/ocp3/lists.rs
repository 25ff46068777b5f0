//! The proxy settings that the installer gives to each consumer.

use super::generated::PlaybookPhase;
use super::{BrokerManifest, Machine, V3_9};
use crate::cluster::no_proxy::{Consumer, NoProxyEntry, NoProxyList, Proxies};
use crate::net::ProxyUrl;
use crate::source::{Field, Secret, secret};

pub const HTTP_PROXY: &str = "openshift_http_proxy";
pub const HTTPS_PROXY: &str = "openshift_https_proxy";
pub const NO_PROXY: &str = "openshift_no_proxy";
const BUILD_HTTP_PROXY: &str = "openshift_builddefaults_http_proxy";
const BUILD_HTTPS_PROXY: &str = "openshift_builddefaults_https_proxy";
pub const BUILD_NO_PROXY: &str = "openshift_builddefaults_no_proxy";
/// Replaces all the other build defaults.
pub const BUILD_JSON: &str = "openshift_builddefaults_json";
/// The environment of the integrated registry, as a mapping.
pub(super) const REGISTRY_VARIABLES: &str = "openshift_hosted_registry_env_vars";

/// How much of a generated list is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ListDetail {
    Whole,
    /// Without the names of the other nodes, of which there may be thousands.
    Brief,
}

impl Machine<'_> {
    /// The URL in the variable `name`. `None` if it is not set, is blank, or cannot be known.
    pub fn proxy_url(self, name: &str) -> Option<ProxyUrl> {
        let value = self.get(name)?;
        if value.is_blank() {
            return None;
        }
        ProxyUrl::new(value.map(|value| Secret::new(value.to_string())))
    }

    /// The URLs in two variables. `None` if one of them is set and cannot be known.
    pub(super) fn proxies(self, http_name: &str, https_name: &str) -> Option<Proxies> {
        if self.is_unknown(http_name) || self.is_unknown(https_name) {
            return None;
        }
        Some(Proxies {
            http: self.proxy_url(http_name),
            https: self.proxy_url(https_name),
        })
    }

    pub fn has_proxy(self) -> bool {
        self.has_value(HTTP_PROXY) || self.has_value(HTTPS_PROXY)
    }

    /// The list of every consumer on this host that is given one.
    pub fn lists(self, detail: ListDetail) -> Vec<NoProxyList> {
        Consumer::OCP3
            .into_iter()
            .filter_map(|consumer| self.list(consumer, detail))
            .collect()
    }

    /// What `consumer` on this host is given, if anything. Consumers that run in pods count as
    /// being on the masters.
    pub fn list(self, consumer: Consumer, detail: ListDetail) -> Option<NoProxyList> {
        if self.install.is_scale_up {
            return None;
        }
        match consumer {
            Consumer::Docker => self.docker_list(detail),
            Consumer::Node => self.node_list(detail),
            _ if !self.is_master() => None,
            Consumer::Master => self.master_list(detail),
            Consumer::Builds => self.builds_list(detail),
            // These are deployed once, with the variables of the first master.
            Consumer::Registry => self.install.master_or_stand_in()?.registry_list(detail),
            Consumer::Broker => self.install.master_or_stand_in()?.broker_list(detail),
            Consumer::Apb => self.install.master_or_stand_in()?.apb_list(detail),
            _ => None,
        }
    }

    fn docker_list(self, detail: ListDetail) -> Option<NoProxyList> {
        if !self.has_proxy() {
            return None;
        }
        self.generated_list(Consumer::Docker, PlaybookPhase::Initialised, detail)
    }

    fn node_list(self, detail: ListDetail) -> Option<NoProxyList> {
        if !self.is_node() || !self.has_value(HTTP_PROXY) {
            return None;
        }
        // 3.9 configures the node service of a master after the control plane.
        let phase = if self.release() == V3_9 && self.is_master() {
            PlaybookPhase::ControlPlane
        } else {
            PlaybookPhase::Configured
        };
        let list = self.generated_list(Consumer::Node, phase, detail)?;
        Some(self.with_networks(list))
    }

    fn master_list(self, detail: ListDetail) -> Option<NoProxyList> {
        let list = self.generated_list(Consumer::Master, PlaybookPhase::ControlPlane, detail)?;
        Some(self.with_networks(list))
    }

    /// The installer appends both networks after sorting, even if they are listed already.
    fn with_networks(self, mut list: NoProxyList) -> NoProxyList {
        append_network(&mut list, self.service_network(), "service network");
        append_network(&mut list, self.pod_network(), "pod network");
        list
    }

    fn builds_list(self, detail: ListDetail) -> Option<NoProxyList> {
        let http_name = self.name_if_defined(BUILD_HTTP_PROXY, HTTP_PROXY);
        let https_name = self.name_if_defined(BUILD_HTTPS_PROXY, HTTPS_PROXY);

        let mut list = if self.defined(BUILD_NO_PROXY).is_some() {
            self.written_builds_list()
        } else if let Some(generated) =
            self.generated_list(Consumer::Builds, PlaybookPhase::Configured, detail)
        {
            generated
        } else if self.has_value(http_name) || self.has_value(https_name) {
            empty_list(Consumer::Builds)
        } else {
            return None;
        };
        list.proxies = self.proxies(http_name, https_name);
        if self.defined(BUILD_JSON).is_some() {
            let note = format!("`{BUILD_JSON}` replaces all of this, and is not read");
            list.assumed.push(note);
        }
        Some(list)
    }

    fn name_if_defined(self, name: &'static str, fallback: &'static str) -> &'static str {
        if self.defined(name).is_some() {
            name
        } else {
            fallback
        }
    }

    /// The user's list for builds, which replaces the generated one.
    fn written_builds_list(self) -> NoProxyList {
        let mut list = match self.text(BUILD_NO_PROXY) {
            Some(value) => NoProxyList::verbatim(Consumer::Builds, &value, BUILD_NO_PROXY),
            None => empty_list(Consumer::Builds),
        };
        self.note_if_unknown(BUILD_NO_PROXY, &mut list.assumed);
        list
    }

    /// What `openshift_hosted_registry_env_vars` sets `name` to. It is not masked.
    pub fn registry_variable(self, name: &str) -> Option<Field<String>> {
        let variables = self.structure(REGISTRY_VARIABLES)?;
        let value = variables.get(name)?.to_string();
        Some(Field::new(value, variables.at))
    }

    fn registry_proxy_url(self, name: &str) -> Option<ProxyUrl> {
        let url = self.registry_variable(name)?;
        ProxyUrl::new(url.map(Secret::new))
    }

    /// Each variable in the registry's own environment wins over the cluster's setting.
    fn registry_list(self, detail: ListDetail) -> Option<NoProxyList> {
        let generated = if self.has_proxy() {
            self.generated_list(Consumer::Registry, PlaybookPhase::ControlPlane, detail)
        } else {
            None
        };
        let cluster_proxies = match &generated {
            Some(list) => list.proxies.clone(),
            None => Some(Proxies::default()),
        };
        let http = self.registry_proxy_url("HTTP_PROXY");
        let https = self.registry_proxy_url("HTTPS_PROXY");

        let mut list = if let Some(value) = self.registry_variable("NO_PROXY") {
            let masked = secret::mask_list(&value);
            NoProxyList::verbatim(Consumer::Registry, &masked, REGISTRY_VARIABLES)
        } else if let Some(generated) = generated {
            generated
        } else if http.is_some() || https.is_some() {
            empty_list(Consumer::Registry)
        } else {
            return None;
        };
        list.proxies = cluster_proxies.map(|cluster| Proxies {
            http: http.or(cluster.http),
            https: https.or(cluster.https),
        });
        self.note_if_unknown(REGISTRY_VARIABLES, &mut list.assumed);
        Some(list)
    }

    fn broker_list(self, detail: ListDetail) -> Option<NoProxyList> {
        if !self.installs_broker() {
            return None;
        }
        let mut list =
            self.generated_list(Consumer::Broker, PlaybookPhase::ControlPlane, detail)?;
        list.entries
            .push(NoProxyEntry::new(".default", "added for the broker"));
        if self.release() == V3_9 {
            return Some(list);
        }
        Some(BrokerManifest::read_back(list))
    }

    /// The broker hands its own list to its action pods, if it is deployed at all.
    fn apb_list(self, detail: ListDetail) -> Option<NoProxyList> {
        if !self.broker_forwards_proxy() {
            return None;
        }
        let list = self.broker_list(detail)?;
        if self.release() != V3_9 && BrokerManifest::of(&list) == BrokerManifest::Invalid {
            return None;
        }
        Some(NoProxyList {
            consumer: Consumer::Apb,
            ..list
        })
    }
}

fn empty_list(consumer: Consumer) -> NoProxyList {
    NoProxyList::verbatim(consumer, "", "")
}

fn append_network(list: &mut NoProxyList, network: Option<Field<String>>, origin: &str) {
    match network {
        Some(network) => list.entries.push(NoProxyEntry::new(network.value, origin)),
        None => {
            let note = format!("the {origin} is not known, and is left out");
            list.assumed.push(note);
        }
    }
}
