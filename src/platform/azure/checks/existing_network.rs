use crate::checks::{Check, Run};
use crate::cluster::role::Role;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::platform::azure::OnAzure;
use crate::platform::azure::checks::on_azure;
use crate::platform::azure::{Attachment, PLATFORM_TAGS};

pub const CHECK: Check = Check {
    id: "azure-existing-network",
    summary: "The existing VNet does not suit the cluster",
    explanation: "\
From `az network vnet show` and the route tables:

- The installer refuses a subnet that is not in the VNet, or whose first address is in no `machineNetwork` entry.
- An NSG rule that denies `AzurePlatformDNS` or `AzurePlatformIMDS` cuts the nodes off from DNS or their metadata.
- Red Hat does not support a custom DNS server on the VNet: the nodes must resolve the cluster's private zone.
- With `UserDefinedRouting` the installer makes no way out. A subnet with no default route has one only by BGP, a NAT
  gateway or a proxy.",
    run: Run::PlatformNetwork(|results| on_azure(results, run)),
};

fn run(
    &OnAzure {
        cluster,
        azure,
        deployment,
        results,
    }: &OnAzure,
) -> Vec<Finding> {
    let (machine, mut findings) = (&cluster.config.networking.machine, Vec::new());
    let resources = &deployment.resources;
    // Only a reply of Azure's own lists every subnet.
    let whole_vnet = resources.vnets.iter().find(|vnet| {
        vnet.shows_peers
            && vnet.id.name().eq_ignore_ascii_case(&azure.virtual_network)
            && resources
                .subnets
                .iter()
                .any(|subnet| subnet.id.parent().is_some_and(|own| own.may_be(&vnet.id)))
    });
    for role in [Role::ControlPlane, Role::Compute] {
        for (name, side) in azure
            .subnets_of(role)
            .into_iter()
            .zip(deployment.sides(role))
        {
            let Some(subnet) = &side.subnet else {
                findings.extend(whole_vnet.map(|vnet| {
                    let message = format!(
                        "the VNet {} has no subnet {}",
                        quote(vnet.id.name()),
                        quote(name)
                    );
                    Finding::rejected(
                        &name.at,
                        message,
                        "correct the name, or export the VNet again",
                    )
                    .related(&vnet.at, "the VNet")
                }));
                continue;
            };
            let is_routeless = match &side.route_table {
                Attachment::Present(table) => {
                    !table.takes_bgp_routes
                        && !table.is_unread
                        && resources.routes_of(table).next().is_none()
                }
                other => matches!(other, Attachment::Absent),
            };
            let of_nsg = resources.security_rules.iter().filter(|rule| {
                rule.is_outbound_deny()
                    && rule
                        .id
                        .parent()
                        .zip(subnet.nsg.id())
                        .is_some_and(|(own, nsg)| own.may_be(nsg))
            });
            for (rule, (tag, address)) in of_nsg
                .flat_map(|rule| PLATFORM_TAGS.map(|tag| (rule, tag)))
                .filter(|(rule, (tag, _))| rule.names(tag))
            {
                let message = format!(
                    "this rule denies `{tag}`, and so cuts the subnet {} off from {address}, which every node needs",
                    quote(name)
                );
                findings.push(Finding::warning(
                    &rule.at,
                    message,
                    "remove the rule, or leave the nodes out of its sources",
                ));
            }
            if let Some(range) = subnet
                .ranges
                .first()
                .filter(|range| !machine.iter().any(|cidr| cidr.contains(&range.network())))
            {
                let message = format!(
                    "the subnet {} is {range}, which is outside `networking.machineNetwork`",
                    quote(name)
                );
                findings.push(
                    Finding::rejected(
                        &name.at,
                        message,
                        "set `machineNetwork` to a range that holds both subnets",
                    )
                    .related(&subnet.at, "the subnet"),
                );
            }
            if azure.has_own_routing()
                && is_routeless
                && cluster.config.proxy.is_none()
                && !subnet.has_nat_gateway
                && results.is_checked()
            {
                let message = format!(
                    "the subnet {} has no route table or no route in it, and with `UserDefinedRouting` the installer makes no way out",
                    quote(name)
                );
                findings.push(
                    Finding::warning(
                        &name.at,
                        message,
                        "attach one with a default route to the firewall, unless BGP supplies that",
                    )
                    .related(&subnet.at, "the subnet"),
                );
            }
        }
    }
    let vnet = deployment.resources.vnets.iter().find(|vnet| {
        vnet.has_custom_dns && vnet.id.name().eq_ignore_ascii_case(&azure.virtual_network)
    });
    findings.extend(vnet.map(|vnet| {
        let message = "the VNet has a custom DNS server, which is not supported: the install fails unless it resolves the cluster's private zone";
        Finding::warning(&azure.virtual_network.at, message, "use Azure's own DNS on this VNet").related(&vnet.at, "the VNet")
    }));
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use serde_json::json;

    use crate::platform::azure::testing::{PRIVATE, resource};

    #[test]
    fn finds_each_fault_of_a_vnet() {
        let subnet = |range, table: serde_json::Value| {
            resource(
                "virtualNetworks/vnet/subnets/b",
                json!({"addressPrefix": range, "routeTable": table}),
            )
        };
        CHECK
            .on(PRIVATE)
            .resources(subnet("10.8.0.0/24", json!({"id": "t"})))
            .rejects("platform.azure.computeSubnet", "outside");
        CHECK
            .on(PRIVATE)
            .resources(subnet("10.0.1.0/24", json!(null)))
            .warns("platform.azure.computeSubnet", "no route table");
        CHECK
            .on(PRIVATE)
            .resources(subnet("10.0.1.0/24", json!({"id": "t"})))
            .passes();
        let whole = json!({"virtualNetworkPeerings": [], "subnets": [{"name": "b", "properties": {"addressPrefix": "10.0.1.0/24", "routeTable": {"id": "t"}}}]});
        CHECK
            .on(PRIVATE)
            .resources(resource("virtualNetworks/vnet", whole))
            .rejects("platform.azure.controlPlaneSubnet", "no subnet `a`");
        let vnet = resource(
            "virtualNetworks/vnet",
            json!({"dhcpOptions": {"dnsServers": ["10.9.0.4"]}}),
        );
        CHECK
            .on(PRIVATE)
            .resources(vnet)
            .warns("platform.azure.virtualNetwork", "custom DNS");
    }
}
