use super::flow_list;
use crate::checks::{Check, Run, tracked_flows};
use crate::cluster::role::Role;
use crate::diagnostic::Finding;
use crate::firewall::Verdict;
use crate::flows::{Denial, FlowResult, FlowResults};

pub const CHECK: Check = Check {
    id: "release-dependent-flow",
    summary: "A verdict depends on the release, which was not named",
    explanation: "\
The install-config does not say which release it is for. On GCP that matters: up to 4.16 the bootstrap VM gets no user
tags and no service account, and the public API is probed on another port. With no release named, the flows are checked
for both. This warning lists those that are denied on only one; name the release to get a verdict.",
    run: Run::CertainFlows(run),
};

const HELP: &str = "name the release with --release, or with `release` in shiftcheck.yaml";

fn run(results: &FlowResults) -> Vec<Finding> {
    let Some(older) = &results.older else {
        return Vec::new();
    };
    let on_newer = denied_only_in(&results.flows, &older.flows);
    let on_older = denied_only_in(&older.flows, &results.flows);

    let mut findings = Vec::new();
    if !on_newer.is_empty() {
        let when = format!("after {}", older.release);
        findings.push(finding(results, &on_newer, &when).about("newer"));
    }
    if !on_older.is_empty() {
        let when = format!("up to {}", older.release);
        findings.push(finding(results, &on_older, &when).about("older"));
    }
    findings
}

fn denied_only_in<'a>(results: &'a [FlowResult], others: &[FlowResult]) -> Vec<Denial<'a>> {
    let mut denials = Vec::new();
    for result in results {
        if let Some(step) = result.deciding()
            && step.verdict == Verdict::Deny
            && !result.is_blocked_in(others)
        {
            denials.push(Denial {
                flow: &result.flow,
                step,
            });
        }
    }
    denials
}

fn finding(results: &FlowResults, denials: &[Denial], when: &str) -> Finding {
    let at = super::deciding_setting(results, Role::ControlPlane);
    let message = format!("no release was named, and these flows are denied only {when}:");
    Finding::warning(&at, message, HELP)
        .with_items(flow_list::describe(denials))
        .tracking(tracked_flows::of_denials(denials))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::gcp::testing::{OPEN, TAGGED};

    #[test]
    fn warns_only_when_the_release_is_assumed_and_matters() {
        let given = || CHECK.on(TAGGED).rules(&["a allow all to=cp,worker"]);
        given()
            .at("")
            .warns("controlPlane.platform.gcp.tags", "denied only up to 4.16");
        given().at("4.16").passes();
        CHECK.on(TAGGED).rules(&[OPEN]).at("").passes();
    }
}
