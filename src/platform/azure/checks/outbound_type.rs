use super::on_azure;
use crate::checks::field_rules::one_of;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::{Release, Releases};
use crate::cluster::role::Role;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::platform::azure::AzurePlatform;

pub const CHECK: Check = Check {
    id: "azure-outbound-type",
    summary: "`outboundType` is invalid, or does not work with the cluster's other settings",
    explanation: "\
| Value | Releases | Constraint |
|---|---|---|
| `Loadbalancer` | All | The default, and the only value for Azure Stack. Note the lower-case `b` |
| `UserDefinedRouting` | All | Needs `virtualNetwork` |
| `NatGateway` | 4.14 to 4.19 | A preview. Not with an existing VNet |
| `NATGatewaySingleZone` | From 4.20 | In 4.20, not with an existing VNet. From 4.21, not with internal ingress, and with at most one `node` subnet |
| `NATGatewayMultiZone` | From 4.21 | Not with internal ingress. An existing VNet needs several `node` subnets |",
    run: Run::InstallConfig(|cluster| on_azure(cluster, run)),
};

const LOAD_BALANCER: &str = "Loadbalancer";
const USER_DEFINED_ROUTING: &str = "UserDefinedRouting";
const NAT_GATEWAY: &str = "NatGateway";
const SINGLE_ZONE: &str = "NATGatewaySingleZone";
const MULTI_ZONE: &str = "NATGatewayMultiZone";
/// Each value, with the releases that have it.
const OUTBOUND_TYPES: [(&str, Releases); 5] = [
    (LOAD_BALANCER, Releases::ALL),
    (USER_DEFINED_ROUTING, Releases::ALL),
    (
        NAT_GATEWAY,
        Releases::between(Release(4, 14), Release(4, 19)),
    ),
    (SINGLE_ZONE, Releases::since(Release(4, 20))),
    (MULTI_ZONE, Releases::since(Release(4, 21))),
];
const NAT_IN_EXISTING_VNET_SINCE: Release = Release(4, 21);

fn run(cluster: &Ocp4Cluster, azure: &AzurePlatform) -> Vec<Finding> {
    let release = cluster.release();
    if let Some(invalid_value) = check_value(azure, release) {
        return vec![invalid_value];
    }
    let finding = match azure.outbound_type.as_str() {
        "" | LOAD_BALANCER => None,
        _ if azure.is_stack() => Some(rejected(
            azure,
            "is not supported on Azure Stack",
            "remove it",
        )),
        USER_DEFINED_ROUTING => check_user_defined_routing(cluster, azure),
        _ if release < NAT_IN_EXISTING_VNET_SINCE => check_new_vnet(azure),
        _ => check_nat_gateway(cluster, azure),
    };
    Vec::from_iter(finding)
}

fn check_value(azure: &AzurePlatform, release: Release) -> Option<Finding> {
    let mut accepted = Vec::new();
    for (name, releases) in OUTBOUND_TYPES {
        if releases.contains(release) {
            accepted.push(name);
        }
    }
    let invalid_value = one_of(&azure.outbound_type, &accepted)?;
    for (name, releases) in OUTBOUND_TYPES {
        if azure.outbound_type.is(name) {
            let problem = format!("exists {releases}, and not in {release}");
            // `NatGateway` is a preview, and so no way out.
            accepted.retain(|name| *name != NAT_GATEWAY);
            let names = prose::or(accepted.iter().map(|name| quote(name)));
            let finding = rejected(azure, &problem, &format!("write {names}"));
            return Some(finding.since_removal(releases, release));
        }
    }
    Some(invalid_value)
}

fn check_user_defined_routing(cluster: &Ocp4Cluster, azure: &AzurePlatform) -> Option<Finding> {
    let vnet = &azure.virtual_network;
    if !vnet.is_empty() || cluster.config.is_unread(&vnet.at) {
        return None;
    }
    let help = "set `virtualNetwork`, `networkResourceGroupName` and both subnets";
    Some(rejected(azure, "needs an existing VNet", help))
}

fn check_new_vnet(azure: &AzurePlatform) -> Option<Finding> {
    let vnet = azure.virtual_network.if_set()?;
    let help = "use `UserDefinedRouting`, and attach the gateway yourself";
    let finding = rejected(azure, "cannot be used with an existing VNet", help);
    Some(finding.related(&vnet.at, "the VNet"))
}

fn check_nat_gateway(cluster: &Ocp4Cluster, azure: &AzurePlatform) -> Option<Finding> {
    let config = &cluster.config;
    if config.has_internal_ingress() {
        let help = "use `UserDefinedRouting`, and attach the gateway yourself";
        let finding = rejected(azure, "cannot be used with internal ingress", help);
        let finding = finding.related(&config.publish.at, "this makes ingress internal");
        // 4.20 has only the single-zone type, and accepts it.
        if azure.outbound_type.is(SINGLE_ZONE) {
            return Some(finding.since(NAT_IN_EXISTING_VNET_SINCE));
        }
        return Some(finding);
    }
    if !config.knows(&azure.subnets.at.path) || !config.knows(&azure.compute_subnet.at.path) {
        return None;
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
    use crate::diagnostic::Severity;
    use crate::platform::azure::testing::platform;
    use crate::testing::Given;

    const PATH: &str = "platform.azure.outboundType";

    /// More fields may follow the type's name.
    fn with_type(name: &str, release: &str) -> Given {
        let config = platform(&format!("outboundType: {name}"));
        CHECK.on(&config).at(release)
    }

    #[test]
    fn the_value_is_case_sensitive() {
        with_type("LoadBalancer", "4.19").rejects(PATH, "did you mean `Loadbalancer`?");
    }

    #[test]
    fn user_defined_routing_needs_an_existing_vnet() {
        with_type("UserDefinedRouting", "4.19").rejects(PATH, "existing VNet");
    }

    #[test]
    fn each_nat_gateway_has_its_releases() {
        with_type("NatGateway", "4.13").rejects(PATH, "from 4.14 to 4.19");
        with_type("NatGateway", "4.14").passes();
        with_type("NatGateway", "4.19").passes();
        with_type("NatGateway", "4.20").rejects(PATH, "`NATGatewaySingleZone`");
        with_type("NATGatewaySingleZone", "4.19").rejects(PATH, "from 4.20");
        with_type("NATGatewaySingleZone", "4.20").passes();
        with_type("NATGatewayMultiZone", "4.20").rejects(PATH, "from 4.21");
        with_type("NATGatewayMultiZone", "4.21").passes();
    }

    #[test]
    fn a_nat_gateway_works_in_an_existing_vnet_from_4_21() {
        let fields = "NATGatewaySingleZone, virtualNetwork: v";
        with_type(fields, "4.20").rejects(PATH, "existing VNet");
        with_type(fields, "4.21").passes();
    }

    #[test]
    fn a_nat_gateway_needs_public_ingress() {
        let config = platform("outboundType: NATGatewayMultiZone") + "publish: Internal";
        CHECK.on(&config).at("4.21").rejects(PATH, "internal");
    }

    #[test]
    fn the_node_subnets_fit_the_zones() {
        let one = "computeSubnet: a";
        let two = "computeSubnet: a, subnets: [{name: b, role: node}]";
        with_type(&format!("NATGatewaySingleZone, {one}"), "4.21").passes();
        with_type(&format!("NATGatewaySingleZone, {two}"), "4.21").rejects(PATH, "only one");
        with_type(&format!("NATGatewayMultiZone, {one}"), "4.21").rejects(PATH, "each zone");
        with_type(&format!("NATGatewayMultiZone, {two}"), "4.21").passes();
    }

    #[test]
    fn what_an_older_release_accepts_is_a_warning_while_the_release_is_assumed() {
        let installer_rejects = true;
        let internal = platform("outboundType: NATGatewaySingleZone") + "publish: Internal";
        for given in [with_type("NatGateway", ""), CHECK.on(&internal).at("")] {
            given.finds(Severity::Warning, installer_rejects, PATH, "was assumed");
        }
    }
}
