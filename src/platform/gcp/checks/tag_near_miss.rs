use std::collections::BTreeMap;

use crate::checks::{Check, Run};
use crate::diagnostic::prose::{self, quote};
use crate::diagnostic::{Finding, Severity};
use crate::firewall::{Axis, Rule, Verdict};
use crate::flows::Miss;
use crate::net::Names;
use crate::platform::gcp::OnGcp;
use crate::platform::gcp::checks::on_gcp;
use crate::source::{Field, Location};

pub const CHECK: Check = Check {
    id: "gcp-tag-near-miss",
    summary: "A rule names a tag that is nearly one of the cluster's",
    explanation: "\
Tags match whole, so a rule for `ocp-workers` does nothing for VMs that carry `ocp-worker`. This is reported when no
rule names the cluster's own tag, or when the rule would have opened a flow that is denied. If every flow passes
anyway, it is a note.

A rule that already names the cluster's tag is no near miss. Nor is a tag that may be another cluster's, since taking it
would give these VMs that cluster's access: one that another install-config or a running VM has, one that differs only in
its digits or in the cluster's name, or `ocp-west-worker` where the rules name both `ocp-west-cp` and your `ocp-east-cp`.",
    run: Run::PlatformNetwork(|results| on_gcp(results, run)),
};

/// The tags that rules and routes name, each with one place that does.
type NamedTags<'a> = BTreeMap<&'a str, &'a Location>;

fn run(on: &OnGcp) -> Vec<Finding> {
    let is_open = on
        .results
        .steps()
        .all(|step| step.verdict == Verdict::Allow);
    let severity = if is_open {
        Severity::Note
    } else {
        Severity::Warning
    };
    let finding = |(tag, theirs, at): (&Field<String>, &str, Location)| {
        let message = format!(
            "the VMs get the tag {}, but a rule names {}, and tags must match exactly",
            quote(tag),
            quote(theirs)
        );
        Finding::new(
            severity,
            &tag.at,
            message,
            format!(
                "did you mean {}? Otherwise, have the rule corrected",
                quote(theirs)
            ),
        )
        .related(&at, "this rule")
    };
    pairs(on).into_iter().map(finding).collect()
}

/// Each of the cluster's tags that has a near miss, with that tag and a rule that names it.
pub(super) fn pairs<'a>(on: &OnGcp<'a>) -> Vec<(&'a Field<String>, &'a str, Location)> {
    let (named, carried) = (on.named_tags(), on.deployment.tags());
    let pair = |tag: &'a Field<String>| {
        let is_near =
            |theirs: &&str| !carried.contains(theirs) && prose::nearest(tag, [*theirs]).is_some();
        let candidates = named
            .keys()
            .copied()
            .filter(is_near)
            .filter(|theirs| !may_be_another_clusters(on, &named, tag, theirs));
        let theirs = prose::nearest(tag, candidates)?;
        if !named.contains_key(tag.as_str()) {
            return Some((tag, theirs, named[theirs].clone()));
        }
        Some((tag, theirs, rule_that_would_open(on, tag, theirs)?))
    };
    on.user_tags().filter_map(pair).collect()
}

/// Whether `theirs` may belong to another cluster than the one that has `ours`.
fn may_be_another_clusters(on: &OnGcp, named: &NamedTags, ours: &str, theirs: &str) -> bool {
    let mut instances = on
        .deployment
        .supplied
        .exports
        .iter()
        .flat_map(|export| export.instances.iter().flatten());
    let is_running = instances.any(|instance| instance.tags.iter().any(|tag| tag == theirs));
    if is_running
        || on
            .deployment
            .supplied
            .tag_owners
            .belongs_to_another(theirs, on.cluster)
    {
        return true;
    }
    if ours.replace(char::is_numeric, "") == theirs.replace(char::is_numeric, "") {
        return true;
    }
    let name = on.cluster.config.name.as_str();
    let differs_in_name = has_word(ours, name) && !has_word(theirs, name);
    (differs_in_name && !has_same_letters(ours, theirs)) || has_sibling(on, named, ours, theirs)
}

fn has_word(tag: &str, word: &str) -> bool {
    format!("-{tag}-").contains(&format!("-{word}-"))
}

/// Letters that are only swapped, as in `prdo`, are a typo and not another name.
fn has_same_letters(a: &str, b: &str) -> bool {
    a.len() == b.len()
        && a.chars()
            .all(|letter| a.matches(letter).count() == b.matches(letter).count())
}

/// Whether the rules name another of our tags both as it is and with the same word changed. If they name `ocp-east-cp`
/// and `ocp-west-cp`, then `ocp-west-worker` is a neighbour's tag and no typo for `ocp-east-worker`.
fn has_sibling(on: &OnGcp, named: &NamedTags, ours: &str, theirs: &str) -> bool {
    let mut words = ours.split('-').zip(theirs.split('-'));
    let Some((our_word, their_word)) = words.find(|(a, b)| a != b) else {
        return false;
    };
    on.user_tags()
        .filter(|tag| tag.as_str() != ours && named.contains_key(tag.as_str()))
        .any(|tag| {
            let changed = Vec::from_iter(
                tag.split('-')
                    .map(|word| if word == our_word { their_word } else { word }),
            );
            has_word(tag, our_word) && named.contains_key(changed.join("-").as_str())
        })
}

/// A rule that names `theirs` and not `ours`, and that would open a denied flow of the VMs with `ours` if it did.
fn rule_that_would_open(on: &OnGcp, ours: &str, theirs: &str) -> Option<Location> {
    let has = |tags: &Names, tag: &str| !tags.is_all() && tags.covers(&Names::exactly([tag]));
    let names = |rule: &Rule, tag: &str| {
        rule.must
            .iter()
            .any(|own| has(&own.target, tag) || has(&own.sender, tag))
    };
    for evaluation in on
        .results
        .blocked()
        .filter_map(|result| result.deciding()?.evaluation.as_ref())
    {
        for near in evaluation.near_misses() {
            let carried = match near.miss {
                Miss::On(Axis::Target) => &evaluation.query.packets.target,
                Miss::On(Axis::Sender) => &evaluation.query.packets.sender,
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
    use crate::platform::gcp::testing::{OPEN, TAGGED};

    const PATH: &str = "compute[0].platform.gcp.tags[0]";

    #[test]
    fn finds_a_slip_on_either_side() {
        CHECK
            .on(TAGGED)
            .rules(&["a allow all to=cp,workers"])
            .warns(PATH, "did you mean `workers`?");
        CHECK
            .on(TAGGED)
            .rules(&["a allow udp to=cp,worker", "b allow tcp to=cp,wroker"])
            .warns(PATH, "`wroker`");
        CHECK
            .on(TAGGED)
            .rules(&[OPEN, "b allow tcp:22 to=worker2"])
            .passes();
    }

    #[test]
    fn a_rule_that_already_names_the_tag_is_no_near_miss() {
        let config = TAGGED.replace("[cp]", "[masters]");
        CHECK
            .on(&config)
            .rules(&["a allow all to=masters,master", "b allow udp to=worker"])
            .passes();
    }

    #[test]
    fn a_tag_of_a_neighbours_family_is_not_suggested() {
        let config = TAGGED
            .replace("[cp]", "[ocp-a-cp]")
            .replace("[worker]", "[ocp-a-worker]");
        CHECK
            .on(&config)
            .rules(&["a allow all to=ocp-a-cp,ocp-b-cp,ocp-b-worker"])
            .passes();
    }

    #[test]
    fn a_neighbours_tag_is_not_suggested() {
        let with = |ours: &str, theirs: &str| {
            CHECK
                .on(&TAGGED.replace("[worker]", &format!("[{ours}]")))
                .rules(&[&format!("a allow all to=cp,{theirs}")])
        };
        with("c03-wk", "c00-wk").passes();
        with("demo-wk", "dema-wk").passes();
        with("demo-wk", "demob-wk").passes();
        with("demo-wk", "demo-wl").warns(PATH, "`demo-wl`");
        with("demo-wk", "dmeo-wk").warns(PATH, "`dmeo-wk`");
        let running =
            r#"[{"kind": "compute#instance", "name": "other-1", "tags": {"items": ["demo-wl"]}}]"#;
        with("demo-wk", "demo-wl")
            .beside("instances.json", running)
            .passes();
    }
}
