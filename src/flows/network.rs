//! What a platform must say about a network, so that flows can be followed through it.

use std::any::Any;
use std::net::IpAddr;
use std::sync::Arc;

use anyhow::Result;

use super::proposal::Proposal;
use super::rule_names::NamesInUse;
use super::{Connection, Denial, FlowResults, Stage, Step, TraceRequest};
use crate::cluster::ocp4::{Ocp4Cluster, Subnets};
use crate::cluster::release::Release;
use crate::cluster::role::Role;
use crate::diagnostic::Gap;
use crate::firewall::{Firewall, Rule};
use crate::net::Addresses;
use crate::source::Location;

/// One cluster's place in a network, as far as the exports show it.
pub trait Network: Any + Send + Sync {
    /// Where the nodes are, or are taken to be.
    fn subnets(&self) -> &Subnets;

    /// Whether an export shows the nodes' subnet, so that it need not be assumed.
    fn knows_node_subnet(&self, cluster: &Ocp4Cluster) -> bool;

    /// The addresses from which a client on the internet may connect.
    fn internet(&self) -> Addresses {
        Addresses::public()
    }

    /// The DNS servers that the network gives to the nodes, if an export shows them. The list is
    /// empty if it uses the cloud's own resolver.
    fn name_servers(&self, _cluster: &Ocp4Cluster) -> Option<Vec<IpAddr>> {
        None
    }

    /// What each stage on the connection's way decides.
    fn follow(&self, cluster: &Ocp4Cluster, connection: Connection) -> Vec<Step>;

    /// The same for the request that the proxy makes on a node's behalf.
    fn follow_from_proxy(&self, _cluster: &Ocp4Cluster, _connection: Connection) -> Vec<Step> {
        Vec::new()
    }

    /// The network as an older installer would set it up, if the release was only assumed and
    /// the difference could change a verdict.
    fn on_older_release(&self, _cluster: &Ocp4Cluster) -> Option<OlderNetwork> {
        None
    }

    fn firewalls(&self) -> &dyn Firewalls;

    /// Whether it matters to the cluster that `rule` can never match.
    fn rule_affects_cluster(
        &self,
        results: &FlowResults,
        firewall: &FirewallAtStage,
        rule: &Rule,
    ) -> bool;

    /// What the exports do not show, and might change a verdict.
    fn gaps(&self, results: &FlowResults) -> Vec<Gap>;

    /// The line of the install-config that decides which rules the machines of `role` meet.
    fn deciding_setting(&self, cluster: &Ocp4Cluster, role: Role) -> Location;

    /// What only this platform can say about flows that one stage denies for one reason.
    fn explain_denials(&self, _denials: &[Denial]) -> DenialNotes {
        DenialNotes::default()
    }

    /// The rules that would open the denied flows, or `None` if no flow was judged.
    fn propose(&self, results: &FlowResults, in_use: &mut NamesInUse) -> Result<Option<Proposal>>;

    fn export_status(&self, cluster: &Ocp4Cluster) -> ExportStatus;

    /// The rules to ask for if none were exported. Unless the installer makes the network, that is
    /// assumed to deny everything.
    fn propose_without_export(
        &self,
        results: &FlowResults,
        in_use: &mut NamesInUse,
    ) -> Result<Proposal>;
}

/// What a cluster's files show of its network's firewall rules.
pub enum ExportStatus {
    HasRules,
    /// The exports with these names are broken.
    Unreadable(Vec<String>),
    /// There is nothing to export, as the installer will make the network.
    NetworkNotMadeYet,
    /// No rules were exported. These are the names of the cluster's exports of other things.
    HasNoRules(Vec<String>),
}

/// The firewalls that a set of exports describes, whether or not a cluster uses them.
pub trait Firewalls: Any + Send + Sync {
    fn all(&self) -> Vec<FirewallAtStage<'_>>;

    /// For each set of rules, those that could not be read completely, each with the reason.
    fn unread_rules(&self) -> Vec<Vec<String>>;

    /// What is missing from the exports, for when no cluster's flows show that.
    fn gaps_without_cluster(&self) -> Vec<Gap> {
        Vec::new()
    }

    /// Whether it matters that `rule` can never match, though no cluster is known to need it.
    fn rule_matters_without_cluster(&self, _rule: &Rule) -> bool {
        false
    }

    /// Whether `request` describes its two ends in this platform's terms.
    fn understands(&self, request: &TraceRequest) -> bool;

    /// Follows a connection for `trace` when there is no install-config.
    fn trace(&self, request: &TraceRequest, connection: Connection) -> Result<Vec<Step>>;

    /// What the exports do not show about a traced connection. It is an error if the request
    /// cannot be answered at all.
    fn trace_caveats(&self, steps: &[&Step]) -> Result<Vec<String>>;
}

/// The networks that a cluster's connections pass through.
pub type Networks = [Box<dyn Network>];

pub struct FirewallAtStage<'a> {
    pub stage: &'static Stage,
    pub firewall: &'a Arc<Firewall>,
}

pub struct OlderNetwork {
    /// The last release that sets the network up this way.
    pub release: Release,
    pub network: Box<dyn Network>,
}

/// Lines for a `blocked-flow` finding.
#[derive(Default)]
pub struct DenialNotes {
    /// These come before the rules that almost match.
    pub about_exports: Vec<String>,
    /// These come after them.
    pub about_rules: Vec<String>,
}

/// The network of the type `T` among a cluster's networks.
pub fn find_network<T: Network>(networks: &Networks) -> Option<&T> {
    networks
        .iter()
        .find_map(|network| (network.as_ref() as &dyn Any).downcast_ref())
}

impl dyn Firewalls {
    /// These firewalls as one platform's own type, if they are that platform's.
    pub fn downcast<T: Firewalls>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }
}
