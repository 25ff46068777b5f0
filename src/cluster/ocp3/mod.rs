//! A cluster as openshift-ansible would install it from an inventory.

mod broker;
mod generated;
mod lists;
mod machine;
mod unknown_values;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

pub use broker::{BrokerHop, BrokerManifest};
pub use lists::{BUILD_NO_PROXY, HTTP_PROXY, HTTPS_PROXY, ListDetail, NO_PROXY};
pub use machine::{Machine, POD_NETWORK};

use crate::cluster::identity::Identity;
use crate::cluster::release::{Release, TargetRelease};
use crate::formats::inventory::{Facts, Inventory};
use crate::formats::kubernetes::workloads::Workloads;
use crate::formats::settings::Settings;
use crate::source::{Location, Shown};

pub const V3_9: Release = Release(3, 9);
pub const V3_10: Release = Release(3, 10);
pub const V3_11: Release = Release(3, 11);

/// The groups whose hosts the installer touches.
pub const GROUPS: [&str; 10] = [
    "masters",
    "nodes",
    "etcd",
    "lb",
    "nfs",
    "new_masters",
    "new_nodes",
    "new_etcd",
    "glusterfs",
    "glusterfs_registry",
];
const WORKER_GROUPS: [&str; 2] = ["new_workers", "workers"];
/// The variables that may name the release, in the order in which they are tried.
const RELEASE_VARIABLES: [&str; 3] = [
    "openshift_release",
    "openshift_image_tag",
    "openshift_pkg_version",
];
/// Where templates use the host's name, this many hosts are checked though their settings are written alike.
const CHECKED_SINGLY: usize = 100;

pub struct AnsibleInstall {
    /// The name of the inventory's file or directory.
    pub id: String,
    name: String,
    pub inventory: Inventory,
    pub settings: Arc<Settings>,
    pub target: TargetRelease,
    /// It adds RHEL workers to an OpenShift 4 cluster, and installs nothing.
    pub is_scale_up: bool,
    pub inputs: Vec<String>,
    /// Saved facts, by inventory name.
    pub facts: BTreeMap<String, Facts>,
    pub workloads: Vec<Arc<Workloads>>,

    /// Where a variable that is not set is said to be missing.
    pub start: Location,
    /// The numbers of the hosts in each of `GROUPS`, and then of all of them.
    members: BTreeMap<&'static str, Vec<usize>>,
    hosts: Vec<usize>,
}

impl AnsibleInstall {
    /// `start` is the beginning of its first file.
    pub fn new(
        id: String,
        inventory: Inventory,
        start: Location,
        settings: Arc<Settings>,
        flag: Option<Release>,
    ) -> Self {
        let members = BTreeMap::from_iter(
            GROUPS
                .into_iter()
                .chain(WORKER_GROUPS)
                .map(|group| (group, inventory.member_numbers(group))),
        );
        let is_scale_up = WORKER_GROUPS
            .iter()
            .any(|group| inventory.group(group).is_some())
            && members["nodes"].is_empty()
            && !inventory.names.contains("openshift_deployment_type");
        let (groups, mut seen) = (
            if is_scale_up {
                &WORKER_GROUPS[..]
            } else {
                &GROUPS
            },
            HashSet::new(),
        );
        let hosts = groups
            .iter()
            .flat_map(|group| &members[group])
            .copied()
            .filter(|&host| seen.insert(host))
            .collect();
        let mut install = Self {
            inputs: inventory
                .files
                .iter()
                .filter(|file| **file != id)
                .chain(&settings.files)
                .cloned()
                .collect(),
            start: inventory
                .group("OSEv3")
                .and_then(|group| group.at.clone())
                .unwrap_or(start),
            id,
            name: String::new(),
            inventory,
            settings,
            target: TargetRelease::Assumed,
            is_scale_up,
            facts: BTreeMap::new(),
            workloads: Vec::new(),

            members,
            hosts,
        };
        // A fleet's release is meant for the clusters of its own line.
        let of_line = |release: &Release| (release.0 <= 3) != is_scale_up;
        let named = flag.filter(of_line).map(TargetRelease::Flag).or(install
            .settings
            .release
            .filter(of_line)
            .map(TargetRelease::Config));
        let own = || {
            install
                .machines()
                .next()
                .and_then(own_release)
                .filter(of_line)
                .map(TargetRelease::Inventory)
        };
        install.target = named.or_else(own).unwrap_or(TargetRelease::Assumed);
        let name = install
            .first_master()
            .and_then(|master| master.text("openshift_master_cluster_hostname"));
        install.name = name.map(|name| name.value).unwrap_or_default();
        install
    }

    fn known_releases(&self) -> [Release; 2] {
        if self.is_scale_up {
            Release::KNOWN
        } else {
            [V3_9, V3_11]
        }
    }

    pub fn release(&self) -> Release {
        self.target.checked_as(self.known_releases())
    }

    pub fn identity(&self) -> Identity<'_> {
        Identity {
            id: &self.id,
            name: Shown::new(&self.name),
            release: self.release(),
            origin: self.target.provenance(self.known_releases()),
            inputs: &self.inputs,
            is_what_if: false,
            settings: &self.settings,
            installer: "openshift-ansible",
        }
    }

    fn numbered<'a>(
        &'a self,
        hosts: &'a [usize],
    ) -> impl ExactSizeIterator<Item = Machine<'a>> + Clone {
        hosts.iter().map(|&host| Machine {
            install: self,
            host: &self.inventory.hosts[host],
        })
    }

    /// Every host that the installer touches, masters first.
    pub fn machines(&self) -> impl ExactSizeIterator<Item = Machine<'_>> + Clone {
        self.numbered(&self.hosts)
    }

    /// One of `GROUPS`.
    pub fn group(
        &self,
        name: &str,
    ) -> impl ExactSizeIterator<Item = Machine<'_>> + Clone + use<'_> {
        self.numbered(self.members.get(name).map_or(&[], Vec::as_slice))
    }

    /// In a scale-up, the new hosts of a group stand in place of its old ones.
    pub fn being_installed(
        &self,
        name: &str,
    ) -> impl ExactSizeIterator<Item = Machine<'_>> + Clone + use<'_> {
        Some(self.group(&format!("new_{name}")))
            .filter(|new| new.len() > 0)
            .unwrap_or_else(|| self.group(name))
    }

    pub fn first_master(&self) -> Option<Machine<'_>> {
        self.group("masters").next()
    }

    /// Enough machines to see every distinct set of settings.
    pub fn samples(&self) -> Vec<Machine<'_>> {
        let (referenced, mut seen) = (self.inventory.referenced_names(), HashSet::new());
        let is_setting = |name: &str| {
            let is_ours = ["openshift_", "os_", "osm_", "oreg_", "deployment_type"]
                .iter()
                .any(|start| name.starts_with(start));
            referenced.contains(name) || (is_ours && !machine::PERSONAL.contains(&name))
        };
        let is_personal = referenced
            .iter()
            .any(|name| name.starts_with("inventory_hostname"));
        let is_new = |(number, machine): &(usize, Machine)| {
            let own = machine
                .host
                .own_variables()
                .filter(|(name, _)| is_setting(name));
            let key = (
                Arc::clone(&machine.host.lineage),
                Vec::from_iter(own.map(|(name, value)| format!("{name}={value}"))),
            );
            seen.insert(key) || (is_personal && *number < CHECKED_SINGLY)
        };
        self.machines()
            .enumerate()
            .filter(is_new)
            .map(|(_, machine)| machine)
            .collect()
    }
}

fn own_release(machine: Machine) -> Option<Release> {
    let named = |name| {
        machine
            .text(name)?
            .trim_start_matches('-')
            .split(['-', '*'])
            .next()?
            .parse()
            .ok()
    };
    // An unquoted 3.10 arrives as 3.1, which is reported.
    let release = RELEASE_VARIABLES.into_iter().find_map(named)?;
    Some(if release == Release(3, 1) {
        V3_10
    } else {
        release
    })
}
