//! The NO_PROXY lists that OpenShift 4 generates, and how different clients read such a list.

mod client;
pub mod corrections;
mod dialects;
mod entries;
mod generated;
mod go;
mod list;
mod missing_comma;
mod portable;
mod repair;

pub use client::{Bypass, Client, ClientRequest};
pub use entries::{WrittenEntry, split};
pub use generated::{METADATA_ADDRESS, RENDEZVOUS_ADDED_SINCE, appended_rendezvous_network};
pub use go::GoMatcher;
pub use list::{Consumer, NoProxyEntry, NoProxyList, Proxies, Routing};
pub use portable::{java_non_proxy_hosts, portable};
pub use repair::repaired;
