//! Follows one flow through whatever was supplied of its cluster's cloud.

use super::connection::{Connection, KnownAddresses};
use super::{Flow, Peer, Route, Stage, Step};
use crate::firewall::Verdict;
use crate::platform::azure::path as azure;
use crate::platform::gcp::path as gcp;
use crate::project::Clouds;

#[derive(Debug, Default)]
pub struct FlowPath {
    /// For a proxied flow, those of the connection to the proxy, which is a flow of its own too.
    pub approach: Vec<Step>,
    pub steps: Vec<Step>,
}

impl FlowPath {
    /// `amend` adds what the caller knows of the sender and, if its flag is set, of the final receiver.
    pub(super) fn of(
        cluster: &crate::cluster::ocp4::Ocp4Cluster,
        clouds: &Clouds,
        flow: &Flow,
        amend: impl Fn(&mut Connection, Ends),
    ) -> Self {
        let platform = &cluster.config.platform;
        let (on_gcp, on_azure) = (
            clouds.gcp.as_ref().zip(platform.gcp()),
            clouds.azure.as_ref().zip(platform.azure()),
        );
        let subnets = on_gcp
            .map(|(deployment, _)| &deployment.subnets)
            .or(on_azure.map(|(deployment, _)| &deployment.subnets));
        let (Some(subnets), Some(hop)) = (subnets, flow.first_hop()) else {
            return Self::default();
        };
        let connect = |flow: &Flow, ends| {
            let mut connection = Connection::of(
                flow,
                KnownAddresses {
                    site: cluster.site(),
                    cluster: Some((cluster, subnets)),
                },
            );
            amend(&mut connection, ends);
            connection
        };
        let first = connect(
            &hop,
            if flow.route == Route::Direct {
                Ends::Both
            } else {
                Ends::Sender
            },
        );
        let steps = match (on_gcp, on_azure) {
            (Some((deployment, gcp)), _) => gcp::through_cluster(cluster, gcp, deployment, first),
            (_, Some((deployment, azure))) => {
                azure::through_cluster(cluster, azure, deployment, first)
            }
            _ => Vec::new(),
        };
        if flow.route == Route::Direct {
            return Self {
                approach: Vec::new(),
                steps,
            };
        }
        let onward = on_azure
            .zip(flow.proxy.as_ref())
            .map(|((deployment, _), proxy)| {
                let onward = connect(
                    &Flow {
                        from: Peer::Host(proxy.host.clone()),
                        ..flow.clone()
                    },
                    Ends::Receiver,
                );
                azure::from_proxy(cluster, deployment, &onward)
            });
        Self {
            approach: steps,
            steps: onward.unwrap_or_default(),
        }
    }

    /// The step that settles the verdict. An approach that nothing was supplied for does not hide what was judged.
    pub fn deciding(&self) -> Option<&Step> {
        match (deciding(&self.approach), deciding(&self.steps)) {
            (Some(first), Some(onward))
                if first.verdict == Verdict::Unchecked || first.verdict <= onward.verdict =>
            {
                Some(onward)
            }
            (first, onward) => first.or(onward),
        }
    }

    pub fn verdict(&self) -> Verdict {
        self.deciding()
            .map_or(Verdict::Unchecked, |step| step.verdict)
    }
}

/// Which ends of a flow one of its connections has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ends {
    Both,
    Sender,
    Receiver,
}

/// The first of the worst steps, or for what is allowed, the last that a rule allowed.
pub(super) fn deciding(steps: &[Step]) -> Option<&Step> {
    let worst = steps.iter().map(|step| step.verdict).max()?;
    let is_filter = |step: &Step| !matches!(step.stage, Stage::GcpRoute | Stage::AzureRoute);
    let by_rule = steps
        .iter()
        .rfind(|step| worst == Verdict::Allow && step.rule.is_some() && is_filter(step));
    by_rule.or_else(|| steps.iter().find(|step| step.verdict == worst))
}
