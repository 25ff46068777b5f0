//! Proposes the VPC rules for a network whose own rules were not exported.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::ProposedVpcRules;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::firewall::Action;
use crate::flows::proposal::Proposal;
use crate::flows::rule_names::NamesInUse;
use crate::flows::{FlowResults, Network};
use crate::net::Services;
use crate::platform::gcp::direction::TrafficDirection;
use crate::platform::gcp::exports::GcpExport;
use crate::platform::gcp::exports::vpc_rule::VpcRule;
use crate::platform::gcp::install_config::GcpPlatform;
use crate::platform::gcp::installer::{FirewallOwner, TERRAFORM_UNTIL};
use crate::platform::gcp::names::NetworkId;
use crate::platform::gcp::network::GcpNetwork;
use crate::platform::gcp::vpc::VpcCache;
use crate::source::File;

const PRIORITY: &str = "\
    No deny rule has a priority number of 1000 or less, and no firewall policy denies these \
    flows. Either would override the new rules.";
const INSTALLER_ADDS_INGRESS: &str = "\
    The installer and the cloud controller create their own ingress rules, so only what those \
    leave out is asked for.";
const SHARED_VPC: &str = "\
    The installer creates no rules. In a shared VPC it does so only if it has the permission, \
    which no file shows.";
const WAY_OUT: &str = "\
    The subnets have a default route and a Cloud NAT, if the nodes connect to the internet \
    directly. The installer adds neither to an existing network.";

pub fn propose(
    results: &FlowResults,
    network: &GcpNetwork,
    in_use: &mut NamesInUse,
) -> Result<Proposal> {
    let cluster = results.cluster;
    let gcp = cluster.config.platform.gcp();
    let gcp = gcp.context("the cluster is not on GCP")?;
    let mut inputs = network.inputs.clone();
    if !gcp.uses_existing_network() {
        let no_rules = ProposedVpcRules {
            network: inputs.network_id,
            rules: Vec::new(),
            warnings: Vec::new(),
        };
        return Ok(Proposal::for_new_network(results, no_rules));
    }

    let exports = [Arc::new(closed_firewall(&inputs.network_id)?)];
    let vpc = VpcCache::default().get(&inputs.network_id, gcp.network_origin(), &exports)?;
    inputs.vpc = Some(Arc::clone(&vpc));
    let closed = GcpNetwork::new(cluster, gcp, cluster.release(), inputs);

    let networks: [Box<dyn Network>; 1] = [Box::new(closed.clone())];
    let assumed = results.follow_again(&networks)?;
    let proposal = super::propose(&assumed, &closed, &vpc, in_use)?;
    Ok(proposal.assuming(assumptions(cluster, gcp), results, &assumed))
}

/// GCP denies all ingress by itself, so only the egress needs a rule.
fn closed_firewall(network: &NetworkId) -> Result<GcpExport> {
    let name = "assumed-deny-all".to_owned();
    let mut rule = VpcRule::allow(name, network, TrafficDirection::Egress, Services::all());
    rule.action = Action::Deny;
    rule.priority = Some(u16::MAX);

    let mut export = GcpExport::empty(&File::read("the assumed rules", "".as_bytes())?);
    export.rules.push(rule);
    Ok(export)
}

fn assumptions(cluster: &Ocp4Cluster, gcp: &GcpPlatform) -> Vec<String> {
    let mut sentences = Vec::new();
    match FirewallOwner::of(gcp, cluster.release()) {
        FirewallOwner::Installer => sentences.push(INSTALLER_ADDS_INGRESS.to_owned()),
        FirewallOwner::Unstated => sentences.push(SHARED_VPC.to_owned()),
        FirewallOwner::User => {}
    }
    if cluster.release_choice.named().is_none() {
        sentences.push(format!(
            "The release is {}. Up to {TERRAFORM_UNTIL} the bootstrap VM gets no network tags from \
             the install-config and needs other rules, so set `--release`.",
            cluster.release()
        ));
    }
    sentences.push(PRIORITY.to_owned());
    sentences.push(WAY_OUT.to_owned());
    sentences
}
