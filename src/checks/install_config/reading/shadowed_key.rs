use super::decoded_files::decode_issues;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::source::DecodeIssue;

pub const CHECK: Check = Check {
    id: "shadowed-key",
    summary: "One field is set under two spellings",
    explanation: "\
The installer matches keys in any letter case. Given both `httpProxy` and `httpproxy` it says nothing, and uses the
spelling that sorts last, whichever comes last in the file. Keep one.",
    run: Run::Reading(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let mut findings = Vec::new();
    for issue in decode_issues(cluster) {
        let DecodeIssue::ShadowedKey { at, winner } = issue else {
            continue;
        };
        let message = format!(
            "{} is also set in another letter case, so this value is ignored",
            quote(&at.path)
        );
        let finding = Finding::warning(at, message, "keep one spelling");
        findings.push(finding.related(winner, "this one is used"));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn the_spelling_that_sorts_last_wins() {
        let given = CHECK.on("proxy: {noproxy: wins, noProxy: loses}");
        given.warns("proxy.noProxy", "ignored");
        assert!(given.cluster().config.proxy.unwrap().no_proxy.is("wins"));
    }
}
