//! Decides which verdicts depend on a value that is not known: a template's placeholder, or a value
//! of the wrong type. The model holds a default in its place, and a verdict on that would mislead.

use std::borrow::Cow;

use super::{Flow, FlowPath, FlowResults, Peer};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Gap, gap};
use crate::platform::{self, Platform};

/// Some keys of an install-config, and the flows that are uncertain if one's value is not known.
pub struct FlowKeys {
    pub decide: UncertainFlows,
    pub keys: &'static [&'static str],
}

/// Each platform adds the keys of its own blocks to these.
const SHARED_KEYS: &[FlowKeys] = &[
    // These say where the nodes are, and who can reach them.
    FlowKeys {
        decide: UncertainFlows::AllAndNetwork,
        keys: &[
            "machineNetwork",
            "machineCIDR",
            "publish",
            "operatorPublishingStrategy",
        ],
    },
    // These say which machines there are, and which ports they use.
    FlowKeys {
        decide: UncertainFlows::All,
        keys: &["replicas", "networkType"],
    },
    // These say which hosts the nodes call, and whether they do so through a proxy.
    FlowKeys {
        decide: UncertainFlows::ToExternalHosts,
        keys: &["proxy", "imageContentSources", "imageDigestSources"],
    },
];

/// A placeholder for one of these whole blocks may stand for any key inside it.
const BLOCKS: &[&str] = &[
    "networking",
    "platform",
    "controlPlane",
    "compute",
    "defaultMachinePlatform",
];

/// What depends on the values that are not known. Each includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum UncertainFlows {
    None,
    ToExternalHosts,
    All,
    /// All flows, and the checks of how the cluster is set up in its network.
    AllAndNetwork,
}

impl UncertainFlows {
    pub fn of(cluster: &Ocp4Cluster) -> Self {
        // Only the flows on a modelled platform have verdicts.
        let Some(platform) = platform::of_cluster(cluster) else {
            return Self::None;
        };
        let unread = cluster.config.unread();
        let uncertain = unread.map(|at| Self::at_path(&at.path, platform));
        uncertain.max().unwrap_or(Self::None)
    }

    fn at_path(path: &str, platform: &dyn Platform) -> Self {
        let keys = keys_of(path);
        if is_whole_block(&keys) {
            return Self::AllAndNetwork;
        }
        // A pool's name says which role its machines have.
        if matches!(keys.as_slice(), ["compute" | "controlPlane", "name"]) {
            return Self::All;
        }
        // The nodes call the cluster's own routes by name.
        let is_cluster_domain = is_one_of(path, &["metadata", "metadata.name", "baseDomain"]);
        if is_cluster_domain && platform.matches_host_names() {
            return Self::ToExternalHosts;
        }

        let mut uncertain = Self::None;
        for group in SHARED_KEYS.iter().chain(platform.flow_keys()) {
            if keys.iter().any(|key| is_one_of(key, group.keys)) {
                uncertain = uncertain.max(group.decide);
            }
        }
        uncertain
    }

    /// The verdicts that hold whatever the unknown values are, or `None` if there are none.
    pub fn certain_part_of<'r, 'a>(
        self,
        results: &'r FlowResults<'a>,
    ) -> Option<Cow<'r, FlowResults<'a>>> {
        match self {
            Self::None => Some(Cow::Borrowed(results)),
            Self::ToExternalHosts => Some(Cow::Owned(results.clone().without_uncertain_verdicts())),
            Self::All | Self::AllAndNetwork => None,
        }
    }

    fn includes(self, flow: &Flow) -> bool {
        match self {
            Self::None => false,
            Self::ToExternalHosts => matches!(flow.to, Peer::Host(_)),
            Self::All | Self::AllAndNetwork => true,
        }
    }

    pub fn gap(self, cluster: &Ocp4Cluster) -> Option<Gap> {
        let what = match self {
            Self::None => return None,
            Self::ToExternalHosts => "the flows to external hosts",
            Self::All => "the flows",
            Self::AllAndNetwork => "the flows and the cloud's own settings",
        };
        if cluster.config.placeholders.is_empty() {
            let why = format!("{what}, which depend on a value that could not be read");
            return Some(gap::UNREAD_VALUES.because(why));
        }
        Some(gap::PLACEHOLDER.because(format!("{what}, which depend on a placeholder")))
    }
}

impl FlowResults<'_> {
    /// Leaves each flow unchecked whose verdict depends on a value that is not known.
    pub fn without_uncertain_verdicts(mut self) -> Self {
        let uncertain = UncertainFlows::of(self.cluster);
        let on_older_release = self.older.iter_mut().flat_map(|older| &mut older.flows);
        for result in self.flows.iter_mut().chain(on_older_release) {
            if uncertain.includes(&result.flow) {
                result.path = FlowPath::default();
            }
        }
        self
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
