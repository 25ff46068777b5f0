use super::findings_of;
use crate::checks::site::SiteTarget;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::site::records::{FaultKind, Records};

const KIND: FaultKind = FaultKind::AddressFamily;

pub const CHECK: Check = Check {
    id: KIND.rule_id(),
    summary: "A cluster's name has an address of an IP version that it lacks",
    explanation: "\
An IPv4 cluster cannot use an AAAA record, and an IPv6 cluster cannot use an A record. If a name that the nodes look up has
no other, the install fails. Beside a record of the right version it only delays or stops the clients that try it first, and
it is harmless if a load balancer listens there.",
    run: Run::Site(run),
};

fn run(target: &SiteTarget) -> Vec<Finding> {
    let faults = Records::in_files(target.site).faults_of_entrances();
    findings_of(KIND, faults, target.site)
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::*;
    use super::CHECK;
    use crate::diagnostic::Severity::{Error, Note, Warning};

    const API_AAAA: &str = "api.demo AAAA fd00::5\n";

    #[test]
    fn the_nodes_need_an_address_of_their_own_version() {
        let given = CHECK
            .on(NONE)
            .with_change(API_INT, "api-int.demo AAAA fd00::5\n");
        given.reports(Error, "AAAA", "no IPv6 network");
    }

    #[test]
    fn a_further_address_matters_less_behind_a_balancer() {
        let records = format!("{RECORDS}{API_AAAA}");
        CHECK
            .on(VIPS)
            .with_records(&records)
            .reports(Warning, "api.demo", "remove the AAAA");
        CHECK
            .on(NONE)
            .with_records(&records)
            .reports(Note, "api.demo", "remove the AAAA");
    }

    #[test]
    fn a_dual_stack_cluster_may_have_both() {
        let config = "networking: {machineNetwork: [{cidr: 10.0.0.0/24}, {cidr: 'fd00::/64'}]}";
        CHECK
            .on(config)
            .with_records(&format!("{RECORDS}{API_AAAA}"))
            .passes();
    }
}
