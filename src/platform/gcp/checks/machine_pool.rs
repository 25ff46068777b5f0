use crate::checks::field_rules::{one_of, zones_in_region};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::{Release, Releases};
use crate::cluster::role::Role;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::platform::gcp::DISK_SIZES;
use crate::platform::gcp::GcpPool;

pub const CHECK: Check = Check {
    id: "gcp-machine-pool",
    summary: "A machine pool has a zone, disk or setting that the installer refuses on GCP",
    explanation: "\
These rules hold for each pool and for `defaultMachinePlatform`.

- Each zone starts with the region.
- `osDisk.diskSizeGB` is 16 to 65536.
- From 4.16 to 4.18, `confidentialCompute: Enabled` needs `onHostMaintenance: Terminate` in the same block.

| `osDisk.diskType` | Compute | Control plane and `defaultMachinePlatform` |
|---|---|---|
| `pd-ssd` | Yes | Yes |
| `pd-balanced` | From 4.14 | From 4.16 |
| `hyperdisk-balanced` | From 4.16 | From 4.16 |
| `pd-standard` | Yes | No |",
    run: Run::InstallConfig(run),
};

/// The releases that compare `confidentialCompute` with `onHostMaintenance`.
const HOST_MAINTENANCE_VALIDATED: Releases = Releases::between(Release(4, 16), Release(4, 18));

/// A disk type, with the first release that accepts it for each role.
struct DiskType {
    name: &'static str,
    for_compute: Release,
    for_control_plane: Option<Release>,
}

const DISK_TYPES: [DiskType; 4] = [
    DiskType {
        name: "pd-ssd",
        for_compute: Release::OLDEST,
        for_control_plane: Some(Release::OLDEST),
    },
    DiskType {
        name: "pd-balanced",
        for_compute: Release(4, 14),
        for_control_plane: Some(Release(4, 16)),
    },
    DiskType {
        name: "hyperdisk-balanced",
        for_compute: Release(4, 16),
        for_control_plane: Some(Release(4, 16)),
    },
    DiskType {
        name: "pd-standard",
        for_compute: Release::OLDEST,
        for_control_plane: None,
    },
];

impl DiskType {
    fn is_accepted(&self, role: Role, release: Release) -> bool {
        if role == Role::Compute {
            return release >= self.for_compute;
        }
        self.for_control_plane.is_some_and(|first| release >= first)
    }
}

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(gcp) = config.platform.gcp() else {
        return Vec::new();
    };
    let release = cluster.release();
    let mut zones = Vec::from_iter(gcp.default_pool.zones.iter());
    zones.extend(config.pools().flat_map(|pool| pool.gcp.zones.iter()));
    let mut findings = zones_in_region(config, zones, &gcp.region, "-b");
    // The defaults have to suit the control plane, even if it overrides them.
    for block in [&gcp.default_pool, &config.control_plane.gcp] {
        findings.extend(check_block(block, Role::ControlPlane, release));
    }
    for pool in &config.compute {
        findings.extend(check_block(&pool.gcp, Role::Compute, release));
    }
    findings
}

fn check_block(block: &GcpPool, role: Role, release: Release) -> Vec<Finding> {
    let mut findings = Vec::from_iter(check_disk_size(block));
    findings.extend(check_disk_type(block, role, release));
    findings.extend(check_host_maintenance(block));
    findings
}

fn check_disk_size(block: &GcpPool) -> Option<Finding> {
    let size = block.os_disk_size.as_ref()?;
    if DISK_SIZES.contains(size) {
        return None;
    }
    let message = format!("an OS disk cannot have {size} GB");
    let help = format!("write {} to {}", DISK_SIZES.start(), DISK_SIZES.end());
    Some(Finding::rejected(&size.at, message, help))
}

fn check_disk_type(block: &GcpPool, role: Role, release: Release) -> Option<Finding> {
    let written = block.os_disk_type.if_set()?;
    let mut accepted = Vec::new();
    for disk_type in &DISK_TYPES {
        if disk_type.is_accepted(role, release) {
            accepted.push(disk_type.name);
        }
    }
    let invalid_value = one_of(written, &accepted)?;
    if !DISK_TYPES.iter().any(|known| written.is(known.name)) {
        return Some(invalid_value);
    }

    let message = format!("{release} does not accept `{written}` disks for {role} machines");
    let names = prose::or(accepted.iter().map(|name| quote(name)));
    let help = format!("write {names}");
    Some(Finding::rejected(&written.at, message, help))
}

fn check_host_maintenance(block: &GcpPool) -> Option<Finding> {
    if !block.confidential_compute.is("Enabled") || block.on_host_maintenance.is("Terminate") {
        return None;
    }
    let message = "a confidential VM cannot be migrated during host maintenance";
    let help = "write `onHostMaintenance: Terminate` in this block";
    let finding = Finding::rejected(&block.on_host_maintenance.at, message, help);
    let finding = finding.related(&block.confidential_compute.at, "this makes it confidential");
    Some(finding.during(HOST_MAINTENANCE_VALIDATED))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    const WORKER: &str = "compute[0].platform.gcp";
    const DEFAULT_TYPE: &str = "platform.gcp.defaultMachinePlatform.osDisk.diskType";

    fn worker(fields: &str) -> Given {
        CHECK.on(&format!(
            "platform: {{gcp: {{region: us-east1}}}}\n\
             compute: [{{name: worker, platform: {{gcp: {{{fields}}}}}}}]"
        ))
    }

    fn default_disk(disk_type: &str) -> Given {
        let pool = format!("defaultMachinePlatform: {{osDisk: {{diskType: {disk_type}}}}}");
        CHECK.on(&format!("platform: {{gcp: {{{pool}}}}}"))
    }

    #[test]
    fn zones_are_in_the_region() {
        worker("zones: [us-east1-c]").passes();
        worker("zones: [us-west1-a]").rejects(&format!("{WORKER}.zones[0]"), "us-east1-b");
    }

    #[test]
    fn the_disk_size_is_limited() {
        for size in [0, 16, 65536] {
            worker(&format!("osDisk: {{diskSizeGB: {size}}}")).passes();
        }
        for size in [-1, 15, 65537] {
            worker(&format!("osDisk: {{DiskSizeGB: {size}}}"))
                .rejects(&format!("{WORKER}.osDisk.diskSizeGB"), "16 to 65536");
        }
    }

    #[test]
    fn disk_types_depend_on_the_role_and_the_release() {
        let path = format!("{WORKER}.osDisk.diskType");
        let balanced = "osDisk: {diskType: pd-balanced}";
        worker(balanced).at("4.13").rejects(&path, "4.13 does not");
        worker(balanced).at("4.14").passes();
        worker("osDisk: {diskType: pd-standard}").passes();
        worker("osDisk: {diskType: pd-extreme}").rejects(&path, "not a value");

        for name in ["pd-balanced", "hyperdisk-balanced"] {
            default_disk(name)
                .at("4.15")
                .rejects(DEFAULT_TYPE, "pd-ssd");
            default_disk(name).at("4.16").passes();
        }
        default_disk("pd-standard").rejects(DEFAULT_TYPE, "does not accept");
    }

    #[test]
    fn host_maintenance_is_checked_from_4_16_to_4_18() {
        let path = format!("{WORKER}.onHostMaintenance");
        let enabled = "confidentialCompute: Enabled";
        worker(enabled).at("4.15").passes();
        worker(enabled).at("4.16").rejects(&path, "Terminate");
        worker(enabled).at("4.18").rejects(&path, "Terminate");
        worker(enabled).at("4.19").passes();
        worker(&format!("{enabled}, onHostMaintenance: Terminate"))
            .at("4.18")
            .passes();
    }
}
