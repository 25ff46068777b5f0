//! The proxy settings that one consumer is given.

use super::{Bypass, Client, ClientRequest};
use crate::net::ProxyUrl;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Consumer {
    FirstBoot,
    Bootstrap,
    Cluster,
    Docker,
    Node,
    Master,
    Builds,
    Registry,
    Broker,
    Apb,
    /// A bare list from the command line.
    Value,
}

impl Consumer {
    pub const OF_4: [Self; 3] = [Self::FirstBoot, Self::Bootstrap, Self::Cluster];
    pub const OF_3: [Self; 7] = [
        Self::Docker,
        Self::Node,
        Self::Master,
        Self::Builds,
        Self::Registry,
        Self::Broker,
        Self::Apb,
    ];

    fn traits(self) -> (&'static str, Client, &'static str) {
        match self {
            Self::FirstBoot => (
                "first-boot",
                Client::Go,
                "the bootstrap machine, while it downloads its Ignition file",
            ),
            Self::Bootstrap => ("bootstrap", Client::Go, "the bootstrap machine's services"),
            Self::Cluster => (
                "cluster",
                Client::Go,
                "nodes and operators, once the network operator runs",
            ),
            Self::Docker => (
                "docker",
                Client::OldGo,
                "image pulls and pushes, from /etc/sysconfig/docker",
            ),
            Self::Node => ("node", Client::OldKubernetes, "the node service"),
            Self::Master => (
                "master",
                Client::OldKubernetes,
                "the API server and the controllers",
            ),
            Self::Builds => (
                "builds",
                Client::OldCurl,
                "build pods, in both letter cases",
            ),
            Self::Registry => ("registry", Client::OldGo, "the integrated registry"),
            Self::Broker => (
                "broker",
                Client::OldGo,
                "the Ansible broker, in upper case only",
            ),
            Self::Apb => (
                "apb",
                Client::Urllib,
                "the broker's action pods, in both letter cases",
            ),
            Self::Value => ("value", Client::Go, "the list given"),
        }
    }

    pub fn name(self) -> &'static str {
        self.traits().0
    }

    /// The client whose rules are nearest to its own.
    pub fn client(self) -> Client {
        self.traits().1
    }

    pub fn description(self) -> &'static str {
        self.traits().2
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NoProxyEntry {
    pub text: String,
    pub origin: String,
}

#[derive(Debug, Clone, Default)]
pub struct Proxies {
    pub http: Option<ProxyUrl>,
    pub https: Option<ProxyUrl>,
}

#[derive(Debug, Clone)]
pub struct NoProxyList {
    pub consumer: Consumer,
    pub entries: Vec<NoProxyEntry>,
    /// `None` if they are not known, and so taken to be both set.
    pub proxies: Option<Proxies>,
    /// What keeps it from being exact.
    pub assumed: Vec<String>,
}

/// How a request leaves.
pub enum Routing<'a> {
    Proxied(Option<&'a ProxyUrl>),
    Bypassed(Bypass),
    /// No proxy is set for the request's scheme.
    Unserved,
    /// One is, under a name that the client does not read.
    Unread,
}

impl NoProxyList {
    /// Sorted bytewise, with only identical strings collapsed, as both installers do it.
    pub fn sorted(consumer: Consumer, entries: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut entries = Vec::from_iter(
            entries
                .into_iter()
                .map(|(text, origin)| NoProxyEntry { text, origin }),
        );
        entries.sort_by(|a, b| a.text.cmp(&b.text));
        entries.dedup_by(|later, first| {
            if later.text == first.text && !first.origin.contains(&later.origin) {
                first.origin += &format!(", and {}", later.origin);
            }
            later.text == first.text
        });
        Self {
            consumer,
            entries,
            proxies: None,
            assumed: Vec::new(),
        }
    }

    pub fn verbatim(consumer: Consumer, value: &str, origin: &str) -> Self {
        let pieces = value.split(',').filter(|_| !value.is_empty());
        let entries = pieces
            .map(|text| NoProxyEntry {
                text: text.to_owned(),
                origin: origin.to_owned(),
            })
            .collect();
        Self {
            consumer,
            entries,
            proxies: None,
            assumed: Vec::new(),
        }
    }

    pub fn value(&self) -> String {
        self.entries
            .iter()
            .map(|entry| entry.text.as_str())
            .collect::<Vec<_>>()
            .join(",")
    }

    pub fn way(&self, client: Client, request: &ClientRequest) -> Routing<'_> {
        let serving = self
            .proxies
            .as_ref()
            .map(|proxies| match request.target.tls {
                true => proxies.https.as_ref().or(proxies
                    .http
                    .as_ref()
                    .filter(|_| client.borrows_http_proxy())),
                false => proxies.http.as_ref(),
            });
        match (client.bypass(&self.value(), request), serving) {
            (Some(bypass), _) => Routing::Bypassed(bypass),
            (None, Some(None)) => Routing::Unserved,
            _ if self.consumer == Consumer::Broker && !client.reads_upper_case(request) => {
                Routing::Unread
            }
            _ => Routing::Proxied(serving.flatten()),
        }
    }

    /// Whether the consumer's own client sends `request` to the proxy.
    pub fn proxies(&self, request: &ClientRequest) -> bool {
        matches!(
            self.way(self.consumer.client(), request),
            Routing::Proxied(_)
        )
    }
}
