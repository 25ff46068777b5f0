use crate::checks::{Check, Run, one_of};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "invalid-value",
    summary: "A field is not one of its fixed values",
    explanation: "\
Values are case-sensitive, though keys are not.

| Field | Values |
|---|---|
| `additionalTrustBundlePolicy` | `Proxyonly` (not `ProxyOnly`), `Always` |
| a pool's `hyperthreading` | `Enabled`, `Disabled` |
| a pool's `architecture` | `amd64`, `arm64`, `ppc64le`, `s390x` |
| `publish` | `External`, `Internal`, `Mixed` |
| `operatorPublishingStrategy.*` | `External`, `Internal` |

`cpuPartitioningMode` is `None` or `AllNodes`. That the installer refuses anything else is not confirmed, so that
is a warning.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let mut findings = vec![
        one_of(&config.trust_policy, &["Proxyonly", "Always"]),
        one_of(&config.publish, &["External", "Internal", "Mixed"]),
        one_of(&config.cpu_partitioning, &["None", "AllNodes"]).map(Finding::unconfirmed),
    ];
    for pool in config.pools() {
        findings.push(one_of(&pool.hyperthreading, &["Enabled", "Disabled"]));
        findings.push(one_of(
            &pool.architecture,
            &crate::formats::install_config::Pool::ARCHITECTURES,
        ));
    }
    let parts = config
        .operator_publishing
        .iter()
        .flat_map(|strategy| strategy.iter());
    findings.extend(parts.map(|part| one_of(part, &["External", "Internal"])));
    findings.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    #[test]
    fn suggests_the_near_miss() {
        CHECK
            .on("additionalTrustBundlePolicy: ProxyOnly")
            .rejects("additionalTrustBundlePolicy", "did you mean `Proxyonly`?");
        CHECK
            .on("controlPlane: {architecture: x86_64}")
            .rejects("controlPlane.architecture", "write `amd64`, `arm64`");
        CHECK
            .on("cpuPartitioningMode: allnodes")
            .warns("cpuPartitioningMode", "`AllNodes`");
        CHECK.on("publish: ''").passes();
    }
}
