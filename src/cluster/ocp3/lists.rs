//! Which consumer gets which proxy settings.

use super::generated::Stage;
use super::{BrokerManifest, Machine, V3_9};
use crate::cluster::no_proxy::{Consumer, NoProxyEntry, NoProxyList, Proxies};
use crate::net::ProxyUrl;
use crate::source::{Field, Secret, secret};

pub const HTTP_PROXY: &str = "openshift_http_proxy";
pub const HTTPS_PROXY: &str = "openshift_https_proxy";
pub const NO_PROXY: &str = "openshift_no_proxy";
pub const BUILD_NO_PROXY: &str = "openshift_builddefaults_no_proxy";
const BUILD_JSON: &str = "openshift_builddefaults_json";
pub(super) const REGISTRY_VARIABLES: &str = "openshift_hosted_registry_env_vars";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ListDetail {
    Whole,
    /// Without the names of the other nodes, of which there may be thousands.
    Brief,
}

impl Machine<'_> {
    pub fn proxy_url(self, name: &str) -> Option<ProxyUrl> {
        ProxyUrl::new(
            self.get(name)
                .filter(|value| !value.is_blank())?
                .map(|value| Secret::new(value.to_string())),
        )
    }

    /// `None` if a URL is set and cannot be known.
    fn proxies(self, names: [&str; 2]) -> Option<Proxies> {
        let [http, https] = names.map(|name| self.proxy_url(name));
        names
            .iter()
            .all(|name| !self.is_unknown(name))
            .then_some(Proxies { http, https })
    }

    pub fn has_proxy(self) -> bool {
        self.has_value(HTTP_PROXY) || self.has_value(HTTPS_PROXY)
    }

    pub fn lists(self, reach: ListDetail) -> Vec<NoProxyList> {
        Consumer::OF_3
            .into_iter()
            .filter_map(|consumer| self.list(consumer, reach))
            .collect()
    }

    /// What `consumer` on this host is given, if anything. Those that run in pods count as on the masters.
    pub fn list(self, consumer: Consumer, reach: ListDetail) -> Option<NoProxyList> {
        let at = |machine: Machine, stage| {
            Some(NoProxyList {
                proxies: machine.proxies([HTTP_PROXY, HTTPS_PROXY]),
                ..machine.generated(consumer, stage, reach)?
            })
        };
        let first = self.install.first_master().filter(|_| self.is_master());
        match consumer {
            _ if self.install.is_scale_up => None,
            Consumer::Docker if self.has_proxy() => at(self, Stage::Initialised),
            Consumer::Node if self.is_node() && self.has_value(HTTP_PROXY) => {
                let is_late = self.release() == V3_9 && self.is_master();
                at(
                    self,
                    if is_late {
                        Stage::ControlPlane
                    } else {
                        Stage::Configured
                    },
                )
                .map(|list| self.with_networks(list))
            }
            Consumer::Master if self.is_master() => {
                at(self, Stage::ControlPlane).map(|list| self.with_networks(list))
            }
            Consumer::Builds if self.is_master() => self.of_builds(at(self, Stage::Configured)),
            Consumer::Registry => {
                first?.of_registry(at(first?, Stage::ControlPlane).filter(|_| self.has_proxy()))
            }
            Consumer::Broker if first?.installs_broker() => {
                let mut list = at(first?, Stage::ControlPlane)?;
                list.entries.push(NoProxyEntry {
                    text: ".default".to_owned(),
                    origin: "added for the broker".to_owned(),
                });
                Some(if self.release() == V3_9 {
                    list
                } else {
                    BrokerManifest::deliver(list)
                })
            }
            Consumer::Apb if first?.broker_passes_on() => self
                .list(Consumer::Broker, reach)
                .filter(|list| {
                    self.release() == V3_9 || BrokerManifest::of(list) != BrokerManifest::Invalid
                })
                .map(|list| NoProxyList { consumer, ..list }),
            _ => None,
        }
    }

    /// They are appended after sorting, even if they are listed already.
    fn with_networks(self, mut list: NoProxyList) -> NoProxyList {
        for (network, origin) in [
            (self.service_network(), "service network"),
            (self.pod_network(), "pod network"),
        ] {
            list.assumed.extend(
                network
                    .is_none()
                    .then(|| format!("the {origin} is not known, and is left out")),
            );
            list.entries.extend(network.map(|network| NoProxyEntry {
                text: network.value,
                origin: origin.to_owned(),
            }));
        }
        list
    }

    fn of_builds(self, generated: Option<NoProxyList>) -> Option<NoProxyList> {
        let names = [
            ("openshift_builddefaults_http_proxy", HTTP_PROXY),
            ("openshift_builddefaults_https_proxy", HTTPS_PROXY),
        ]
        .map(|(own, global)| {
            if self.defined(own).is_some() {
                own
            } else {
                global
            }
        });
        let own = self.defined(BUILD_NO_PROXY).map(|_| NoProxyList {
            assumed: Vec::from_iter(self.doubt(BUILD_NO_PROXY)),
            ..NoProxyList::verbatim(
                Consumer::Builds,
                &self
                    .text(BUILD_NO_PROXY)
                    .map(|text| text.value)
                    .unwrap_or_default(),
                BUILD_NO_PROXY,
            )
        });
        let empty = || {
            names
                .iter()
                .any(|name| self.has_value(name))
                .then(|| NoProxyList::verbatim(Consumer::Builds, "", ""))
        };
        let mut list = NoProxyList {
            proxies: self.proxies(names),
            ..own.or(generated).or_else(empty)?
        };
        list.assumed.extend(
            self.defined(BUILD_JSON)
                .map(|_| format!("`{BUILD_JSON}` replaces all of this, and is not read")),
        );
        Some(list)
    }

    /// What `openshift_hosted_registry_env_vars` sets `name` to.
    pub fn registry_variable(self, name: &str) -> Option<Field<String>> {
        let variables = self.structure(REGISTRY_VARIABLES)?;
        Some(Field::new(variables.get(name)?.to_string(), variables.at))
    }

    fn of_registry(self, generated: Option<NoProxyList>) -> Option<NoProxyList> {
        let global = generated
            .as_ref()
            .map_or(Some(Proxies::default()), |list| list.proxies.clone());
        let [http, https] = ["HTTP_PROXY", "HTTPS_PROXY"].map(|name| {
            self.registry_variable(name)
                .and_then(|url| ProxyUrl::new(url.map(Secret::new)))
        });
        let own = self.registry_variable("NO_PROXY").map(|value| {
            NoProxyList::verbatim(
                Consumer::Registry,
                &secret::mask_list(&value),
                REGISTRY_VARIABLES,
            )
        });
        let empty = (http.is_some() || https.is_some())
            .then(|| NoProxyList::verbatim(Consumer::Registry, "", ""));
        let mut list = own.or(generated).or(empty)?;
        list.proxies = global.map(|global| Proxies {
            http: http.or(global.http),
            https: https.or(global.https),
        });
        list.assumed.extend(self.doubt(REGISTRY_VARIABLES));
        Some(list)
    }
}
