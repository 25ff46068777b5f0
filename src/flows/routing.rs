//! Decides which flows go through the proxy, and adds the flows to the proxy itself.

use super::{Flow, Route};
use crate::cluster::no_proxy::{Consumer, GoMatcher, NoProxyList};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::role::Role;
use crate::formats::install_config::Proxy;

/// Sets the route of each flow. The connections to the proxy are added at the end of `flows`.
pub fn route(cluster: &Ocp4Cluster, flows: &mut Vec<Flow>) {
    if cluster.config.proxy.is_none() && cluster.discovery_proxy().is_none() {
        return;
    }
    let first_boot_list = if cluster.method().uses_assisted_service() {
        no_proxy_matcher(cluster, Consumer::Discovery)
    } else {
        no_proxy_matcher(cluster, Consumer::FirstBoot)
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
        if let Some(proxy) = flow.proxy_settings(cluster)
            && let Some(url) = proxy.for_endpoint(&target)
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

impl Flow {
    /// The `proxy` block that its sender has at the time.
    pub fn proxy_settings<'a>(&self, cluster: &'a Ocp4Cluster) -> Option<&'a Proxy> {
        if self.first_boot && cluster.method().uses_assisted_service() {
            return cluster.discovery_proxy();
        }
        cluster.config.proxy.as_ref()
    }
}

/// Returns `None` if `consumer` gets no proxy settings.
fn no_proxy_matcher(cluster: &Ocp4Cluster, consumer: Consumer) -> Option<GoMatcher> {
    let list = NoProxyList::of(cluster, consumer)?;
    Some(GoMatcher::new(&list.value()))
}
