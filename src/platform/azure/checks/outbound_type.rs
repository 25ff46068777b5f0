use crate::checks::{Check, Run, one_of};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::cluster::role::Role;
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "azure-outbound-type",
    summary: "`outboundType` does not suit the cluster",
    explanation: "\
| Value | Constraint |
|---|---|
| `Loadbalancer` | The default, and the only one for Azure Stack. Mind the small `b` |
| `UserDefinedRouting` | Needs `virtualNetwork` |
| `NatGateway` | Needs `featureSet: TechPreviewNoUpgrade` and a new VNet. The newest installers have dropped it |
| `NATGatewaySingleZone`, `NATGatewayMultiZone` | Only in newer installers, and not with internal ingress. The first takes one `node` subnet, and the second several |",
    run: Run::InstallConfig(run),
};

const TYPES: [&str; 5] = [
    "Loadbalancer",
    "UserDefinedRouting",
    "NatGateway",
    "NATGatewaySingleZone",
    "NATGatewayMultiZone",
];

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(azure) = cluster.config.platform.azure() else {
        return Vec::new();
    };
    let (config, kind, is_new) = (
        &cluster.config,
        &azure.outbound_type,
        azure.virtual_network.is_empty(),
    );
    let refused = |why: &str, help| {
        Finding::rejected(&kind.at, format!("`outboundType: {kind}` {why}"), help)
    };
    let nodes = azure.subnets_of(Role::Compute).len();
    let finding = match kind.as_str() {
        "" | "Loadbalancer" => return Vec::new(),
        other if !TYPES.contains(&other) => return Vec::from_iter(one_of(kind, &TYPES)),
        _ if config.platform.is_azure_stack() => {
            refused("is not supported on Azure Stack", "remove it")
        }
        "UserDefinedRouting" if is_new => refused(
            "needs an existing VNet",
            "set `virtualNetwork`, `networkResourceGroupName` and both subnets",
        ),
        "UserDefinedRouting" => return Vec::new(),
        "NatGateway" if cluster.release() > Release::BASELINE => refused(
            "is gone from the newest installers",
            "write `NATGatewaySingleZone`",
        )
        .unconfirmed(),
        "NatGateway" if !is_new => refused(
            "cannot be used with an existing VNet",
            "use `UserDefinedRouting`, and attach the gateway yourself",
        ),
        "NatGateway" if !config.feature_set.is("TechPreviewNoUpgrade") => refused(
            "is a technology preview",
            "add `featureSet: TechPreviewNoUpgrade`",
        ),
        "NatGateway" => return Vec::new(),
        _ if config.is_private(true) => refused(
            "cannot be used with internal ingress",
            "use `UserDefinedRouting`",
        ),
        "NATGatewaySingleZone" if nodes > 1 => {
            refused("takes one `node` subnet", "write `NATGatewayMultiZone`")
        }
        "NATGatewayMultiZone" if nodes == 1 => refused(
            "needs a `node` subnet for each zone",
            "add them, or write `NATGatewaySingleZone`",
        ),
        _ if cluster.release() <= Release::BASELINE => refused(
            &format!("is probably not known to {}", cluster.release()),
            "use a later release",
        )
        .unconfirmed(),
        _ => return Vec::new(),
    };
    vec![finding]
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    const PATH: &str = "platform.azure.outboundType";

    #[test]
    fn each_type_has_its_constraints() {
        let with = |kind| CHECK.on(&format!("platform: {{azure: {{outboundType: {kind}}}}}"));
        with("LoadBalancer").rejects(PATH, "did you mean `Loadbalancer`?");
        with("UserDefinedRouting").rejects(PATH, "existing VNet");
        with("NatGateway").rejects(PATH, "technology preview");
        with("NATGatewaySingleZone").warns(PATH, "probably not known");
        with("NATGatewaySingleZone").at("4.22").passes();
    }
}
