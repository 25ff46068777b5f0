//! The firewalls in a set of GCP exports, and how `trace` follows a connection through them alone.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::{Direction, GcpExport, GcpInputs, View, Vpc, path, stages};
use crate::diagnostic::prose;
use crate::firewall::Verdict;
use crate::flows::{
    Connection, FirewallAtStage, Firewalls, Stage, Step, TraceRequest, deciding_step,
};
use crate::net::Addresses;

#[derive(Debug, Clone)]
pub struct GcpFirewalls {
    vpcs: Vec<Arc<Vpc>>,
    /// An export shows a network's firewall policies, and not only its VPC rules.
    shows_policies: bool,
}

impl GcpFirewalls {
    /// The firewalls of the cluster's own network.
    pub fn of_cluster(inputs: &GcpInputs) -> Self {
        Self {
            vpcs: Vec::from_iter(inputs.vpc.clone()),
            shows_policies: shows_policies(&inputs.exports),
        }
    }

    /// The firewalls of every network that `exports` hold rules for.
    pub fn of_exports(exports: &[Arc<GcpExport>]) -> Result<Self> {
        let vpcs = Vpc::all_in(exports)?.into_iter().map(Arc::new).collect();
        Ok(Self {
            vpcs,
            shows_policies: shows_policies(exports),
        })
    }
}

fn shows_policies(exports: &[Arc<GcpExport>]) -> bool {
    exports
        .iter()
        .any(|export| export.view == Some(View::Effective))
}

impl Firewalls for GcpFirewalls {
    fn all(&self) -> Vec<FirewallAtStage<'_>> {
        let mut firewalls = Vec::new();
        for vpc in &self.vpcs {
            for direction in Direction::ALL {
                firewalls.push(FirewallAtStage {
                    stage: stages::of(direction),
                    firewall: vpc.firewall(direction),
                });
            }
        }
        firewalls
    }

    fn unread_rules(&self) -> Vec<Vec<String>> {
        self.vpcs.iter().map(|vpc| vpc.unread.clone()).collect()
    }

    fn understands(&self, request: &TraceRequest) -> bool {
        request.describes_vm()
    }

    /// With no cluster to choose one of the networks, all of them must give the same verdict.
    fn trace(&self, request: &TraceRequest, mut connection: Connection) -> Result<Vec<Step>> {
        if self.vpcs.is_empty() {
            bail!("no GCP firewall rules were read");
        }
        path::leave_googles_ranges(&mut connection.to);
        let names = prose::and(self.vpcs.iter().map(|vpc| &vpc.id));

        let is_chosen = |vpc: &&Arc<Vpc>| {
            request
                .network
                .as_ref()
                .is_none_or(|name| *name == vpc.id.name)
        };
        let mut paths = self
            .vpcs
            .iter()
            .filter(is_chosen)
            .map(|vpc| through_vpc(vpc, &connection));
        let Some(first) = paths.next() else {
            bail!("the exports hold rules only for {names}");
        };
        if paths.all(|other| verdict_of(&other) == verdict_of(&first)) {
            return Ok(first);
        }
        let why = format!("the networks {names} disagree; choose one with --network");
        Ok(first
            .iter()
            .map(|step| Step::with_reason(step.stage, Verdict::Unknown, &why))
            .collect())
    }

    fn trace_caveats(&self, steps: &[&Step]) -> Result<Vec<String>> {
        if steps.is_empty() {
            bail!(
                "neither end is a VM, so no firewall rule applies; name a role, or give \
                 --from-tags or --to-tags, which may be empty"
            );
        }
        let met_egress_rules = met_rules_at(steps, &stages::EGRESS);
        let met_ingress_rules = met_rules_at(steps, &stages::INGRESS);

        let mut caveats = Vec::new();
        if (met_egress_rules || met_ingress_rules) && !self.shows_policies {
            caveats.push("firewall policies were not seen, and one may override this".to_owned());
        }
        if met_egress_rules && !met_ingress_rules && leads_to_private_address(steps) {
            let caveat = "ingress at the receiver; if it is a VM of this network, name its role \
                          or give --to-tags";
            caveats.push(caveat.to_owned());
        }
        Ok(caveats)
    }
}

fn through_vpc(vpc: &Vpc, connection: &Connection) -> Vec<Step> {
    let senders = connection.from.vm.as_slice();
    let receivers = connection.to.vm.as_slice();
    let egress = vpc.firewall(Direction::Egress);
    let ingress = vpc.firewall(Direction::Ingress);
    let mut steps = path::leaving(Some(egress), connection, senders);
    steps.extend(path::arriving(
        Some(ingress),
        connection,
        senders,
        receivers,
    ));
    steps
}

fn verdict_of(steps: &[Step]) -> Option<Verdict> {
    deciding_step(steps).map(|step| step.verdict)
}

fn met_rules_at(steps: &[&Step], stage: &Stage) -> bool {
    steps
        .iter()
        .any(|step| step.is_at(stage) && step.evaluation.is_some())
}

fn leads_to_private_address(steps: &[&Step]) -> bool {
    let mut evaluations = steps.iter().filter_map(|step| step.evaluation.as_ref());
    evaluations.any(|evaluation| Addresses::private().covers(&evaluation.query.packets.destination))
}
