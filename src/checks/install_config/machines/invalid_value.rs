use crate::checks::field_rules::one_of;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::Pool;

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
| `publish` | `External`, `Internal`, `Mixed` (from 4.15) |
| `operatorPublishingStrategy.*` | `External`, `Internal` |
| `osImageStream` | `rhel-9`, `rhel-10` |

`cpuPartitioningMode` is `None` or `AllNodes`. The installer accepts any other value too, so that is a warning.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    // There is one result for each field, which is `None` if the field is valid.
    let mut results = vec![
        one_of(&config.trust_policy, &["Proxyonly", "Always"]),
        one_of(&config.publish, &["External", "Internal", "Mixed"]),
        one_of(&config.os_image_stream, &["rhel-9", "rhel-10"]),
        one_of(&config.cpu_partitioning, &["None", "AllNodes"]).map(Finding::unconfirmed),
    ];
    for pool in config.pools() {
        results.push(one_of(&pool.hyperthreading, &["Enabled", "Disabled"]));
        results.push(one_of(&pool.architecture, &Pool::ARCHITECTURES));
    }
    if let Some(strategy) = &config.operator_publishing {
        for component in [&strategy.apiserver, &strategy.ingress] {
            results.push(one_of(component, &["External", "Internal"]));
        }
    }
    results.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn suggests_the_closest_valid_value() {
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
        CHECK
            .on("osImageStream: rhel-8")
            .at("4.22")
            .rejects("osImageStream", "`rhel-9`");
        CHECK.on("osImageStream: rhel-10").at("4.22").passes();
    }
}
