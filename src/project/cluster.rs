//! A cluster together with all that was supplied about its cloud.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;

use super::Document;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::formats::htpasswd::Logins;
use crate::formats::kubernetes::install_dir::{InstallDir, OWN_MARK};
use crate::formats::snapshot::Snapshot;
use crate::platform::azure::{self, AzureResources, AzureSettings};
use crate::platform::gcp::{self, GcpInputs, NetworkId, TagOwners};

pub struct Cluster {
    pub cluster: Ocp4Cluster,
    pub clouds: Clouds,
    pub directory: Option<InstallDir>,
    pub logins: Logins,
    /// The exports that belong to it and could not be read.
    pub unreadable_exports: Vec<String>,
    pub snapshots: Vec<Arc<Snapshot>>,
    /// The GCP network tags of all the clusters that were read.
    pub tag_owners: Arc<TagOwners>,
}

/// At most one is set: that of the cluster's platform.
pub struct Clouds {
    pub gcp: Option<gcp::GcpNetwork>,
    pub azure: Option<azure::AzureNetwork>,
}

/// Work that clusters with the same exports share.
#[derive(Default)]
pub struct Shared {
    pub(super) tag_owners: Arc<TagOwners>,
    vpcs: gcp::Vpcs,
    estates: HashMap<(Vec<String>, AzureSettings), Arc<AzureResources>>,
}

impl Shared {
    pub(super) fn resources(
        &mut self,
        exports: Vec<Arc<azure::AzureExport>>,
        settings: &AzureSettings,
    ) -> Result<Arc<AzureResources>> {
        let key = (
            exports
                .iter()
                .map(|export| export.file.name.clone())
                .collect(),
            settings.clone(),
        );
        if let Some(resources) = self.estates.get(&key) {
            return Ok(Arc::clone(resources));
        }
        let resources = Arc::new(AzureResources::assemble(exports, settings)?);
        Ok(Arc::clone(self.estates.entry(key).or_insert(resources)))
    }
}

impl Cluster {
    pub fn new(
        mut cluster: Ocp4Cluster,
        supports: &[&Document],
        shared: &mut Shared,
    ) -> Result<Self> {
        let (mut of_gcp, mut of_azure, mut objects, mut unreadable_exports) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut logins, mut snapshots) = (Logins::default(), Vec::new());
        for &support in supports
            .iter()
            .filter(|support| can_use(&cluster, support) && !is_copy(support, supports))
            .collect::<Vec<_>>()
        {
            cluster.inputs.extend(
                (!matches!(support, Document::Logins(..))).then(|| support.file().to_owned()),
            );
            cluster.is_what_if |= support.is_proposal();
            snapshots.extend(support.snapshot().cloned());
            match support.clone() {
                Document::Gcp(export) => of_gcp.push(export),
                Document::Azure(export) => of_azure.push(export),
                Document::Objects(each) => objects.push(each),
                Document::Logins(_, each) => logins.extend(&each),
                Document::UnreadableExport(file) => unreadable_exports.push(file),
                Document::Facts(_) | Document::Workloads(_) => {}
            }
        }
        cluster.inputs.extend(logins.files());
        if !unreadable_exports.is_empty() {
            (of_gcp, of_azure) = Default::default();
        }
        let platform = &cluster.config.platform;
        let gcp = platform.gcp().map(|gcp| {
            let supplied = GcpInputs::gather(&cluster, gcp, of_gcp, &objects, &mut shared.vpcs)?;
            anyhow::Ok(gcp::GcpNetwork::new(
                &cluster,
                gcp,
                cluster.release(),
                supplied,
            ))
        });
        let azure = platform.azure().map(|azure| {
            anyhow::Ok(azure::AzureNetwork::new(
                &cluster,
                azure,
                shared.resources(of_azure, &cluster.settings.azure)?,
            ))
        });
        Ok(Self {
            clouds: Clouds {
                gcp: gcp.transpose()?,
                azure: azure.transpose()?,
            },
            cluster,
            unreadable_exports,
            snapshots,
            logins,
            tag_owners: Arc::clone(&shared.tag_owners),
            directory: None,
        })
    }
}

/// Whether `support` is what `manifests` made of AzureFirewallRules that are among `all`.
fn is_copy(support: &Document, all: &[&Document]) -> bool {
    let names = |support: &Document, is_ours| match support {
        Document::Azure(export) if export.file.base_name().contains(OWN_MARK) == is_ours => {
            Vec::from_iter(
                export
                    .objects
                    .iter()
                    .map(|object| object.name.value.clone()),
            )
        }
        _ => Vec::new(),
    };
    names(support, true)
        .iter()
        .any(|name| all.iter().any(|other| names(other, false).contains(name)))
}

pub(super) fn can_use(cluster: &Ocp4Cluster, support: &Document) -> bool {
    let (is_gcp, is_azure) = (
        cluster.config.platform.gcp().is_some(),
        cluster.config.platform.azure().is_some(),
    );
    match support {
        Document::Gcp(_) | Document::Objects(_) => is_gcp,
        Document::Azure(_) => is_azure,
        Document::Logins(..) => true,
        Document::UnreadableExport(_) => is_gcp || is_azure,
        Document::Facts(_) | Document::Workloads(_) => false,
    }
}

/// Whether `support` names the cluster's network.
pub(super) fn is_named_by(cluster: &Ocp4Cluster, support: &Document) -> bool {
    let platform = &cluster.config.platform;
    match (support, platform.gcp(), platform.azure()) {
        (Document::Gcp(export), Some(gcp), _) => {
            let network = NetworkId::parse(&gcp.network).or_in(Some(gcp.host_project()));
            export.named_networks().any(|named| named.may_be(&network))
        }
        (Document::Azure(export), _, Some(azure)) => export.names_vnet(&azure.virtual_network),
        _ => false,
    }
}
