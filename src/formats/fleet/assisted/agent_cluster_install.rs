//! Reads an AgentClusterInstall, together with the objects that belong to it.

use std::collections::HashMap;

use super::generate::{NodeCounts, WrittenCluster};
use super::overrides::Overrides;
use super::reader::Reader;
use super::references::wrong_references;
use super::{BareMetalHost, GeneratedCluster, InfraEnv, Labels, LeftToHub};
use crate::formats::fleet::FleetKind;
use crate::formats::install_config::trust_bundle::TrustBundle;
use crate::formats::install_config::{Networking, VipSettings};
use crate::formats::kubernetes::manifest::Object;
use crate::formats::planned_host::{NetworkCard, PlannedHost, UnlinkedNetworks};
use crate::source::{Cursor, Field, Secret};

const OVERRIDES: &str = "agent-install.openshift.io/install-config-overrides";
const HOST_NAME: &str = "bmac.agent-install.openshift.io/hostname";
const HOST_ROLE: &str = "bmac.agent-install.openshift.io/role";
const SPEC_KEYS: [&str; 9] = [
    "apiVIP",
    "apiVIPs",
    "imageSetRef",
    "ingressVIP",
    "ingressVIPs",
    "loadBalancer",
    "platformType",
    "proxy",
    "sshPublicKey",
];
const NETWORKING_KEYS: [&str; 5] = [
    "clusterNetwork",
    "machineNetwork",
    "networkType",
    "serviceNetwork",
    "userManagedNetworking",
];
const COUNT_KEYS: [&str; 3] = ["arbiterAgents", "controlPlaneAgents", "workerAgents"];
const INFRA_ENV_KEYS: [&str; 3] = ["additionalNTPSources", "additionalTrustBundle", SELECTOR];
const SELECTOR: &str = "nmStateConfigLabelSelector";
const SELECTED_LABELS: &str = "matchLabels";
/// The keys that lead to the labels by which an InfraEnv selects NMStateConfigs.
pub const SELECTOR_KEYS: [&str; 2] = [SELECTOR, SELECTED_LABELS];

/// The objects of one cluster. All but the first may be kept elsewhere.
pub struct InstallObjects<'a> {
    pub install: &'a Object,
    pub deployment: Option<&'a Object>,
    pub infra_envs: Vec<&'a Object>,
    pub network_configs: Vec<&'a Object>,
    /// The NMStateConfigs that lie with the cluster, and that no InfraEnv selects.
    pub unselected_configs: Vec<&'a Object>,
    pub bare_metal_hosts: Vec<&'a Object>,
}

pub fn read_agent_cluster_install(objects: &InstallObjects) -> GeneratedCluster {
    let mut reader = Reader::default();
    let mut written = reader.main_object(objects.install, |reader, root| {
        read_install(reader, objects.install, root)
    });
    let balancer_type = use_install_configs_balancer_types(&mut written.vips);
    let mut is_installed = false;
    match objects.deployment {
        Some(deployment) => reader.other_object(deployment, |reader, root| {
            let spec = reader.block(root, "spec");
            written.name = reader.name(&spec, "clusterName");
            written.base_domain = reader.name(&spec, "baseDomain");
            is_installed = spec.get("installed").written() == Some("true");
        }),
        None => {
            reader.leave_open(&written.name.at);
            reader.leave_open(&written.base_domain.at);
            written.left_to_hub.push(LeftToHub::ClusterDeployment);
        }
    }
    let mut references = Vec::new();
    if let Some(deployment) = objects.deployment {
        references = wrong_references(&mut reader, objects.install, deployment);
    }

    let mut infra_envs = Vec::new();
    for object in &objects.infra_envs {
        infra_envs.push(reader.other_object(object, |reader, root| {
            read_infra_env(reader, root, &mut written)
        }));
    }
    let mut unselected_configs = Vec::new();
    for object in &objects.unselected_configs {
        unselected_configs.push(reader.other_object(object, read_own_labels));
    }
    let mut selected_configs = Vec::new();
    for object in &objects.network_configs {
        selected_configs.push(reader.other_object(object, read_own_labels));
        let host = reader.other_object(object, read_network_config);
        written.hosts.push(host);
    }
    let mut machines = Vec::new();
    for object in &objects.bare_metal_hosts {
        machines.push(reader.other_object(object, read_bare_metal_host));
    }
    let roles = machines.iter().map(|machine| machine.role.clone());
    let bare_metal_hosts = roles.map(|role| BareMetalHost { role }).collect();
    add_machines(&mut written.hosts, machines);

    let mut cluster = written.generate(reader);
    cluster.install.balancer_type = Some(balancer_type);
    cluster.install.is_installed = is_installed;
    cluster.install.wrong_references = references;
    cluster.install.selected_configs = selected_configs;
    cluster.install.infra_envs = infra_envs;
    cluster.install.unselected_configs = unselected_configs;
    cluster.install.bare_metal_hosts = bare_metal_hosts;
    cluster
}

/// Reads an NMStateConfig that belongs to no cluster. Returns `None` if it lists neither cards nor
/// interfaces, as it is then a patch whose kustomization was not supplied.
pub fn read_unlinked_config(object: &Object) -> Option<UnlinkedNetworks> {
    if object.get("spec.interfaces").is_none() && object.get("spec.config.interfaces").is_none() {
        return None;
    }
    let mut reader = Reader::default();
    let host = reader.other_object(object, read_network_config);
    Some(UnlinkedNetworks {
        networks: vec![host.network],
        unread_paths: reader.unread_paths(),
    })
}

fn read_install(reader: &mut Reader, object: &Object, root: &Cursor) -> WrittenCluster {
    let spec = reader.block(root, "spec");
    let networking = reader.setting(&spec, "networking");
    let counts = reader.setting(&spec, "provisionRequirements");
    reader.note_misspelt_keys(&spec, &SPEC_KEYS);
    reader.note_misspelt_keys(&networking, &NETWORKING_KEYS);
    reader.note_misspelt_keys(&counts, &COUNT_KEYS);
    for key in ["apiVIP", "apiVIPs", "ingressVIP", "ingressVIPs"] {
        reader.setting(&spec, key);
    }
    reader.setting(&spec, "loadBalancer");

    let mut left_to_hub = Vec::new();
    if spec.get("mirrorRegistryRef").has_content() {
        reader.leave_open(&spec.at.missing("imageDigestSources"));
        left_to_hub.push(LeftToHub::Mirrors);
    }
    let overrides = root.get("metadata").get("annotations").get(OVERRIDES);
    let user_managed = networking.get("userManagedNetworking");
    let proxy = spec.get("proxy");
    WrittenCluster {
        kind: FleetKind::AgentClusterInstall,
        at: root.at.clone(),
        // The ClusterDeployment has these two. Until it is read, the name is only for the report.
        name: Field::new(object.id.name.clone(), root.at.missing("clusterName")),
        base_domain: Field::new(String::new(), root.at.missing("baseDomain")),
        ssh_key: reader.setting(&spec, "sshPublicKey").secret(),
        networking: Networking::read(&networking, None),
        proxy: reader.proxy(&proxy),
        proxy_at: proxy.at.clone(),
        trust_bundle: None,
        platform_type: reader.setting(&spec, "platformType").text(),
        user_managed_networking: user_managed.exists().then(|| user_managed.flag()),
        vips: VipSettings::read(&spec),
        counts: NodeCounts {
            masters: counts.get("controlPlaneAgents").int_or_zero(),
            arbiters: counts.get("arbiterAgents").int_or_zero(),
            workers: counts.get("workerAgents").int_or_zero(),
        },
        hosts: Vec::new(),
        ntp_sources: Vec::new(),
        overrides: Overrides::read(reader, object, &overrides),
        left_to_hub,
    }
}

/// Only `UserManaged` is the same in both. Returns the type as it is written.
fn use_install_configs_balancer_types(vips: &mut VipSettings) -> Field<String> {
    let written = vips.balancer_type.clone();
    if !vips.is_user_managed() {
        vips.balancer = None;
        vips.balancer_type.value.clear();
    }
    written
}

/// Its time servers and its trust bundle are added to `cluster`.
fn read_infra_env(reader: &mut Reader, root: &Cursor, cluster: &mut WrittenCluster) -> InfraEnv {
    let spec = reader.block(root, "spec");
    reader.note_misspelt_keys(&spec, &INFRA_ENV_KEYS);
    let selector = spec.get(SELECTOR);
    reader.note_misspelt_keys(&selector, &[SELECTED_LABELS]);
    reader.json(&spec.get("ignitionConfigOverride"));
    let ntp_sources = reader.setting(&spec, "additionalNTPSources").texts();
    cluster.ntp_sources.extend(ntp_sources);
    if cluster.trust_bundle.is_none() {
        let bundle = reader.setting(&spec, "additionalTrustBundle").secret();
        let trimmed = bundle.map(|text| Secret::new(text.expose().trim()));
        cluster.trust_bundle = TrustBundle::read(trimmed);
    }
    let proxy = spec.get("proxy");
    InfraEnv {
        proxy: reader.proxy(&proxy),
        proxy_at: proxy.at.clone(),
        selector: read_labels(&selector.get(SELECTED_LABELS)),
    }
}

fn read_own_labels(_: &mut Reader, root: &Cursor) -> Labels {
    let labels = read_labels(&root.get("metadata").get("labels"));
    // A template may stand for a label that no selector asks for.
    root.take_issues();
    labels
}

fn read_labels(block: &Cursor) -> Labels {
    let mut labels = Vec::new();
    for (key, value) in block.entries() {
        if !value.is_secret() {
            labels.push(format!("{key}: {}", value.text()));
        }
    }
    block.field(labels)
}

fn read_network_config(reader: &mut Reader, root: &Cursor) -> PlannedHost {
    let spec = reader.block(root, "spec");
    PlannedHost {
        at: spec.at.clone(),
        name: Field::new(String::new(), spec.get("hostname").at),
        role: Field::new(String::new(), spec.get("role").at),
        cards: reader.setting(&spec, "interfaces").list(NetworkCard::read),
        network: reader.nmstate(&spec.get("config")),
    }
}

/// Nothing under `bmc` is read.
fn read_bare_metal_host(reader: &mut Reader, root: &Cursor) -> PlannedHost {
    let annotations = root.get("metadata").get("annotations");
    let spec = reader.block(root, "spec");
    let mut role = reader.setting(&annotations, HOST_ROLE).text();
    if role.is("auto-assign") {
        role.value.clear();
    }
    PlannedHost {
        at: spec.at.clone(),
        name: reader.setting(&annotations, HOST_NAME).text(),
        role,
        cards: NetworkCard::only_boot_card(reader.name(&spec, "bootMACAddress")),
        network: reader.nmstate(&spec.get("networkConfig")),
    }
}

/// A BareMetalHost gives its name and role to the NMStateConfig that has its MAC address.
fn add_machines(hosts: &mut Vec<PlannedHost>, machines: Vec<PlannedHost>) {
    let mut positions = HashMap::new();
    for (position, host) in hosts.iter().enumerate() {
        for card in host.cards.iter() {
            positions.insert(card.mac_address.to_ascii_lowercase(), position);
        }
    }
    for machine in machines {
        let boot_mac = machine.cards.first().map(|card| &card.mac_address);
        match boot_mac.and_then(|mac| positions.remove(&mac.to_ascii_lowercase())) {
            Some(position) => {
                hosts[position].name = machine.name;
                hosts[position].role = machine.role;
            }
            None => hosts.push(machine),
        }
    }
}
