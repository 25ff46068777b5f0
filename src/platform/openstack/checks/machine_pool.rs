use crate::checks::field_rules::one_of;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::formats::install_config::InstallConfig;
use crate::platform::openstack::OpenStackPool;
use crate::platform::openstack::install_config::RootVolume;

pub const CHECK: Check = Check {
    id: "openstack-machine-pool",
    summary: "An OpenStack pool has a wrong server group policy or root volume",
    explanation: "\
`serverGroupPolicy` is `affinity`, `soft-affinity`, `anti-affinity` or `soft-anti-affinity`.

From 4.14, a `rootVolume` has either `types` or the deprecated `type`. If the pool has `zones`, the volume needs `zones`
too. With several zones, `types` has one entry for all of them, or one for each.

The installer checks each pool and `defaultMachinePlatform` by itself, so a `rootVolume` inherits nothing here.",
    run: Run::InstallConfig(run),
};

const SERVER_GROUP_POLICIES: [&str; 4] = [
    "affinity",
    "soft-affinity",
    "anti-affinity",
    "soft-anti-affinity",
];
const ROOT_VOLUME_RULES_SINCE: Release = Release(4, 14);

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(openstack) = config.platform.openstack() else {
        return Vec::new();
    };
    let pools = config.pools().filter_map(|pool| pool.openstack.as_ref());
    let mut findings = Vec::new();
    for pool in pools.chain(&openstack.default_pool) {
        findings.extend(one_of(&pool.server_group_policy, &SERVER_GROUP_POLICIES));
        if let Some(volume) = &pool.root_volume {
            findings.extend(type_fault(config, pool, volume));
            findings.extend(missing_zones(pool, volume));
        }
    }
    findings
}

fn type_fault(
    config: &InstallConfig,
    pool: &OpenStackPool,
    volume: &RootVolume,
) -> Option<Finding> {
    let types = &volume.types;
    let single_type = &volume.single_type;
    if config.is_unread(&types.at) || config.is_unread(&single_type.at) {
        return None;
    }
    if types.is_empty() && single_type.is_empty() {
        let message = "this root volume has no volume type";
        let help = "add `types: [NAME]`, with a name from `openstack volume type list`";
        let finding = Finding::rejected(&types.at, message, help);
        return Some(finding.since(ROOT_VOLUME_RULES_SINCE));
    }
    if !types.is_empty() && !single_type.is_empty() {
        let message = "a root volume cannot have both `type` and `types`";
        let help = "remove the deprecated `type`";
        return Some(Finding::rejected(&single_type.at, message, help));
    }

    let type_count = types.len();
    let zone_count = pool.zones.len();
    if type_count <= 1 || zone_count <= 1 || type_count == zone_count {
        return None;
    }
    let message = format!("the root volume has {type_count} types for {zone_count} zones");
    let help = "list one type for all zones, or one for each zone";
    let finding = Finding::rejected(&types.at, message, help);
    let finding = finding.related(&pool.zones.at, "the pool's zones");
    Some(finding.whatever_the_values())
}

fn missing_zones(pool: &OpenStackPool, volume: &RootVolume) -> Option<Finding> {
    if pool.zones.is_empty() || !volume.zones.is_empty() {
        return None;
    }
    let message = "the pool has `zones`, so its root volume needs `zones` too";
    let help = "set `rootVolume.zones` to one Cinder availability zone, or to one for each of the \
                pool's zones";
    let finding = Finding::rejected(&volume.zones.at, message, help)
        .related(&pool.zones.at, "the pool's zones")
        .whatever_the_values();
    Some(finding.since(ROOT_VOLUME_RULES_SINCE))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    fn path(key: &str) -> String {
        format!("controlPlane.platform.openstack.{key}")
    }

    fn pool(fields: &str) -> Given {
        let control_plane = format!("controlPlane: {{platform: {{openstack: {{{fields}}}}}}}");
        CHECK.on(&format!("platform: {{openstack: {{}}}}\n{control_plane}"))
    }

    #[test]
    fn the_server_group_policy_is_checked_in_every_pool() {
        pool("serverGroupPolicy: soft-affinity").passes();
        pool("serverGroupPolicy: AntiAffinity")
            .rejects(&path("serverGroupPolicy"), "`anti-affinity`");
        CHECK
            .on("platform: {openstack: {defaultMachinePlatform: {serverGroupPolicy: none}}}")
            .rejects(
                "platform.openstack.defaultMachinePlatform.serverGroupPolicy",
                "not a value",
            );
    }

    #[test]
    fn from_4_14_a_root_volume_has_one_kind_of_type() {
        pool("rootVolume: {type: a}").passes();
        pool("rootVolume: {types: [a]}").passes();
        pool("rootVolume: {}").at("4.13").passes();
        pool("rootVolume: {}")
            .at("4.14")
            .rejects(&path("rootVolume.types"), "no volume type");
        pool("rootVolume: {type: a, types: [a]}").rejects(&path("rootVolume.type"), "both");
    }

    #[test]
    fn from_4_14_a_pool_with_zones_needs_volume_zones() {
        let fields = "zones: [a], rootVolume: {type: a}";
        pool(fields).at("4.13").passes();
        pool(fields)
            .at("4.14")
            .rejects(&path("rootVolume.zones"), "needs `zones`");
    }

    #[test]
    fn several_types_match_several_zones() {
        pool("zones: [a, b], rootVolume: {types: [t, u], zones: [a]}").passes();
        pool("zones: [a], rootVolume: {types: [t, u], zones: [a]}").passes();
        pool("zones: [a, b, c], rootVolume: {types: [t, u], zones: [a]}")
            .rejects(&path("rootVolume.types"), "2 types for 3 zones");
    }
}
