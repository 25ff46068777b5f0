use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::firewall::Verdict;
use crate::flows::{Balancer, Need, Peer};
use crate::net::Addresses;
use crate::platform::gcp::OnGcp;
use crate::platform::gcp::checks::on_gcp;
use crate::platform::gcp::stages;

pub const CHECK: Check = Check {
    id: "gcp-restricted-public-routes",
    summary: "The nodes may not be let in to their own public routes",
    explanation: "\
Operators test the OAuth, console and canary routes. With a public balancer those requests come back from Cloud NAT's
address, so a rule that opens 443 only to selected ranges keeps them out. Whether OVN-Kubernetes short-circuits them
inside the cluster is not confirmed, so this is a warning.",
    run: Run::PlatformNetwork(|results| on_gcp(results, run)),
};

fn run(
    &OnGcp {
        results, cluster, ..
    }: &OnGcp,
) -> Vec<Finding> {
    let by_balancer = || {
        results
            .flows
            .iter()
            .filter(|result| result.flow.via == Some(Balancer::Ingress))
    };
    if cluster.config.is_internal()
        || by_balancer().any(|result| {
            result.flow.from == Peer::Clients
                && result.flow.need == Need::Required
                && result.is(Verdict::Deny)
        })
    {
        return Vec::new();
    }
    let steps = by_balancer()
        .filter(|result| result.flow.from.role().is_some())
        .flat_map(|result| result.steps());
    let decisions = steps
        .filter(|step| step.is_at(&stages::INGRESS))
        .filter_map(|step| Some(&step.evaluation.as_ref()?.decision));
    let is_mostly_closed = |decision: &&crate::firewall::Decision| {
        decision.parts.iter().any(|part| {
            part.verdict == Verdict::Deny
                && part.rule.as_ref().is_none_or(|rule| {
                    rule.must
                        .iter()
                        .any(|own| own.source.covers(&Addresses::public()))
                })
        })
    };
    let finding = decisions.into_iter().find(is_mostly_closed).map(|decision| {
        let at = decision.whole.rule.as_ref().and_then(|rule| rule.at.as_ref()).unwrap_or(&cluster.config.publish.at);
        let message = "tcp 443 to the routers is open only to selected ranges, and the operators' own requests may arrive from Cloud NAT's address";
        Finding::warning(at, message, "make sure that the NAT addresses are among the ranges, or use `publish: Internal`")
    });
    Vec::from_iter(finding)
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::gcp::testing::TAGGED;

    #[test]
    fn only_a_public_cluster_with_a_narrow_rule() {
        const NARROW: &str = "web allow tcp:443 from=203.0.113.0/24";
        CHECK.on(TAGGED).rules(&[NARROW]).warns("web", "Cloud NAT");
        CHECK
            .on(&format!("{TAGGED}publish: Internal"))
            .rules(&[NARROW])
            .passes();
        CHECK
            .on(TAGGED)
            .rules(&[
                "web allow tcp:443",
                "bad deny all from=198.51.100.7/32 priority=1",
            ])
            .passes();
    }
}
