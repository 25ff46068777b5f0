use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::role::Role;
use crate::diagnostic::{Finding, Severity, prose};
use crate::firewall::{Axis, Query, Verdict};
use crate::flows::{self, Evaluation, FlowResult, FlowResults, Miss, Need, Peer, Stage, Step};
use crate::net::Host;

pub const CHECK: Check = Check {
    id: "blocked-flow",
    summary: "A connection that the cluster needs is denied",
    explanation: "\
Each connection that the cluster needs is followed through the supplied rules. One finding lists all that one rule
stops, or that no rule allows. It is an error if a required flow is among them, and a warning if all are only degraded.

Where every member is needed, as for a range of ports or Google's probe ranges, one denied part denies the flow. Where
the real member is not known, as for the address of quay.io, parts that disagree are listed as not checked.

`shiftcheck fix` prints the rules that open the flows, and `shiftcheck trace` shows why one is denied.",
    run: Run::Survey(run),
};

const CONTROLLER: &str = "\
AzureFirewallRules cannot open the firewall for an install: the bootstrap VM never becomes a node, a node is in no IP
group until it has registered, and the controller is itself a pod. Allow the subnets, in another group than the controller's";

type Denial<'a> = (&'a FlowResult, &'a Step);

fn run(results: &FlowResults) -> Vec<Finding> {
    let is_sure = |result: &&FlowResult| {
        results
            .older
            .as_ref()
            .is_none_or(|(_, older)| result.is_blocked_in(older))
    };
    let mut by_cause = BTreeMap::<_, Vec<Denial>>::new();
    for result in results.blocked().filter(is_sure) {
        for step in result
            .steps()
            .iter()
            .filter(|step| step.verdict == Verdict::Deny)
        {
            by_cause
                .entry((step.stage, step.cause()))
                .or_default()
                .push((result, step));
        }
    }
    by_cause
        .values()
        .filter_map(|denials| finding(results, denials))
        .collect()
}

fn finding(results: &FlowResults, denials: &[Denial]) -> Option<Finding> {
    let cluster = results.cluster();
    let &(first, step) = denials.iter().min_by_key(|(result, _)| result.flow.need)?;
    let (severity, outcome) = match first.flow.need {
        Need::Required => (Severity::Error, "the cluster will not come up"),
        _ => (Severity::Warning, "the cluster will be degraded"),
    };
    let message = match (&step.rule, step.stage) {
        (None, Stage::GcpIngress) => format!("no ingress rule allows these flows, so {outcome}:"),
        (None, Stage::AzureFirewall) => {
            format!(
                "these flows match no allow rule and reach Azure Firewall's default deny, so {outcome}:"
            )
        }
        _ => format!("{} stops these flows, so {outcome}:", step.cause()),
    };
    let mut details = Vec::new();

    // A route that denies has a reason of its own only when its next hop is out of reach.
    if let (Stage::AzureRoute, Some(_), Some(why), Some(_)) =
        (step.stage, &step.rule, &step.why, step.remedy)
    {
        details.push(format!("its next hop cannot be reached, because of {why}"));
    }
    if step.stage == Stage::AzureFirewall
        && let Some(azure) = &results.subject.clouds.azure
        && let Some(export) = azure.resources.empty_group_list()
    {
        let file = &export.file.name;
        details.push(format!(
            "{file} is an empty list, so the policy is taken to have no rule collection groups"
        ));
    }
    details.extend(causes(cluster, denials));

    let finding = Finding::new(
        severity,
        &super::anchor(cluster, enforced_on(cluster, first, step)),
        message,
        help(denials),
    );
    let rule_id = step.rule.as_ref().map_or("", |rule| &rule.id);
    let finding = Finding { details, ..finding }
        .about(format!("{:?}/{rule_id}", step.stage))
        .with_items(super::describe(denials.iter().copied()));
    Some(match step.rule.as_ref().and_then(|rule| rule.at.as_ref()) {
        Some(at) => finding.related(at, "denied here"),
        None => finding,
    })
}

fn help(denials: &[Denial]) -> String {
    let mut seen = HashSet::new();
    let advice = denials
        .iter()
        .map(|(_, step)| step.remedy.unwrap_or(usual_advice(step.stage)));
    Vec::from_iter(advice.filter(|line| seen.insert(*line))).join("\n")
}

fn usual_advice(stage: Stage) -> &'static str {
    match stage {
        Stage::GcpRoute => {
            "give the subnets a default route that applies to these VMs' tags, and a Cloud NAT; or use a proxy.\nIf an appliance carries the traffic, export the routes as well"
        }
        Stage::AzureRoute => "send this traffic to the firewall",
        Stage::AzureNsgOut => {
            "add an outbound allow ahead of it. An NSG sees the final destination, not the firewall's address"
        }
        Stage::AzureNsgIn => "add an inbound allow for these ports ahead of it",
        Stage::AzureFirewall => {
            "`shiftcheck fix --as az` prints the rules that open them, or what else it takes.\nThe list of hosts is dated: it follows Red Hat's allow-list for 4.22, of 2026"
        }
        _ => {
            "`shiftcheck fix --as gcloud` prints the rules that open them, or the tags to set first; `--as markdown` is the request for the cloud team"
        }
    }
}

/// The rules that come close, and what keeps them from matching.
fn causes(cluster: &Ocp4Cluster, denials: &[Denial]) -> Vec<String> {
    const MOST_TRIALS: usize = 40;
    const MOST_RULES: usize = 4;
    let (mut seen, mut named) = (HashSet::new(), HashSet::new());
    let trials = denials
        .iter()
        .filter_map(|(_, step)| step.evaluation.as_ref());
    let distinct = trials.filter(
        |Evaluation {
             query: Query { packets, .. },
             ..
         }| { seen.insert((&packets.services, &packets.target, &packets.host)) },
    );
    let mut misses: Vec<_> = distinct
        .take(MOST_TRIALS)
        .flat_map(Evaluation::near_misses)
        .filter(|each| each.miss < Miss::On(Axis::Destination))
        .collect();
    misses.sort_by_key(|each| each.miss);
    misses.retain(|each| named.insert(each.rule.id.clone()));
    let reworded = |why: &str| {
        why.replace("this port", "some of them")
            .replace("this,", "some of them,")
    };
    let mut lines: Vec<_> = misses
        .iter()
        .take(MOST_RULES)
        .map(|each| format!("{} {}", each.rule, reworded(&each.why)))
        .collect();

    let is_by_machine = misses
        .iter()
        .any(|each| matches!(each.miss, Miss::On(Axis::Target | Axis::Sender)));
    let at_firewall = denials
        .iter()
        .filter(|(_, step)| step.stage == Stage::AzureFirewall);
    if is_by_machine && denials.iter().any(|(_, step)| step.stage.is_gcps()) {
        let carried = denials.iter().filter_map(|&(result, step)| {
            Some((
                enforced_on(cluster, result, step),
                &step.evaluation.as_ref()?.query.packets.target,
            ))
        });
        lines.extend(
            BTreeMap::from_iter(carried)
                .into_iter()
                .map(|(role, tags)| format!("{role} VMs carry {}", flows::symbols(tags))),
        );
    } else if at_firewall
        .clone()
        .filter_map(|(_, step)| step.evaluation.as_ref())
        .take(1)
        .flat_map(|evaluation| evaluation.firewall.rules())
        .any(|rule| rule.must.iter().any(|own| !own.sender.is_all()))
    {
        lines.push(CONTROLLER.to_owned());
    }
    let by_address = at_firewall
        .filter(|(result, _)| matches!(result.flow.to, Peer::Host(Host::Address(_))))
        .map(|(result, _)| &result.flow.to);
    lines.extend(BTreeSet::from_iter(by_address).into_iter().map(|to| {
        format!("{to} is addressed by IP and carries no server name, so it needs a network rule")
    }));
    lines
}

fn enforced_on(cluster: &Ocp4Cluster, result: &FlowResult, step: &Step) -> Role {
    if step.stage == Stage::GcpIngress {
        &result.flow.to
    } else {
        &result.flow.from
    }
    .role()
    .unwrap_or(cluster.router_role())
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::gcp::testing::{OPEN, SHARED, TAGGED};
    use crate::testing::{GCP, PROXY};

    const TAGS: &str = "controlPlane.platform.gcp.tags";

    #[test]
    fn one_finding_names_the_denied_part_and_the_rule() {
        let given = CHECK.on(TAGGED).rules(&[OPEN, "no-exporter deny tcp:9100"]);
        given.errs(
            TAGS,
            "tcp 9100: control-plane and compute -> control-plane and compute",
        );
        assert_eq!(given.findings()[0].related[0].0.path, "no-exporter");
    }

    #[test]
    fn a_degraded_flow_is_a_warning_and_an_optional_one_nothing() {
        CHECK
            .on(TAGGED)
            .rules(&[OPEN, "d deny tcp:10257"])
            .warns(TAGS, "degraded");
        CHECK.on(TAGGED).rules(&[OPEN, "d deny tcp:22"]).passes();
    }

    #[test]
    fn the_installers_rules_count_where_it_makes_them() {
        for release in ["4.12", "4.16", "4.17", "4.22", ""] {
            CHECK.on(GCP).at(release).rules(&[]).passes();
        }
        CHECK
            .on(SHARED)
            .rules(&[])
            .errs("platform.gcp.network", "no ingress rule allows");
        let own = SHARED
            .replace("networkProjectID: host,", "")
            .replace("projectID: p", "projectID: host");
        CHECK
            .on(&own)
            .rules(&["deny-all deny all priority=1001"])
            .passes();
        CHECK
            .on(&own)
            .rules(&["deny-all deny all"])
            .errs("platform.gcp.network", "a deny wins a tie");
    }

    #[test]
    fn bootstrap_has_no_user_tags_up_to_4_16() {
        let given = || CHECK.on(TAGGED).rules(&["a allow all to=cp,worker"]);
        given().passes();
        given()
            .at("4.16")
            .errs(TAGS, "bootstrap VMs carry `<infra-id>-");
    }

    #[test]
    fn behind_a_proxy_only_the_way_to_it_counts() {
        let rules = [
            OPEN,
            "in allow all egress dest=10.0.0.0/16 priority=1",
            "no-egress deny all egress",
        ];
        let given = CHECK
            .on(&format!("{TAGGED}{PROXY}"))
            .with("site: {addresses: {proxy.corp.example: [10.9.0.4]}}")
            .rules(&rules);
        given.errs(TAGS, "the proxy, tcp 3128");
        assert!(!given.findings()[0].full_message().contains("quay.io"));
    }
}
