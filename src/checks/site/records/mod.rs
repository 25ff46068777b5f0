//! Checks of the DNS records that a cluster needs. `site::records` judges them.

mod address_family;
#[cfg(test)]
mod fixtures;
mod missing_dot;
mod node_address;
mod ptr_missing;
mod record_missing;
mod routes_in_hosts_domain;
mod server_name_missing;
mod wildcard;
mod wrong_address;
mod wrong_ptr;

use crate::checks::Check;
use crate::diagnostic::Finding;
use crate::site::ClusterSite;
use crate::site::records::{FaultKind, RecordFault};

pub const CHECKS: &[Check] = &[
    record_missing::CHECK,
    wrong_address::CHECK,
    address_family::CHECK,
    missing_dot::CHECK,
    wildcard::CHECK,
    routes_in_hosts_domain::CHECK,
    node_address::CHECK,
    wrong_ptr::CHECK,
    ptr_missing::CHECK,
    server_name_missing::CHECK,
];

/// A finding for each of `faults` that is of this kind.
fn findings_of(kind: FaultKind, faults: Vec<RecordFault>, site: &ClusterSite) -> Vec<Finding> {
    let mut findings = Vec::new();
    for fault in faults {
        if fault.kind != kind {
            continue;
        }
        let at = fault.line.as_ref().unwrap_or(&site.needs.at);
        let mut finding = Finding::new(fault.severity, at, fault.message, fault.help);
        for (other, label) in fault.related {
            if other.file.name != at.file.name || other.offset() != at.offset() {
                finding = finding.related(&other, label);
            }
        }
        findings.push(finding.about(fault.subject));
    }
    findings
}
