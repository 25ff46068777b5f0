//! The firewall rules that the installer and the cloud controller create during an install.

use std::sync::Arc;

use super::addresses::health_check_ranges;
use super::direction::TrafficDirection;
use super::exports::vpc_rule::VpcRule;
use super::install_config::GcpPlatform;
use super::installer::{CLUSTER_API_SINCE, FirewallOwner, KONNECTIVITY_SINCE};
use super::names::NetworkId;
use super::vms::role_tag;
use super::vpc::Vpc;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::cluster::role::Role;
use crate::firewall::Rule;
use crate::net::{Addresses, Services};

/// What `INFRA_ID-internal-cluster` opens between the nodes.
const NODE_TO_NODE_SERVICES: &str =
    "tcp:9000-9999,10250,30000-32767 udp:500,4500,4789,6081,9000-9999,30000-32767 esp";

/// For a private cluster the installer admits only these two of Google's health check ranges.
const INTERNAL_HEALTH_CHECK_RANGES: &str = "35.191.0.0/16 130.211.0.0/22";

/// The ingress rules that the install will add to those in `vpc`.
pub fn expected(
    cluster: &Ocp4Cluster,
    gcp: &GcpPlatform,
    release: Release,
    vpc: &Vpc,
    infra_id: &str,
) -> Vec<Arc<Rule>> {
    let is_managed = FirewallOwner::of(gcp, release) == FirewallOwner::Installer;
    let mut rules = Vec::new();

    if is_managed {
        let planned_rules = installer_rules(cluster, release, &vpc.id, infra_id);
        // Once the installer has run, the export shows the rules that it really created.
        let has_run = planned_rules.iter().any(|rule| vpc.has_rule(&rule.name));
        if !has_run {
            append(&mut rules, &planned_rules, "installer", vpc);
        }
    }

    // In 4.12, `createFirewallRules: Disabled` stops the installer but not the cloud controller.
    if is_managed || (release == Release::OLDEST && !gcp.is_shared_vpc()) {
        let planned_rules = cloud_controller_rules(&vpc.id, infra_id);
        append(&mut rules, &planned_rules, "cloud controller", vpc);
    }
    rules
}

fn append(rules: &mut Vec<Arc<Rule>>, planned_rules: &[VpcRule], creator: &str, vpc: &Vpc) {
    for planned_rule in planned_rules {
        let block = vpc.rules.len() + rules.len();
        let mut rule = planned_rule.to_engine_rule(vpc.tier, block);
        rule.origin.label += &format!(", created by the {creator}");
        rules.push(Arc::new(rule));
    }
}

fn installer_rules(
    cluster: &Ocp4Cluster,
    release: Release,
    network: &NetworkId,
    infra_id: &str,
) -> Vec<VpcRule> {
    let control_plane_tag = role_tag(Role::ControlPlane, release, infra_id);
    let worker_tag = role_tag(Role::Compute, release, infra_id);
    let masters = [control_plane_tag.clone()];
    let nodes = [control_plane_tag, worker_tag];

    let is_internal = cluster.config.is_internal();
    let machine_network = first_machine_network(cluster);
    let mut clients = Addresses::ipv4();
    let mut health_checkers = health_check_ranges();
    if is_internal {
        clients = machine_network.clone();
        health_checkers = Addresses::listed(INTERNAL_HEALTH_CHECK_RANGES);
    }

    let rule = |name, services| allow(format!("{infra_id}-{name}"), network, services);
    let mut api = rule("api", "tcp:6443").ranges_to_tags(&clients, &masters);
    if is_internal && release <= CLUSTER_API_SINCE {
        let doubt = "installers from before October 2024 open the API to every address, and later \
                     ones only to the machine network";
        api.source_ranges.may_have_more = true;
        api.doubts.add(doubt);
    }
    let bootstrap_ssh = if release >= CLUSTER_API_SINCE {
        rule("bootstrap-in-ssh", "tcp:22 icmp").ranges_to_tags(&clients, &masters)
    } else {
        let bootstrap = [format!("{infra_id}-bootstrap")];
        rule("bootstrap-in-ssh", "tcp:22").ranges_to_tags(&clients, &bootstrap)
    };

    let mut rules = vec![
        api,
        rule("health-checks", "tcp:6080,6443,22624").ranges_to_tags(&health_checkers, &masters),
        rule("etcd", "tcp:2379-2380").tags_to_tags(&masters, &masters),
        rule("control-plane", "tcp:10257,10259,22623").tags_to_tags(&nodes, &masters),
        rule("internal-network", "icmp tcp:22").ranges_to_tags(&machine_network, &nodes),
        rule("internal-cluster", NODE_TO_NODE_SERVICES).tags_to_tags(&nodes, &nodes),
        bootstrap_ssh,
    ];
    if release >= KONNECTIVITY_SINCE {
        rules.push(rule("bootstrap-in-konnectivity", "tcp:8091").tags_to_tags(&nodes, &masters));
    }
    rules
}

/// The installer's rules ignore any further entries of `machineNetwork`.
fn first_machine_network(cluster: &Ocp4Cluster) -> Addresses {
    match cluster.config.networking.machine.first() {
        Some(cidr) => cidr.trunc().into(),
        None => Addresses::default(),
    }
}

/// The rules for the routers' load balancer, whose name is random.
fn cloud_controller_rules(network: &NetworkId, infra_id: &str) -> Vec<VpcRule> {
    let nodes = ["master", "control-plane", "worker"].map(|role| format!("{infra_id}-{role}"));
    let rule = |name: &str, services| allow(name.to_owned(), network, services);
    vec![
        rule("k8s-fw-<balancer>", "tcp:80,443").ranges_to_tags(&Addresses::ipv4(), &nodes),
        rule("k8s-<balancer>-hc", "tcp:10256,30000-32767")
            .ranges_to_tags(&health_check_ranges(), &nodes),
    ]
}

/// `services` is a list such as `tcp:80,443 icmp`.
fn allow(name: String, network: &NetworkId, services: &str) -> VpcRule {
    let services: Vec<_> = services.split(' ').filter_map(parse_service).collect();
    let services = Services::union(&services);
    VpcRule::allow(name, network, TrafficDirection::Ingress, services)
}

fn parse_service(text: &str) -> Option<Services> {
    let Some((protocol, ports)) = text.split_once(':') else {
        return Some(Services::on(text.parse().ok()?, None));
    };
    let ports = ports.parse().ok()?;
    Some(Services::on(protocol.parse().ok()?, Some(&ports)))
}

impl VpcRule {
    fn ranges_to_tags(self, sources: &Addresses, target_tags: &[String]) -> Self {
        Self {
            source_ranges: sources.cidrs().into(),
            targets: target_tags.to_vec().into(),
            ..self
        }
    }

    fn tags_to_tags(self, source_tags: &[String], target_tags: &[String]) -> Self {
        Self {
            senders: source_tags.to_vec().into(),
            targets: target_tags.to_vec().into(),
            ..self
        }
    }
}
