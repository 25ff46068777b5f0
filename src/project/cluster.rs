//! A cluster together with all that was supplied about its cloud.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;

use super::Support;
use crate::cluster::ocp4::Cluster;
use crate::formats::htpasswd::Logins;
use crate::formats::kubernetes::install_dir::{InstallDir, OWN_MARK};
use crate::formats::snapshot::Snapshot;
use crate::platform::azure::{self, AzureSettings, Estate};
use crate::platform::gcp::{self, NetworkId, Supplied, TagOwners};

pub struct Subject {
    pub cluster: Cluster,
    pub clouds: Clouds,
    pub directory: Option<InstallDir>,
    pub logins: Logins,
    /// The exports that belong to it and could not be read.
    pub spoiled: Vec<String>,
    pub snapshots: Vec<Arc<Snapshot>>,
    /// The GCP network tags of all the clusters that were read.
    pub tag_owners: Arc<TagOwners>,
}

/// At most one is set: that of the cluster's platform.
pub struct Clouds {
    pub gcp: Option<gcp::Deployment>,
    pub azure: Option<azure::Deployment>,
}

/// Work that clusters with the same exports share.
#[derive(Default)]
pub struct Shared {
    pub(super) tag_owners: Arc<TagOwners>,
    vpcs: gcp::Vpcs,
    estates: HashMap<(Vec<String>, AzureSettings), Arc<Estate>>,
}

impl Shared {
    pub(super) fn estate(&mut self, exports: Vec<Arc<azure::Export>>, settings: &AzureSettings) -> Result<Arc<Estate>> {
        let key = (exports.iter().map(|export| export.file.name.clone()).collect(), settings.clone());
        if let Some(estate) = self.estates.get(&key) {
            return Ok(Arc::clone(estate));
        }
        let estate = Arc::new(Estate::assemble(exports, settings)?);
        Ok(Arc::clone(self.estates.entry(key).or_insert(estate)))
    }
}

impl Subject {
    pub fn new(mut cluster: Cluster, supports: &[&Support], shared: &mut Shared) -> Result<Self> {
        let (mut of_gcp, mut of_azure, mut objects, mut spoiled) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut logins, mut snapshots) = (Logins::default(), Vec::new());
        for &support in supports
            .iter()
            .filter(|support| can_use(&cluster, support) && !is_copy(support, supports))
            .collect::<Vec<_>>()
        {
            cluster.inputs.extend((!matches!(support, Support::Logins(..))).then(|| support.file().to_owned()));
            cluster.is_what_if |= support.is_proposal();
            snapshots.extend(support.snapshot().cloned());
            match support.clone() {
                Support::Gcp(export) => of_gcp.push(export),
                Support::Azure(export) => of_azure.push(export),
                Support::Objects(each) => objects.push(each),
                Support::Logins(_, each) => logins.extend(&each),
                Support::Spoiled(file) => spoiled.push(file),
                Support::Facts(_) | Support::Workloads(_) => {}
            }
        }
        cluster.inputs.extend(logins.files());
        if !spoiled.is_empty() {
            (of_gcp, of_azure) = Default::default();
        }
        let platform = &cluster.config.platform;
        let gcp = platform.gcp().map(|gcp| {
            let supplied = Supplied::gather(&cluster, gcp, of_gcp, &objects, &mut shared.vpcs)?;
            anyhow::Ok(gcp::Deployment::new(&cluster, gcp, cluster.release(), supplied))
        });
        let azure = platform.azure().map(|azure| {
            anyhow::Ok(azure::Deployment::new(&cluster, azure, shared.estate(of_azure, &cluster.settings.azure)?))
        });
        Ok(Self {
            clouds: Clouds { gcp: gcp.transpose()?, azure: azure.transpose()? },
            cluster,
            spoiled,
            snapshots,
            logins,
            tag_owners: Arc::clone(&shared.tag_owners),
            directory: None,
        })
    }
}

/// Whether `support` is what `manifests` made of AzureFirewallRules that are among `all`.
fn is_copy(support: &Support, all: &[&Support]) -> bool {
    let names = |support: &Support, is_ours| match support {
        Support::Azure(export) if export.file.base_name().contains(OWN_MARK) == is_ours => {
            Vec::from_iter(export.objects.iter().map(|object| object.name.value.clone()))
        }
        _ => Vec::new(),
    };
    names(support, true).iter().any(|name| all.iter().any(|other| names(other, false).contains(name)))
}

pub(super) fn can_use(cluster: &Cluster, support: &Support) -> bool {
    let (is_gcp, is_azure) = (cluster.config.platform.gcp().is_some(), cluster.config.platform.azure().is_some());
    match support {
        Support::Gcp(_) | Support::Objects(_) => is_gcp,
        Support::Azure(_) => is_azure,
        Support::Logins(..) => true,
        Support::Spoiled(_) => is_gcp || is_azure,
        Support::Facts(_) | Support::Workloads(_) => false,
    }
}

/// Whether `support` names the cluster's network.
pub(super) fn is_named_by(cluster: &Cluster, support: &Support) -> bool {
    let platform = &cluster.config.platform;
    match (support, platform.gcp(), platform.azure()) {
        (Support::Gcp(export), Some(gcp), _) => {
            let network = NetworkId::parse(&gcp.network).or_in(Some(gcp.host_project()));
            export.named_networks().any(|named| named.may_be(&network))
        }
        (Support::Azure(export), _, Some(azure)) => export.names_vnet(&azure.virtual_network),
        _ => false,
    }
}
