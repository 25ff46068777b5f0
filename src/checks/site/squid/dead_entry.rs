use std::collections::HashSet;

use super::blocked;
use crate::checks::site::SiteTarget;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{count, quote};
use crate::flows::Need;
use crate::formats::site::squid::{Acl, Action, Config, Mistake};
use crate::site::proxy::{describe_ineffective, squids_of};

pub const CHECK: Check = Check {
    id: "squid-dead-entry",
    summary: "A value or a rule in squid.conf has no effect",
    explanation: "\
Squid starts with each of these, and says little or nothing:

- a domain with a `*`, a scheme, a port, a path, a comma or a final dot, which matches nothing;
- anything after the first list file on an `acl` line;
- a network without its mask, which is one address;
- an `http_access` line whose action is not `allow` or `deny` in lower case, which is skipped;
- an `allow` line below `http_access deny all`.

This note is for those that stop no flow which the cluster needs. The others are reported by `squid-denies-flow`.",
    run: Run::Site(run),
};

/// The file and the offset of each line that another finding has named as a near miss.
type Reported<'a> = HashSet<(&'a str, usize)>;

fn run(target: &SiteTarget) -> Vec<Finding> {
    let mut supplied = target.site.servers.proxies.iter();
    if supplied.all(|squid| notes(&squid.config, &Reported::new()).is_empty()) {
        return Vec::new();
    }
    let flows = blocked::proxied_flows(target);
    let mut squids = squids_of(flows.iter());
    squids.retain(|squid| squid.may_start());

    let all = blocked::all(target);
    let needed = all.iter().filter(|blocked| blocked.need != Need::Optional);
    let misses = needed.filter_map(|blocked| blocked.denial.near_miss());
    let reported = misses.map(|miss| blocked::place_of(&miss.at)).collect();
    let squids = squids.iter();
    squids.flat_map(|it| notes(&it.config, &reported)).collect()
}

fn notes(config: &Config, reported: &Reported) -> Vec<Finding> {
    let mut findings = Vec::new();
    for acl in &config.acls {
        // Older stock files define the built-in ACLs again, which does no harm.
        if acl.is_used && !acl.is_built_in {
            findings.extend(note_on_values(acl, reported));
        }
    }
    for rule in &config.skipped_rules {
        let message = "Squid skips this line, whose action it does not know";
        let help = "write `allow` or `deny`, in lower case";
        findings.push(Finding::note(&rule.at, message, help));
    }
    findings.extend(note_on_late_rule(config));
    findings.retain(|finding| !reported.contains(&blocked::place_of(&finding.at)));
    findings
}

/// A list may have thousands of such values, so one note stands for all of an ACL.
fn note_on_values(acl: &Acl, reported: &Reported) -> Option<Finding> {
    // A pattern that is not valid has a warning of its own.
    let mut ineffective_values = acl.ineffective_values.iter();
    let ineffective = ineffective_values.find(|ineffective| {
        ineffective.mistake != Mistake::InvalidPattern
            && !reported.contains(&blocked::place_of(&ineffective.location(acl)))
    })?;
    let words = describe_ineffective(ineffective);
    let mut finding = Finding::note(&ineffective.location(acl), words.fault, words.cure);
    if ineffective_values.len() > 0 {
        let others = count(ineffective_values.len(), "more value");
        finding
            .details
            .push(format!("The ACL has {others} like it."));
    }
    Some(finding)
}

fn note_on_late_rule(config: &Config) -> Option<Finding> {
    let mut rules = config.http_access.iter();
    let last = rules.find(|rule| config.matches_everything(rule))?;
    // A stock `deny all` is often left below an added `allow all`.
    if last.action == Action::Allow {
        return None;
    }
    let late = rules.find(|rule| rule.action == Action::Allow)?;
    let line = quote(&last.at.path);
    let message = format!("this line is never reached, as it stands below {line}");
    let finding = Finding::note(
        &late.at,
        message,
        format!("move it above {line}, or remove it"),
    );
    Some(finding.related(&last.at, "this matches every request"))
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::HOSTS;
    use super::CHECK;

    const ALLOW_HOSTS: &str = "http_access allow hosts";

    #[test]
    fn a_dead_value_that_blocks_nothing_is_a_note() {
        let lines = format!("{HOSTS}acl hosts dstdomain *.a.example *.b.example\n{ALLOW_HOSTS}");
        let given = CHECK.on_squid(&lines);
        given.notes("acl hosts", "`*.a.example` matches nothing");
    }

    #[test]
    fn one_that_blocks_a_flow_is_left_to_the_error() {
        let lines = HOSTS.replace(".quay.io", "*.quay.io") + ALLOW_HOSTS;
        CHECK.on_squid(&lines).passes();
    }

    #[test]
    fn a_rule_that_is_skipped_or_not_reached_is_a_note() {
        for (lines, expected) in [
            ("http_access Allow localhost", "skips"),
            ("http_access deny all\nhttp_access allow localhost", "never"),
        ] {
            let given = CHECK.on_squid(&format!("{HOSTS}{ALLOW_HOSTS}\n{lines}"));
            given.notes(lines.lines().last().unwrap(), expected);
        }
    }
}
