use crate::checks::field_rules::{RequiredKeys, at_most, one_of};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::install_config::InstallConfig;
use crate::platform::vsphere::install_config::pool::DataDisk;

pub const CHECK: Check = Check {
    id: "vsphere-disks",
    summary: "`diskType` or a data disk on vSphere is invalid",
    explanation: "\
`platform.vsphere.diskType` is `thin`, `thick` or `eagerZeroedThick`.

A pool has at most 29 `dataDisks`. Each needs a `sizeGiB` of at most 16384, and a `name` of at most 80 letters, digits,
`-` and `_` that starts and ends with a letter or digit. Its `provisioningMode` is spelt differently from `diskType`:
`Thin`, `Thick` or `EagerlyZeroed`.",
    run: Run::InstallConfig(run),
};

const DISK_TYPES: [&str; 3] = ["thin", "thick", "eagerZeroedThick"];
const PROVISIONING_MODES: [&str; 3] = ["Thin", "Thick", "EagerlyZeroed"];
const MAX_DATA_DISKS: usize = 29;
const MAX_NAME_LENGTH: usize = 80;
const MAX_SIZE_GIB: i64 = 16384;

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(vsphere) = config.platform.vsphere() else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    findings.extend(one_of(&vsphere.disk_type, &DISK_TYPES));
    for pool in config.pools().filter_map(|pool| pool.vsphere.as_ref()) {
        findings.extend(at_most(&pool.data_disks, MAX_DATA_DISKS));
        for disk in pool.data_disks.iter() {
            findings.extend(data_disk_faults(config, disk));
        }
    }
    findings
}

fn data_disk_faults(config: &InstallConfig, disk: &DataDisk) -> Vec<Finding> {
    let mut required = RequiredKeys::of(config, &disk.at);
    required.text(&disk.name, "a name of your choice, such as `data`");
    required.number(&disk.size_gib, "the disk's size, from 1 to 16384");

    let mut findings = Vec::new();
    findings.extend(required.finding("this data disk"));
    if !disk.name.is_empty() && !is_disk_name(&disk.name) {
        let message = format!("{} cannot be the name of a data disk", quote(&disk.name));
        let help =
            "use at most 80 letters, digits, `-` and `_`, with a letter or digit at each end";
        findings.push(Finding::rejected(&disk.name.at, message, help));
    }
    if disk.size_gib.value > MAX_SIZE_GIB {
        let message = format!("a data disk cannot have {} GiB", disk.size_gib);
        let help = format!("write at most {MAX_SIZE_GIB}");
        findings.push(Finding::rejected(&disk.size_gib.at, message, help));
    }
    findings.extend(one_of(&disk.provisioning_mode, &PROVISIONING_MODES));
    findings
}

fn is_disk_name(name: &str) -> bool {
    let separators = ['-', '_'];
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || separators.contains(&c);
    name.len() <= MAX_NAME_LENGTH
        && name.chars().all(is_allowed)
        && !name.starts_with(separators)
        && !name.ends_with(separators)
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::vsphere::testing::{with_pool, working};
    use crate::testing::Given;

    const DISKS: &str = "compute[0].platform.vsphere.dataDisks";

    fn disks(entries: &str) -> Given {
        CHECK.on(&with_pool(&format!("dataDisks: [{entries}]")))
    }

    #[test]
    fn the_disk_type_and_the_provisioning_mode_are_spelt_differently() {
        CHECK.on(&working("diskType: thin")).passes();
        CHECK
            .on(&working("diskType: Thin"))
            .rejects("platform.vsphere.diskType", "`thin`");
        disks("{name: a, sizeGiB: 1, provisioningMode: thin}")
            .rejects(&format!("{DISKS}[0].provisioningMode"), "`Thin`");
    }

    #[test]
    fn a_data_disk_has_a_name_and_a_size() {
        let name = format!("{DISKS}[0].name");
        disks("{name: Data_1, sizeGiB: 16384}").passes();
        disks("{}").rejects(&name, "no `name` or `sizeGiB`");
        disks("{name: a, sizeGiB: 16385}").rejects(&format!("{DISKS}[0].sizeGiB"), "16384");
        for invalid in ["a b", "a-", "_a", &"a".repeat(81)] {
            disks(&format!("{{name: {invalid}, sizeGiB: 1}}")).rejects(&name, "at most 80");
        }
    }

    #[test]
    fn a_pool_has_at_most_29_data_disks() {
        let disk = "{name: a, sizeGiB: 1}, ";
        disks(&disk.repeat(29)).passes();
        disks(&disk.repeat(30)).rejects(DISKS, "at most 29");
    }
}
