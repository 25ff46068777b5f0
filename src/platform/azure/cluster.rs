//! A cluster on Azure, as its checks and its gaps see it.

use super::AzurePlatform;
use super::network::AzureNetwork;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::flows::{FlowResults, find_network};

#[derive(Clone, Copy)]
pub struct AzureCluster<'a> {
    pub results: &'a FlowResults<'a>,
    pub ocp4: &'a Ocp4Cluster,
    /// The `platform.azure` block.
    pub azure: &'a AzurePlatform,
    pub network: &'a AzureNetwork,
}

impl<'a> AzureCluster<'a> {
    /// Returns `None` for a cluster on another platform.
    pub fn of(results: &'a FlowResults<'a>) -> Option<Self> {
        Some(Self {
            results,
            ocp4: results.cluster,
            azure: results.cluster.config.platform.azure()?,
            network: find_network(results.networks)?,
        })
    }
}
