//! Fits the findings to the way in which the cluster is installed.

use crate::cluster::method::MethodChoice;
use crate::diagnostic::Finding;

/// Marks the findings of rules that an agent-based or assisted install never applies.
pub fn unless_assisted_service(findings: Vec<Finding>) -> Vec<Finding> {
    let findings = findings.into_iter();
    findings.map(Finding::unless_assisted_service).collect()
}

/// Drops the findings that such an install does not get, if the cluster is one. If the
/// method was only assumed, they become warnings.
pub fn for_method(mut findings: Vec<Finding>, choice: &MethodChoice) -> Vec<Finding> {
    if choice.method().uses_assisted_service() {
        findings.retain(|finding| !finding.skipped_by_assisted_service);
    }
    if *choice != MethodChoice::Assumed {
        return findings;
    }
    for finding in &mut findings {
        if finding.skipped_by_assisted_service {
            finding.soften_to_warning();
            finding.help +=
                "\nan agent-based install has other rules here; name the method with --method";
        }
    }
    findings
}
