//! A cluster in its VPC, as far as the exports show it.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};

use super::cluster::AwsCluster;
use super::denials;
use super::exported_rules::AwsFirewalls;
use super::exports::AwsExport;
use super::gaps;
use super::install_config::AwsPlatform;
use super::network_firewall;
use super::path::branches;
use super::path::cluster::ClusterInVpc;
use super::placement::Placement;
use super::proposal;
use super::stages;
use super::vpc::Vpc;
use crate::cluster::ocp4::{Ocp4Cluster, Subnets};
use crate::cluster::role::Role;
use crate::diagnostic::Gap;
use crate::firewall::{Rule, Verdict};
use crate::flows::proposal::Proposal;
use crate::flows::rule_names::NamesInUse;
use crate::flows::{
    Connection, Denial, DenialNotes, ExportStatus, FirewallAtStage, Firewalls, FlowResults,
    Network, Step,
};
use crate::net::Addresses;
use crate::source::Location;

#[derive(Debug, Clone)]
pub struct AwsNetwork {
    /// All of the cluster's exports, including those of other VPCs.
    pub exports: Vec<Arc<AwsExport>>,
    /// The names of its exports that could not be read.
    pub unreadable_exports: Vec<String>,
    /// `None` if the installer makes the VPC, or if no export has one of the cluster's subnets.
    pub existing: Option<ExistingVpc>,
    has_proxy: bool,
    subnets: Subnets,
    firewalls: AwsFirewalls,
}

#[derive(Debug, Clone)]
pub struct ExistingVpc {
    pub vpc: Arc<Vpc>,
    pub placement: Placement,
    /// The steps of each connection that has been followed. Clusters that are placed alike share them.
    known_steps: Arc<Mutex<HashMap<Connection, Vec<Step>>>>,
}

impl ExistingVpc {
    fn follow(&self, connection: Connection) -> Vec<Step> {
        if let Some(steps) = self.known_steps().get(&connection) {
            return steps.clone();
        }
        let cluster = ClusterInVpc {
            vpc: &self.vpc,
            placement: &self.placement,
        };
        let mut steps = cluster.follow(&connection);
        if connection.is_traced {
            steps = branches::for_trace(steps);
        }
        self.known_steps().insert(connection, steps.clone());
        steps
    }

    fn known_steps(&self) -> MutexGuard<'_, HashMap<Connection, Vec<Step>>> {
        self.known_steps
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

impl AwsNetwork {
    pub fn new(cluster: &Ocp4Cluster, aws: &AwsPlatform, vpc: Option<Arc<Vpc>>) -> Self {
        let firewalls = AwsFirewalls {
            vpcs: vpc.iter().cloned().collect(),
        };
        let existing = vpc.map(|vpc| ExistingVpc {
            placement: Placement::new(cluster, aws, &vpc),
            vpc,
            known_steps: Arc::default(),
        });
        let addresses_of = |role| existing.as_ref()?.placement.of(role).addresses();
        Self {
            has_proxy: cluster.config.proxy.is_some(),
            exports: Vec::new(),
            unreadable_exports: Vec::new(),
            subnets: cluster.subnets(
                addresses_of(Role::ControlPlane),
                addresses_of(Role::Compute),
            ),
            existing,
            firewalls,
        }
    }

    pub fn vpc(&self) -> Option<&Vpc> {
        Some(&self.existing.as_ref()?.vpc)
    }
}

impl Network for AwsNetwork {
    fn subnets(&self) -> &Subnets {
        &self.subnets
    }

    fn knows_node_subnet(&self, _cluster: &Ocp4Cluster) -> bool {
        self.existing.is_some()
    }

    fn name_servers(&self, _cluster: &Ocp4Cluster) -> Option<Vec<IpAddr>> {
        self.vpc()?.own_name_servers()
    }

    fn follow(&self, _cluster: &Ocp4Cluster, connection: Connection) -> Vec<Step> {
        let Some(existing) = &self.existing else {
            return Vec::new();
        };
        if !Addresses::ipv4().intersects(&connection.to.addresses) {
            let why = "IPv6 is not modelled on AWS";
            return vec![Step::with_reason(&stages::ROUTE, Verdict::Unknown, why)];
        }
        // `aws-vpc-dns-off` reports the cause, and the flow takes another way once that is mended.
        if let Some(host) = &connection.to.host
            && !connection.is_traced
            && existing.vpc.has_lost_private_name(host)
        {
            let why = "its endpoint's private name needs both of the VPC's DNS attributes";
            return vec![Step::with_reason(&stages::ENDPOINT, Verdict::Unknown, why)];
        }
        existing.follow(connection)
    }

    fn firewalls(&self) -> &dyn Firewalls {
        &self.firewalls
    }

    fn rule_affects_cluster(
        &self,
        results: &FlowResults,
        firewall: &FirewallAtStage,
        rule: &Rule,
    ) -> bool {
        if *firewall.stage == stages::FIREWALL {
            return network_firewall::would_match_a_flow(results, rule);
        }
        results.pass_through(firewall.firewall) && results.are_affected_by(firewall.stage, rule)
    }

    fn gaps(&self, results: &FlowResults) -> Vec<Gap> {
        match AwsCluster::of(results) {
            Some(cluster) => gaps::of_cluster(&cluster),
            None => Vec::new(),
        }
    }

    /// The subnets decide which ACLs and routes apply.
    fn deciding_setting(&self, cluster: &Ocp4Cluster, _role: Role) -> Location {
        match cluster.config.platform.aws() {
            Some(aws) => aws.subnets().at.clone(),
            None => cluster.config.platform.at.clone(),
        }
    }

    fn explain_denials(&self, denials: &[Denial]) -> DenialNotes {
        let mut notes = network_firewall::explain_denials(denials);
        if let Some(vpc) = self.vpc() {
            notes
                .about_exports
                .extend(denials::explain(vpc, self.has_proxy, denials));
        }
        notes
    }

    fn propose(&self, results: &FlowResults, in_use: &mut NamesInUse) -> Result<Option<Proposal>> {
        let Some(cluster) = AwsCluster::of(results) else {
            return Ok(None);
        };
        let Some(vpc) = self.vpc() else {
            return Ok(None);
        };
        proposal::propose(&cluster, vpc, in_use).map(Some)
    }

    fn export_status(&self, cluster: &Ocp4Cluster) -> ExportStatus {
        let aws = cluster.config.platform.aws();
        if aws.is_some_and(|aws| aws.subnets().is_empty()) {
            ExportStatus::NetworkNotMadeYet
        } else if !self.unreadable_exports.is_empty() {
            ExportStatus::Unreadable(self.unreadable_exports.clone())
        } else if self.vpc().is_some_and(shows_more_than_subnets) {
            ExportStatus::HasRules
        } else {
            let exports = self.exports.iter();
            ExportStatus::HasNoRules(exports.map(|export| export.file.clone()).collect())
        }
    }

    fn propose_without_export(
        &self,
        results: &FlowResults,
        in_use: &mut NamesInUse,
    ) -> Result<Proposal> {
        let cluster = AwsCluster::of(results).context("the cluster is not on AWS")?;
        Ok(proposal::without_export::propose(&cluster, in_use))
    }
}

fn shows_more_than_subnets(vpc: &Vpc) -> bool {
    !vpc.resources.acls.is_empty() || vpc.resources.rule_count() > 0
}
