use crate::checks::{Check, Run};
use crate::cluster::role::Role;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::platform::gcp::OnGcp;
use crate::platform::gcp::checks::on_gcp;

pub const CHECK: Check = Check {
    id: "gcp-subnet-range",
    summary: "A subnet lies outside the machine network",
    explanation: "\
The installer looks up both subnets, and refuses one whose first address is in no `machineNetwork` entry. The default,
10.0.0.0/16, seldom fits an existing VPC. This needs `gcloud compute networks subnets list --format=json`.",
    run: Run::PlatformNetwork(|results| on_gcp(results, run)),
};

fn run(
    &OnGcp {
        cluster,
        gcp,
        deployment,
        ..
    }: &OnGcp,
) -> Vec<Finding> {
    let machine = &cluster.config.networking.machine;
    let finding = |role| {
        let range = deployment
            .supplied
            .subnet(gcp, role)?
            .range
            .as_ref()
            .filter(|range| !machine.iter().any(|cidr| cidr.contains(&range.network())))?;
        let name = gcp.subnet_of(role);
        let message = format!(
            "the subnet {} is {range}, which is outside `networking.machineNetwork`",
            quote(name)
        );
        Some(
            Finding::rejected(
                &name.at,
                message,
                "set the first `machineNetwork` entry to a range that holds both subnets",
            )
            .related(&range.at, "its range"),
        )
    };
    [Role::ControlPlane, Role::Compute]
        .into_iter()
        .filter_map(finding)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::gcp::testing::{NETWORK, SHARED};

    #[test]
    fn holds_the_exported_range_against_the_config() {
        let with = |range| {
            CHECK.on(SHARED).beside(
                "s.json",
                &format!(r#"{{"name": "b", "network": "{NETWORK}", "ipCidrRange": "{range}"}}"#),
            )
        };
        with("10.8.0.0/24").rejects("platform.gcp.computeSubnet", "10.8.0.0/24");
        with("10.0.8.0/24").passes();
    }
}
