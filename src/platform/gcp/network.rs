//! A cluster in its network: its VMs, and the firewalls that they will meet.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use ipnet::IpNet;

use super::exports::vpc_rule::Direction;
use super::firewalls::GcpFirewalls;
use super::generated_manifests::MachineKind;
use super::installer::{self, CLUSTER_API, Owner};
use super::vpc::Vpc;
use super::{GcpInputs, GcpPlatform, gaps, path, proposal, user_tags};
use crate::cluster::ocp4::{Ocp4Cluster, Subnets};
use crate::cluster::release::Release;
use crate::cluster::role::Role;
use crate::diagnostic::Gap;
use crate::firewall::{Firewall, Rule, Verdict};
use crate::flows::proposal::{Proposal, Taken};
use crate::flows::{
    Connection, FirewallAtStage, Firewalls, FlowResults, Network, OlderNetwork, Step, Vm,
    find_network,
};
use crate::net::Addresses;
use crate::source::Location;

#[derive(Debug, Clone)]
pub struct GcpNetwork {
    pub supplied: GcpInputs,
    pub subnets: Subnets,
    /// Each distinct kind of VM of a role.
    vms: BTreeMap<Role, Vec<Vm>>,
    /// Ingress and egress, with the rules that the install itself adds.
    firewalls: Option<[Arc<Firewall>; 2]>,
    pub routes: Option<Arc<Firewall>>,
    /// The rules as they were exported, without those that the install adds.
    exported: GcpFirewalls,
}

/// A cluster on GCP, with all that its checks look at.
#[derive(Clone, Copy)]
pub struct OnGcp<'a> {
    pub results: &'a FlowResults<'a>,
    pub cluster: &'a Ocp4Cluster,
    /// The `platform.gcp` block.
    pub gcp: &'a GcpPlatform,
    pub deployment: &'a GcpNetwork,
}

impl<'a> OnGcp<'a> {
    /// Returns `None` for a cluster on another platform.
    pub fn of(results: &'a FlowResults<'a>) -> Option<Self> {
        Some(Self {
            results,
            cluster: results.cluster,
            gcp: results.cluster.config.platform.gcp()?,
            deployment: find_network(results.networks)?,
        })
    }
}

impl Network for GcpNetwork {
    fn subnets(&self) -> &Subnets {
        &self.subnets
    }

    fn knows_node_subnet(&self, cluster: &Ocp4Cluster) -> bool {
        let gcp = cluster.config.platform.gcp();
        gcp.is_some_and(|gcp| self.supplied.subnet(gcp, Role::Compute).is_some())
    }

    fn internet(&self) -> Addresses {
        super::internet()
    }

    fn follow(&self, cluster: &Ocp4Cluster, connection: Connection) -> Vec<Step> {
        match cluster.config.platform.gcp() {
            Some(gcp) => path::through_cluster(cluster, gcp, self, connection),
            None => Vec::new(),
        }
    }

    /// Up to 4.16 the bootstrap VM gets other tags, and the API is probed on another port.
    fn on_older_release(&self, cluster: &Ocp4Cluster) -> Option<OlderNetwork> {
        let gcp = cluster.config.platform.gcp()?;
        let uses_recent_fields = !gcp.firewall_management.is_empty() || gcp.endpoint.is_some();
        let has_recent_manifests = self
            .supplied
            .machines
            .iter()
            .any(|machine| machine.kind == MachineKind::GcpMachine);
        let may_be_older =
            cluster.target.named().is_none() && !uses_recent_fields && !has_recent_manifests;
        if !may_be_older || self.supplied.vpc.is_none() {
            return None;
        }
        let release = Release(CLUSTER_API.0, CLUSTER_API.1 - 1);
        let network = Box::new(Self::new(cluster, gcp, release, self.supplied.clone()));
        Some(OlderNetwork { release, network })
    }

    fn firewalls(&self) -> &dyn Firewalls {
        &self.exported
    }

    fn rule_affects_cluster(
        &self,
        results: &FlowResults,
        firewall: &FirewallAtStage,
        rule: &Rule,
    ) -> bool {
        results.are_affected_by(firewall.stage, rule)
    }

    fn gaps(&self, results: &FlowResults) -> Vec<Gap> {
        OnGcp::of(results)
            .map(|on_gcp| gaps::of_cluster(&on_gcp))
            .unwrap_or_default()
    }

    fn deciding_setting(&self, cluster: &Ocp4Cluster, role: Role) -> Location {
        let Some(gcp) = cluster.config.platform.gcp() else {
            return cluster.config.platform.at.clone();
        };
        let tags = user_tags(cluster, gcp, role);
        if let Some(first) = tags.first() {
            return first.at.named(&tags.at.path);
        }
        gcp.network
            .given()
            .map_or(&gcp.at, |network| &network.at)
            .clone()
    }

    fn propose(
        &self,
        results: &FlowResults,
        taken: &mut Taken,
    ) -> Result<Option<Box<dyn Proposal>>> {
        let Some(vpc) = &self.supplied.vpc else {
            return Ok(None);
        };
        Ok(Some(Box::new(proposal::propose(results, self, vpc, taken))))
    }
}

impl GcpNetwork {
    pub fn new(
        cluster: &Ocp4Cluster,
        gcp: &GcpPlatform,
        release: Release,
        supplied: GcpInputs,
    ) -> Self {
        let halves = cluster
            .config
            .networking
            .machine
            .first()
            .filter(|_| gcp.network.is_empty())
            .and_then(|cidr| cidr.trunc().subnets(cidr.prefix_len() + 1).ok());
        let halves: Vec<IpNet> = halves.into_iter().flatten().collect();
        let found = |role, half| {
            halves
                .get(half)
                .copied()
                .or_else(|| Some(supplied.subnet(gcp, role)?.range.as_ref()?.value))
                .map(Addresses::from)
        };
        let subnets = cluster.subnets(found(Role::ControlPlane, 0), found(Role::Compute, 1));

        let lists = supplied.lists().filter_map(|export| export.routes.as_ref());
        let own = lists
            .clone()
            .flatten()
            .filter(|route| route.network.may_be(&supplied.network))
            .map(|route| Arc::clone(&route.rule));
        let routes = (lists.count() > 0).then(|| Arc::new(Firewall::new(own, Verdict::Deny)));

        let firewalls = supplied.vpc.as_ref().map(|vpc| {
            let added = added_rules(cluster, gcp, release, vpc, supplied.id());
            [
                Arc::new(vpc.firewall(Direction::Ingress).with(added)),
                Arc::clone(vpc.firewall(Direction::Egress)),
            ]
        });
        let vms = Role::ALL
            .map(|role| (role, vms(cluster, gcp, release, role, &supplied)))
            .into();
        Self {
            exported: GcpFirewalls::of_cluster(&supplied),
            supplied,
            subnets,
            vms,
            firewalls,
            routes,
        }
    }

    pub fn vms(&self, role: Role) -> &[Vm] {
        self.vms.get(&role).map_or(&[], Vec::as_slice)
    }

    /// Every tag on any of the cluster's VMs.
    pub fn tags(&self) -> BTreeSet<&str> {
        self.vms
            .values()
            .flatten()
            .flat_map(|vm| &vm.tags)
            .map(String::as_str)
            .collect()
    }

    pub fn firewall(&self, direction: Direction) -> Option<&Arc<Firewall>> {
        self.firewalls
            .as_ref()
            .map(|firewalls| &firewalls[direction as usize])
    }
}

fn added_rules(
    cluster: &Ocp4Cluster,
    gcp: &GcpPlatform,
    release: Release,
    vpc: &Vpc,
    id: &str,
) -> Vec<Arc<Rule>> {
    let owner = Owner::of(gcp, release);
    let mut installers = installer::installer_rules(cluster, release, &vpc.id, id);
    // Once the installer has run, the export shows what it really made.
    if owner != Owner::Installer
        || installers
            .iter()
            .any(|own| vpc.rules.iter().any(|rule| rule.name == own.name))
    {
        installers.clear();
    }
    // The switch of 4.12 stops the installer only.
    let has_controller =
        owner == Owner::Installer || (release == Release::OLDEST && !gcp.is_shared_vpc());
    let controllers = installer::controller_rules(&vpc.id, id)
        .into_iter()
        .filter(|_| has_controller);
    let all = installers
        .into_iter()
        .map(|rule| (rule, "installer"))
        .chain(controllers.map(|rule| (rule, "cloud controller")));
    let lower = |((rule, maker), block): ((super::VpcRule, &str), usize)| {
        let mut rule = rule.lower(vpc.tier, block);
        rule.origin.label += &format!(", made by the {maker}");
        Arc::new(rule)
    };
    all.zip(vpc.rules.len()..).map(lower).collect()
}

/// What is running, else what the manifests describe, else what the install-config plans.
fn vms(
    cluster: &Ocp4Cluster,
    gcp: &GcpPlatform,
    release: Release,
    role: Role,
    supplied: &GcpInputs,
) -> Vec<Vm> {
    let running = |role| {
        let own = supplied
            .instances
            .iter()
            .flatten()
            .filter(|(own, _)| *own == role);
        own.map(|(_, each)| Vm {
            tags: each.tags.clone(),
            account: each.account.clone(),
        })
        .collect::<BTreeSet<_>>()
    };
    let mut vms = running(role);
    // Once bootstrap is gone, its flows must not fail the cluster.
    if vms.is_empty() && role == Role::Bootstrap {
        vms = running(Role::ControlPlane);
    }
    if vms.is_empty() {
        let planned = Vm::planned(cluster, gcp, role, release, supplied.id());
        let described = || {
            supplied.machines.iter().filter(|machine| {
                machine.role == role
                    && (machine.kind != MachineKind::GcpMachine || release >= CLUSTER_API)
            })
        };
        vms.extend(described().map(|machine| Vm::described(machine, &planned, supplied.id())));
        if described().all(|machine| machine.kind == MachineKind::ControlPlaneMachineSet) {
            vms.insert(planned);
        }
    }
    vms.into_iter().collect()
}
