use super::findings_of;
use crate::checks::{Check, Run};
use crate::cluster::ocp3::AnsibleInstall;
use crate::diagnostic::Finding;
use crate::site::ClusterSite;
use crate::site::needs::SiteNeeds;
use crate::site::records::{FaultKind, Records};

const KIND: FaultKind = FaultKind::RoutesInHostsDomain;

pub const CHECK: Check = Check {
    id: KIND.rule_id(),
    summary: "An inventory puts the routes in the hosts' own domain",
    explanation: "\
`openshift_master_default_subdomain` needs a wildcard record. If it is the hosts' own domain, that wildcard is on every
pod's search list. A pod then gets the router's address for other names, such as that of etcd or of a registry. Use a domain
that holds no host, such as `apps.corp.example`.",
    run: Run::Ocp3Inventory(run),
};

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    // Listing the nodes of a large inventory takes time, and is rarely needed.
    let Some(domain) = SiteNeeds::of_inventory(install).routes_domain else {
        return Vec::new();
    };
    let mut machines = install.machines();
    if !machines.any(|machine| machine.name().ends_with(domain.as_str())) {
        return Vec::new();
    }
    let site = ClusterSite::of_inventory(install);
    let fault = Records::in_files(&site).routes_in_hosts_domain();
    findings_of(KIND, Vec::from_iter(fault), &site)
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::*;
    use super::CHECK;
    use crate::testing::Given;

    const VARIABLE: &str = "openshift_master_default_subdomain";

    fn with_routes_in(domain: &str) -> Given {
        CHECK.on_inventory(&format!("{VARIABLE}={domain}"))
    }

    #[test]
    fn the_routes_need_a_domain_of_their_own() {
        with_routes_in("apps.example.com").passes();
        with_routes_in("example.com").warns(VARIABLE, "`apps.example.com`");
    }

    #[test]
    fn a_wildcard_that_is_there_already_is_reported_at_its_own_line() {
        with_routes_in("example.com")
            .with_records("* A 10.0.0.6")
            .passes();
    }
}
