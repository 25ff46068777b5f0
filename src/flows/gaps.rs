//! What the catalogue cannot list, and what the verdicts on the flows leave open.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{FlowResult, FlowResults, Need, UncertainFlows};
use crate::cluster::method::Method;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Gap, gap, prose};
use crate::firewall::Verdict;
use crate::formats::install_config::Plugin;
use crate::formats::snapshot::Snapshot;

impl FlowResults<'_> {
    /// What `check` lists about the flows. It reports the snapshots and the unread values itself.
    pub fn gaps(&self) -> Vec<Gap> {
        let mut gaps = Vec::new();
        for network in self.networks {
            gaps.extend(network.gaps(self));
        }
        gaps.extend(unknown_flow_gaps(&self.flows));
        if self.is_checked() {
            let of_catalogue = catalogue_gaps(self.cluster).into_iter();
            gaps.extend(of_catalogue.filter(|gap| *gap.kind != gap::UNREAD_VALUES));
        }
        gaps
    }

    /// Everything that qualifies the verdicts, for the commands that show only the flows.
    pub fn caveats(&self) -> Vec<Gap> {
        let mut gaps = self.gaps();
        if !self.networks.is_empty() || !self.cluster.servers.is_empty() {
            gaps.extend(UncertainFlows::of(self.cluster).gap(self.cluster));
        }
        gaps.extend(snapshot_gaps(self.snapshots));
        for gap in catalogue_gaps(self.cluster) {
            if !gaps.contains(&gap) {
                gaps.push(gap);
            }
        }
        gaps
    }
}

/// One gap for each reason why the verdict on a required or degraded flow is `unknown`.
pub fn unknown_flow_gaps(flows: &[FlowResult]) -> Vec<Gap> {
    let mut flows_by_reason = BTreeMap::<&str, BTreeSet<String>>::new();
    for result in flows {
        if result.flow.need == Need::Optional {
            continue;
        }
        for step in result.deciding().into_iter().chain(&result.path.at_site) {
            if step.verdict == Verdict::Unknown {
                let reason = step.why.as_deref().unwrap_or_default();
                flows_by_reason
                    .entry(reason)
                    .or_default()
                    .insert(result.flow.label());
            }
        }
    }
    flows_by_reason
        .into_iter()
        .map(|(reason, flows)| {
            gap::UNKNOWN_FLOW.because(format!("{}: {reason}", prose::and(flows)))
        })
        .collect()
}

/// The flows that the catalogue cannot list for this cluster.
pub fn catalogue_gaps(cluster: &Ocp4Cluster) -> Vec<Gap> {
    let config = &cluster.config;
    let mut gaps = Vec::new();
    if let Plugin::Other(name) = &*config.networking.plugin
        && !name.eq_ignore_ascii_case("Calico")
    {
        let why = format!(
            "the ports of the network plugin {} are not known",
            prose::quote(name)
        );
        gaps.push(gap::NETWORK_PLUGIN.because(why));
    }
    if config.unread().next().is_some() {
        let why = "some values of the install-config could not be read; run `shiftcheck check`";
        gaps.push(gap::UNREAD_VALUES.because(why));
    }
    if cluster.method() == Method::Assisted && cluster.site().endpoints.is_empty() {
        let why = "the hosts also call the hub, whose names are not in these files; list them \
                   under `site.endpoints` in shiftcheck.yaml";
        gaps.push(gap::UNKNOWN_FLOW.because(why));
    }
    if config.platform.has_unlisted_api_hosts() {
        let why = "this cloud's API hosts are not all known; list them under `site.endpoints` in \
                   shiftcheck.yaml";
        gaps.push(gap::CLOUD_ENDPOINTS.because(why));
    }
    gaps
}

/// The parts that the cloud's API did not return when the snapshots were taken.
pub fn snapshot_gaps(snapshots: &[Arc<Snapshot>]) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for snapshot in snapshots {
        for missing in &snapshot.missing {
            let why = format!("{} is incomplete: {}", snapshot.at.file.name, missing.why);
            gaps.push(gap::SNAPSHOT.because(why));
        }
    }
    gaps
}
