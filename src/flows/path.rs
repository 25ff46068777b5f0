//! Follows one flow through its cluster's networks.

use std::cmp::Reverse;

use super::connection::KnownAddresses;
use super::{
    Connection, Flow, Networks, Peer, Route, Stage, Step, TraceRequest, deciding_step, stage,
};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::firewall::Verdict;

/// What each stage on a flow's way decided.
#[derive(Debug, Clone, Default)]
pub struct FlowPath {
    /// For a proxied flow, the steps from the node to the proxy. That connection is also a flow of
    /// its own.
    pub to_proxy: Vec<Step>,
    /// The steps to the destination, from the node or from the proxy.
    pub steps: Vec<Step>,
    /// The steps at the site's DNS, proxy and load balancer. The lists above are the firewalls'.
    pub at_site: Vec<Step>,
}

/// Which connection of a flow is meant. A proxied flow consists of two.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leg {
    Direct,
    ToProxy,
    FromProxy,
}

impl FlowPath {
    /// `request` adds what the user of `trace` said about the two ends.
    pub(super) fn of(
        flow: &Flow,
        cluster: &Ocp4Cluster,
        networks: &Networks,
        request: Option<&TraceRequest>,
    ) -> Self {
        let mut path = Self::default();
        let Some(first_hop) = flow.first_hop() else {
            return path;
        };
        if flow.to == Peer::UnknownNameServers {
            return path;
        }
        for network in networks {
            let known = KnownAddresses::in_network(cluster, network.as_ref());
            if flow.route == Route::Direct {
                let connection = connect(flow, Leg::Direct, known, request);
                path.steps.extend(network.follow(cluster, connection));
                continue;
            }
            let connection = connect(&first_hop, Leg::ToProxy, known, request);
            path.to_proxy.extend(network.follow(cluster, connection));
            if let Some(proxy) = &flow.proxy {
                let onward = Flow {
                    from: Peer::Host(proxy.host.clone()),
                    ..flow.clone()
                };
                let connection = connect(&onward, Leg::FromProxy, known, request);
                path.steps
                    .extend(network.follow_from_proxy(cluster, connection));
            }
        }
        path
    }

    /// The step that settles the verdict of the whole path.
    pub fn deciding(&self) -> Option<&Step> {
        let Some(at_site) = self.deciding_at_site() else {
            return self.deciding_at_firewalls();
        };
        let Some(at_firewalls) = self.deciding_at_firewalls() else {
            return Some(at_site);
        };
        // An unchecked way to the proxy must not hide what the proxy decides.
        let is_only_way_to_proxy =
            at_firewalls.verdict == Verdict::Unchecked && self.steps.is_empty();
        if at_site.verdict >= at_firewalls.verdict || is_only_way_to_proxy {
            return Some(at_site);
        }
        Some(at_firewalls)
    }

    /// The first of the worst steps at the site. That a name resolves is no verdict by itself.
    pub fn deciding_at_site(&self) -> Option<&Step> {
        let only_resolves = |step: &Step| step.is_at(&stage::DNS) && step.verdict == Verdict::Allow;
        let steps = self.at_site.iter().filter(|step| !only_resolves(step));
        steps.min_by_key(|step| Reverse(step.verdict))
    }

    pub fn site_step(&self, stage: &Stage) -> Option<&Step> {
        self.at_site.iter().find(|step| step.is_at(stage))
    }

    /// The step that settles what the firewalls decide.
    pub fn deciding_at_firewalls(&self) -> Option<&Step> {
        let to_proxy = deciding_step(&self.to_proxy);
        let onward = deciding_step(&self.steps);
        // An unchecked way to the proxy must not hide a verdict on the way onward.
        if let Some(to_proxy) = to_proxy
            && let Some(onward) = onward
            && (to_proxy.verdict == Verdict::Unchecked || to_proxy.verdict <= onward.verdict)
        {
            return Some(onward);
        }
        to_proxy.or(onward)
    }

    pub fn verdict(&self) -> Verdict {
        verdict_of(self.deciding())
    }

    pub fn verdict_of_firewalls(&self) -> Verdict {
        verdict_of(self.deciding_at_firewalls())
    }
}

fn verdict_of(step: Option<&Step>) -> Verdict {
    step.map_or(Verdict::Unchecked, |step| step.verdict)
}

pub(super) fn connect(
    flow: &Flow,
    leg: Leg,
    known: KnownAddresses,
    request: Option<&TraceRequest>,
) -> Connection {
    let mut connection = Connection::of(flow, known);
    if let Some(request) = request {
        request.describe_ends(&mut connection, leg);
    }
    connection
}
