use crate::checks::field_rules::unique;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::install_config::InstallConfig;
use crate::net::dns_name_fault;
use crate::platform::vsphere::VSpherePool;
use crate::platform::vsphere::domain_names::DomainNames;
use crate::platform::vsphere::effective::EffectiveVSphere;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "vsphere-machine-pool",
    summary: "A vSphere pool has impossible sizes or unknown zones",
    explanation: "\
`cpus`, `coresPerSocket`, `memoryMB` and `osDisk.diskSizeGB` are not negative. `cpus` is a multiple of
`coresPerSocket`. The installer takes 4 for either one that the pool does not set, whatever `defaultMachinePlatform`
says, so `cpus: 2` or `cpus: 6` alone fails.

Each entry of `zones` is the `name` of a failure domain, not its `zone`. Such a name must be a lower-case DNS name of at
most 54 characters that starts with a letter. From 4.15 no entry may repeat.

The installer does not apply these rules to `defaultMachinePlatform`.",
    run: Run::InstallConfig(run),
};

const UNIQUE_ZONES_SINCE: Release = Release(4, 15);
const MAX_ZONE_LENGTH: usize = 54;

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(vsphere) = EffectiveVSphere::of(cluster) else {
        return Vec::new();
    };
    let config = vsphere.config;
    let domain_names = DomainNames::of(&vsphere);

    let mut findings = Vec::new();
    for pool in config.pools().filter_map(|pool| pool.vsphere.as_ref()) {
        findings.extend(negative(&pool.cpus));
        findings.extend(negative(&pool.cores_per_socket));
        findings.extend(negative(&pool.memory_mb));
        findings.extend(negative(&pool.disk_size_gb));
        findings.extend(uneven_sockets(config, pool));
        findings.extend(zone_faults(config, pool, domain_names.as_ref()));
    }
    findings
}

fn negative(size: &Field<i64>) -> Option<Finding> {
    if size.value >= 0 {
        return None;
    }
    let message = format!("`{}` cannot be negative", size.at.key());
    let help = "write a positive number, or remove the field to get the default";
    Some(Finding::rejected(&size.at, message, help))
}

fn uneven_sockets(config: &InstallConfig, pool: &VSpherePool) -> Option<Finding> {
    let cpus = count(config, &pool.cpus, VSpherePool::DEFAULT_CPUS)?;
    let default_cores = VSpherePool::DEFAULT_CORES_PER_SOCKET;
    let cores = count(config, &pool.cores_per_socket, default_cores)?;
    if cpus % cores == 0 {
        return None;
    }

    if pool.cpus.value == 0 {
        let message = format!("the default of {cpus} CPUs cannot fill sockets of {cores} cores");
        let help = format!("set `cpus` in this pool to a multiple of {cores}");
        return Some(Finding::rejected(&pool.cores_per_socket.at, message, help));
    }
    let mut message =
        format!("`cpus` is {cpus}, which is not a multiple of {cores} cores per socket");
    if pool.cores_per_socket.value == 0 {
        message += ", the default";
    }
    let help = format!(
        "write a multiple of {cores}, or set `coresPerSocket` to a number that divides {cpus}"
    );
    Some(Finding::rejected(&pool.cpus.at, message, help))
}

/// The positive number that the installer validates, unless the field is negative or not known.
fn count(config: &InstallConfig, field: &Field<i64>, default: i64) -> Option<i64> {
    if field.value < 0 || config.is_unread(&field.at) {
        return None;
    }
    if field.value == 0 {
        return Some(default);
    }
    Some(field.value)
}

fn zone_faults(
    config: &InstallConfig,
    pool: &VSpherePool,
    domain_names: Option<&DomainNames>,
) -> Vec<Finding> {
    // In the copy that it stores, the installer has filled `zones` with names of any form.
    let is_stored_copy = config.is_stored_copy();
    let mut findings = Vec::new();
    let mut valid_zones = Vec::new();
    for zone in pool.zones.iter() {
        let mut fault = domain_names.and_then(|names| names.unknown(zone));
        if fault.is_none() && !is_stored_copy {
            fault = invalid_zone_name(zone);
        }
        match fault {
            Some(finding) => findings.push(finding),
            None => valid_zones.push(zone),
        }
    }
    for finding in unique(valid_zones, "zone", "list each zone once") {
        findings.push(finding.since(UNIQUE_ZONES_SINCE));
    }
    findings
}

fn invalid_zone_name(zone: &Field<String>) -> Option<Finding> {
    let fault = if let Some(fault) = dns_name_fault(zone) {
        fault
    } else if !zone.starts_with(|c: char| c.is_ascii_lowercase()) {
        "does not start with a letter"
    } else if zone.len() > MAX_ZONE_LENGTH {
        "is longer than 54 characters"
    } else {
        return None;
    };
    let message = format!("{} cannot be a pool's zone, as it {fault}", quote(zone));
    let help = "rename the failure domain, here and in `failureDomains`, with at most 54 of a-z, \
                0-9 and `-`, starting with a letter";
    Some(Finding::rejected(&zone.at, message, help))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::vsphere::testing::{FLAT, vsphere, with_pool, working};
    use crate::testing::Given;

    fn path(key: &str) -> String {
        format!("compute[0].platform.vsphere.{key}")
    }

    fn pool(fields: &str) -> Given {
        CHECK.on(&with_pool(fields))
    }

    #[test]
    fn sizes_are_not_negative_except_in_the_default_pool() {
        pool("cpus: -3").rejects(&path("cpus"), "negative");
        pool("coresPerSocket: -1").rejects(&path("coresPerSocket"), "negative");
        pool("memoryMB: -1").rejects(&path("memoryMB"), "negative");
        pool("osDisk: {diskSizeGB: -1}").rejects(&path("osDisk.diskSizeGB"), "negative");
        CHECK
            .on(&working("defaultMachinePlatform: {cpus: -3}"))
            .passes();
    }

    #[test]
    fn the_cpus_fill_whole_sockets() {
        pool("cpus: 8").passes();
        pool("cpus: 6, coresPerSocket: 2").passes();
        pool("cpus: 6, coresPerSocket: two").passes();
        pool("cpus: 2").rejects(&path("cpus"), "4 cores per socket, the default");
        pool("cpus: 8, coresPerSocket: 3").rejects(&path("cpus"), "divides 8");
        pool("coresPerSocket: 8").rejects(&path("coresPerSocket"), "default of 4 CPUs");
    }

    #[test]
    fn zones_are_names_of_failure_domains() {
        pool("zones: [fd1]").passes();
        pool("zones: [fd9]").rejects(&path("zones[0]"), "write `fd1`");
        let control_plane = "controlPlane: {platform: {vsphere: {zones: [fd1]}}}";
        CHECK
            .on(&format!("{}\n{control_plane}", vsphere(FLAT)))
            .rejects("controlPlane.platform.vsphere.zones[0]", "remove it");
    }

    #[test]
    fn a_zone_has_the_form_of_a_cluster_name() {
        for name in ["FD1", "1a", &"a".repeat(55)] {
            CHECK
                .on(&with_pool("zones: [fd1]").replace("fd1", name))
                .rejects(&path("zones[0]"), "rename the failure domain");
        }
    }

    #[test]
    fn zones_are_unique_from_4_15() {
        pool("zones: [fd1, fd1]").at("4.14").passes();
        pool("zones: [fd1, fd1]")
            .at("4.15")
            .rejects(&path("zones[1]"), "used twice");
    }
}
