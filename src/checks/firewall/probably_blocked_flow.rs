use super::causes::denials_by_cause;
use super::flow_list;
use crate::checks::{Check, Run, tracked_flows};
use crate::cluster::role::Role;
use crate::diagnostic::Finding;
use crate::firewall::Verdict;
use crate::flows::{Denial, FlowResults};

pub const CHECK: Check = Check {
    id: "probably-blocked-flow",
    summary: "A connection that the cluster needs passes only in an unlikely case",
    explanation: "\
The verdict on these flows is `unknown`, because it depends on something that no file says. But in all likelihood they are denied.
On AWS, there are two such cases:

- A network ACL or a route table lets through only a few ranges of the internet, such as an office's. A host such as quay.io is
  unlikely to be in one of them. If it is, put its address under `site.addresses`. AWS's own hosts are left out, as AWS publishes
  their ranges.
- The routers' network load balancer passes on the client's address, and the nodes' ACL denies that address, or the replies to it.

`shiftcheck fix` opens these flows too.",
    run: Run::CertainFlows(run),
};

fn run(results: &FlowResults) -> Vec<Finding> {
    // `blocked-flow` reports a flow that another step denies for certain.
    let flows = results.flows.iter();
    let unknown = flows.filter(|result| result.is(Verdict::Unknown));
    denials_by_cause(unknown, |step| step.is_probably_denied)
        .iter()
        .filter_map(|denials| finding(results, denials))
        .collect()
}

fn finding(results: &FlowResults, denials: &[Denial]) -> Option<Finding> {
    let step = denials.first()?.step;
    let at = super::deciding_setting(results, Role::ControlPlane);
    let help = step.remedy.unwrap_or(step.stage.help);

    let mut finding = Finding::warning(&at, "these flows are probably denied:", help)
        .about(format!("{}/{}", step.stage.id, step.cause_id()))
        .with_items(flow_list::describe(denials))
        .tracking(tracked_flows::of_denials(denials));
    finding.details.extend(step.why.clone());
    if let Some(rule) = &step.rule
        && let Some(at) = &rule.at
    {
        finding = finding.related(at, "probably denied here");
    }
    Some(finding)
}
