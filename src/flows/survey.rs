//! Every flow of a cluster, followed through whatever was supplied of its cloud.

use anyhow::Result;

use super::connection::{Connection, Map};
use super::{Flow, Need, Route, Stage, Step, gcp, step};
use crate::cluster::Cluster;
use crate::firewall::{Rule, Verdict};
use crate::gcp::{CLUSTER_API, Deployment};
use crate::objects::MachineKind;
use crate::release::Release;
use crate::workspace::Subject;

#[derive(Debug)]
pub struct Judged {
    pub flow: Flow,
    /// For a proxied flow, those of its way to the proxy.
    pub steps: Vec<Step>,
}

pub struct Survey<'a> {
    pub subject: &'a Subject,
    pub flows: Vec<Judged>,
    /// Where the release was assumed and older ones differ: the last of those, and the flows on it.
    pub older: Option<(Release, Vec<Judged>)>,
}

impl Judged {
    pub fn verdict(&self) -> Verdict {
        step::verdict(&self.steps)
    }

    pub fn deciding(&self) -> Option<&Step> {
        step::deciding(&self.steps)
    }

    /// Whether its verdict is worth a word. A proxied flow's way to the proxy is a flow of its own.
    pub fn matters(&self) -> bool {
        self.flow.need != Need::Optional
            && (self.flow.route == Route::Direct || self.steps.iter().all(|step| step.trial.is_none()))
    }

    pub fn is_blocked(&self) -> bool {
        self.matters() && self.verdict() == Verdict::Deny
    }

    pub fn is_blocked_in(&self, others: &[Self]) -> bool {
        others.iter().any(|other| other.flow.key() == self.flow.key() && other.is_blocked())
    }
}

impl<'a> Survey<'a> {
    pub fn of(subject: &'a Subject) -> Result<Self> {
        let cluster = &subject.cluster;
        let flows = judge(cluster, cluster.release(), subject.gcp.as_ref())?;
        let older = subject.gcp.as_ref().zip(cluster.config.platform.gcp()).filter(|(deployment, gcp)| {
            let is_recent = !gcp.firewall_management.is_empty()
                || gcp.endpoint.is_some()
                || deployment.supplied.machines.iter().any(|machine| machine.kind == MachineKind::GcpMachine);
            cluster.target.named().is_none() && deployment.supplied.vpc.is_some() && !is_recent
        });
        let older = older.map(|(deployment, gcp)| {
            let release = Release(CLUSTER_API.0, CLUSTER_API.1 - 1);
            let deployment = Deployment::new(cluster, gcp, release, deployment.supplied.clone());
            anyhow::Ok((release, judge(cluster, release, Some(&deployment))?))
        });
        Ok(Self { subject, flows, older: older.transpose()? })
    }

    pub fn cluster(&self) -> &'a Cluster {
        &self.subject.cluster
    }

    pub fn blocked(&self) -> impl Iterator<Item = &Judged> {
        self.flows.iter().filter(|judged| judged.is_blocked())
    }

    /// Whether `rule` names one of the cluster's tags, or would match a flow that matters.
    pub fn bears(&self, stage: Stage, rule: &Rule) -> bool {
        let steps = self.flows.iter().filter(|judged| judged.matters()).flat_map(|judged| &judged.steps);
        steps.filter(|step| step.stage == stage).filter_map(|step| step.trial.as_ref()).any(|trial| {
            let packets = &trial.query.packets;
            rule.may_match(packets)
                || rule.must.iter().any(|own| !own.target.is_all() && own.target.meets(&packets.target))
        })
    }

    pub fn is_checked(&self) -> bool {
        self.flows.iter().any(|judged| judged.verdict() != Verdict::Unchecked)
    }
}

fn judge(cluster: &Cluster, release: Release, deployment: Option<&Deployment>) -> Result<Vec<Judged>> {
    let judged = |flow: Flow| Judged { steps: follow(cluster, deployment, &flow, |_| ()), flow };
    Ok(super::required(cluster, release)?.into_iter().map(judged).collect())
}

/// `amend` adds what the caller knows of the two ends.
pub(super) fn follow(
    cluster: &Cluster,
    deployment: Option<&Deployment>,
    flow: &Flow,
    amend: impl Fn(&mut Connection),
) -> Vec<Step> {
    let Some((deployment, gcp)) = deployment.zip(cluster.config.platform.gcp()) else { return Vec::new() };
    let Some(hop) = flow.first_hop() else {
        return vec![Step::said(Stage::GcpEgress, Verdict::Unchecked, "the proxy's URL cannot be read")];
    };
    let mut connection =
        Connection::of(&hop, Map { site: cluster.site(), cluster: Some((cluster, &deployment.subnets)) });
    amend(&mut connection);
    gcp::through_cluster(cluster, gcp, deployment, connection)
}
