//! What is not checked because an agent-config is missing, or holds values that are not known.

use crate::checks::install_config::unknown_values;
use crate::cluster::agent_files::UnreadAgentConfig;
use crate::cluster::hosts;
use crate::cluster::method::Method;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Gap, gap, prose};
use crate::formats::agent_config::{self, AgentConfig};

pub fn of_agent_config(cluster: &Ocp4Cluster) -> Vec<Gap> {
    match &cluster.agent_config {
        Some(config) => of_unknown_values(config),
        None => Vec::from_iter(of_absent_file(cluster)),
    }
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
    if cluster.method() != Method::Agent || cluster.hub_objects.is_some() {
        return None;
    }
    let reason = match &cluster.unread_agent_config {
        // A malformed file has a gap of its own.
        Some(UnreadAgentConfig::Malformed(_)) => return None,
        Some(UnreadAgentConfig::Inaccessible(name)) => format!("{name} was not read"),
        // Bare metal's static hosts make the file unnecessary.
        None if hosts::rendezvous(cluster).is_some() => return None,
        None => format!("this install-config has no {}", agent_config::FILE_NAME),
    };
    let why = format!("the rendezvous address and the agent-config's hosts, as {reason}");
    Some(gap::AGENT_CONFIG.because(why))
}
