//! What a cluster's files say about its network and its VMs.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::exports::export::{GcpExport, View};
use super::exports::resources::{Instance, Router, Subnet};
use super::generated_manifests::{GeneratedManifests, MachineManifest};
use super::names::{NetworkId, automatic_id};
use super::vpc::{Vpc, Vpcs};
use super::{GcpPlatform, TagOwners};

use crate::cluster::role::Role;
use crate::formats::export::contents;
use crate::formats::snapshot::{self, MissingPart, SnapshotPart};
use crate::platform::ClusterExports;

/// Stands for the infra ID until it is drawn. No rule written beforehand can name it.
const UNDRAWN: &str = "<infra-id>";

/// What the cluster's files say, whatever the release.
#[derive(Debug, Clone)]
pub struct GcpInputs {
    pub network: NetworkId,
    pub infra_id: Option<String>,
    pub exports: Vec<Arc<GcpExport>>,
    pub machines: Vec<MachineManifest>,
    /// The cluster's own. `None` if no list of instances was supplied, or if it holds several installs of this name.
    pub instances: Option<Vec<(Role, Instance)>>,
    /// `None` if no export shows this network's rules.
    pub vpc: Option<Arc<Vpc>>,
    /// The names of the cluster's exports that could not be read.
    pub unreadable_exports: Vec<String>,
    /// The network tags of all the clusters that were read.
    pub tag_owners: Arc<TagOwners>,
}

impl GcpInputs {
    pub fn gather(
        files: &ClusterExports,
        gcp: &GcpPlatform,
        tag_owners: &Arc<TagOwners>,
        vpcs: &mut Vpcs,
    ) -> Result<Self> {
        let cluster = files.cluster;
        let exports = contents::<GcpExport>(files.exports);
        let objects = contents::<GeneratedManifests>(files.exports);
        let id_in = |name: &str| automatic_id(&cluster.config.name, name).map(str::to_owned);
        let (project, is_new) = (gcp.host_project(), gcp.network.is_empty());
        let stated = NetworkId::parse(&gcp.network)
            .or_in(Some(project).filter(|project| !project.is_empty()));
        let listed = exports
            .iter()
            .filter_map(|export| export.instances.as_ref());
        let instances: Vec<_> = listed
            .clone()
            .flatten()
            .filter(|each| is_new || each.network.as_ref().is_none_or(|own| own.may_be(&stated)))
            .collect();
        let machines = || objects.iter().flat_map(|objects| &objects.machines);

        let installs: BTreeSet<_> = instances
            .iter()
            .filter_map(|each| id_in(&each.name))
            .collect();
        let infra_id = (objects
            .iter()
            .find_map(|objects| id_in(objects.infra_id.as_ref()?)))
        .or_else(|| machines().find_map(|machine| id_in(&machine.name)))
        .or_else(|| installs.first().cloned().filter(|_| installs.len() == 1));
        let own = instances.into_iter().filter_map(|each| {
            let role = match each
                .name
                .strip_prefix(infra_id.as_ref()?)?
                .split('-')
                .nth(1)?
            {
                "bootstrap" => Role::Bootstrap,
                "master" => Role::ControlPlane,
                "worker" => Role::Compute,
                // A bastion, or a node whose own MachineSet decides its tags.
                _ => return None,
            };
            Some((role, each.clone()))
        });
        let instances = (listed.count() > 0 && (infra_id.is_some() || installs.is_empty()))
            .then(|| own.collect());
        let is_own = |machine: &&MachineManifest| {
            infra_id.is_some() && id_in(&machine.name).is_none_or(|id| Some(id) == infra_id)
        };

        let network = if is_new {
            NetworkId {
                name: format!("{}-network", infra_id.as_deref().unwrap_or(UNDRAWN)),
                ..stated
            }
        } else {
            stated
        };
        let vpc = exports
            .iter()
            .any(|export| shows(export, &network, is_new))
            .then(|| vpcs.get(&network, is_new, &exports))
            .transpose()?;
        Ok(Self {
            machines: machines().filter(is_own).cloned().collect(),
            network,
            infra_id,
            exports,
            instances,
            vpc,
            unreadable_exports: files.unreadable_exports.to_vec(),
            tag_owners: Arc::clone(tag_owners),
        })
    }

    /// The infra ID, or what stands for it.
    pub fn id(&self) -> &str {
        self.infra_id.as_deref().unwrap_or(UNDRAWN)
    }

    /// The exports that show all that they are able to of this network's firewall.
    pub fn views(&self, gcp: &GcpPlatform) -> Vec<View> {
        self.exports
            .iter()
            .filter(|export| shows(export, &self.network, gcp.network.is_empty()))
            .filter_map(|export| export.view)
            .collect()
    }

    pub fn subnet(&self, gcp: &GcpPlatform, role: Role) -> Option<&Subnet> {
        let mut all = self.exports.iter().flat_map(|export| &export.subnets);
        all.find(|subnet| {
            subnet.name == gcp.subnet_of(role).value
                && subnet.network.may_be(&self.network)
                && is_in(&subnet.region, gcp)
        })
    }

    /// Those of the cluster's network and region, if a list was supplied that would hold them.
    pub fn routers(&self, gcp: &GcpPlatform) -> Option<Vec<&Router>> {
        let lists = self
            .lists()
            .filter(|export| is_in(&export.region, gcp))
            .filter_map(|export| export.routers.as_ref());
        let own = lists
            .clone()
            .flatten()
            .filter(|router| router.network.may_be(&self.network) && is_in(&router.region, gcp));
        (lists.count() > 0).then(|| own.collect())
    }

    /// The first of `parts` that a snapshot could not read.
    pub fn lack(&self, parts: &[SnapshotPart]) -> Option<&MissingPart> {
        snapshot::lack(
            self.exports.iter().flat_map(|export| &export.snapshot),
            parts,
        )
    }

    /// Whether the network may have routes that no list shows.
    pub fn learns_routes(&self) -> bool {
        let mut routers = self
            .lists()
            .flat_map(|export| export.routers.iter().flatten());
        let mut networks = self.lists().flat_map(|export| &export.networks);
        self.lack(&[SnapshotPart::Network]).is_some()
            || routers.any(|router| router.has_bgp_peers && router.network.may_be(&self.network))
            || networks.any(|network| network.imports_routes && network.id.may_be(&self.network))
    }

    /// The exports that are not plainly of another project.
    pub(super) fn lists(&self) -> impl Iterator<Item = &Arc<GcpExport>> + Clone {
        self.exports
            .iter()
            .filter(|export| is_of_project(export, &self.network))
    }
}

fn is_in(region: &Option<String>, gcp: &GcpPlatform) -> bool {
    region.as_ref().is_none_or(|region| gcp.region.is(region))
}

fn is_of_project(export: &GcpExport, network: &NetworkId) -> bool {
    let mut named = export.named_networks().peekable();
    network.may_be_in(export.project.as_deref())
        && (named.peek().is_none() || named.any(|own| network.may_be_in(own.project.as_deref())))
}

/// A list of the network's project shows its rules even when it has none. Other views must name it.
fn shows(export: &GcpExport, network: &NetworkId, is_new: bool) -> bool {
    match export.view {
        None => false,
        Some(View::Rules) => is_new || is_of_project(export, network),
        Some(View::Effective) if is_new => is_of_project(export, network),
        Some(_) => {
            let is_unsure = export.rules.iter().any(|rule| rule.network.is_none());
            is_unsure
                || export.named_networks().next().is_none()
                || export.named_networks().any(|own| own.may_be(network))
        }
    }
}
