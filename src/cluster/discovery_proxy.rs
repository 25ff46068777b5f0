//! The proxy that the hosts use while they run from the agent image or a hub's discovery image.

use super::ocp4::Ocp4Cluster;
use crate::formats::fleet::FleetKind;
use crate::formats::fleet::assisted::InfraEnv;
use crate::formats::install_config::Proxy;

impl Ocp4Cluster {
    /// Whether the image is given the cluster's own `proxy`. Beside an AgentClusterInstall, the
    /// InfraEnv has a setting for it.
    pub fn boots_with_cluster_proxy(&self) -> bool {
        let kind = self.hub_objects.as_ref().map(|install| install.kind);
        self.method().uses_assisted_service() && kind != Some(FleetKind::AgentClusterInstall)
    }

    /// Returns `None` if the image has no proxy, or if its InfraEnv is kept elsewhere.
    pub fn discovery_proxy(&self) -> Option<&Proxy> {
        if self.boots_with_cluster_proxy() {
            return self.config.proxy.as_ref();
        }
        self.infra_env()?.proxy.as_ref()
    }

    /// The InfraEnv that stands for all of the cluster's: the first with a proxy, or else the first.
    pub fn infra_env(&self) -> Option<&InfraEnv> {
        let all = &self.hub_objects.as_ref()?.infra_envs;
        let with_proxy = all.iter().find(|infra_env| infra_env.proxy.is_some());
        with_proxy.or(all.first())
    }
}
