//! What shiftcheck writes: reports, Day-1 manifests and a proxy's allow-list.

pub mod manifests;
pub mod report;
pub mod site;
