use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "trust-bundle-unused",
    summary: "The trust bundle will not reach pods",
    explanation: "\
Nodes always trust the bundle. Pods, and so operators, get it only when there is a `proxy` block or
`additionalTrustBundlePolicy: Always`. That is enough for pulling from a mirror, but not behind a transparent proxy or
for an operator that talks to a server of your own.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(bundle) = &cluster.config.trust_bundle else {
        return Vec::new();
    };
    let config = &cluster.config;
    if config.trusts_bundle_in_pods()
        || !config.knows("proxy")
        || config.is_unread(&config.trust_policy.at)
    {
        return Vec::new();
    }
    vec![Finding::note(
        &bundle.at,
        "with no proxy and the policy `Proxyonly`, the trust bundle takes effect on nodes but not \
         in pods",
        "if operators need it too, write `additionalTrustBundlePolicy: Always`",
    )]
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::{CA, PROXY, bundle};

    #[test]
    fn the_bundle_reaches_pods_with_a_proxy_or_the_always_policy() {
        CHECK
            .on(&bundle(CA))
            .notes("additionalTrustBundle", "not in pods");
        CHECK.on(&format!("{PROXY}{}", bundle(CA))).passes();
        CHECK
            .on(&format!(
                "additionalTrustBundlePolicy: Always\n{}",
                bundle(CA)
            ))
            .passes();
    }
}
