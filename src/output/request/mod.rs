//! The request for any firewall: who must reach whom, in addresses and ports.
//!
//! 1. `ends` gives the addresses of each sender and receiver, as far as the files know them.
//! 2. `legs` splits each flow into the connections that a firewall sees.
//! 3. `rows` merges those into the rows of a table.
//! 4. [`markdown`] and [`csv`] print the rows.

pub mod csv;
mod ends;
mod legs;
pub mod markdown;
mod rows;

use ends::Ends;
use legs::{Leg, Scope};
use rows::Row;
use schemars::JsonSchema;
use serde::Serialize;

use crate::cluster::identity::Identity;
use crate::cluster::method::Method;
use crate::cluster::ocp3::AnsibleInstall;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::role::Role;
use crate::firewall::Verdict;
use crate::flows::proposal::Basis;
use crate::flows::{
    Flow, FlowResults, Need, Peer, Route, StageKind, Step, UncertainFlows, only_for_request,
};
use crate::formats::install_config::PlatformKind;
use crate::project::{Cluster, Installer};
use crate::site::ClusterSite;
use crate::site::needs::Front;

const UNUSED_PROXY: &str = "\
    the cloud's own rules do not open a proxy that the install does not need; put it under \
    `site.flows` to have it opened";
const MIRRORED: &str = "\
    Red Hat's hosts on the internet are not listed, because the release is mirrored. The update \
    graph, Insights, Telemetry and every image or operator that is not mirrored would still need \
    them; put those that you use under `site.endpoints`";

pub struct FirewallRequest<'a> {
    pub cluster: Identity<'a>,
    pub basis: Basis,
    rows: Vec<Row>,
    /// The machines of the control plane include a bootstrap machine during the install.
    has_bootstrap: bool,
    /// What the rows lack, each with the setting that would supply it.
    pub not_known: Vec<String>,
    /// What was not checked, and might call for further rows.
    pub caveats: Vec<String>,
}

/// A cluster of which the output has nothing.
#[derive(Serialize, JsonSchema)]
pub struct LeftOut<'a> {
    pub cluster: &'a str,
    pub why: String,
}

impl<'a> FirewallRequest<'a> {
    /// Asks for every flow, apart from what the installer opens in a network that it makes.
    pub fn for_all(cluster: &'a Cluster, flows: &[Flow], basis: Basis) -> Self {
        let site = cluster.site();
        let ends = Ends::new(cluster, &site);
        let mut further = Vec::new();
        if let Some(ocp4) = cluster.ocp4() {
            further = only_for_request(ocp4, flows);
        }
        let mut all_legs = Vec::new();
        for flow in flows.iter().chain(&further) {
            let is_opened = basis == Basis::InstallerMakesNetwork && is_opened_by_installer(flow);
            if !is_opened && has_its_machines(flow, &site) {
                all_legs.extend(legs::of_flow(flow, &ends));
            }
        }
        let mut request = Self::new(cluster, &site, basis, all_legs);
        request.not_known.extend(not_known_about(cluster, flows));
        request.caveats = unlisted_connections(cluster);
        let is_in_existing_cloud_network =
            !cluster.networks.is_empty() && basis == Basis::AllDenied;
        if is_in_existing_cloud_network && further.iter().any(Flow::is_to_proxy) {
            request.caveats.push(UNUSED_PROXY.to_owned());
        }
        request
    }

    /// Asks for the flows that the exported rules deny.
    pub fn for_denied(cluster: &'a Cluster, results: &FlowResults) -> Self {
        let site = cluster.site();
        let ends = Ends::new(cluster, &site);
        let mut all_legs = Vec::new();
        for result in &results.flows {
            let mut causes = Vec::new();
            for step in result.reportable_steps() {
                let is_by_rule = step.stands_in_the_way() && step.stage.kind != StageKind::Route;
                if !is_by_rule {
                    continue;
                }
                let cause = describe_denial(step);
                if !causes.contains(&cause) {
                    causes.push(cause);
                }
            }
            if causes.is_empty() {
                continue;
            }
            for mut leg in legs::at_cloud_rules(&result.flow, &ends) {
                leg.attributes.denied_by = Some(causes.join("; "));
                all_legs.push(leg);
            }
        }
        let mut request = Self::new(cluster, &site, Basis::Export, all_legs);
        request.caveats.extend(unjudged_flows(results));
        request
    }

    fn new(cluster: &'a Cluster, site: &ClusterSite, basis: Basis, legs: Vec<Leg>) -> Self {
        let mut not_known = Vec::new();
        for end in legs.iter().flat_map(|leg| [&leg.from, &leg.to]) {
            if let Some(sentence) = &end.not_known
                && !not_known.contains(sentence)
            {
                not_known.push(sentence.clone());
            }
        }
        Self {
            cluster: cluster.identity(),
            basis,
            rows: rows::merge(legs),
            has_bootstrap: site.needs.has_bootstrap,
            not_known,
            caveats: Vec::new(),
        }
    }

    pub fn add_caveats(&mut self, caveats: impl Iterator<Item = String>) {
        for why in caveats {
            if !self.caveats.contains(&why) {
                self.caveats.push(why);
            }
        }
    }

    fn rows_in(&self, scope: Scope) -> impl Iterator<Item = &Row> {
        self.rows
            .iter()
            .filter(move |row| row.attributes.scope == scope)
    }
}

/// Says that the flows which no export judges are missing, such as the proxy's own.
fn unjudged_flows(results: &FlowResults) -> Option<String> {
    let mut purposes = Vec::new();
    for result in &results.flows {
        let is_judged = result.deciding().is_some() && !result.is(Verdict::Unchecked);
        let flow = &result.flow;
        if !is_judged && flow.need != Need::Optional && !purposes.contains(&flow.purpose) {
            purposes.push(flow.purpose);
        }
    }
    if purposes.is_empty() {
        return None;
    }
    Some(format!(
        "the exports do not judge these flows, so they have no rows: {}. Name only the \
         install-config to get every row",
        purposes.join("; ")
    ))
}

fn describe_denial(step: &Step) -> String {
    let what = if step.is_for_replies {
        "replies denied"
    } else {
        "denied"
    };
    let cause = step.cause().replace('`', "");
    if step.is_probably_denied {
        return format!("probably {what}: {cause}");
    }
    format!("{what} by {cause}")
}

/// These are the flows between the nodes, and the cloud's health checks.
fn is_opened_by_installer(flow: &Flow) -> bool {
    let is_from_inside = matches!(flow.from, Peer::Role(_) | Peer::Range(_));
    is_from_inside && flow.to.role().is_some() && !flow.is_from_configuration()
}

/// The list of flows has those of workers even for a cluster that will have none.
fn has_its_machines(flow: &Flow, site: &ClusterSite) -> bool {
    let Some(cluster) = site.ocp4() else {
        return true;
    };
    if !cluster.config.knows_node_count() {
        return true;
    }
    if site.needs.front == Front::Machine {
        let is_to_itself = flow.from.role().is_some() && flow.to.role().is_some();
        return !is_to_itself && !flow.involves(Role::Compute);
    }
    let may_bring_workers =
        site.needs.routers_may_move && !cluster.config.platform.creates_all_machines();
    let has_workers = cluster.router_role() == Role::Compute
        || may_bring_workers
        || site.nodes_of(Role::Compute).next().is_some();
    has_workers || !flow.involves(Role::Compute)
}

/// Why the rows themselves may be wrong.
fn not_known_about(cluster: &Cluster, flows: &[Flow]) -> Vec<String> {
    let mut sentences = Vec::new();
    let mut proxied = flows.iter().filter(|flow| flow.route == Route::Proxy);
    let proxy = cluster.ocp4().and_then(|ocp4| ocp4.config.proxy.as_ref());
    let has_unreadable_url =
        proxy.is_some_and(|proxy| proxy.urls().any(|url| url.endpoint().is_none()));
    if has_unreadable_url || proxied.any(|flow| flow.proxy.is_none()) {
        sentences.push(
            "The proxy's address and port, as its URL cannot be read. The nodes must reach it too."
                .to_owned(),
        );
    }
    let rows = match cluster.ocp4().map(UncertainFlows::in_list_of) {
        None | Some(UncertainFlows::None) => return sentences,
        Some(UncertainFlows::ToExternalHosts) => "the rows for hosts outside the cluster are",
        Some(UncertainFlows::All | UncertainFlows::AllAndPlatformChecks) => "the rows are",
    };
    sentences.push(format!(
        "Whether {rows} right and complete. They depend on a placeholder or on a value that \
         cannot be read, and `shiftcheck check` says which."
    ));
    sentences
}

/// What an install needs besides the flows of the cluster's own machines.
fn unlisted_connections(cluster: &Cluster) -> Vec<String> {
    match &cluster.installer {
        Installer::Ocp4(ocp4) => unlisted_for_install_config(ocp4),
        Installer::Ocp3(install) => unlisted_for_inventory(install),
    }
}

fn unlisted_for_inventory(install: &AnsibleInstall) -> Vec<String> {
    let mut unlisted = vec!["Ansible's own SSH connections to the hosts are not listed".to_owned()];
    if install.group("etcd").any(|host| !host.is_master()) {
        unlisted.push(
            "the etcd hosts that are not masters are not listed; they need the rows for etcd too"
                .to_owned(),
        );
    }
    unlisted
}

fn unlisted_for_install_config(ocp4: &Ocp4Cluster) -> Vec<String> {
    let mut unlisted = Vec::new();
    if matches!(ocp4.method(), Method::Installer | Method::Agent) {
        unlisted.push(
            "the install host's own downloads, and its calls to the platform's API, are not listed"
                .to_owned(),
        );
    }
    if ocp4.config.mirrors.cover_components() {
        unlisted.push(MIRRORED.to_owned());
    }
    if ocp4.config.platform.is(PlatformKind::BareMetal) || ocp4.method() == Method::Assisted {
        unlisted.push(
            "connections to and from the hosts' BMCs are not listed; put them under `site.flows` \
             in shiftcheck.yaml"
                .to_owned(),
        );
    }
    unlisted
}
