//! The parts of a cluster that are given proxy settings, and the settings that each is given.

use super::{Bypass, Client, ClientRequest};
use crate::net::ProxyUrl;

/// A part of a cluster that is given a NO_PROXY list. `description` says what each one is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Consumer {
    FirstBoot,
    Discovery,
    Bootstrap,
    Cluster,
    Docker,
    Node,
    Master,
    Builds,
    Registry,
    Broker,
    /// The pods in which the Ansible broker runs its playbook bundles.
    Apb,
    /// A list from the command line, which belongs to no cluster.
    Value,
}

impl Consumer {
    /// The consumers in OpenShift 4.
    pub const OCP4: [Self; 4] = [
        Self::FirstBoot,
        Self::Discovery,
        Self::Bootstrap,
        Self::Cluster,
    ];
    /// The consumers in OpenShift 3.
    pub const OCP3: [Self; 7] = [
        Self::Docker,
        Self::Node,
        Self::Master,
        Self::Builds,
        Self::Registry,
        Self::Broker,
        Self::Apb,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::FirstBoot => "first-boot",
            Self::Discovery => "discovery",
            Self::Bootstrap => "bootstrap",
            Self::Cluster => "cluster",
            Self::Docker => "docker",
            Self::Node => "node",
            Self::Master => "master",
            Self::Builds => "builds",
            Self::Registry => "registry",
            Self::Broker => "broker",
            Self::Apb => "apb",
            Self::Value => "value",
        }
    }

    /// The client whose matching rules are closest to this consumer's.
    pub fn client(self) -> Client {
        match self {
            Self::FirstBoot | Self::Discovery | Self::Bootstrap | Self::Cluster | Self::Value => {
                Client::Go
            }
            Self::Docker | Self::Registry | Self::Broker => Client::OldGo,
            Self::Node | Self::Master => Client::OldKubernetes,
            Self::Builds => Client::OldCurl,
            Self::Apb => Client::Urllib,
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::FirstBoot => "the bootstrap machine, while it downloads its Ignition file",
            Self::Discovery => "the hosts, while they run from the agent or discovery image",
            Self::Bootstrap => "the bootstrap machine's services",
            Self::Cluster => "nodes and operators, once the network operator runs",
            Self::Docker => "image pulls and pushes, from /etc/sysconfig/docker",
            Self::Node => "the node service",
            Self::Master => "the API server and the controllers",
            Self::Builds => "build pods, in both letter cases",
            Self::Registry => "the integrated registry",
            Self::Broker => "the Ansible broker, in upper case only",
            Self::Apb => "the broker's action pods, in both letter cases",
            Self::Value => "the list given",
        }
    }
}

/// One entry of the list that a consumer is given.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NoProxyEntry {
    pub text: String,
    /// Each reason why the entry is in the list, such as the setting that it comes from.
    origins: Vec<String>,
}

impl NoProxyEntry {
    pub fn new(text: impl Into<String>, origin: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            origins: vec![origin.into()],
        }
    }

    pub fn comes_from(&self, setting: &str) -> bool {
        self.origins.iter().any(|origin| origin == setting)
    }

    pub fn describe_origins(&self) -> String {
        self.origins.join(", and ")
    }

    fn add_origins_of(&mut self, duplicate: &Self) {
        for origin in &duplicate.origins {
            if !self.origins.contains(origin) {
                self.origins.push(origin.clone());
            }
        }
    }
}

/// The values of HTTP_PROXY and HTTPS_PROXY.
#[derive(Debug, Clone, Default)]
pub struct Proxies {
    pub http: Option<ProxyUrl>,
    pub https: Option<ProxyUrl>,
}

impl Proxies {
    /// The proxy that `client` picks for the scheme of `request`.
    fn for_request(&self, client: Client, request: &ClientRequest) -> Option<&ProxyUrl> {
        if !request.target.tls {
            return self.http.as_ref();
        }
        if self.https.is_none() && client.falls_back_to_http_proxy() {
            return self.http.as_ref();
        }
        self.https.as_ref()
    }
}

/// The NO_PROXY list that one consumer is given, with its proxies.
#[derive(Debug, Clone)]
pub struct NoProxyList {
    pub consumer: Consumer,
    pub entries: Vec<NoProxyEntry>,
    /// `None` if the proxies are not known. Both are then assumed to be set.
    pub proxies: Option<Proxies>,
    /// The reasons why the real list may differ from this one. It is exact if there are none.
    pub assumed: Vec<String>,
}

/// Whether a request goes through a proxy, and if not, why.
pub enum Routing<'a> {
    /// The request goes through a proxy. The URL is `None` if the proxies are not known.
    Proxied(Option<&'a ProxyUrl>),
    Bypassed(Bypass),
    /// No proxy is set for the request's scheme.
    NoProxyForScheme,
    /// A proxy is set, but in a variable that the client does not read.
    VariableNotRead,
}

impl NoProxyList {
    fn new(consumer: Consumer, entries: Vec<NoProxyEntry>) -> Self {
        Self {
            consumer,
            entries,
            proxies: None,
            assumed: Vec::new(),
        }
    }

    /// Sorts `entries` by their bytes and merges only identical ones, as both installers do.
    pub fn sorted(consumer: Consumer, mut entries: Vec<NoProxyEntry>) -> Self {
        entries.sort_by(|a, b| a.text.cmp(&b.text));
        entries.dedup_by(|later, first| {
            let is_duplicate = later.text == first.text;
            if is_duplicate {
                first.add_origins_of(later);
            }
            is_duplicate
        });
        Self::new(consumer, entries)
    }

    /// Keeps the entries of `value` exactly as they are written, even the empty ones.
    pub fn verbatim(consumer: Consumer, value: &str, origin: &str) -> Self {
        if value.is_empty() {
            return Self::new(consumer, Vec::new());
        }
        let entries = value.split(',').map(|text| NoProxyEntry::new(text, origin));
        Self::new(consumer, entries.collect())
    }

    /// The value of the NO_PROXY variable.
    pub fn value(&self) -> String {
        let texts: Vec<&str> = self
            .entries
            .iter()
            .map(|entry| entry.text.as_str())
            .collect();
        texts.join(",")
    }

    /// How `client` routes `request` when it is given these settings.
    pub fn routing(&self, client: Client, request: &ClientRequest) -> Routing<'_> {
        if let Some(bypass) = client.bypass(&self.value(), request) {
            return Routing::Bypassed(bypass);
        }
        let mut proxy = None;
        if let Some(proxies) = &self.proxies {
            proxy = proxies.for_request(client, request);
            if proxy.is_none() {
                return Routing::NoProxyForScheme;
            }
        }
        // The broker is given only the upper-case variables.
        if self.consumer == Consumer::Broker && !client.reads_upper_case(request) {
            return Routing::VariableNotRead;
        }
        Routing::Proxied(proxy)
    }

    /// Whether the consumer's client sends `request` to the proxy.
    pub fn proxies(&self, request: &ClientRequest) -> bool {
        let routing = self.routing(self.consumer.client(), request);
        matches!(routing, Routing::Proxied(_))
    }
}
