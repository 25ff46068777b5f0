use super::decoded_files::decode_issues;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::source::DecodeIssue;

pub const CHECK: Check = Check {
    id: "duplicate-key",
    summary: "A key is set twice in one mapping",
    explanation: "\
The installer refuses a mapping in which a key repeats, although most YAML tools keep the last value. Restating a key
that came in through `<<` counts too. Merge the two into one.",
    run: Run::Reading(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let mut findings = Vec::new();
    for issue in decode_issues(cluster) {
        let DecodeIssue::DuplicateKey { at, first } = issue else {
            continue;
        };
        let message = format!("{} is set twice", quote(&at.path));
        let help = "keep one of the two; a key that `<<` brings in cannot be overridden either";
        findings.push(Finding::rejected(at, message, help).related(first, "first set here"));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn finds_repeats_anywhere() {
        CHECK
            .on("publish: External\npublish: Internal")
            .rejects("publish", "set twice");
        CHECK
            .on("platform: {aws: {region: a, region: b}}")
            .rejects("platform.aws.region", "set twice");
        let restates_a_merged_key = "controlPlane: &pool {replicas: 3}\n\
                                     compute: [{<<: *pool, name: worker, replicas: 2}]";
        CHECK
            .on(restates_a_merged_key)
            .rejects("compute[0].replicas", "<<");
    }

    #[test]
    fn allows_a_plain_merge() {
        CHECK
            .on("controlPlane: &pool {replicas: 3}\ncompute: [{<<: *pool, name: worker}]")
            .passes();
    }
}
