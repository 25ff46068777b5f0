//! Every flow of a cluster, with its way.

use std::sync::Arc;

use anyhow::Result;

use super::path::{self, FlowPath};
use super::{Flow, Need, Stage, Step};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::firewall::{Rule, Verdict};
use crate::platform::azure::EffectivePolicy;
use crate::platform::gcp::generated_manifests::MachineKind;
use crate::platform::gcp::{CLUSTER_API, GcpNetwork};
use crate::project::{Clouds, Cluster};

#[derive(Debug)]
pub struct FlowResult {
    pub flow: Flow,
    pub way: FlowPath,
}

pub struct FlowResults<'a> {
    pub subject: &'a Cluster,
    pub flows: Vec<FlowResult>,
    /// Where the release was assumed and older ones differ: the last of those, and the flows on it.
    pub older: Option<(Release, Vec<FlowResult>)>,
}

impl FlowResult {
    pub fn unchecked(flow: Flow) -> Self {
        Self {
            flow,
            way: FlowPath::default(),
        }
    }

    /// The steps that findings speak of: none for an optional flow, and none that another flow has too.
    pub fn steps(&self) -> &[Step] {
        if self.flow.need == Need::Optional {
            &[]
        } else {
            &self.way.steps
        }
    }

    /// The worst of those.
    pub fn deciding(&self) -> Option<&Step> {
        path::deciding(self.steps())
    }

    pub fn is(&self, verdict: Verdict) -> bool {
        self.deciding().is_some_and(|step| step.verdict == verdict)
    }

    pub fn is_blocked_in(&self, others: &[Self]) -> bool {
        others
            .iter()
            .any(|other| other.flow.key() == self.flow.key() && other.is(Verdict::Deny))
    }
}

impl<'a> FlowResults<'a> {
    pub fn of(subject: &'a Cluster) -> Result<Self> {
        let cluster = &subject.cluster;
        let flows = judge(cluster, cluster.release(), &subject.clouds)?;
        let older = subject
            .clouds
            .gcp
            .as_ref()
            .zip(cluster.config.platform.gcp())
            .filter(|(deployment, gcp)| {
                let is_recent = !gcp.firewall_management.is_empty()
                    || gcp.endpoint.is_some()
                    || deployment
                        .supplied
                        .machines
                        .iter()
                        .any(|machine| machine.kind == MachineKind::GcpMachine);
                cluster.target.named().is_none() && deployment.supplied.vpc.is_some() && !is_recent
            });
        let older = older.map(|(deployment, gcp)| {
            let release = Release(CLUSTER_API.0, CLUSTER_API.1 - 1);
            let gcp = Some(GcpNetwork::new(
                cluster,
                gcp,
                release,
                deployment.supplied.clone(),
            ));
            anyhow::Ok((
                release,
                judge(cluster, release, &Clouds { gcp, azure: None })?,
            ))
        });
        Ok(Self {
            subject,
            flows,
            older: older.transpose()?,
        })
    }

    pub fn cluster(&self) -> &'a Ocp4Cluster {
        &self.subject.cluster
    }

    pub fn blocked(&self) -> impl Iterator<Item = &FlowResult> {
        self.flows.iter().filter(|result| result.is(Verdict::Deny))
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> + Clone {
        self.flows.iter().flat_map(FlowResult::steps)
    }

    /// Whether `rule` names one of the cluster's tags, or would match a flow that matters.
    pub fn bears(&self, stage: Stage, rule: &Rule) -> bool {
        self.steps()
            .filter(|step| step.stage == stage)
            .filter_map(|step| step.evaluation.as_ref())
            .any(|evaluation| {
                let packets = &evaluation.query.packets;
                rule.may_match(packets)
                    || rule
                        .must
                        .iter()
                        .any(|own| !own.target.is_all() && own.target.intersects(&packets.target))
            })
    }

    /// Whether any flow meets these rules.
    pub fn intersects(&self, book: &EffectivePolicy) -> bool {
        self.steps()
            .filter_map(|step| step.evaluation.as_ref())
            .any(|evaluation| Arc::ptr_eq(&evaluation.firewall, &book.firewall))
    }

    pub fn is_checked(&self) -> bool {
        self.flows
            .iter()
            .any(|result| result.way.verdict() != Verdict::Unchecked)
    }
}

fn judge(cluster: &Ocp4Cluster, release: Release, clouds: &Clouds) -> Result<Vec<FlowResult>> {
    let result = |flow: Flow| FlowResult {
        way: FlowPath::of(cluster, clouds, &flow, |_, _| ()),
        flow,
    };
    Ok(super::required(cluster, release)?
        .into_iter()
        .map(result)
        .collect())
}
