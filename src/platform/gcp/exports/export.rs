//! What one exported file holds.

use std::sync::Arc;

use super::policy::GcpPolicy;
use super::resources::{CloudRouter, Subnetwork, VmInstance, VpcNetwork, VpcRoute};
use super::vpc_rule::VpcRule;
use crate::formats::snapshot::Snapshot;
use crate::platform::gcp::names::NetworkId;
use crate::source::{Doubts, File};

/// How much of a network's firewall a file shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FirewallListing {
    /// All the VPC rules of a project, and no policies.
    VpcRules,
    /// The VPC rules and the policies of one network, from `get-effective-firewalls`.
    Effective,
    /// Only the rules that one Terraform configuration manages.
    Terraform,
    /// Only the rules that `fix` proposed, which are not deployed.
    Proposal,
}

/// A list that is `None` was not exported. An empty list was exported, and has nothing in it.
#[derive(Debug)]
pub struct GcpExport {
    pub file: Arc<File>,
    /// Set if `shiftcheck snapshot` wrote the file.
    pub snapshot: Option<Arc<Snapshot>>,
    /// `None` if the file is not about firewall rules.
    pub listing: Option<FirewallListing>,
    /// The file has the form of a list, and not of a single resource.
    pub is_list: bool,
    /// The user asked for this very file.
    pub is_requested: bool,
    /// The project that was listed. Only the API's own replies state it.
    pub project: Option<String>,
    /// The region that was listed. Only the API's own replies state it.
    pub region: Option<String>,
    pub rules: Vec<VpcRule>,
    /// The names of the rules that a Terraform plan deletes. It is `None` for any other file.
    pub deleted_rules: Option<Vec<String>>,
    pub policies: Vec<GcpPolicy>,
    /// Describes each policy that was ignored, because the file does not attach it to anything.
    pub unattached_policies: Doubts,
    pub networks: Vec<VpcNetwork>,
    pub subnets: Vec<Subnetwork>,
    pub routers: Option<Vec<CloudRouter>>,
    pub routes: Option<Vec<VpcRoute>>,
    pub instances: Option<Vec<VmInstance>>,
}

impl GcpExport {
    pub fn empty(file: &Arc<File>) -> Self {
        Self {
            file: Arc::clone(file),
            snapshot: None,
            listing: None,
            is_list: false,
            is_requested: false,
            project: None,
            region: None,
            rules: Vec::new(),
            deleted_rules: None,
            policies: Vec::new(),
            unattached_policies: Doubts::default(),
            networks: Vec::new(),
            subnets: Vec::new(),
            routers: None,
            routes: None,
            instances: None,
        }
    }

    /// Whether the file is a Terraform plan.
    pub fn is_plan(&self) -> bool {
        self.deleted_rules.is_some()
    }

    /// Counts both the VPC rules and the rules in policies.
    pub fn rule_count(&self) -> usize {
        let in_policies: usize = self.policies.iter().map(|policy| policy.rules.len()).sum();
        self.rules.len() + in_policies
    }

    /// The network of each VPC rule and policy.
    pub fn networks_of_rules(&self) -> impl Iterator<Item = &NetworkId> {
        let of_rules = self.rules.iter().map(|rule| &rule.network);
        let of_policies = self.policies.iter().map(|policy| &policy.network);
        of_rules.chain(of_policies).flatten()
    }

    /// The network of each resource in the file.
    pub fn mentioned_networks(&self) -> impl Iterator<Item = &NetworkId> {
        let instances = self.instances.iter().flatten();
        self.networks_of_rules()
            .chain(self.networks.iter().map(|network| &network.id))
            .chain(self.subnets.iter().map(|subnet| &subnet.network))
            .chain(self.routers.iter().flatten().map(|router| &router.network))
            .chain(self.routes.iter().flatten().map(|route| &route.network))
            .chain(instances.filter_map(|instance| instance.network.as_ref()))
    }

    pub fn mentions(&self, network: &NetworkId) -> bool {
        self.mentioned_networks().any(|other| other.may_be(network))
    }

    fn mentions_no_network(&self) -> bool {
        self.mentioned_networks().next().is_none()
    }

    /// This is false only if the file is plainly about other networks.
    pub fn may_describe(&self, network: &NetworkId) -> bool {
        let has_rule_without_network = self.rules.iter().any(|rule| rule.network.is_none());
        has_rule_without_network || self.mentions_no_network() || self.mentions(network)
    }

    /// This is false only if the file is plainly about another project.
    pub fn may_be_from_project_of(&self, network: &NetworkId) -> bool {
        if !network.may_be_in_project(self.project.as_deref()) {
            return false;
        }
        let shares_project =
            |other: &NetworkId| network.may_be_in_project(other.project.as_deref());
        self.mentions_no_network() || self.mentioned_networks().any(shares_project)
    }
}
