use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::source::DecodeIssue;

pub const CHECK: Check = Check {
    id: "unknown-key",
    summary: "A key is unknown, and will be dropped",
    explanation: "\
The installer warns about the first unknown key only, drops them all, and carries on. A `no_proxy` that should have
been `noProxy`, or a `noProxy` that has lost its indentation, gives a cluster with no exceptions to its proxy.
Letter case does not matter to the installer; underscores do. A 2026 change makes unknown keys fatal.

The known keys are those of 4.19, with the later ones that are documented. Keys inside a platform's own block are not
looked at, unless the platform has checks of its own.",
    run: Run::Reading(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let finding = |issue: &DecodeIssue| {
        let DecodeIssue::UnknownKey {
            at,
            key,
            beside,
            home,
        } = issue
        else {
            return None;
        };
        let help = match (prose::nearest(key, beside.iter().copied()), home) {
            _ if key == "readinessEndpoints" => {
                "it can be set only on the Proxy object, in `manifests/cluster-proxy-01-config.yaml`".to_owned()
            }
            _ if at.path.contains("gcp.") && key.to_ascii_lowercase().contains("tag") && !beside.contains(&"tags") => {
                "network tags go in `platform.gcp.defaultMachinePlatform.tags`, or in a pool's `platform.gcp.tags`"
                    .to_owned()
            }
            (Some(meant), _) => format!("did you mean `{meant}`?"),
            (None, _) if key == "networkTags" && beside.contains(&"tags") => "did you mean `tags`?".to_owned(),
            (None, Some(home)) => format!("did you mean `{home}`? Look at the indentation"),
            (None, None) if beside.is_empty() => "remove it; this block takes no keys".to_owned(),
            (None, None) => format!("remove it, unless a release after {} added it", Release::BASELINE),
        };
        Some(Finding::warning(
            at,
            format!(
                "{} is not a field here, so the installer drops it",
                quote(key)
            ),
            help,
        ))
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
    fn says_what_was_meant() {
        CHECK
            .on("proxy: {no_proxy: a}")
            .warns("proxy.no_proxy", "did you mean `noProxy`?");
        CHECK
            .on("noProxy: a")
            .warns("noProxy", "did you mean `proxy.noProxy`?");
        CHECK.on("proxy: {additionalTrustBundle: a}").warns(
            "proxy.additionalTrustBundle",
            "did you mean `additionalTrustBundle`?",
        );
        CHECK
            .on("compute: [{name: worker, replica: 2}]")
            .warns("compute[0].replica", "`replicas`");
    }

    #[test]
    fn ignores_letter_case_and_platform_blocks() {
        CHECK
            .on("proxy: {NOPROXY: a}\nplatform: {vsphere: {anything: 1}}")
            .passes();
    }
}
