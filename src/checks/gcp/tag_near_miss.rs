use crate::checks::{Check, OnGcp, Run};
use crate::finding::{Finding, Severity};
use crate::firewall::{Axis, Packets, Verdict};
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
anyway, it is a note.",
    run: Run::Gcp(run),
};

fn run(on: &OnGcp) -> Vec<Finding> {
    let is_open = on.survey.steps().all(|step| step.verdict == Verdict::Allow);
    let severity = if is_open { Severity::Note } else { Severity::Warning };
    let finding = |(tag, theirs, at): (&Field<String>, &str, &Location)| {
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
        .related(at, "this rule")
    };
    pairs(on).into_iter().map(finding).collect()
}

/// Each of the cluster's tags that has a near miss, with that tag and a rule that names it.
pub(super) fn pairs<'a>(on: &OnGcp<'a>) -> Vec<(&'a Field<String>, &'a str, &'a Location)> {
    let (named, carried) = (on.named_tags(), on.deployment.tags());
    let foreign = || named.keys().copied().filter(|tag| !carried.contains(tag));
    let would_open = |theirs: &str| {
        let trials = on.survey.blocked().filter_map(|judged| judged.deciding()?.trial.as_ref());
        let theirs = Names::exactly([theirs]);
        let names_it =
            |own: &Packets| [&own.target, &own.sender].iter().any(|tags| !tags.is_all() && tags.covers(&theirs));
        trials.flat_map(|trial| trial.near_misses()).any(|each| {
            matches!(each.miss, Miss::On(Axis::Target | Axis::Sender)) && each.rule.must.iter().any(names_it)
        })
    };
    let pair = |tag: &'a Field<String>| {
        let theirs = prose::nearest(tag, foreign())?;
        let is_idle = !named.contains_key(tag.as_str());
        // `prod1` beside `prod2` is more likely a neighbour than a slip.
        let is_numbered = tag.replace(char::is_numeric, "") == theirs.replace(char::is_numeric, "");
        ((is_idle && !is_numbered) || would_open(theirs)).then(|| (tag, theirs, named[theirs]))
    };
    on.user_tags().filter_map(pair).collect()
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
}
