//! What is not checked because an agent-config is missing, or holds values that are not known.

use crate::checks::install_config::unknown_values;
use crate::cluster::agent_files::UnreadAgentConfig;
use crate::cluster::hosts::{self, HostSource};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Gap, gap, prose};
use crate::formats::agent_config::{self, AgentConfig};

pub fn of_agent_config(cluster: &Ocp4Cluster) -> Vec<Gap> {
    match &cluster.agent_config {
        Some(config) => {
            let mut gaps = of_unknown_values(config);
            gaps.extend(of_hosts_beside_manifests(cluster, config));
            gaps
        }
        None => Vec::from_iter(of_absent_file(cluster)),
    }
}

/// They give names and roles to the hosts of the NMStateConfigs, which is not modelled.
fn of_hosts_beside_manifests(cluster: &Ocp4Cluster, config: &AgentConfig) -> Option<Gap> {
    if config.hosts.is_empty() || cluster.host_source == HostSource::AgentConfig {
        return None;
    }
    let why = format!(
        "what the hosts in {} do after boot, as those in cluster-manifests were checked",
        config.at.file.name
    );
    Some(gap::AGENT_CONFIG.because(why))
}

fn of_unknown_values(config: &AgentConfig) -> Vec<Gap> {
    let file = &config.at.file.name;
    let mut gaps = Vec::new();
    if config.unknown.is_template()
        && let Some(values) = unknown_values::describe(&config.unknown)
    {
        let why = format!("whatever depends on values in {file} that are not known yet: {values}");
        gaps.push(gap::PLACEHOLDER.because(why).about_file(file));
    }
    let unread: Vec<_> = config
        .undecoded()
        .map(|at| prose::quote(&at.path))
        .collect();
    if !unread.is_empty() {
        let why = format!(
            "whatever depends on {} in {file}, which could not be read",
            prose::and(unread)
        );
        gaps.push(gap::UNREAD_VALUES.because(why).about_file(file));
    }
    gaps
}

fn of_absent_file(cluster: &Ocp4Cluster) -> Option<Gap> {
    let reason = match &cluster.unread_agent_config {
        // A malformed file has a gap of its own.
        Some(UnreadAgentConfig::Malformed(_)) => return None,
        Some(UnreadAgentConfig::Inaccessible(name)) => format!("{name} was not read"),
        None if !cluster.is_agent_based_from_install_config() => return None,
        // Bare metal's static hosts make the file unnecessary.
        None if hosts::rendezvous(cluster).is_some() => return None,
        None => format!("this install-config has no {}", agent_config::FILE_NAME),
    };
    let why = format!("the rendezvous address and the agent-config's hosts, as {reason}");
    Some(gap::AGENT_CONFIG.because(why))
}
