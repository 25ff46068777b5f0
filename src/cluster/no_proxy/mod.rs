//! NO_PROXY lists: those that OpenShift 4 generates, and how clients read any.

mod client;
mod dialects;
mod entries;
mod generated;
mod go;
mod list;
mod portable;

pub use client::{Bypass, Client, ClientRequest};
pub use entries::{WrittenEntry, repaired, split};
pub use go::Matcher;
pub use list::{Consumer, NoProxyEntry, NoProxyList, Proxies, Routing};
pub use portable::{java_non_proxy_hosts, portable};
