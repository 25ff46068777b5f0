use crate::checks::field_rules::{at_most, unique};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "nutanix-subnets",
    summary: "`subnetUUIDs` is empty, too long or repeats a subnet",
    explanation: "\
`platform.nutanix` and each of its failure domains need `subnetUUIDs`. Until 4.17 the list has exactly one entry. From
4.18 it has 1 to 32, and none may repeat.",
    run: Run::InstallConfig(run),
};

const SEVERAL_SUBNETS_SINCE: Release = Release(4, 18);
const MAX_SUBNETS: usize = 32;

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(nutanix) = cluster.config.platform.nutanix() else {
        return Vec::new();
    };
    let mut findings = list_faults(&nutanix.subnet_uuids, cluster.release());
    for domain in nutanix.failure_domains.iter() {
        findings.extend(list_faults(&domain.subnet_uuids, cluster.release()));
    }
    findings
}

fn list_faults(subnets: &Field<Vec<Field<String>>>, release: Release) -> Vec<Finding> {
    let help = "list the UUID of the subnet that the machines attach to";
    let Some(first) = subnets.first() else {
        let message = "`subnetUUIDs` names no subnet";
        return vec![Finding::rejected(&subnets.at, message, help)];
    };
    if first.is_empty() {
        let message = "the first entry of `subnetUUIDs` is empty";
        return vec![Finding::rejected(&first.at, message, help)];
    }
    if subnets.len() > 1 && release < SEVERAL_SUBNETS_SINCE {
        let message = format!("on {release}, machines can attach to only one subnet");
        let help = format!("keep one entry, or install {SEVERAL_SUBNETS_SINCE} or later");
        return vec![Finding::rejected(&subnets.at, message, help).whatever_the_values()];
    }
    let mut findings = unique(subnets.iter(), "subnet", "list each subnet once");
    findings.extend(at_most(subnets, MAX_SUBNETS));
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::nutanix::testing::working;
    use crate::testing::Given;

    const PATH: &str = "platform.nutanix.subnetUUIDs";

    fn with_subnets(subnets: &str) -> Given {
        CHECK.on(&working("").replace("subnet1", subnets))
    }

    #[test]
    fn the_platform_and_each_failure_domain_need_a_subnet() {
        with_subnets("").rejects(PATH, "no subnet");
        with_subnets("''").rejects(&format!("{PATH}[0]"), "is empty");
        CHECK.on(&working("failureDomains: [{name: a}]")).rejects(
            "platform.nutanix.failureDomains[0].subnetUUIDs",
            "no subnet",
        );
    }

    #[test]
    fn several_subnets_need_4_18() {
        with_subnets("a, b").at("4.17").rejects(PATH, "only one");
        with_subnets("a, b").at("4.18").passes();
    }

    #[test]
    fn there_are_at_most_32_different_subnets() {
        let names: Vec<_> = (0..33).map(|number| format!("s{number}")).collect();
        with_subnets(&names[..32].join(", ")).passes();
        with_subnets(&names.join(", ")).rejects(PATH, "at most 32");
        with_subnets("a, a").rejects(&format!("{PATH}[1]"), "used twice");
    }
}
