//! Gives a cluster its agent-config, and says what is certain once it has two files.

use super::hosts::HostSource;
use super::method::Method;
use super::ocp4::Ocp4Cluster;
use crate::formats::agent_config::AgentConfig;
use crate::source::{Location, Malformed};

/// Why a cluster's agent-config could not be read.
#[derive(Debug, Clone)]
pub enum UnreadAgentConfig {
    Malformed(Box<Malformed>),
    /// It is encrypted, is under `exclude`, cannot be opened or is inside the installer's state. This
    /// is the file's name.
    Inaccessible(String),
}

impl Ocp4Cluster {
    /// Whether `agent create image` starts from an install-config, and not from the objects in
    /// `cluster-manifests`.
    pub fn is_agent_based_from_install_config(&self) -> bool {
        self.method() == Method::Agent && self.hub_objects.is_none()
    }

    /// The hosts and time servers of an agent-config take the place of the install-config's, but not
    /// of those in `cluster-manifests`.
    pub fn set_agent_config(&mut self, agent_config: AgentConfig) {
        let agent_config = agent_config.read_for(self.release());
        let may_list_hosts = !agent_config.hosts.is_empty() || !agent_config.knows_list_of_hosts();
        if may_list_hosts && self.prefers_hosts_of_agent_config() {
            self.host_source = HostSource::AgentConfig;
            self.hosts.clone_from(&agent_config.hosts);
            // The body of a template's loop is no machine.
            self.hosts.retain(|host| !agent_config.is_unread(&host.at));
        }
        if !agent_config.ntp_sources.is_empty() && self.is_agent_based_from_install_config() {
            self.ntp_sources.clone_from(&agent_config.ntp_sources);
        }
        self.inputs.push(agent_config.at.file.name.clone());
        self.agent_config = Some(agent_config);
    }

    /// The file may list hosts, so the install-config's own cannot be relied on.
    pub fn set_unread_agent_config(&mut self, unread: UnreadAgentConfig) {
        if self.prefers_hosts_of_agent_config() {
            self.host_source = HostSource::UnreadFile;
            self.hosts.clear();
        }
        self.unread_agent_config = Some(unread);
    }

    fn prefers_hosts_of_agent_config(&self) -> bool {
        match self.host_source {
            HostSource::InstallConfig | HostSource::AgentConfig => true,
            HostSource::HubObjects => self.hosts.is_empty(),
            HostSource::UnreadFile => false,
        }
    }

    /// What keeps the cluster's agent-config from parsing.
    pub fn agent_config_fault(&self) -> Option<&Malformed> {
        match self.unread_agent_config.as_ref()? {
            UnreadAgentConfig::Malformed(fault) => Some(fault),
            UnreadAgentConfig::Inaccessible(_) => None,
        }
    }

    /// Whether `hosts` has every host that the files list. It has not if the agent-config could not
    /// be read, or if a template decides the list. A host's own values may still be placeholders.
    pub fn knows_hosts(&self) -> bool {
        let is_list_known = match self.host_source {
            HostSource::InstallConfig => {
                let baremetal = self.config.platform.baremetal();
                baremetal.is_none_or(|platform| !self.config.is_unread(&platform.hosts.at))
            }
            HostSource::AgentConfig => {
                let agent_config = self.agent_config.as_ref();
                agent_config.is_some_and(AgentConfig::knows_list_of_hosts)
            }
            HostSource::HubObjects => true,
            HostSource::UnreadFile => false,
        };
        is_list_known && !self.hosts.iter().any(|host| self.is_unread(&host.at))
    }

    /// As `InstallConfig::is_unread`, for a place in either file.
    pub fn is_unread(&self, at: &Location) -> bool {
        match self.agent_config_holding(at) {
            Some(agent_config) => agent_config.is_unread(at),
            None => self.config.is_unread(at),
        }
    }

    /// As `InstallConfig::knows`, for a place in either file.
    pub fn knows(&self, at: &Location) -> bool {
        match self.agent_config_holding(at) {
            Some(agent_config) => agent_config.knows(&at.path),
            None => self.config.knows(&at.path),
        }
    }

    /// The agent-config, if `at` is a place in it.
    pub fn agent_config_holding(&self, at: &Location) -> Option<&AgentConfig> {
        self.agent_config.as_ref().filter(|config| config.holds(at))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::given;

    const LOOP: &str = "{% for node in nodes %}\n- hostname: {{ node }}\n{% endfor %}";

    #[test]
    fn a_placeholder_in_a_host_leaves_the_list_known() {
        let hosts = "hosts:\n- hostname: {{ name }}";
        let cluster = given("").with_agent_config(hosts).cluster();
        assert!(cluster.knows_hosts());
        assert!(cluster.is_unread(&cluster.hosts[0].name.at));
    }

    #[test]
    fn a_template_that_decides_the_list_leaves_only_the_certain_hosts() {
        for (hosts, certain) in [
            (format!("hosts:\n{LOOP}"), 0),
            (format!("hosts:\n- hostname: a\n{LOOP}"), 1),
            ("hosts: {{ hosts | to_json }}".to_owned(), 0),
            ("{{ more_settings }}".to_owned(), 0),
        ] {
            let cluster = given("").with_agent_config(&hosts).cluster();
            assert!(!cluster.knows_hosts(), "{hosts}");
            assert_eq!(cluster.hosts.len(), certain, "{hosts}");
        }
    }
}
