//! Decides which requests `probe` sends for a cluster.

mod outcome;

use std::collections::BTreeSet;
use std::net::IpAddr;

use anyhow::{Result, anyhow};
pub use outcome::{ProbeAnswer, ProbeOutcome};

use crate::cluster::identity::Identity;
use crate::cluster::ocp3::{AnsibleInstall, HTTP_PROXY, HTTPS_PROXY};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::prose::{self, count};
use crate::diagnostic::{Gap, GapKind};
use crate::flows::{self, Flow, Need, Route};
use crate::net::{Endpoint, Host, ProxyUrl};
use crate::source::Secret;

const RANDOM_HOSTS: GapKind = GapKind::new(
    "random-hosts",
    "A host name is generated during the install",
    "`probe` cannot try a host whose name does not exist yet.",
);

const DIRECT: GapKind = GapKind::new(
    "direct",
    "Direct connections were not tried",
    "`probe` tries only what goes through the proxy, unless `--direct` is given.",
);

/// The requests to send for one cluster.
pub struct ProbePlan<'a> {
    pub cluster: Identity<'a>,
    pub trust: Trust<'a>,
    pub targets: Vec<ProbeTarget>,
    /// What is not tried, and why.
    pub gaps: Vec<Gap>,
}

/// Which flows are tried.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProbeScope {
    ProxiedOnly,
    /// `--direct` adds the flows that do not go through the proxy.
    ProxiedAndDirect,
}

/// The certificate authorities that the requests trust.
#[derive(Clone, Copy)]
pub enum Trust<'a> {
    /// Those that a node trusts: the public roots, and this PEM text from `additionalTrustBundle`.
    Bundle(&'a str),
    /// Those of the machine that runs `probe`. An inventory does not say what its hosts trust.
    ThisHost,
}

/// One request, and the flows that it stands for.
pub struct ProbeTarget {
    pub endpoint: Endpoint,
    /// `None` if the request goes direct.
    pub proxy: Option<ProbeProxy>,
    pub flows: Vec<Flow>,
}

/// The proxy that a request goes through.
#[derive(Clone)]
pub struct ProbeProxy {
    pub endpoint: Endpoint,
    /// `user:password`, as in the URL.
    pub userinfo: Option<Secret>,
}

impl<'a> ProbePlan<'a> {
    pub fn of_cluster(cluster: &'a Ocp4Cluster, scope: ProbeScope) -> Result<Self> {
        let config = &cluster.config;
        let bundle = config.trust_bundle.as_ref();
        let mut plan = Self {
            cluster: cluster.identity(),
            trust: Trust::Bundle(bundle.map_or("", |bundle| bundle.text.expose())),
            targets: Vec::new(),
            gaps: flows::catalogue_gaps(cluster),
        };
        let proxy_url_for = |flow: &Flow, target: &Endpoint| {
            flow.proxy_settings(cluster)?.for_endpoint(target).cloned()
        };
        let mut flows = flows::required(cluster, cluster.release())?;
        // The rendezvous host answers only once it has booted.
        flows.retain(|flow| !flow.is_to_rendezvous_host());
        plan.add_flows(flows, scope, proxy_url_for)?;
        Ok(plan)
    }

    pub fn of_install(install: &'a AnsibleInstall, scope: ProbeScope) -> Result<Self> {
        let mut plan = Self {
            cluster: install.identity(),
            trust: Trust::ThisHost,
            targets: Vec::new(),
            gaps: flows::ocp3::gaps(install),
        };
        let proxy_url_for = |_: &Flow, target: &Endpoint| first_master_proxy_url(install, target);
        plan.add_flows(flows::ocp3::required(install), scope, proxy_url_for)?;
        Ok(plan)
    }

    /// Adds targets for the flows that can be tried, and gaps for those that are passed over.
    fn add_flows(
        &mut self,
        flows: Vec<Flow>,
        scope: ProbeScope,
        proxy_url_for: impl Fn(&Flow, &Endpoint) -> Option<ProxyUrl>,
    ) -> Result<()> {
        let mut wildcard_hosts = BTreeSet::new();
        let mut untried_direct_flows = 0;
        for flow in flows {
            let Some(endpoint) = endpoint_to_probe(&flow) else {
                continue;
            };
            let is_in_scope = flow.route == Route::Proxy || scope == ProbeScope::ProxiedAndDirect;
            if endpoint.host.wildcard_domain().is_some() {
                if is_in_scope {
                    wildcard_hosts.insert(endpoint.host.to_string());
                }
            } else if is_in_scope {
                let proxy = match flow.route {
                    Route::Direct => None,
                    Route::Proxy => Some(self.proxy_of(&flow, proxy_url_for(&flow, &endpoint))?),
                };
                self.add_target(endpoint, proxy, flow);
            } else {
                untried_direct_flows += 1;
            }
        }
        self.add_gaps(wildcard_hosts, untried_direct_flows);
        Ok(())
    }

    /// The flow has the proxy's address, and the proxy's URL has its user and password.
    fn proxy_of(&self, flow: &Flow, url: Option<ProxyUrl>) -> Result<ProbeProxy> {
        if let Some(url) = url
            && let Some(url_parts) = url.with_default_scheme()
            && let Some(endpoint) = &flow.proxy
        {
            return Ok(ProbeProxy {
                endpoint: endpoint.clone(),
                userinfo: url_parts.userinfo,
            });
        }
        Err(anyhow!(
            "{}: the proxy's URL cannot be read; run `shiftcheck check`",
            self.cluster.id
        ))
    }

    /// Flows with the same endpoint and the same route share one request.
    fn add_target(&mut self, endpoint: Endpoint, proxy: Option<ProbeProxy>, flow: Flow) {
        for target in &mut self.targets {
            if target.endpoint == endpoint && target.proxy.is_some() == proxy.is_some() {
                target.flows.push(flow);
                return;
            }
        }
        self.targets.push(ProbeTarget {
            endpoint,
            proxy,
            flows: vec![flow],
        });
    }

    fn add_gaps(&mut self, wildcard_hosts: BTreeSet<String>, untried_direct_flows: usize) {
        if !wildcard_hosts.is_empty() {
            let hosts = prose::and(wildcard_hosts);
            let why = format!("{hosts}: the real name is known only during the install");
            self.gaps.push(RANDOM_HOSTS.because(why));
        }
        if untried_direct_flows > 0 {
            let flows = count(untried_direct_flows, "flow");
            let why = format!("{flows} without the proxy; pass --direct");
            self.gaps.push(DIRECT.because(why));
        }
    }
}

/// The proxy that the inventory's first master uses for `target`. If there is no HTTPS proxy, TLS
/// goes through the HTTP proxy.
fn first_master_proxy_url(install: &AnsibleInstall, target: &Endpoint) -> Option<ProxyUrl> {
    let master = install.first_master()?;
    if target.tls
        && let Some(url) = master.proxy_url(HTTPS_PROXY)
    {
        return Some(url);
    }
    master.proxy_url(HTTP_PROXY)
}

/// Where the flow goes, or `None` if there is no point in trying it.
fn endpoint_to_probe(flow: &Flow) -> Option<Endpoint> {
    if flow.need == Need::Optional {
        return None;
    }
    let endpoint = flow.endpoint()?;
    // A direct request from here says nothing about the cluster's own load balancers, or about
    // what only its machines can reach.
    if flow.route == Route::Direct && (flow.via.is_some() || is_link_local(&endpoint.host)) {
        return None;
    }
    Some(endpoint)
}

/// Whether the host is a link-local address, or a name of GCP's metadata server, which has one.
fn is_link_local(host: &Host) -> bool {
    match host {
        Host::Address(IpAddr::V4(address)) => address.is_link_local(),
        Host::Address(IpAddr::V6(_)) => false,
        Host::Name(name) => {
            let name = name.trim_end_matches('.');
            name == "metadata" || name == "metadata.google.internal"
        }
    }
}

impl ProbeTarget {
    /// The strongest need among its flows.
    pub fn need(&self) -> Need {
        let needs = self.flows.iter().map(|flow| flow.need);
        needs.min().unwrap_or(Need::Optional)
    }

    /// Whether it is one of the cluster's own names, which only the install brings up.
    pub fn is_cluster_route(&self) -> bool {
        self.flows.iter().all(|flow| flow.via.is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{PROXY, given};

    fn gap_kinds(install_config: &str, scope: ProbeScope) -> Vec<&'static str> {
        let cluster = given(install_config).cluster();
        let plan = ProbePlan::of_cluster(&cluster, scope).unwrap();
        plan.gaps.iter().map(|gap| gap.kind.id).collect()
    }

    #[test]
    fn direct_flows_are_listed_as_not_checked_unless_they_are_tried() {
        let config = format!("{PROXY}  noProxy: quay.io\n");

        assert!(gap_kinds(&config, ProbeScope::ProxiedOnly).contains(&DIRECT.id));
        assert!(!gap_kinds(&config, ProbeScope::ProxiedAndDirect).contains(&DIRECT.id));
    }

    #[test]
    fn a_host_that_is_named_during_the_install_is_listed_as_not_checked() {
        let azure = "platform: {azure: {region: westeurope, baseDomainResourceGroupName: dns}}\n";

        let kinds = gap_kinds(
            &format!("{PROXY}  noProxy: quay.io\n{azure}"),
            ProbeScope::ProxiedOnly,
        );

        assert!(kinds.contains(&RANDOM_HOSTS.id));
    }
}
