//! Keeps the hosts that belong to no cluster, because nmstate's own rules hold for them too.

use std::sync::Arc;

use super::Candidate;
use super::loader::Loader;
use crate::cluster::method::Method;
use crate::formats::agent_config::AgentConfig;
use crate::formats::install_config::unknown::Paths;
use crate::formats::planned_host::UnlinkedNetworks;
use crate::formats::settings::Settings;

/// The host of an NMStateConfig, or the hosts of an agent-config.
pub struct HostsWithoutCluster {
    /// It decides who runs nmstate.
    pub method: Method,
    pub content: UnlinkedNetworks,
    /// The settings that apply in the file's folder.
    pub settings: Arc<Settings>,
}

impl Loader<'_> {
    pub(super) fn add_hosts_without_cluster(
        &mut self,
        candidate: &Candidate,
        method: Method,
        content: UnlinkedNetworks,
    ) {
        // With no NMState there is nothing to check, and a run on that file alone must not pass.
        if content
            .networks
            .iter()
            .all(|it| it.interfaces.is_empty() && it.issues.is_empty())
        {
            return;
        }
        let hosts = HostsWithoutCluster {
            method,
            content,
            settings: self.settings_or_default(candidate.cluster_folder()),
        };
        let unassigned = &mut self.project.unassigned;
        if unassigned.hosts.is_empty() && self.clusters.is_empty() {
            unassigned.settings = Arc::clone(&hosts.settings);
        }
        unassigned.hosts.push(hosts);
    }

    pub(super) fn add_hosts_of_agent_config(
        &mut self,
        candidate: &Candidate,
        config: &AgentConfig,
    ) {
        let hosts = config.hosts.iter();
        let content = UnlinkedNetworks {
            networks: hosts.map(|host| host.network.clone()).collect(),
            unread_paths: Paths::of(config.unknown.unusable().chain(config.undecoded())),
        };
        self.add_hosts_without_cluster(candidate, Method::Agent, content);
    }
}
