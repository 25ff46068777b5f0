use std::ops::RangeInclusive;

use super::{on_azure, pool_blocks};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::platform::azure::{AzurePlatform, AzurePool};
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "azure-stack",
    summary: "A setting is not supported on Azure Stack",
    explanation: "\
With `cloudName: AzureStackCloud`, the installer refuses:

- `customerManagedKey`, and from 4.22 `userProvisionedDNS: Enabled` and `allowSharedKeyAccess: false`.
- In a pool: `diskEncryptionSet`, `encryptionAtHost`, `settings`, `securityProfile`, and `Managed` boot diagnostics.
- From 4.14, an OS disk of less than 128 GB or more than 1023 GB.

`azure-platform`, `azure-outbound-type` and `credentials-mode` have Azure Stack's other limits.",
    run: Run::InstallConfig(|cluster| on_azure(cluster, run)),
};

/// In GB.
const DISK_SIZES: RangeInclusive<i64> = 128..=1023;
const DISK_SIZE_LIMITED_SINCE: Release = Release(4, 14);
const USER_DNS_REFUSED_SINCE: Release = Release(4, 22);

fn run(cluster: &Ocp4Cluster, azure: &AzurePlatform) -> Vec<Finding> {
    if !azure.is_stack() {
        return Vec::new();
    }
    let mut findings = Vec::new();
    if let Some(key) = &azure.managed_key {
        findings.push(unsupported(&key.at, "a customer-managed key"));
    }
    if azure.user_provisioned_dns.is("Enabled") {
        let finding = unsupported(&azure.user_provisioned_dns.at, "user-provisioned DNS");
        findings.push(finding.since(USER_DNS_REFUSED_SINCE));
    }
    if let Some(is_allowed) = &azure.shared_key_access
        && !is_allowed.value
    {
        findings.push(unsupported(&is_allowed.at, "turning off shared key access"));
    }
    for block in pool_blocks(cluster, azure) {
        findings.extend(check_features(block));
        findings.extend(check_boot_diagnostics(block));
        findings.extend(check_disk_size(block));
    }
    findings
}

fn unsupported(at: &Location, feature: &str) -> Finding {
    let message = format!("Azure Stack does not support {feature}");
    let help = format!("remove `{}`", at.key());
    Finding::rejected(at, message, help).whatever_the_values()
}

fn check_features(block: &AzurePool) -> Vec<Finding> {
    let security = &block.security;
    let mut findings = Vec::new();
    if let Some(set) = &block.encryption_set {
        findings.push(unsupported(&set.at, "disk encryption sets"));
    }
    if security.encryption_at_host.value {
        let at = &security.encryption_at_host.at;
        findings.push(unsupported(at, "encryption at host"));
    }
    if let Some(settings) = &security.settings {
        let feature = "confidential VMs or trusted launch";
        findings.push(unsupported(&settings.at, feature));
    } else if let Some(profile) = &security.disk_profile {
        findings.push(unsupported(&profile.at, "confidential VMs"));
    }
    findings
}

fn check_boot_diagnostics(block: &AzurePool) -> Option<Finding> {
    let kind = &block.boot_diagnostics.as_ref()?.kind;
    if !kind.is("Managed") {
        return None;
    }
    let message = "Azure Stack does not support managed boot diagnostics";
    let help = "write `Disabled`, or `UserManaged` with `resourceGroup` and `storageAccountName`";
    Some(Finding::rejected(&kind.at, message, help))
}

fn check_disk_size(block: &AzurePool) -> Option<Finding> {
    let size = block.os_disk_size.as_ref()?;
    // `azure-machine-pool` reports a negative size.
    if DISK_SIZES.contains(size) || size.value < 0 {
        return None;
    }
    let message = format!("an OS disk on Azure Stack cannot have {size} GB");
    let help = format!("write {} to {}", DISK_SIZES.start(), DISK_SIZES.end());
    Some(Finding::rejected(&size.at, message, help).since(DISK_SIZE_LIMITED_SINCE))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::{platform, worker, worker_with_platform};
    use crate::testing::Given;

    const STACK: &str = "cloudName: AzureStackCloud";

    fn pool_on_stack(fields: &str) -> Given {
        CHECK.on(&worker_with_platform(fields, STACK))
    }

    #[test]
    fn refuses_the_platforms_features() {
        let on_stack = |field: &str| CHECK.on(&platform(&format!("{STACK}, {field}")));
        for (key, value) in [
            ("customerManagedKey", "{}"),
            ("userProvisionedDNS", "Enabled"),
            ("allowSharedKeyAccess", "false"),
        ] {
            on_stack(&format!("{key}: {value}"))
                .at("4.22")
                .rejects(&format!("platform.azure.{key}"), "Azure Stack");
        }
        on_stack("userProvisionedDNS: Enabled").at("4.21").passes();
        on_stack("allowSharedKeyAccess: true").at("4.22").passes();
    }

    #[test]
    fn refuses_the_pools_features() {
        for (fields, path) in [
            ("encryptionAtHost: true", "encryptionAtHost"),
            ("settings: {}", "settings"),
            ("osDisk: {securityProfile: {}}", "osDisk.securityProfile"),
            (
                "osDisk: {diskEncryptionSet: {}}",
                "osDisk.diskEncryptionSet",
            ),
            ("bootDiagnostics: {type: Managed}", "bootDiagnostics.type"),
        ] {
            let path = format!("compute[0].platform.azure.{path}");
            pool_on_stack(fields).rejects(&path, "Azure Stack");
            CHECK.on(&worker(fields)).passes();
        }
    }

    #[test]
    fn limits_the_disk_size_from_4_14() {
        let path = "compute[0].platform.azure.osDisk.diskSizeGB";
        let disk = |size| pool_on_stack(&format!("osDisk: {{diskSizeGB: {size}}}"));
        disk(127).at("4.13").passes();
        disk(127).at("4.14").rejects(path, "128 to 1023");
        disk(128).passes();
        disk(1023).passes();
        disk(1024).rejects(path, "128 to 1023");
    }
}
