//! Follows one flow through its cluster's networks.

use super::connection::KnownAddresses;
use super::{Connection, Flow, Networks, Peer, Route, Step, TraceRequest, deciding_step};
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
        self.deciding()
            .map_or(Verdict::Unchecked, |step| step.verdict)
    }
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
