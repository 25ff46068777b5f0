use super::faults::add_related;
use crate::checks::site::refusal_finding;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::group_by_key;
use crate::site::SiteServers;

pub const CHECK: Check = Check {
    id: "haproxy-does-not-start",
    summary: "HAProxy would not start with this file",
    explanation: "\
HAProxy stops at an unknown keyword, a backend or an ACL that is not defined, a name that is used twice, a frontend in HTTP mode with a
backend in TCP mode, and the like. Then none of its ports is open. Correct the line, and test the file with `haproxy -c -f FILE`. It is a
warning if only some versions refuse the line.",
    run: Run::Servers(run),
};

fn run(servers: &SiteServers) -> Vec<Finding> {
    let mut findings = Vec::new();
    for balancer in &servers.balancers {
        // One mistake is often copied to many lines.
        let mut refusals: Vec<_> = balancer.remarks.refusals.iter().collect();
        refusals.sort_by_key(|each| each.depends_on_version);
        let by_cause = refusals.into_iter().map(|each| (&each.cause, each));
        for (_, refusals) in group_by_key(by_cause) {
            let mut finding = refusal_finding(refusals[0], "HAProxy does not start");
            for refusal in refusals {
                add_related(&mut finding, &refusal.at, "also here");
            }
            findings.push(finding);
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{WORKING, edited};
    use super::CHECK;

    #[test]
    fn one_mistake_on_many_lines_is_one_finding() {
        CHECK.on_balancer(WORKING).passes();
        CHECK
            .on_balancer(&edited("check", "chek"))
            .errs("listen api", "write `check`");
    }

    #[test]
    fn what_differs_by_version_is_a_warning() {
        CHECK.on_balancer(WORKING.trim_end()).warns("", "newline");
    }
}
