//! Which of a fleet's clusters give their VMs each network tag.

use std::collections::{BTreeSet, HashMap};

use super::user_tags;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::role::Role;

/// Clusters are told apart by their domain, so that two versions of one install-config count as one.
#[derive(Debug, Default)]
pub struct TagOwners(HashMap<String, BTreeSet<String>>);

impl TagOwners {
    pub fn of<'a>(clusters: impl IntoIterator<Item = &'a Ocp4Cluster>) -> Self {
        let mut owners = HashMap::<_, BTreeSet<_>>::new();
        for cluster in clusters {
            let Some(gcp) = cluster.config.platform.gcp() else {
                continue;
            };
            for tag in [Role::ControlPlane, Role::Compute]
                .iter()
                .flat_map(|&role| user_tags(cluster, gcp, role).iter())
            {
                owners
                    .entry(tag.value.clone())
                    .or_default()
                    .insert(cluster.config.cluster_domain());
            }
        }
        Self(owners)
    }

    pub fn belongs_to_another(&self, tag: &str, cluster: &Ocp4Cluster) -> bool {
        self.0.get(tag).is_some_and(|domains| {
            domains
                .iter()
                .any(|domain| *domain != cluster.config.cluster_domain())
        })
    }
}
