//! What shiftcheck writes: reports, Day-1 manifests, firewall requests and servers' configurations.

pub mod manifests;
pub mod report;
pub mod request;
pub mod site;
