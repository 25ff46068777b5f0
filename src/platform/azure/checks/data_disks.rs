use std::ops::RangeInclusive;

use super::on_azure;
use crate::checks::field_rules::{Repeat, knows_pool_setting, positive, repeats};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::formats::install_config::{DiskSetup, InstallConfig, Pool};
use crate::platform::azure::AzurePlatform;
use crate::platform::azure::install_config::DataDisk;

pub const CHECK: Check = Check {
    id: "azure-data-disks",
    summary: "`dataDisks` is in the default pool, or does not match the pool's `diskSetup`",
    explanation: "\
`dataDisks` exists from 4.20, and may not be set in `defaultMachinePlatform`.

A pool with `diskSetup` needs a data disk for each of its entries, in the same order: the disk's `nameSuffix` equals the
entry's `platformDiskID`. Each of that pool's disks needs a positive `diskSizeGB`, and a `lun` of its own from 0 to 63.
`diskSetup` with no data disks at all passes the installer's validation, and gets a warning.",
    run: Run::InstallConfig(|cluster| on_azure(cluster, run)),
};

const LUNS: RangeInclusive<i64> = 0..=63;
const LUN_HELP: &str = "give each of the pool's disks its own `lun`, from 0 to 63";

fn run(cluster: &Ocp4Cluster, azure: &AzurePlatform) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(defaults) = &azure.default_pool
        && !defaults.data_disks.is_empty()
    {
        let message = "`defaultMachinePlatform` cannot have `dataDisks`";
        let help = "move them to `controlPlane` or to a `compute` pool";
        let finding = Finding::rejected(&defaults.data_disks.at, message, help);
        findings.push(finding.whatever_the_values());
    }
    for pool in cluster.config.pools() {
        findings.extend(check_pool(&cluster.config, pool));
    }
    findings
}

fn check_pool(config: &InstallConfig, pool: &Pool) -> Vec<Finding> {
    if pool.disk_setup.is_empty() || config.is_unread(&pool.disk_setup.at) {
        return Vec::new();
    }
    let disks = match &pool.azure {
        Some(block) => block.data_disks.as_slice(),
        None => &[],
    };
    if disks.len() < pool.disk_setup.len() {
        if !knows_pool_setting(config, pool, "azure.dataDisks") {
            return Vec::new();
        }
        return vec![too_few_disks(pool, disks.len())];
    }

    let mut findings = check_luns(disks);
    findings.extend(disks.iter().filter_map(check_size));
    for (disk, setup) in disks.iter().zip(pool.disk_setup.iter()) {
        findings.extend(check_name(disk, setup));
    }
    findings
}

fn too_few_disks(pool: &Pool, disk_count: usize) -> Finding {
    let message = format!(
        "`diskSetup` sets up {}, but the pool has {}",
        prose::count(pool.disk_setup.len(), "disk"),
        prose::count(disk_count, "data disk")
    );
    let help = "list a disk for each entry under the pool's `platform.azure.dataDisks`";
    let finding = Finding::rejected(&pool.disk_setup.at, message, help);
    // The installer compares the two lists only if both have entries.
    if disk_count == 0 {
        return finding.unconfirmed();
    }
    finding
}

fn check_luns(disks: &[DataDisk]) -> Vec<Finding> {
    let mut valid_luns = Vec::new();
    let mut findings = Vec::new();
    for disk in disks {
        match &disk.lun {
            None => findings.push(missing_key(disk, "lun", LUN_HELP)),
            Some(lun) if LUNS.contains(lun) => valid_luns.push(lun),
            Some(lun) => {
                let message = format!("a data disk cannot have the LUN {lun}");
                findings.push(Finding::rejected(&lun.at, message, LUN_HELP));
            }
        }
    }
    for Repeat { first, again } in repeats(valid_luns, |lun| lun.value) {
        let message = format!("the LUN {again} is used twice");
        let finding = Finding::rejected(&again.at, message, LUN_HELP);
        findings.push(finding.related(&first.at, "first used here"));
    }
    findings
}

fn check_size(disk: &DataDisk) -> Option<Finding> {
    match &disk.size {
        Some(size) => positive(size),
        None => Some(missing_key(disk, "diskSizeGB", "write its size in GB")),
    }
}

fn missing_key(disk: &DataDisk, key: &str, help: &str) -> Finding {
    let at = disk.at.missing(&format!("{}.{key}", disk.at.path));
    Finding::rejected(&at, format!("this data disk has no `{key}`"), help)
}

fn check_name(disk: &DataDisk, setup: &DiskSetup) -> Option<Finding> {
    let id = setup.platform_disk_id()?;
    if disk.name_suffix.is(id) {
        return None;
    }
    let message = "this disk's `nameSuffix` is not the `platformDiskID` at the same position";
    let help = format!("write {} here, or put both lists in one order", quote(id));
    let finding = Finding::rejected(&disk.name_suffix.at, message, help);
    Some(finding.related(&id.at, "its entry in `diskSetup`"))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::{platform, worker};
    use crate::testing::Given;

    const SETUP: &str = "{type: etcd, etcd: {platformDiskID: etcd}}";
    const DISK: &str = "{nameSuffix: etcd, diskSizeGB: 64, lun: 0}";
    const DISKS: &str = "controlPlane.platform.azure.dataDisks";

    fn control_plane(setup: &str, disks: &str) -> Given {
        let pool = format!(
            "controlPlane: {{diskSetup: [{setup}], platform: {{azure: {{dataDisks: [{disks}]}}}}}}"
        );
        CHECK.on(&(platform("") + &pool)).at("4.20")
    }

    #[test]
    fn the_default_pool_has_none() {
        CHECK
            .on(&platform("defaultMachinePlatform: {dataDisks: [{}]}"))
            .at("4.20")
            .rejects("platform.azure.defaultMachinePlatform.dataDisks", "move");
    }

    #[test]
    fn disks_are_checked_only_beside_disk_setup() {
        CHECK.on(&worker("dataDisks: [{}]")).at("4.20").passes();
    }

    #[test]
    fn each_entry_of_disk_setup_has_a_disk() {
        let path = "controlPlane.diskSetup";
        control_plane(SETUP, DISK).passes();
        control_plane(&format!("{SETUP}, {SETUP}"), DISK).rejects(path, "has 1 data disk");
        control_plane(SETUP, "").warns(path, "has 0 data disks");
    }

    #[test]
    fn each_disk_has_a_name_a_size_and_a_lun() {
        for (valid, invalid, key) in [
            ("etcd", "other", "nameSuffix"),
            ("64", "0", "diskSizeGB"),
            ("diskSizeGB: 64,", "", "diskSizeGB"),
            ("lun: 0", "lun: 64", "lun"),
            ("lun: 0", "", "lun"),
        ] {
            control_plane(SETUP, &DISK.replace(valid, invalid))
                .rejects(&format!("{DISKS}[0].{key}"), key);
        }
        control_plane(SETUP, &format!("{DISK}, {DISK}"))
            .rejects(&format!("{DISKS}[1].lun"), "twice");
    }
}
