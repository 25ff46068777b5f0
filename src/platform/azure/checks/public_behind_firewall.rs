use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::firewall::RuleKind;
use crate::flows::FlowResult;
use crate::platform::azure::OnAzure;
use crate::platform::azure::checks::on_azure;
use crate::platform::azure::stages;

pub const CHECK: Check = Check {
    id: "azure-public-behind-firewall",
    summary: "A public cluster sends its egress through a firewall",
    explanation: "\
Replies to a public balancer's clients follow the default route into a firewall that never saw the request, and are
dropped. Behind Azure Firewall, `publish` must be `Internal`. This is an error when a supplied route shows it, and a
warning when only `outboundType: UserDefinedRouting` suggests it.",
    run: Run::PlatformNetwork(|results| on_azure(results, run)),
};

fn run(
    &OnAzure {
        results,
        cluster,
        azure,
        ..
    }: &OnAzure,
) -> Vec<Finding> {
    let through_firewall = results
        .flows
        .iter()
        .map(FlowResult::steps)
        .filter(|steps| steps.iter().any(|step| step.is_at(&stages::FIREWALL)));
    let route = through_firewall
        .flatten()
        .filter(|step| step.is_at(&stages::ROUTE))
        .find_map(|step| {
            step.rule
                .as_ref()
                .filter(|rule| rule.origin.kind == RuleKind::DefaultRoute)?
                .at
                .as_ref()
        });
    let (at, help) = (&cluster.config.publish.at, "write `publish: Internal`");
    let message = |how| {
        format!(
            "the cluster has public balancers, and {how}, which drops the replies to their clients"
        )
    };
    match route {
        _ if cluster.config.is_internal() || azure.virtual_network.is_empty() => Vec::new(),
        Some(route) => {
            vec![
                Finding::error(at, message("its default route leads to a firewall"), help)
                    .related(route, "the route"),
            ]
        }
        None if azure.has_own_routing()
            && results.steps().any(|step| step.is_at(&stages::FIREWALL)) =>
        {
            vec![
                Finding::warning(
                    at,
                    message("its own routing probably leads to a firewall"),
                    help,
                )
                .related(&azure.outbound_type.at, "set here"),
            ]
        }
        None => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use serde_json::json;

    use crate::platform::azure::testing::{PRIVATE, resource};

    #[test]
    fn a_route_makes_it_certain() {
        let public = PRIVATE.replace("Internal", "External");
        let route =
            json!({"name": "d", "addressPrefix": "0.0.0.0/0", "nextHopType": "VirtualAppliance"});
        CHECK.on(&public).warns("publish", "probably");
        CHECK
            .on(&public)
            .resources(resource("routeTables/t", json!({"routes": [route]})))
            .errs("publish", "default route");
        CHECK.on(PRIVATE).passes();
    }
}
