use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "deprecated-field",
    summary: "A deprecated field is used, or is overridden",
    explanation: "\
`machineCIDR`, `serviceCIDR`, `clusterNetworks`, `type`, `hostSubnetLength` and `imageContentSources` still work, and
get a note. Beside its replacement a deprecated network field is ignored, which gets a warning.

An ignored `machineCIDR` is not quite dead: the network operator adds it to NO_PROXY and the installer does not, so
the bootstrap machine and the cluster end up with different lists.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let mut findings = Vec::new();
    for old in &config.networking.deprecated {
        let (key, new) = (old.at.key(), old.replacement);
        findings.push(if !old.overridden {
            Finding::note(
                &old.at,
                format!("`{key}` is deprecated, and is read as `{new}`"),
                format!("write `{new}` instead"),
            )
        } else if config.networking.is_redundant(old) {
            Finding::note(
                &old.at,
                format!("`{key}` is deprecated, and only repeats `{new}`"),
                "remove it",
            )
        } else {
            let split = if key == "machineCIDR" && config.proxy.is_some() {
                ", except in the running cluster's NO_PROXY, which will differ from bootstrap's"
            } else {
                ""
            };
            Finding::warning(
                &old.at,
                format!("`{key}` is ignored because `{new}` is set{split}"),
                format!("remove it, and keep the value that you want in `{new}`"),
            )
        });
    }
    let old_mirrors = &config.mirrors.content_sources;
    if !old_mirrors.is_empty() && cluster.release() >= Release(4, 14) {
        findings.push(Finding::note(
            &old_mirrors.at,
            "`imageContentSources` is deprecated",
            "rename it to `imageDigestSources`",
        ));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::PROXY;

    #[test]
    fn notes_use_and_warns_of_conflict() {
        CHECK
            .on("networking: {serviceCIDR: 172.31.0.0/16}")
            .notes("networking.serviceCIDR", "`serviceNetwork`");
        let both = |old| {
            format!(
                "{PROXY}networking: {{machineCIDR: {old}, machineNetwork: [{{cidr: 10.1.0.0/16}}]}}"
            )
        };
        CHECK
            .on(&both("10.2.0.0/16"))
            .warns("networking.machineCIDR", "NO_PROXY");
        CHECK
            .on(&both("10.1.0.0/16"))
            .notes("networking.machineCIDR", "only repeats");
    }
}
