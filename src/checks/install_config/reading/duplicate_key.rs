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
    let finding = |issue: &DecodeIssue| match issue {
        DecodeIssue::DuplicateKey { at, first } => {
            let help = "keep one of the two; a key that `<<` brings in cannot be overridden either";
            Some(
                Finding::rejected(at, format!("{} is set twice", quote(&at.path)), help)
                    .related(first, "first set here"),
            )
        }
        _ => None,
    };
    cluster
        .config
        .decode_issues
        .iter()
        .filter_map(finding)
        .collect()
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
        CHECK
            .on("controlPlane: &pool {replicas: 3}\ncompute: [{<<: *pool, name: worker, replicas: 2}]")
            .rejects("compute[0].replicas", "<<");
    }

    #[test]
    fn allows_a_plain_merge() {
        CHECK
            .on("controlPlane: &pool {replicas: 3}\ncompute: [{<<: *pool, name: worker}]")
            .passes();
    }
}
