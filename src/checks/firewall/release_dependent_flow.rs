use crate::checks::{Check, Run};
use crate::cluster::role::Role;
use crate::diagnostic::{Finding, prose};
use crate::firewall::Verdict;
use crate::flows::{FlowResult, FlowResults};

pub const CHECK: Check = Check {
    id: "release-dependent-flow",
    summary: "A verdict depends on the release, which was not named",
    explanation: "\
The install-config does not say which release it is for. On GCP that matters: up to 4.16 the bootstrap VM gets no user
tags and no service account, and the public API is probed on another port. With no release named, the flows are judged
both ways. Those denied on one side only are this warning; name the release to settle them.",
    run: Run::Survey(run),
};

fn run(results: &FlowResults) -> Vec<Finding> {
    let Some((last, older)) = &results.older else {
        return Vec::new();
    };
    let finding = |(own, other, when): (&[FlowResult], &[FlowResult], String)| {
        let denied = own
            .iter()
            .filter(|result| result.is(Verdict::Deny) && !result.is_blocked_in(other));
        let lines = super::describe(denied.filter_map(|result| Some((result, result.deciding()?))));
        let mut message = format!("no release was named, and these flows are denied only {when}:");
        message.extend(prose::bullets(lines.iter()));
        let at = super::anchor(results.cluster(), Role::ControlPlane);
        (!lines.is_empty()).then(|| {
            Finding::warning(
                &at,
                message,
                "name the release with --release, or with `release` in shiftcheck.yaml",
            )
        })
    };
    let sides = [
        (&results.flows[..], &older[..], format!("after {last}")),
        (older, &results.flows, format!("up to {last}")),
    ];
    sides.into_iter().filter_map(finding).collect()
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
