//! Follows the one connection that the user of `trace` describes.

use std::cmp::Reverse;

use anyhow::{Result, bail};

use super::connection::KnownAddresses;
use super::path::{Leg, connect};
use super::{Firewalls, Flow, FlowPath, Networks, Step, TraceRequest, routing, site, stage};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::firewall::Verdict;
use crate::formats::settings::Site;
use crate::site::{ClusterSite, SiteServers};

pub struct Trace<'a> {
    pub cluster: Option<&'a Ocp4Cluster>,
    pub flow: Flow,
    /// Says whether the connection goes through the proxy, if the cluster has one.
    pub proxy: Option<Step>,
    pub path: FlowPath,
    /// A proposal was taken as deployed.
    pub is_what_if: bool,
    /// What the inputs do not show, and might change the verdict.
    pub caveats: Vec<String>,
}

impl<'a> Trace<'a> {
    pub fn through_cluster(
        cluster: &'a Ocp4Cluster,
        networks: &Networks,
        request: &TraceRequest,
    ) -> Result<Self> {
        let mut flows = vec![request.flow(Some(cluster))?];
        routing::route(cluster, &mut flows);
        let flow = flows.swap_remove(0);

        let mut path = FlowPath::of(&flow, cluster, networks, Some(request));
        let cluster_site = ClusterSite::of_install_config(cluster);
        site::add_steps(&mut path, &flow, &cluster_site, Some(request));
        keep_worst_of_each_stage(&mut path.to_proxy);
        keep_worst_of_each_stage(&mut path.steps);

        let steps: Vec<_> = path.to_proxy.iter().chain(&path.steps).collect();
        let mut caveats = Vec::new();
        for network in networks {
            caveats.extend(network.firewalls().trace_caveats(&steps)?);
        }
        let proxy = proxy_step(cluster, &flow);
        Ok(Self {
            cluster: Some(cluster),
            flow,
            proxy,
            path,
            is_what_if: cluster.is_what_if,
            caveats,
        })
    }

    /// For files that no install-config goes with. `candidates` has one entry for each platform.
    pub fn without_cluster(
        candidates: &[Box<dyn Firewalls>],
        servers: &SiteServers,
        site: &Site,
        request: &TraceRequest,
    ) -> Result<Self> {
        let flow = request.flow(None)?;
        let mut steps = site::steps_without_cluster(&flow, servers, site, request);
        let mut caveats = Vec::new();
        let firewalls = candidates
            .iter()
            .find(|firewalls| firewalls.understands(request))
            .or(candidates.first());
        if let Some(firewalls) = firewalls {
            let known = KnownAddresses::without_cluster(site);
            let connection = connect(&flow, Leg::Direct, known, Some(request));
            steps.extend(firewalls.trace(request, connection)?);
            keep_worst_of_each_stage(&mut steps);
            caveats = firewalls.trace_caveats(&Vec::from_iter(&steps))?;
        } else if servers.is_empty() {
            bail!("no firewall rules were read");
        }

        let path = FlowPath {
            to_proxy: Vec::new(),
            steps,
        };
        Ok(Self {
            cluster: None,
            flow,
            proxy: None,
            path,
            is_what_if: false,
            caveats,
        })
    }

    /// In the order in which a packet meets them.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.path
            .to_proxy
            .iter()
            .chain(&self.proxy)
            .chain(&self.path.steps)
    }
}

/// A role may have several subnets or kinds of VM. The trace shows the one that fares worst.
fn keep_worst_of_each_stage(steps: &mut Vec<Step>) {
    steps.sort_by_key(|step| (step.stage, Reverse(step.verdict)));
    steps.dedup_by_key(|step| step.stage);
}

/// Returns `None` unless this is a node's HTTP request, and the cluster has a proxy.
fn proxy_step(cluster: &Ocp4Cluster, flow: &Flow) -> Option<Step> {
    let could_be_proxied =
        cluster.config.proxy.is_some() && flow.endpoint().is_some() && flow.from.role().is_some();
    if !could_be_proxied {
        return None;
    }
    let Some(proxy) = &flow.proxy else {
        let why = "goes direct; `shiftcheck no-proxy --url` says why";
        return Some(Step::with_reason(&stage::PROXY, Verdict::Allow, why));
    };
    let why = format!(
        "goes through {}:{}, whose own rules were not read",
        proxy.host, proxy.port
    );
    Some(Step::with_reason(&stage::PROXY, Verdict::Unchecked, why))
}
