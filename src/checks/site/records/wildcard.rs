use super::findings_of;
use crate::checks::site::SiteTarget;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::site::records::{FaultKind, Records};

const KIND: FaultKind = FaultKind::Wildcard;

pub const CHECK: Check = Check {
    id: KIND.rule_id(),
    summary: "A wildcard covers the cluster's, the base or the hosts' domain",
    explanation: "\
A pod tries each name in its node's search domains first. With `*.prod.corp.example`, or dnsmasq's
`address=/prod.corp.example/…`, it asks for `quay.io.prod.corp.example`, gets the wildcard's address, and connects to the wrong
server. The same holds for the base domain and the hosts' domain, if the nodes search them. The agent-based installer refuses
to start while there is a wildcard over the cluster's domain.

Give each host a record of its own, and keep a wildcard only for `*.apps`.",
    run: Run::Site(run),
};

fn run(target: &SiteTarget) -> Vec<Finding> {
    let faults = Records::in_files(target.site).faults_of_wildcards();
    findings_of(KIND, faults, target.site)
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::*;
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::diagnostic::Severity::{Error, Warning};
    use crate::testing::{GCP, Given};

    fn with_wildcard(config: &str, owner: &str) -> Given {
        CHECK
            .on(config)
            .with_records(&format!("{RECORDS}{owner} A 10.0.0.6\n"))
    }

    #[test]
    fn a_wildcard_over_the_clusters_domain_stops_an_agent_based_install() {
        CHECK.on(NONE).with_records(RECORDS).passes();
        with_wildcard(NONE, "*.demo").reports(Warning, "*.demo", "in `demo.example.com`");
        with_wildcard(VIPS, "*.demo")
            .by(Method::Agent)
            .reports(Error, "*.demo", "refuses");
        with_wildcard(GCP, "*.demo").passes();
    }

    #[test]
    fn a_wildcard_over_the_base_domain_is_a_warning() {
        with_wildcard(NONE, "*")
            .by(Method::Agent)
            .reports(Warning, "* A", "in `example.com`");
    }

    #[test]
    fn one_line_that_covers_both_domains_is_one_finding() {
        let given = CHECK
            .on(NONE)
            .with_file("dnsmasq.conf", "address=/example.com/10.0.0.5\n");
        given.reports(Warning, "address=", "in `demo.example.com`");
    }

    #[test]
    fn an_inventorys_hosts_must_not_be_beside_a_wildcard() {
        let with_zone = |records| CHECK.on_inventory("").with_records(records);
        with_zone("*.apps A 10.0.0.6").passes();
        with_zone("* A 10.0.0.6").reports(Warning, "* A", "in `example.com`");
    }
}
