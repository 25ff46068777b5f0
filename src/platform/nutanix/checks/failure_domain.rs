use crate::checks::field_rules::RequiredKeys;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::install_config::InstallConfig;
use crate::platform::nutanix::install_config::{FailureDomain, StorageResource};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "nutanix-failure-domain",
    summary: "A Nutanix failure domain is incomplete",
    explanation: "\
A failure domain needs `prismElement.uuid`, and a `name` with at least one lower-case letter or digit.

Each of its `storageContainers` needs `referenceName` and `uuid`. Each of its `dataSourceImages` needs `referenceName`,
and `uuid` or `name`.",
    run: Run::InstallConfig(run),
};

const REFERENCE_NAME: &str = "the name by which the pools' data disks refer to it";

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(nutanix) = config.platform.nutanix() else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for domain in nutanix.failure_domains.iter() {
        findings.extend(incomplete_domain(config, domain));
        findings.extend(invalid_name(&domain.name));
        for container in domain.storage_containers.iter() {
            findings.extend(incomplete_container(config, container));
        }
        for image in domain.data_source_images.iter() {
            findings.extend(incomplete_image(config, image));
        }
    }
    findings
}

fn incomplete_domain(config: &InstallConfig, domain: &FailureDomain) -> Option<Finding> {
    let mut required = RequiredKeys::of(config, &domain.at);
    required.text(&domain.name, "a name of your choice, such as `zone-a`");
    let wanted = "the UUID of the Nutanix cluster";
    required.text(&domain.prism_element_uuid, wanted);
    required.finding("this failure domain")
}

/// The installer's pattern is not anchored, so one matching character is enough.
fn invalid_name(name: &Field<String>) -> Option<Finding> {
    let is_matched = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    if name.is_empty() || name.contains(is_matched) {
        return None;
    }
    let message = format!("{} cannot be the name of a failure domain", quote(name));
    let help = "use lower-case letters, digits and `-`, as in `zone-a`";
    Some(Finding::rejected(&name.at, message, help))
}

fn incomplete_container(config: &InstallConfig, container: &StorageResource) -> Option<Finding> {
    let mut required = RequiredKeys::of(config, &container.at);
    required.text(&container.reference_name, REFERENCE_NAME);
    required.text(&container.uuid, "the storage container's UUID");
    required.finding("this storage container")
}

fn incomplete_image(config: &InstallConfig, image: &StorageResource) -> Option<Finding> {
    let mut required = RequiredKeys::of(config, &image.at);
    required.text(&image.reference_name, REFERENCE_NAME);
    if image.name.is_empty() && !config.is_unread(&image.name.at) {
        required.text(&image.uuid, "the image's UUID, or `name` to its name");
    }
    required.finding("this image")
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::nutanix::testing::working;
    use crate::testing::Given;

    fn path(key: &str) -> String {
        format!("platform.nutanix.failureDomains[0].{key}")
    }

    fn domain(fields: &str) -> Given {
        CHECK.on(&working(&format!("failureDomains: [{{{fields}}}]")))
    }

    fn complete_domain(fields: &str) -> Given {
        domain(&format!("name: a, prismElement: {{uuid: pe1}}, {fields}"))
    }

    #[test]
    fn a_domain_has_a_name_and_a_prism_element() {
        domain("").rejects(&path("name"), "no `name` or `prismElement.uuid`");
        domain("name: FD_1, prismElement: {uuid: pe1}").passes();
        domain("name: FD, prismElement: {uuid: pe1}").rejects(&path("name"), "lower-case");
    }

    #[test]
    fn a_storage_container_needs_its_uuid() {
        complete_domain("storageContainers: [{referenceName: a, uuid: b}]").passes();
        complete_domain("storageContainers: [{referenceName: a, name: b}]")
            .rejects(&path("storageContainers[0].uuid"), "has no `uuid`");
    }

    #[test]
    fn an_image_needs_its_uuid_or_name() {
        complete_domain("dataSourceImages: [{referenceName: a, name: b}]").passes();
        complete_domain("dataSourceImages: [{referenceName: a}]")
            .rejects(&path("dataSourceImages[0].uuid"), "or `name`");
        complete_domain("dataSourceImages: [{uuid: a}]")
            .rejects(&path("dataSourceImages[0].referenceName"), "has no");
    }
}
