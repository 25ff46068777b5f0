//! What a site's own DNS servers, load balancers and proxies do, and what a cluster needs of them.
//!
//! | Module | Holds |
//! |---|---|
//! | [`dns`], [`balancer`], [`proxy`] | What each program would answer, given its files |
//! | [`needs`] | The names and ports by which a cluster is reached |
//! | [`records`] | Whether the DNS answers are those that a cluster needs |
//! | [`nodes`] | The cluster's machines, as far as any file shows them |
//!
//! A [`ClusterSite`] puts these together for one cluster. The flows and the checks both ask it.

pub mod balancer;
mod cluster_site;
pub mod dns;
pub mod needs;
pub mod nodes;
pub mod proxy;
pub mod records;
mod servers;

pub use cluster_site::{AnyCluster, ClusterSite};
pub use servers::{Server, SiteServers};
