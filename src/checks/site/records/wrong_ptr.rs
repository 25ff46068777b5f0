use super::findings_of;
use crate::checks::site::SiteTarget;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::site::records::{FaultKind, Records};

const KIND: FaultKind = FaultKind::WrongPtr;

pub const CHECK: Check = Check {
    id: KIND.rule_id(),
    summary: "A PTR record gives a node the wrong name",
    explanation: "\
A node takes its name from the PTR record of its address, unless DHCP or its own configuration gives it one. That name must
not be `localhost`, `api` or another node's, and it must lead back to the node. If an address has several PTR records, the node
may get any of them.

The PTR records of the load balancer's address do not matter, and neither do those of machines that the installer creates and
names itself.",
    run: Run::Site(run),
};

fn run(target: &SiteTarget) -> Vec<Finding> {
    let faults = Records::in_files(target.site).faults_of_nodes();
    findings_of(KIND, faults, target.site)
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::*;
    use super::CHECK;
    use crate::diagnostic::Severity::{Error, Warning};
    use crate::testing::Given;

    const POINTER: &str = "22 PTR master-1.demo.example.com.\n";

    fn naming_master(config: &str, name: &str) -> Given {
        CHECK
            .on(config)
            .with_change(POINTER, &format!("22 PTR {name}.\n"))
    }

    #[test]
    fn a_name_that_no_node_can_use_is_an_error_for_a_listed_node() {
        for (name, reason) in [
            ("localhost", "kubelet"),
            ("api.demo.example.com", "the whole cluster"),
            ("master-0.demo.example.com", "under one name"),
        ] {
            naming_master(NONE, name).reports(Warning, "22 PTR", reason);
            naming_master(NONE, name)
                .with(HOSTS)
                .reports(Error, "22 PTR", reason);
        }
    }

    #[test]
    fn the_name_must_lead_back() {
        let misspelt = naming_master(NONE, "master1.demo.example.com");
        misspelt.reports(Warning, "22 PTR", "to `master-1.demo.example.com.`");
        naming_master(NONE, "host22.other.example").passes();

        let pointers = POINTERS
            .replace("21 PTR", "x PTR")
            .replace("22 PTR", "21 PTR");
        let moved = CHECK.on(NONE).with_zones(RECORDS, &pointers);
        moved.reports(Warning, "21 PTR", "which leads to 10.0.0.22");
    }

    #[test]
    fn a_second_name_that_leads_back_is_harmless() {
        let records = format!("{RECORDS}etcd-0.demo A 10.0.0.21\n");
        let pointers = format!("{POINTERS}21 PTR etcd-0.demo.example.com.\n");
        CHECK
            .on(NONE)
            .with(HOSTS)
            .with_zones(&records, &pointers)
            .passes();
    }

    #[test]
    fn machines_that_the_installer_names_are_not_judged() {
        naming_master(VIPS, "localhost").passes();
    }

    #[test]
    fn a_single_node_may_be_named_api() {
        let given = CHECK
            .on(SINGLE_NODE)
            .with("site: {hosts: {sno: {ip: 10.0.0.5}}}");
        given.with_records(&format!("{API}{API_INT}")).passes();
    }
}
