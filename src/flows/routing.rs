//! Decides which flows go through the proxy, and adds the flows to the proxy itself.

use super::{Flow, Peer, Route};
use crate::cluster::no_proxy::{Consumer, Matcher, NoProxyList};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::role::Role;

pub fn route(cluster: &Ocp4Cluster, flows: &mut Vec<Flow>) {
    let Some(proxy) = &cluster.config.proxy else {
        return;
    };
    let [first_boot, bootstrap, nodes] = Consumer::OF_4
        .map(|consumer| NoProxyList::of(cluster, consumer).map(|list| Matcher::new(&list.value())));
    let mut to_proxy = Vec::new();
    for flow in flows.iter_mut() {
        let (&Peer::Role(role), Some(target)) = (&flow.from, flow.endpoint()) else {
            continue;
        };
        let list = match role {
            _ if flow.first_boot => &first_boot,
            Role::Bootstrap => &bootstrap,
            _ => &nodes,
        };
        if let Some(url) = proxy.serving(&target).filter(|_| {
            list.as_ref()
                .is_some_and(|list| list.bypass(&target).is_none())
        }) {
            flow.route = Route::Proxy;
            flow.proxy = url.endpoint();
            to_proxy.extend(flow.first_hop());
        }
    }
    flows.append(&mut to_proxy);
}
