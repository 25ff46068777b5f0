//! Decides which verdicts depend on a value that is not known: one that a template decides, or one
//! of the wrong type. The model holds a default in its place, and a verdict on that would mislead.

use std::borrow::Cow;

use super::{Flow, FlowPath, FlowResults, Peer};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Gap, gap};
use crate::platform;
use crate::source::{Location, key_path};

/// Some settings of an install-config, and the flows that are uncertain if one is not known.
pub struct FlowSettings {
    pub affects: UncertainFlows,
    /// Each setting's keys from the top of the file, with no positions in lists.
    pub paths: &'static [&'static str],
}

/// Each platform adds the settings in its own blocks to these.
const SHARED_SETTINGS: &[FlowSettings] = &[
    // These say where the nodes are, and who can reach them.
    FlowSettings {
        affects: UncertainFlows::AllAndPlatformChecks,
        paths: &[
            "networking.machineNetwork",
            "networking.machineCIDR",
            "publish",
            "operatorPublishingStrategy",
        ],
    },
    // These say which machines there are, and which ports they use.
    FlowSettings {
        affects: UncertainFlows::All,
        paths: &[
            "controlPlane.name",
            "controlPlane.replicas",
            "compute.name",
            "compute.replicas",
            "arbiter.replicas",
            "networking.networkType",
            "networking.type",
        ],
    },
    // These say which hosts the nodes call, and whether they do so through a proxy.
    FlowSettings {
        affects: UncertainFlows::ToExternalHosts,
        paths: &["proxy", "imageContentSources", "imageDigestSources"],
    },
];

/// What depends on the values that are not known. Each includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum UncertainFlows {
    None,
    ToExternalHosts,
    All,
    /// All flows, and the checks of how the cluster is set up in its network.
    AllAndPlatformChecks,
}

impl UncertainFlows {
    pub fn of(cluster: &Ocp4Cluster) -> Self {
        Self::because_of(cluster, cluster.config.unread())
    }

    fn because_of<'a>(cluster: &Ocp4Cluster, unread: impl Iterator<Item = &'a Location>) -> Self {
        let platform = platform::of_cluster(cluster);
        let has_network = platform.is_some_and(|platform| platform.has_rules_to_supply(cluster));
        // Without a network or a server of the site, no flow has a verdict.
        if !has_network && cluster.servers.is_empty() {
            return Self::None;
        }
        Self::depending_on(cluster, unread)
    }

    /// Which flows are themselves in doubt, whether or not any of them has a verdict.
    pub fn in_list_of(cluster: &Ocp4Cluster) -> Self {
        Self::depending_on(cluster, cluster.config.unread())
    }

    fn depending_on<'a>(cluster: &Ocp4Cluster, unread: impl Iterator<Item = &'a Location>) -> Self {
        let platform = platform::of_cluster(cluster);
        let of_platform = platform.map(|platform| platform.flow_settings());
        let mut uncertain = Self::None;
        for at in unread {
            for settings in SHARED_SETTINGS
                .iter()
                .chain(of_platform.unwrap_or_default())
            {
                if settings.paths.iter().any(|path| overlaps(&at.path, path)) {
                    uncertain = uncertain.max(settings.affects);
                }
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
            Self::All | Self::AllAndPlatformChecks => None,
        }
    }

    pub fn includes(self, flow: &Flow) -> bool {
        match self {
            Self::None => false,
            Self::ToExternalHosts => matches!(flow.to, Peer::Host(_)),
            Self::All | Self::AllAndPlatformChecks => true,
        }
    }

    pub fn gap(self, cluster: &Ocp4Cluster) -> Option<Gap> {
        let what = match self {
            Self::None => return None,
            Self::ToExternalHosts => "the flows to external hosts",
            Self::All => "the flows",
            Self::AllAndPlatformChecks => "the flows and the cloud's own settings",
        };
        if Self::because_of(cluster, cluster.config.unknown.unusable()) < self {
            let why = format!("{what}, which depend on a value that could not be read");
            return Some(gap::UNREAD_VALUES.because(why));
        }
        let why = format!("{what}, which depend on a value that is not known yet");
        Some(gap::PLACEHOLDER.because(why))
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

/// Whether the unread value is the setting, lies inside it, or is a block that would hold it.
fn overlaps(unread_path: &str, setting_path: &str) -> bool {
    let mut key_pairs = key_path::keys(unread_path).zip(key_path::keys(setting_path));
    // The installer ignores the case of a key.
    key_pairs.all(|(unread, setting)| unread.eq_ignore_ascii_case(setting))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::given;

    fn uncertain_with(yaml: &str) -> UncertainFlows {
        UncertainFlows::of(&given(yaml).cluster())
    }

    #[test]
    fn a_setting_counts_whether_it_or_a_block_around_it_is_a_placeholder() {
        for networking in [
            "{machineNetwork: [{cidr: <cidr>}]}",
            "{MachineNetwork: <list>}",
            "<block>",
        ] {
            let yaml = format!("platform: {{gcp: {{}}}}\nnetworking: {networking}");
            assert_eq!(uncertain_with(&yaml), UncertainFlows::AllAndPlatformChecks);
        }
    }

    #[test]
    fn a_tag_that_is_named_like_a_setting_does_not_count() {
        for key in ["region", "platform", "proxy", "publish"] {
            let yaml = format!("platform: {{azure: {{userTags: {{{key}: <value>}}}}}}");
            assert_eq!(uncertain_with(&yaml), UncertainFlows::None, "{key}");
        }
    }

    #[test]
    fn the_base_domain_counts_only_where_rules_match_host_names() {
        let on_azure = uncertain_with("platform: {azure: {}}\nbaseDomain: <domain>");
        let on_gcp = uncertain_with("platform: {gcp: {}}\nbaseDomain: <domain>");

        assert_eq!(on_azure, UncertainFlows::ToExternalHosts);
        assert_eq!(on_gcp, UncertainFlows::None);
    }
}
