use crate::checks::{Check, Run};
use crate::diagnostic::{Finding, Severity, prose};
use crate::firewall::DeadRule;

pub const CHECK: Check = Check {
    id: "dead-rule",
    summary: "A firewall rule can never match",
    explanation: "\
Earlier rules, alone or together, take every packet that this rule would match. A rule that may or may not match hides
nothing, so a live rule is never called dead.

It is a warning where the rule bears on the cluster and an earlier one does the opposite: an allow that a deny hides or
ties with, or a deny that an allow makes void. Otherwise it is a note, and the text report only counts those.",
    run: Run::Dead(run),
};

fn run(dead: &DeadRule, bears: bool) -> Option<Finding> {
    let (rule, hiders) = (&dead.rule, &dead.hidden_by);
    let is_overruled = hiders.iter().any(|hider| hider.action != rule.action);
    let each = prose::and(
        hiders
            .iter()
            .map(|hider| format!("the {} rule {hider}", hider.action.name())),
    );
    let verb = if hiders.len() == 1 {
        "takes"
    } else {
        "together take"
    };
    let message = format!(
        "the {} rule {rule} can never match: {each} {verb} all its traffic first",
        rule.action.name()
    );
    let help = match is_overruled {
        true => {
            "move it ahead of what hides it, narrow that, or remove it.\nOn GCP a deny wins a tie; on Azure every network rule comes before every application rule"
        }
        false => "remove it; that changes nothing",
    };
    let severity = if bears && is_overruled {
        Severity::Warning
    } else {
        Severity::Note
    };
    let finding = Finding {
        is_folded: severity == Severity::Note,
        ..Finding::new(severity, rule.at.as_ref()?, message, help)
    };
    Some(
        hiders
            .iter()
            .filter_map(|hider| hider.at.as_ref())
            .take(3)
            .fold(finding, |finding, at| finding.related(at, "comes first")),
    )
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::gcp::testing::TAGGED;

    #[test]
    fn finds_a_rule_that_only_several_together_hide() {
        let rules = [
            "a deny tcp:80 priority=1",
            "b deny tcp:443 to=worker",
            "web allow tcp:80,443 to=worker",
        ];
        CHECK.on(TAGGED).rules(&rules).warns("web", "together take");
        CHECK.on(TAGGED).rules(&rules[1..]).passes();
    }

    #[test]
    fn one_that_does_not_bear_on_the_cluster_is_folded() {
        let given = CHECK
            .on(TAGGED)
            .rules(&["a deny tcp:3389", "rdp allow tcp:3389 to=windows"]);
        given.notes("rdp", "can never match");
        assert!(given.findings()[0].is_folded);
    }
}
