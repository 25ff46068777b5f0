use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::source::{DecodeIssue, Location, OddSpace, Shown};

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
    let mut findings = Vec::new();
    for issue in &cluster.config.decode_issues {
        let DecodeIssue::UnknownKey {
            at,
            key,
            known_keys,
            known_path,
        } = issue
        else {
            continue;
        };
        if let Some(space) = OddSpace::first_in(key) {
            findings.push(describe_odd_space(at, key, space));
            continue;
        }
        let message = format!(
            "{} is not a field here, so the installer drops it",
            quote(key)
        );
        let help = help(at, key, known_keys, known_path.as_deref());
        // A key may hold a dot, so two different keys can have the same path.
        findings.push(Finding::warning(at, message, help).about(Shown::new(key)));
    }
    findings
}

fn describe_odd_space(at: &Location, key: &str, space: OddSpace) -> Finding {
    let message = format!(
        "the key {} holds {space}, which YAML does not take for a space, so the installer drops \
         the key",
        quote(key)
    );
    Finding::warning(at, message, OddSpace::HELP).about(Shown::new(key))
}

/// Guesses what was meant by `key`. `known_keys` are the keys that its block takes, and
/// `path_elsewhere` is the path of a field of the same name in another block.
fn help(at: &Location, key: &str, known_keys: &[&str], path_elsewhere: Option<&str>) -> String {
    if key == "readinessEndpoints" {
        return "it can be set only on the Proxy object, in \
                `manifests/cluster-proxy-01-config.yaml`"
            .to_owned();
    }

    let block_takes_tags = known_keys.contains(&"tags");
    let looks_like_gcp_tags = at.path.contains("gcp.") && key.to_ascii_lowercase().contains("tag");
    if looks_like_gcp_tags && !block_takes_tags {
        return "network tags go in `platform.gcp.defaultMachinePlatform.tags`, or in a pool's \
                `platform.gcp.tags`"
            .to_owned();
    }

    if let Some(similar_key) = prose::nearest(key, known_keys.iter().copied()) {
        return format!("did you mean `{similar_key}`?");
    }
    if key == "networkTags" && block_takes_tags {
        return "did you mean `tags`?".to_owned();
    }
    if let Some(path) = path_elsewhere {
        return format!("did you mean `{path}`? Look at the indentation");
    }
    if known_keys.is_empty() {
        return "remove it; this block takes no keys".to_owned();
    }
    format!(
        "remove it, unless a release after {} added it",
        Release::BASELINE
    )
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn suggests_the_intended_key() {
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
    fn names_a_no_break_space_that_stands_for_indentation() {
        CHECK
            .on("proxy:\n\u{a0}\u{a0}noProxy: a")
            .warns("\u{a0}\u{a0}noProxy", "a no-break space (U+00A0)");
    }

    #[test]
    fn ignores_letter_case_and_platform_blocks() {
        CHECK
            .on("proxy: {NOPROXY: a}\nplatform: {vsphere: {anything: 1}}")
            .passes();
    }
}
