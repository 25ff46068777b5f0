use super::findings_of;
use crate::checks::site::SiteTarget;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::site::records::{FaultKind, Records};

const KIND: FaultKind = FaultKind::NodeAddress;

pub const CHECK: Check = Check {
    id: KIND.rule_id(),
    summary: "A node's name has no address, or not the node's",
    explanation: "\
On your own infrastructure, the API server must resolve each node's name, for logs and exec. The hosts of an inventory reach
each other by name, so there a missing record is an error. With virtual IPs the nodes answer each other's names, and a single
node needs no record.

The nodes are those of the install-config, the inventory and `site.hosts` in shiftcheck.yaml, and the members of a supplied
load balancer.",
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

    const MASTER: &str = "master-0.demo A 10.0.0.21\n";

    #[test]
    fn a_node_needs_a_record_unless_there_are_virtual_ips() {
        CHECK.on(NONE).with(HOSTS).with_records(RECORDS).passes();
        let without_master = |config| CHECK.on(config).with(HOSTS).with_change(MASTER, "");
        without_master(NONE).reports(Warning, "", "`master-0.demo.example.com` to 10.0.0.21");
        without_master(VIPS).passes();
    }

    #[test]
    fn a_short_name_is_only_a_label_if_the_ptr_gives_another() {
        CHECK
            .on(NONE)
            .with(HOSTS)
            .with_change("master-0", "node-a")
            .passes();
    }

    #[test]
    fn the_record_must_have_the_stated_address() {
        let settings = "site: {hosts: {master-0.demo.example.com: {ip: 10.0.0.23}}}";
        let given = CHECK.on(NONE).with(settings).with_records(RECORDS);
        given.reports(Warning, "master-0", "the node is at 10.0.0.23");
    }

    #[test]
    fn the_hosts_of_an_inventory_must_resolve() {
        let with_zone = |records| CHECK.on_inventory("").with_zones(records, "");
        with_zone("m1 A 10.0.0.21\nn1 A 10.0.0.31").passes();
        with_zone("m1 A 10.0.0.21").reports(Error, "", "`n1.example.com` has no address");
    }

    #[test]
    fn two_nodes_of_one_series_need_two_addresses() {
        let changed = |new| CHECK.on(NONE).with_change("master-1.demo A 10.0.0.22", new);
        changed("master-1.demo A 10.0.0.21").reports(Warning, "master-1", "as `master-0.");
        changed("master-00.demo A 10.0.0.21").passes();
        changed("control-plane-1.demo A 10.0.0.21").passes();
    }
}
