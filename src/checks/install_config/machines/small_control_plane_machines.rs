use super::machine_size::Size;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::{Finding, Severity};
use crate::formats::install_config::InstallConfig;
use crate::source::{Field, Location};

pub const CHECK: Check = Check {
    id: "small-control-plane-machines",
    summary: "The control plane's machines are below the documented minimum size",
    explanation: "\
The installer's offline validation lets any size through. With too little, the bootstrap times out, or the cluster
loses its API under load.

| | Documented minimum | On a single node | An error |
|---|---|---|---|
| vCPUs | 4 | 8 until 4.21, then 4 | 2 or fewer |
| Memory | 16 GB | 16 GB | 8 GiB or less |
| Disk | 100 GB | 120 GB | Less than 25 GB |

Any other shortfall is a warning, or a note if it is the installer's own default. 15,000 MiB or more counts as 16 GB.
The sizes come from `controlPlane`,
or else from `defaultMachinePlatform`. On AWS, Azure, GCP and OpenStack only the disk's size is known. On Nutanix, a machine has `cpus`
times `coresPerSocket` vCPUs.

An agent-based install does not use these sizes. A vSphere config without virtual IPs is for machines that you create
yourself, so it gets a warning at most.",
    run: Run::InstallConfig(run),
};

const MIN_CPUS: i64 = 4;
const MIN_SINGLE_NODE_CPUS: i64 = 8;
/// From this release, a single node needs no more vCPUs than any control plane node.
const SMALL_SINGLE_NODE_SINCE: Release = Release(4, 22);
const MIN_MEMORY_MIB: i64 = 16384;
/// Users write 16 GB as 16000, or as its 15259 MiB. That is near enough.
const TOLERATED_MEMORY_MIB: i64 = 15000;
const MIN_DISK_GB: i64 = 100;
const MIN_SINGLE_NODE_DISK_GB: i64 = 120;
/// The installer refuses a smaller disk on OpenStack, once it reaches the cloud.
const SMALLEST_USABLE_DISK_GB: i64 = 25;

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let platform = &config.platform;
    if cluster.method().uses_assisted_service() {
        return Vec::new();
    }
    let size = Size::of_control_plane(config);

    let mut findings = Vec::new();
    findings.extend(size.cpus.and_then(|cpus| too_few_cpus(cluster, &cpus)));
    findings.extend(size.memory_mib.as_ref().and_then(too_little_memory));
    findings.extend(size.disk_gb.and_then(|disk| too_small_disk(config, &disk)));
    if platform.vsphere().is_some() && platform.premises.virtual_ips.is_empty() {
        findings.iter_mut().for_each(Finding::soften_to_warning);
    }
    findings
}

fn too_few_cpus(cluster: &Ocp4Cluster, cpus: &Field<i64>) -> Option<Finding> {
    let needs_more = is_single_node(&cluster.config) && cluster.release() < SMALL_SINGLE_NODE_SINCE;
    let minimum = if needs_more {
        MIN_SINGLE_NODE_CPUS
    } else {
        MIN_CPUS
    };
    if cpus.value >= minimum {
        return None;
    }
    let severity = if cpus.value <= MIN_CPUS / 2 {
        Severity::Error
    } else if cpus.at.absent {
        // The installer's own default does bring up a single node, with little to spare.
        Severity::Note
    } else {
        Severity::Warning
    };
    let noun = if cpus.value == 1 { "vCPU" } else { "vCPUs" };
    let size = format!("{cpus} {noun}");
    Some(shortfall(severity, &cpus.at, &size, minimum))
}

fn too_little_memory(memory: &Field<i64>) -> Option<Finding> {
    if memory.value >= TOLERATED_MEMORY_MIB {
        return None;
    }
    let severity = if memory.value <= MIN_MEMORY_MIB / 2 {
        Severity::Error
    } else {
        Severity::Warning
    };
    let size = format!("{memory} MiB of memory");
    Some(shortfall(severity, &memory.at, &size, MIN_MEMORY_MIB))
}

fn too_small_disk(config: &InstallConfig, disk: &Field<i64>) -> Option<Finding> {
    let minimum = if is_single_node(config) {
        MIN_SINGLE_NODE_DISK_GB
    } else {
        MIN_DISK_GB
    };
    // A size of 0 leaves the default, and a negative one is not a size at all.
    if disk.value >= minimum || disk.value <= 0 {
        return None;
    }
    let severity = if disk.value < SMALLEST_USABLE_DISK_GB {
        Severity::Error
    } else {
        Severity::Warning
    };
    let size = format!("a disk of {disk} GB");
    Some(shortfall(severity, &disk.at, &size, minimum))
}

fn is_single_node(config: &InstallConfig) -> bool {
    let control_plane = &config.control_plane;
    control_plane.replicas.value == 1 && config.knows_size_of(control_plane)
}

fn shortfall(severity: Severity, at: &Location, size: &str, minimum: i64) -> Finding {
    let origin = if at.absent { " by default" } else { "" };
    let message = format!(
        "a control plane machine gets {size}{origin}, and the documented minimum is {minimum}"
    );
    let mut help = format!("set `{}` to {minimum} or more", at.key());
    if !at.is_under("controlPlane") {
        help += ", here or in the `controlPlane` pool";
    } else if at.absent {
        help = format!("set `{}` to {minimum} or more", at.path);
    }
    Finding::new(severity, at, message, help)
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::testing::Given;

    fn config(platform: &str, default_pool: &str, control_plane: &str) -> String {
        format!(
            "platform: {{{platform}: {{apiVIPs: [10.0.0.5], ingressVIPs: [10.0.0.6], \
             defaultMachinePlatform: {{{default_pool}}}}}}}\n\
             controlPlane: {{replicas: 3, platform: {{{platform}: {{{control_plane}}}}}}}"
        )
    }

    fn vsphere(control_plane: &str) -> Given {
        CHECK.on(&config("vsphere", "", control_plane))
    }

    fn path(key: &str) -> String {
        format!("controlPlane.platform.vsphere.{key}")
    }

    #[test]
    fn the_defaults_and_a_rounded_16_gb_are_enough() {
        vsphere("").passes();
        vsphere("cpus: 4, memoryMB: 16000, osDisk: {diskSizeGB: 100}").passes();
    }

    #[test]
    fn the_severity_depends_on_the_shortfall() {
        vsphere("memoryMB: 12288").warns(&path("memoryMB"), "16384");
        vsphere("memoryMB: 8192").errs(&path("memoryMB"), "16384");
        vsphere("cpus: 3").warns(&path("cpus"), "minimum is 4");
        vsphere("cpus: 2").errs(&path("cpus"), "minimum is 4");
        let disk = path("osDisk.diskSizeGB");
        vsphere("osDisk: {diskSizeGB: 25}").warns(&disk, "minimum is 100");
        vsphere("osDisk: {diskSizeGB: 24}").errs(&disk, "minimum is 100");
    }

    #[test]
    fn the_pool_overrides_the_default_pool() {
        let with_small_default = |pool| CHECK.on(&config("vsphere", "memoryMB: 8192", pool));
        with_small_default("memoryMB: 16384").passes();
        with_small_default("memoryMB: plenty").passes();
        with_small_default("").errs(
            "platform.vsphere.defaultMachinePlatform.memoryMB",
            "in the `controlPlane` pool",
        );
    }

    #[test]
    fn a_single_node_needs_more() {
        let single_node =
            |pool| CHECK.on(&config("vsphere", "", pool).replace("replicas: 3", "replicas: 1"));
        single_node("")
            .at("4.21")
            .notes(&path("cpus"), "4 vCPUs by default");
        single_node("cpus: 4")
            .at("4.21")
            .warns(&path("cpus"), "minimum is 8");
        single_node("").at("4.22").passes();
        single_node("cpus: 8, osDisk: {diskSizeGB: 100}").warns(&path("osDisk.diskSizeGB"), "120");
    }

    #[test]
    fn the_sizes_count_less_if_the_installer_creates_no_machines() {
        vsphere("memoryMB: 8192").by(Method::Agent).passes();
        CHECK
            .on("platform: {vsphere: {}}\ncontrolPlane: {platform: {vsphere: {memoryMB: 8192}}}")
            .warns(&path("memoryMB"), "16384");
    }

    #[test]
    fn nutanix_multiplies_the_cpus_by_the_cores() {
        let nutanix = |default_pool, pool| CHECK.on(&config("nutanix", default_pool, pool));
        nutanix("coresPerSocket: 2", "cpus: 2").passes();
        nutanix("", "cpus: 2").errs("controlPlane.platform.nutanix.cpus", "2 vCPUs");
        nutanix("", "memoryMiB: 8192").errs("controlPlane.platform.nutanix.memoryMiB", "16384");
    }

    #[test]
    fn a_public_cloud_has_only_the_disk_to_go_by() {
        for (cloud, block, key) in [
            ("aws", "rootVolume", "size"),
            ("azure", "osDisk", "diskSizeGB"),
            ("gcp", "osDisk", "diskSizeGB"),
        ] {
            let disk = |size| format!("{block}: {{{key}: {size}}}");
            let path = format!("platform.{cloud}.defaultMachinePlatform.{block}.{key}");
            CHECK.on(&config(cloud, &disk(50), &disk(120))).passes();
            CHECK
                .on(&config(cloud, &disk(50), ""))
                .warns(&path, "50 GB");
        }
    }

    #[test]
    fn a_size_that_the_installer_refuses_is_left_to_the_platforms_check() {
        CHECK
            .on(&config("gcp", "", "osDisk: {diskSizeGB: 10}"))
            .passes();
    }

    #[test]
    fn openstack_has_only_the_root_volume_to_go_by() {
        let openstack = |pool| CHECK.on(&config("openstack", "rootVolume: {size: 30}", pool));
        openstack("rootVolume: {size: 100}").passes();
        openstack("").warns(
            "platform.openstack.defaultMachinePlatform.rootVolume.size",
            "30 GB",
        );
    }
}
