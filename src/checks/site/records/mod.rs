//! Checks of the DNS records that a cluster needs. `site::records` judges them.

mod address_family;
#[cfg(test)]
mod fixtures;
mod missing_dot;
mod node_address;
mod origin_lines;
mod ptr_missing;
mod record_missing;
mod routes_in_hosts_domain;
mod server_name_missing;
mod wildcard;
mod wrong_address;
mod wrong_ptr;

use crate::checks::Check;
use crate::diagnostic::{Finding, TrackedItem};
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
        let members = fault.members.iter().map(TrackedItem::named);
        findings.push(finding.about(fault.subject).tracking(members));
    }
    findings
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::fixtures::{HOSTS, NONE, SINGLE_NODE, VIPS};
    use crate::testing::{check_property, given};

    const RECORD: &str = "(api|api-int|\\*|\\*\\.apps|oauth-openshift\\.apps|master-[01]|bootstrap)\
        \\.demo(\\.example\\.com)? (A 10\\.0\\.0\\.(5|6|20|21|31)|AAAA fd00::5|TXT text)\n";
    const POINTER: &str =
        "(20|21|22) PTR (api|localhost|master-[01]|other)(\\.demo\\.example\\.com)?\\.?\n";

    /// `findings` also asserts that no two findings share a key.
    #[test]
    fn any_records_can_be_judged() {
        let zones = (
            prop::sample::select(vec![NONE, VIPS, SINGLE_NODE]),
            prop::sample::select(vec!["", HOSTS]),
            prop::collection::vec(RECORD, 0..12),
            prop::collection::vec(POINTER, 0..5),
        );
        check_property(60, zones, |(config, settings, records, pointers)| {
            let cluster = given(config).with(settings);
            cluster
                .with_zones(&records.concat(), &pointers.concat())
                .findings();
        });
    }
}
