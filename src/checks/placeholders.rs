//! Decides which verdicts a template's placeholders could change.
//!
//! A finding at the placeholder's own key is dropped in `unread.rs`. The flows need more, because
//! a verdict can depend on a setting that its finding does not point at.

use std::borrow::Cow;

use super::FindingsAndGaps;
use super::install_config::reading::PLACEHOLDER;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::prose::quote;
use crate::diagnostic::{Gap, gap};
use crate::flows::FlowResults;
use crate::platform;

/// These say where the nodes are, and which rules they meet.
const NETWORK_KEYS: &[&str] = &[
    "machineNetwork",
    "machineCIDR",
    "publish",
    "operatorPublishingStrategy",
    "network",
    "networkProjectID",
    "networkResourceGroupName",
    "virtualNetwork",
    "controlPlaneSubnet",
    "computeSubnet",
    "subnets",
    "outboundType",
    "tags",
];

/// These say which machines there are, which ports they use, and who creates their rules.
const ALL_FLOWS_KEYS: &[&str] = &[
    "replicas",
    "networkType",
    "projectID",
    "region",
    "serviceAccount",
    "firewallRulesManagement",
    "createFirewallRules",
];

/// These say which hosts the nodes call, and whether they do so through a proxy.
const EXTERNAL_HOSTS_KEYS: &[&str] = &[
    "proxy",
    "imageContentSources",
    "imageDigestSources",
    "cloudName",
    "armEndpoint",
    "endpoint",
];

/// A placeholder for one of these whole blocks may stand for any of the keys above.
const BLOCKS: &[&str] = &[
    "networking",
    "platform",
    "controlPlane",
    "compute",
    "defaultMachinePlatform",
];

/// Each includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum HiddenByPlaceholders {
    Nothing,
    FlowsToExternalHosts,
    AllFlows,
    /// The flows, and the checks of how the cluster is set up in its network.
    Network,
}

impl HiddenByPlaceholders {
    pub fn in_config_of(cluster: &Ocp4Cluster) -> Self {
        let placeholders = cluster.config.placeholders.iter();
        let hidden = placeholders.map(|at| Self::at_path(&at.path, cluster));
        hidden.max().unwrap_or(Self::Nothing)
    }

    fn at_path(path: &str, cluster: &Ocp4Cluster) -> Self {
        let keys = keys_of(path);
        let has_any = |names: &[&str]| keys.iter().any(|key| is_one_of(key, names));

        if has_any(NETWORK_KEYS) || is_whole_block(&keys) {
            return Self::Network;
        }
        // A pool's name says which role its machines have.
        let is_pool_name = matches!(keys.as_slice(), ["compute" | "controlPlane", "name"]);
        if has_any(ALL_FLOWS_KEYS) || is_pool_name {
            return Self::AllFlows;
        }
        // The nodes call the cluster's own routes by name.
        let is_cluster_domain = is_one_of(path, &["metadata", "metadata.name", "baseDomain"]);
        let rules_match_names =
            platform::of_cluster(cluster).is_some_and(|platform| platform.matches_host_names());
        if has_any(EXTERNAL_HOSTS_KEYS) || (is_cluster_domain && rules_match_names) {
            return Self::FlowsToExternalHosts;
        }
        Self::Nothing
    }

    /// The verdicts that hold whatever the placeholders stand for.
    pub fn certain_part_of<'r, 'a>(
        self,
        results: &'r FlowResults<'a>,
    ) -> Option<Cow<'r, FlowResults<'a>>> {
        match self {
            Self::Nothing => Some(Cow::Borrowed(results)),
            Self::FlowsToExternalHosts => Some(Cow::Owned(results.without_external_hosts())),
            Self::AllFlows | Self::Network => None,
        }
    }

    pub fn gap(self) -> Option<Gap> {
        let what = match self {
            Self::Nothing => return None,
            Self::FlowsToExternalHosts => "the flows to external hosts",
            Self::AllFlows => "the flows",
            Self::Network => "the flows and the cloud's own settings",
        };
        Some(gap::PLACEHOLDER.because(format!("{what}, which depend on a placeholder")))
    }
}

/// Returns `compute` and `name` for `compute[0].name`.
fn keys_of(path: &str) -> Vec<&str> {
    let segments = path.split('.');
    segments
        .map(|segment| segment.split('[').next().unwrap_or(segment))
        .collect()
}

/// The installer ignores the case of a key.
fn is_one_of(key: &str, names: &[&str]) -> bool {
    names.iter().any(|name| key.eq_ignore_ascii_case(name))
}

fn is_whole_block(keys: &[&str]) -> bool {
    match keys {
        [.., "platform", _] => true,
        [.., last] => is_one_of(last, BLOCKS),
        [] => false,
    }
}

/// With `--templates` a placeholder is no error, and its value is listed as not checked instead.
pub fn allow(report: &mut FindingsAndGaps, cluster: &Ocp4Cluster) {
    report
        .findings
        .retain(|finding| finding.rule != PLACEHOLDER);
    for at in &cluster.config.placeholders {
        let why = format!("{} is a placeholder, at {at}", quote(&at.path));
        report.not_checked.push(gap::PLACEHOLDER.because(why));
    }
}
