use crate::checks::field_rules::one_of;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::cluster::role::Role;
use crate::diagnostic::Finding;
use crate::platform::azure::AzurePlatform;

pub const CHECK: Check = Check {
    id: "azure-outbound-type",
    summary: "`outboundType` is invalid, or does not work with the cluster's other settings",
    explanation: "\
| Value | Constraint |
|---|---|
| `Loadbalancer` | The default, and the only value for Azure Stack. Note the lower-case `b` |
| `UserDefinedRouting` | Needs `virtualNetwork` |
| `NatGateway` | Needs `featureSet: TechPreviewNoUpgrade` and a new VNet. The newest installers no longer have it |
| `NATGatewaySingleZone`, `NATGatewayMultiZone` | Only in newer installers, and not with internal ingress. The first allows one `node` subnet, and the second needs several |",
    run: Run::InstallConfig(run),
};

const LOAD_BALANCER: &str = "Loadbalancer";
const USER_DEFINED_ROUTING: &str = "UserDefinedRouting";
const NAT_GATEWAY: &str = "NatGateway";
const SINGLE_ZONE: &str = "NATGatewaySingleZone";
const MULTI_ZONE: &str = "NATGatewayMultiZone";
const OUTBOUND_TYPES: &[&str] = &[
    LOAD_BALANCER,
    USER_DEFINED_ROUTING,
    NAT_GATEWAY,
    SINGLE_ZONE,
    MULTI_ZONE,
];

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(azure) = cluster.config.platform.azure() else {
        return Vec::new();
    };
    if let Some(unknown_value) = one_of(&azure.outbound_type, OUTBOUND_TYPES) {
        return vec![unknown_value];
    }
    let finding = match azure.outbound_type.as_str() {
        "" | LOAD_BALANCER => None,
        _ if cluster.config.platform.is_azure_stack() => Some(rejected(
            azure,
            "is not supported on Azure Stack",
            "remove it",
        )),
        USER_DEFINED_ROUTING => check_user_defined_routing(azure),
        NAT_GATEWAY => check_nat_gateway(cluster, azure),
        _ => check_zonal_nat_gateway(cluster, azure),
    };
    Vec::from_iter(finding)
}

fn check_user_defined_routing(azure: &AzurePlatform) -> Option<Finding> {
    if !azure.virtual_network.is_empty() {
        return None;
    }
    let help = "set `virtualNetwork`, `networkResourceGroupName` and both subnets";
    Some(rejected(azure, "needs an existing VNet", help))
}

fn check_nat_gateway(cluster: &Ocp4Cluster, azure: &AzurePlatform) -> Option<Finding> {
    if cluster.release() > Release::BASELINE {
        let help = "write `NATGatewaySingleZone`";
        return Some(
            rejected(azure, "has been removed from the newest installers", help).unconfirmed(),
        );
    }
    if !azure.virtual_network.is_empty() {
        let help = "use `UserDefinedRouting`, and attach the gateway yourself";
        return Some(rejected(
            azure,
            "cannot be used with an existing VNet",
            help,
        ));
    }
    let config = &cluster.config;
    if config.knows("featureSet") && !config.feature_set.is("TechPreviewNoUpgrade") {
        let help = "add `featureSet: TechPreviewNoUpgrade`";
        return Some(rejected(azure, "is a technology preview", help));
    }
    None
}

fn check_zonal_nat_gateway(cluster: &Ocp4Cluster, azure: &AzurePlatform) -> Option<Finding> {
    if cluster.config.has_internal_ingress() {
        let help = "use `UserDefinedRouting`";
        return Some(rejected(
            azure,
            "cannot be used with internal ingress",
            help,
        ));
    }
    let node_subnet_count = azure.subnets_of(Role::Compute).len();
    if azure.outbound_type.is(SINGLE_ZONE) && node_subnet_count > 1 {
        let help = "write `NATGatewayMultiZone`";
        return Some(rejected(azure, "allows only one `node` subnet", help));
    }
    if azure.outbound_type.is(MULTI_ZONE) && node_subnet_count == 1 {
        let help = "add the subnets, or write `NATGatewaySingleZone`";
        return Some(rejected(azure, "needs a `node` subnet for each zone", help));
    }
    if cluster.release() <= Release::BASELINE {
        let problem = format!("is probably not supported by {}", cluster.release());
        return Some(rejected(azure, &problem, "use a later release").unconfirmed());
    }
    None
}

fn rejected(azure: &AzurePlatform, problem: &str, help: &str) -> Finding {
    let outbound_type = &azure.outbound_type;
    let message = format!("`outboundType: {outbound_type}` {problem}");
    Finding::rejected(&outbound_type.at, message, help)
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    const PATH: &str = "platform.azure.outboundType";

    fn with_type(name: &str) -> Given {
        CHECK.on(&format!("platform: {{azure: {{outboundType: {name}}}}}"))
    }

    #[test]
    fn the_value_is_case_sensitive() {
        with_type("LoadBalancer").rejects(PATH, "did you mean `Loadbalancer`?");
    }

    #[test]
    fn user_defined_routing_needs_an_existing_vnet() {
        with_type("UserDefinedRouting").rejects(PATH, "existing VNet");
    }

    #[test]
    fn a_nat_gateway_needs_the_feature_set() {
        with_type("NatGateway").rejects(PATH, "technology preview");
    }

    #[test]
    fn a_zonal_nat_gateway_needs_a_newer_release() {
        with_type("NATGatewaySingleZone").warns(PATH, "probably not supported");
        with_type("NATGatewaySingleZone").at("4.22").passes();
    }
}
