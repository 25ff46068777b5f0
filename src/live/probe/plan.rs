//! What `probe` tries for a cluster, and what each way of ending means.

use serde::Serialize;

use crate::cluster::identity::Identity;
use crate::cluster::ocp3::{AnsibleInstall, HTTP_PROXY, HTTPS_PROXY};
use crate::diagnostic::prose::{self, count};
use crate::diagnostic::{Gap, GapKind};
use crate::firewall::Verdict;
use crate::flows::{self, Flow, Need, Route};
use crate::net::{Endpoint, Host, ProxyUrl};
use crate::source::Secret;

const RANDOM_HOSTS: GapKind = GapKind::new(
    "random-hosts",
    "A host name is drawn during the install",
    "`probe` cannot try a host whose name does not exist yet.",
);

const DIRECT: GapKind = GapKind::new(
    "direct",
    "Direct connections were not tried",
    "`probe` tries only what goes through the proxy, unless `--direct` is given.",
);

pub struct ProbePlan<'a> {
    pub cluster: Identity<'a>,
    pub trust: Trust<'a>,
    pub targets: Vec<ProbeTarget>,
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Copy)]
pub enum Trust<'a> {
    /// A node's: the public roots, and this PEM text.
    Bundle(&'a str),
    /// An inventory does not say what its hosts trust.
    ThisHost,
}

/// One request, and the flows that it stands for.
pub struct ProbeTarget {
    pub endpoint: Endpoint,
    pub proxy: Option<Proxy>,
    pub flows: Vec<Flow>,
}

#[derive(Clone)]
pub struct Proxy {
    pub endpoint: Endpoint,
    /// `user:password`, as in the URL.
    pub userinfo: Option<Secret>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "Outcome")]
pub enum ProbeOutcome {
    ProxyUnreachable,
    WrongProxyScheme,
    ProxyUntrusted,
    AuthenticationRequired,
    Denied,
    Intercepted,
    DeniedInTunnel,
    BadCertificate,
    UpstreamDown,
    /// The proxy took the request, and said nothing in time.
    NoAnswer,
    /// One of the cluster's own names, which the proxy let through.
    NotUpYet,
    Reachable,
}

/// An outcome, and what was seen of it.
#[derive(Debug, Clone)]
pub struct ProbeAnswer {
    pub outcome: ProbeOutcome,
    pub why: String,
}

impl<'a> ProbePlan<'a> {
    pub fn of_cluster(
        cluster: &'a crate::cluster::ocp4::Ocp4Cluster,
        with_direct: bool,
    ) -> anyhow::Result<Self> {
        let config = &cluster.config;
        let trust = Trust::Bundle(
            config
                .trust_bundle
                .as_ref()
                .map_or("", |bundle| bundle.text.expose()),
        );
        let plan = Self {
            cluster: cluster.identity(),
            trust,
            targets: Vec::new(),
            gaps: flows::catalogue_gaps(cluster),
        };
        let url = |target: &Endpoint| config.proxy.as_ref()?.serving(target).cloned();
        plan.with(
            flows::required(cluster, cluster.release())?,
            with_direct,
            url,
        )
    }

    pub fn of_install(install: &'a AnsibleInstall, with_direct: bool) -> anyhow::Result<Self> {
        let plan = Self {
            cluster: install.identity(),
            trust: Trust::ThisHost,
            targets: Vec::new(),
            gaps: flows::ocp3::gaps(install),
        };
        let url = |target: &Endpoint| {
            let master = install.first_master()?;
            target
                .tls
                .then(|| master.proxy_url(HTTPS_PROXY))
                .flatten()
                .or_else(|| master.proxy_url(HTTP_PROXY))
        };
        plan.with(flows::ocp3::required(install), with_direct, url)
    }

    fn with(
        mut self,
        flows: Vec<Flow>,
        with_direct: bool,
        url: impl Fn(&Endpoint) -> Option<ProxyUrl>,
    ) -> anyhow::Result<Self> {
        let wanted = flows.into_iter().filter(|flow| flow.need != Need::Optional);
        let (mut random, mut direct) = (Vec::new(), 0);
        for flow in wanted {
            let Some(endpoint) = flow.endpoint() else {
                continue;
            };
            let same = |target: &&mut ProbeTarget| {
                target.endpoint == endpoint
                    && target.proxy.is_some() == (flow.route == Route::Proxy)
            };
            let proxy = match flow.route {
                // The cluster's own names, and what only its machines can reach, mean nothing from here.
                Route::Direct if flow.via.is_some() || is_link_local(&endpoint.host) => continue,
                _ if endpoint.host.wildcard_domain().is_some() => {
                    random.extend(
                        (with_direct || flow.route == Route::Proxy)
                            .then(|| endpoint.host.to_string()),
                    );
                    continue;
                }
                Route::Direct if !with_direct => {
                    direct += 1;
                    continue;
                }
                Route::Direct => None,
                Route::Proxy => Some(Proxy::of(&flow, url(&endpoint)).ok_or_else(|| {
                    anyhow::anyhow!(
                        "{}: the proxy's URL cannot be read; run `shiftcheck check`",
                        self.cluster.id
                    )
                })?),
            };
            match self.targets.iter_mut().find(same) {
                Some(target) => target.flows.push(flow),
                None => self.targets.push(ProbeTarget {
                    endpoint,
                    proxy,
                    flows: vec![flow],
                }),
            }
        }
        let random = prose::and(std::collections::BTreeSet::from_iter(random));
        self.gaps.extend((!random.is_empty()).then(|| {
            RANDOM_HOSTS.because(format!(
                "{random}: the real name is known only during the install"
            ))
        }));
        self.gaps.extend((direct > 0).then(|| {
            DIRECT.because(format!(
                "{} without the proxy; pass --direct",
                count(direct, "flow")
            ))
        }));
        Ok(self)
    }
}

fn is_link_local(host: &Host) -> bool {
    let name = host.to_string();
    name.starts_with("169.254.")
        || ["metadata", "metadata.google.internal"].contains(&name.trim_end_matches('.'))
}

impl Proxy {
    fn of(flow: &Flow, url: Option<ProxyUrl>) -> Option<Self> {
        let userinfo = url?.lenient()?.userinfo;
        Some(Self {
            endpoint: flow.proxy.clone()?,
            userinfo,
        })
    }
}

impl ProbeTarget {
    pub fn need(&self) -> Need {
        self.flows
            .iter()
            .map(|flow| flow.need)
            .min()
            .unwrap_or(Need::Optional)
    }

    /// Whether it is a name that the install itself brings up.
    pub fn is_own(&self) -> bool {
        self.flows.iter().all(|flow| flow.via.is_some())
    }
}

impl ProbeOutcome {
    pub fn because(self, why: impl Into<String>) -> ProbeAnswer {
        ProbeAnswer {
            outcome: self,
            why: why.into(),
        }
    }

    pub fn verdict(self) -> Verdict {
        match self {
            Self::Reachable => Verdict::Allow,
            Self::NotUpYet => Verdict::Unknown,
            _ => Verdict::Deny,
        }
    }

    /// What it is called, and what to do about it.
    pub fn words(self) -> (&'static str, Option<&'static str>) {
        let (name, remedy) = match self {
            Self::ProxyUnreachable => (
                "proxy unreachable",
                "check the proxy's host and port, and the firewall between here and there",
            ),
            Self::WrongProxyScheme => (
                "wrong proxy scheme",
                "the scheme says how to talk to the proxy, not what it carries; change it in the proxy's URL",
            ),
            Self::ProxyUntrusted => (
                "proxy not trusted",
                "put the CA of the proxy's certificate in `additionalTrustBundle`, and use a name that the certificate has",
            ),
            Self::AuthenticationRequired => (
                "407",
                "put a user and password that the proxy takes in its URL, percent-encoded; the cluster speaks only Basic",
            ),
            Self::Denied => (
                "denied by policy",
                "have these hosts allowed on the proxy; `shiftcheck fix --as squid` prints the list",
            ),
            Self::Intercepted => (
                "untrusted CA",
                "put that CA in `additionalTrustBundle`, or exempt these hosts from interception; if only some hosts fail, the proxy may be intercepting just to show a denial",
            ),
            Self::DeniedInTunnel => (
                "denied in the tunnel",
                "the proxy intercepts TLS and then refuses; have these hosts allowed on it, as `shiftcheck fix --as squid` prints",
            ),
            Self::BadCertificate => (
                "bad certificate",
                "have the server's certificate renewed or reissued for this name, and check this host's clock",
            ),
            Self::UpstreamDown => (
                "upstream down",
                "check that the host is up, and the DNS and the firewall of whoever connects to it; an internal host may belong in `noProxy`",
            ),
            Self::NoAnswer => (
                "no answer",
                "for all hosts, the proxy hangs; for some, a firewall behind it drops them, or --timeout is too short",
            ),
            Self::NotUpYet => return ("not up yet", None),
            Self::Reachable => return ("reachable", None),
        };
        (name, Some(remedy))
    }
}
