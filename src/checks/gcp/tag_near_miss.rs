use crate::checks::{Check, OnGcp, Run};
use crate::finding::{Finding, Severity};
use crate::firewall::{Axis, Rule, Verdict};
use crate::flows::Miss;
use crate::net::Names;
use crate::prose::{self, quote};
use crate::source::{Field, Location};

pub const CHECK: Check = Check {
    id: "gcp-tag-near-miss",
    summary: "A rule names a tag that is nearly one of the cluster's",
    explanation: "\
Tags match whole, so a rule for `ocp-workers` does nothing for VMs that carry `ocp-worker`. This is reported when no
rule names the cluster's own tag, or when the rule would have opened a flow that is denied. If every flow passes
anyway, it is a note.

A rule that already names the cluster's tag is no near miss. Nor is a tag that may be another cluster's, since taking it
would give these VMs that cluster's access: one that another install-config or a running VM has, or that differs only in
its digits or in the cluster's name.",
    run: Run::Gcp(run),
};

fn run(on: &OnGcp) -> Vec<Finding> {
    let is_open = on.survey.steps().all(|step| step.verdict == Verdict::Allow);
    let severity = if is_open { Severity::Note } else { Severity::Warning };
    let finding = |(tag, theirs, at): (&Field<String>, &str, Location)| {
        let message = format!(
            "the VMs get the tag {}, but a rule names {}, and tags match only whole",
            quote(tag),
            quote(theirs)
        );
        Finding::new(
            severity,
            &tag.at,
            message,
            format!("did you mean {}? Otherwise, have the rule corrected", quote(theirs)),
        )
        .related(&at, "this rule")
    };
    pairs(on).into_iter().map(finding).collect()
}

/// Each of the cluster's tags that has a near miss, with that tag and a rule that names it.
pub(super) fn pairs<'a>(on: &OnGcp<'a>) -> Vec<(&'a Field<String>, &'a str, Location)> {
    let (named, carried) = (on.named_tags(), on.deployment.tags());
    let pair = |tag: &'a Field<String>| {
        let candidates =
            named.keys().copied().filter(|theirs| !carried.contains(theirs) && !is_anothers(on, tag, theirs));
        let theirs = prose::nearest(tag, candidates)?;
        if !named.contains_key(tag.as_str()) {
            return Some((tag, theirs, named[theirs].clone()));
        }
        Some((tag, theirs, rule_that_would_open(on, tag, theirs)?))
    };
    on.user_tags().filter_map(pair).collect()
}

/// Whether `theirs` may belong to another cluster than the one that has `ours`.
fn is_anothers(on: &OnGcp, ours: &str, theirs: &str) -> bool {
    let name = on.cluster.config.name.as_str();
    let differs_in_digits = ours.replace(char::is_numeric, "") == theirs.replace(char::is_numeric, "");
    let differs_in_name = ours.contains(name) && !theirs.contains(name);
    let mut instances = on.deployment.supplied.exports.iter().flat_map(|export| export.instances.iter().flatten());
    differs_in_digits
        || differs_in_name
        || on.survey.subject.tag_owners.belongs_to_another(theirs, on.cluster)
        || instances.any(|instance| instance.tags.iter().any(|tag| tag == theirs))
}

/// A rule that names `theirs` and not `ours`, and that would open a denied flow of the VMs with `ours` if it did.
fn rule_that_would_open(on: &OnGcp, ours: &str, theirs: &str) -> Option<Location> {
    let has = |tags: &Names, tag: &str| !tags.is_all() && tags.covers(&Names::exactly([tag]));
    let names = |rule: &Rule, tag: &str| rule.must.iter().any(|own| has(&own.target, tag) || has(&own.sender, tag));
    for trial in on.survey.blocked().filter_map(|judged| judged.deciding()?.trial.as_ref()) {
        for near in trial.near_misses() {
            let carried = match near.miss {
                Miss::On(Axis::Target) => &trial.query.packets.target,
                Miss::On(Axis::Sender) => &trial.query.packets.sender,
                _ => continue,
            };
            if has(carried, ours) && names(&near.rule, theirs) && !names(&near.rule, ours) {
                return near.rule.at.clone();
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::gcp::{OPEN, TAGGED};

    const PATH: &str = "compute[0].platform.gcp.tags[0]";

    #[test]
    fn finds_a_slip_on_either_side() {
        CHECK.on(TAGGED).rules(&["a allow all to=cp,workers"]).warns(PATH, "did you mean `workers`?");
        CHECK.on(TAGGED).rules(&["a allow udp to=cp,worker", "b allow tcp to=cp,wroker"]).warns(PATH, "`wroker`");
        CHECK.on(TAGGED).rules(&[OPEN, "b allow tcp:22 to=worker2"]).passes();
    }

    #[test]
    fn a_rule_that_already_names_the_tag_is_no_near_miss() {
        let config = TAGGED.replace("[cp]", "[masters]");
        CHECK.on(&config).rules(&["a allow all to=masters,master", "b allow udp to=worker"]).passes();
    }

    #[test]
    fn a_neighbours_tag_is_not_suggested() {
        let with = |ours: &str, theirs: &str| {
            CHECK.on(&TAGGED.replace("[worker]", &format!("[{ours}]"))).rules(&[&format!("a allow all to=cp,{theirs}")])
        };
        with("c03-wk", "c00-wk").passes();
        with("demo-wk", "dema-wk").passes();
        with("demo-wk", "demo-wl").warns(PATH, "`demo-wl`");
        let running = r#"[{"kind": "compute#instance", "name": "other-1", "tags": {"items": ["demo-wl"]}}]"#;
        with("demo-wk", "demo-wl").beside("instances.json", running).passes();
    }
}
