//! Decides which flows go through the proxy, and adds the flows to the proxy itself.

use super::{Flow, Route};
use crate::cluster::method::Method;
use crate::cluster::no_proxy::{Consumer, GoMatcher, NoProxyList};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::role::Role;

/// Sets the route of each flow. The connections to the proxy are added at the end of `flows`.
pub fn route(cluster: &Ocp4Cluster, flows: &mut Vec<Flow>) {
    let Some(proxy) = &cluster.config.proxy else {
        return;
    };
    let first_boot_list = match cluster.method() {
        Method::Agent => no_proxy_matcher(cluster, Consumer::Discovery),
        _ => no_proxy_matcher(cluster, Consumer::FirstBoot),
    };
    let bootstrap_list = no_proxy_matcher(cluster, Consumer::Bootstrap);
    let cluster_list = no_proxy_matcher(cluster, Consumer::Cluster);

    let mut to_proxy = Vec::new();
    for flow in flows.iter_mut() {
        let Some(target) = flow.endpoint() else {
            continue;
        };
        let no_proxy = match flow.from.role() {
            None => continue,
            Some(_) if flow.first_boot => &first_boot_list,
            Some(Role::Bootstrap) => &bootstrap_list,
            Some(Role::ControlPlane | Role::Compute) => &cluster_list,
        };
        if let Some(url) = proxy.for_endpoint(&target)
            && let Some(no_proxy) = no_proxy
            && no_proxy.bypass(&target).is_none()
        {
            flow.route = Route::Proxy;
            flow.proxy = url.endpoint();
            to_proxy.extend(flow.first_hop());
        }
    }
    flows.append(&mut to_proxy);
}

/// Returns `None` if `consumer` gets no proxy settings.
fn no_proxy_matcher(cluster: &Ocp4Cluster, consumer: Consumer) -> Option<GoMatcher> {
    let list = NoProxyList::of(cluster, consumer)?;
    Some(GoMatcher::new(&list.value()))
}
