use super::run_on_gcp;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::firewall::{Decision, DecisionPart, Verdict};
use crate::flows::{Balancer, FlowResult, Need, Peer};
use crate::net::Addresses;
use crate::platform::gcp::cluster::GcpCluster;
use crate::platform::gcp::stages;

pub const CHECK: Check = Check {
    id: "gcp-restricted-public-routes",
    summary: "The nodes may be blocked from the cluster's public routes",
    explanation: "\
Cluster operators test the OAuth, console and canary routes. With a public load balancer, those
requests arrive from Cloud NAT's address, so a rule that opens port 443 only to selected ranges
may block them. It is not confirmed whether OVN-Kubernetes keeps the requests inside the cluster,
so the finding is a warning.",
    run: Run::PlatformNetwork(|results| run_on_gcp(results, run)),
};

fn run(cluster: &GcpCluster) -> Vec<Finding> {
    let config = &cluster.ocp4.config;
    let flows = &cluster.results.flows;
    // If the clients cannot reach the routers either, `blocked-flow` reports that.
    if config.is_internal() || flows.iter().any(keeps_clients_from_routers) {
        return Vec::new();
    }
    let Some(decision) = flows.iter().find_map(restricting_decision) else {
        return Vec::new();
    };

    let rule = decision.whole.rule.as_ref();
    let rule_location = rule.and_then(|rule| rule.at.as_ref());
    let at = rule_location.unwrap_or(&config.publish.at);
    let message = "tcp 443 to the routers is open only to selected ranges, and the operators' own \
                   requests may arrive from Cloud NAT's address";
    let help = "make sure that the NAT addresses are among the ranges, or use `publish: Internal`";
    vec![Finding::warning(at, message, help)]
}

fn keeps_clients_from_routers(result: &FlowResult) -> bool {
    let flow = &result.flow;
    flow.via == Some(Balancer::Ingress)
        && flow.from == Peer::Clients
        && flow.need == Need::Required
        && result.is(Verdict::Deny)
}

/// For a flow from a node to the routers, the ingress decision that allows only selected ranges.
fn restricting_decision(result: &FlowResult) -> Option<&Decision> {
    let flow = &result.flow;
    if flow.via != Some(Balancer::Ingress) || flow.from.role().is_none() {
        return None;
    }
    for step in result.reportable_steps() {
        if step.is_at(&stages::INGRESS)
            && let Some(evaluation) = &step.evaluation
            && evaluation.decision.parts.iter().any(is_catch_all_deny)
        {
            return Some(&evaluation.decision);
        }
    }
    None
}

/// A deny of just a few addresses does not count, because it is unlikely to hold Cloud NAT's.
fn is_catch_all_deny(part: &DecisionPart) -> bool {
    if part.verdict != Verdict::Deny {
        return false;
    }
    let Some(rule) = &part.rule else {
        // GCP's implied rule denies every address.
        return true;
    };
    let public = Addresses::public();
    rule.must
        .iter()
        .any(|packets| packets.source.covers(&public))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::gcp::testing::TAGGED;

    const ONE_RANGE: &str = "web allow tcp:443 from=203.0.113.0/24";

    #[test]
    fn warns_if_only_selected_ranges_can_reach_the_routers() {
        CHECK
            .on(TAGGED)
            .rules(&[ONE_RANGE])
            .warns("web", "Cloud NAT");
    }

    #[test]
    fn accepts_selected_ranges_for_a_private_cluster() {
        let config = format!("{TAGGED}publish: Internal");
        CHECK.on(&config).rules(&[ONE_RANGE]).passes();
    }

    #[test]
    fn accepts_a_deny_of_one_address() {
        let deny = "bad deny all from=198.51.100.7/32 priority=1";
        CHECK
            .on(TAGGED)
            .rules(&["web allow tcp:443", deny])
            .passes();
    }
}
