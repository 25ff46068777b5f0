//! A complete configuration of bind for a cluster.

use anyhow::Result;

use super::Fix;
use crate::site::ClusterSite;

pub fn configuration(_site: &ClusterSite) -> Result<Fix> {
    Ok(Fix::default())
}
