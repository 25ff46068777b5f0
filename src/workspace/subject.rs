//! A cluster together with all that was supplied about its cloud.

use anyhow::Result;

use super::Support;
use crate::cluster::Cluster;
use crate::gcp::{self, Deployment, NetworkId, Supplied};

pub struct Subject {
    pub cluster: Cluster,
    pub gcp: Option<Deployment>,
    /// The exports that belong to it and could not be read.
    pub spoiled: Vec<String>,
}

/// Work that clusters with the same exports share.
#[derive(Default)]
pub struct Shared {
    vpcs: gcp::Vpcs,
}

impl Subject {
    pub fn new(mut cluster: Cluster, supports: &[&Support], shared: &mut Shared) -> Result<Self> {
        let (mut exports, mut objects, mut spoiled) = (Vec::new(), Vec::new(), Vec::new());
        for &support in supports.iter().filter(|support| can_use(&cluster, support)).collect::<Vec<_>>() {
            cluster.inputs.push(support.file().to_owned());
            cluster.is_what_if |= support.is_proposal();
            match support.clone() {
                Support::Gcp(export) => exports.push(export),
                Support::Objects(each) => objects.push(each),
                Support::Spoiled(file) => spoiled.push(file),
            }
        }
        if !spoiled.is_empty() {
            exports.clear();
        }
        let gcp = cluster.config.platform.gcp().map(|gcp| {
            let supplied = Supplied::gather(&cluster, gcp, exports, &objects, &mut shared.vpcs)?;
            anyhow::Ok(Deployment::new(&cluster, gcp, cluster.release(), supplied))
        });
        Ok(Self { gcp: gcp.transpose()?, cluster, spoiled })
    }
}

pub(super) fn can_use(cluster: &Cluster, support: &Support) -> bool {
    match support {
        Support::Gcp(_) | Support::Objects(_) | Support::Spoiled(_) => cluster.config.platform.gcp().is_some(),
    }
}

/// Whether `support` names the cluster's network.
pub(super) fn is_named_by(cluster: &Cluster, support: &Support) -> bool {
    match (support, cluster.config.platform.gcp()) {
        (Support::Gcp(export), Some(gcp)) => {
            let network = NetworkId::parse(&gcp.network).or_in(Some(gcp.host_project()));
            export.named_networks().any(|named| named.may_be(&network))
        }
        _ => false,
    }
}
