use crate::checks::field_rules::{at_most, is_uuid};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::platform::vsphere::effective::EffectiveVSphere;
use crate::platform::vsphere::install_config::FailureDomain;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "vsphere-topology",
    summary: "A vSphere failure domain has wrong zone types, tags or template",
    explanation: "\
`regionType` and `zoneType` are set together. Use `Datacenter` with `ComputeCluster`, which is the default, or
`ComputeCluster` with `HostGroup`. A zone that is a host group needs `topology.hostGroup`.

`tagIDs` has at most 10 entries, each of the form `urn:vmomi:InventoryServiceTag:UUID:GLOBAL`.

From 4.21, `topology.template` and `clusterOSImage` exclude each other.",
    run: Run::InstallConfig(run),
};

const MAX_TAGS: usize = 10;
const TAG_PREFIX: &str = "urn:vmomi:InventoryServiceTag:";
const TEMPLATE_EXCLUDES_IMAGE_SINCE: Release = Release(4, 21);

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(vsphere) = EffectiveVSphere::of(cluster) else {
        return Vec::new();
    };
    let config = vsphere.config;
    let mut findings = Vec::new();
    for domain in &vsphere.domains {
        if !config.is_unread(&domain.region_type.at) && !config.is_unread(&domain.zone_type.at) {
            findings.extend(zone_type_fault(domain));
        }
        findings.extend(at_most(&domain.tag_ids, MAX_TAGS));
        findings.extend(domain.tag_ids.iter().filter_map(invalid_tag));
    }
    findings.extend(template_beside_image(&vsphere));
    vsphere.for_domains(findings)
}

fn zone_type_fault(domain: &FailureDomain) -> Option<Finding> {
    let region_type = &domain.region_type;
    let zone_type = &domain.zone_type;
    let valid_pairs = "write `regionType: Datacenter` with `zoneType: ComputeCluster`, or \
                       `regionType: ComputeCluster` with `zoneType: HostGroup`";

    let finding = if region_type.is("HostGroup") {
        let message = "a region cannot be a host group";
        Finding::rejected(&region_type.at, message, valid_pairs)
    } else if region_type.is_empty() && !zone_type.is_empty() {
        let message = "`zoneType` is set, so `regionType` is required";
        Finding::rejected(&region_type.at, message, valid_pairs)
    } else if zone_type.is_empty() && !region_type.is_empty() {
        let message = "`regionType` is set, so `zoneType` is required";
        Finding::rejected(&zone_type.at, message, valid_pairs)
    } else if region_type.is("ComputeCluster") && !zone_type.is("HostGroup") {
        let message = "in a region that is a compute cluster, the zones must be host groups";
        Finding::rejected(&zone_type.at, message, valid_pairs)
    } else if zone_type.is("HostGroup") && domain.host_group.is_empty() {
        let message = "this zone is a host group, but `topology.hostGroup` does not name one";
        let help = "set `topology.hostGroup` to the name of the host group in vCenter";
        Finding::rejected(&domain.host_group.at, message, help)
    } else {
        return None;
    };
    Some(finding)
}

fn invalid_tag(tag: &Field<String>) -> Option<Finding> {
    if is_tag_id(tag) {
        return None;
    }
    let message = format!("{} is not the id of a vSphere tag", quote(tag));
    let help = format!("write `{TAG_PREFIX}UUID:GLOBAL`, which `govc tags.info NAME` prints");
    Some(Finding::rejected(&tag.at, message, help))
}

fn is_tag_id(text: &str) -> bool {
    let after_prefix = text.strip_prefix(TAG_PREFIX).unwrap_or_default();
    match after_prefix.split_once(':') {
        Some((uuid, scope)) => is_uuid(uuid) && !scope.is_empty() && !scope.contains(':'),
        None => false,
    }
}

fn template_beside_image(vsphere: &EffectiveVSphere) -> Option<Finding> {
    let image = vsphere.written.cluster_os_image.if_set()?;
    let mut domains = vsphere.domains.iter();
    let template = domains.find_map(|domain| domain.template.if_set())?;
    let message = "`clusterOSImage` and a failure domain's `template` cannot both be set";
    let help = "remove `clusterOSImage`, or remove `template` from every failure domain";
    let finding = Finding::rejected(&image.at, message, help);
    let finding = finding.related(&template.at, "the template");
    Some(finding.since(TEMPLATE_EXCLUDES_IMAGE_SINCE))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::vsphere::testing::{DOMAIN, with_domains, with_topology};
    use crate::testing::Given;

    const TAG: &str = "'urn:vmomi:InventoryServiceTag:0a1b2c3d-0000-4000-8000-000000000001:GLOBAL'";

    fn path(key: &str) -> String {
        format!("platform.vsphere.failureDomains[0].{key}")
    }

    fn with_types(types: &str) -> Given {
        CHECK.on(&with_domains(&[&format!("{DOMAIN}, {types}")]))
    }

    #[test]
    fn the_region_and_zone_types_fit_together() {
        with_types("regionType: Datacenter, zoneType: ComputeCluster").passes();
        with_types("regionType: Datacenter").rejects(&path("zoneType"), "required");
        with_types("zoneType: HostGroup").rejects(&path("regionType"), "required");
        with_types("regionType: HostGroup, zoneType: HostGroup")
            .rejects(&path("regionType"), "cannot be a host group");
        with_types("regionType: ComputeCluster, zoneType: ComputeCluster")
            .rejects(&path("zoneType"), "must be host groups");
        with_types("regionType: ComputeCluster, zoneType: HostGroup")
            .rejects(&path("topology.hostGroup"), "does not name one");
    }

    #[test]
    fn tags_are_at_most_ten_urns() {
        let with_tags = |tags: &str| CHECK.on(&with_topology(&format!("tagIDs: [{tags}]")));
        with_tags(&[TAG; 10].join(", ")).passes();
        with_tags(&[TAG; 11].join(", ")).rejects(&path("topology.tagIDs"), "at most 10");
        for invalid in ["production", &TAG.replace(":GLOBAL", "")] {
            with_tags(invalid).rejects(&path("topology.tagIDs[0]"), "not the id");
        }
    }

    #[test]
    fn from_4_21_a_template_excludes_an_image() {
        let image = "clusterOSImage: 'https://images.example/rhcos.ova', vcenters";
        let config = with_topology("template: rhcos").replace("vcenters", image);
        CHECK.on(&config).at("4.20").passes();
        CHECK
            .on(&config)
            .at("4.21")
            .rejects("platform.vsphere.clusterOSImage", "cannot both be set");
    }
}
