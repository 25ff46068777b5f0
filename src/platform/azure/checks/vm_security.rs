use super::on_azure;
use crate::checks::field_rules::{once_per_setting, one_of};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::formats::install_config::InstallConfig;
use crate::platform::azure::install_config::security::{SecuritySettings, VmSecurity};
use crate::platform::azure::{AzurePlatform, AzurePool};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "azure-vm-security",
    summary: "The settings for confidential VMs or trusted launch do not fit together",
    explanation: "\
- `securityType: ConfidentialVM` needs `osDisk.securityProfile.securityEncryptionType`, which is `VMGuestStateOnly` or
  `DiskWithVMGuestState`. It also needs `confidentialVM.uefiSettings`, in which the TPM is `Enabled` if it is set.
- With `DiskWithVMGuestState`, `secureBoot` is also `Enabled` if it is set, and `encryptionAtHost` is off.
- `securityType: TrustedLaunch` needs `trustedLaunch`.
- An encryption type or an enabled UEFI setting needs its `securityType`.
- A `securityProfile` with neither an encryption type nor `settings` crashes the installer.

Until 4.21, the installer checks each pool by itself. From 4.22, a pool first takes the `settings`, `securityProfile` and
`encryptionAtHost` that it lacks from `defaultMachinePlatform`.",
    run: Run::InstallConfig(|cluster| on_azure(cluster, run)),
};

const CONFIDENTIAL_VM: &str = "ConfidentialVM";
const TRUSTED_LAUNCH: &str = "TrustedLaunch";
const WHOLE_DISK: &str = "DiskWithVMGuestState";
const ENCRYPTION_TYPES: &[&str] = &["VMGuestStateOnly", WHOLE_DISK];
/// From this release on, a pool gets its defaults before it is checked.
const POOLS_INHERIT_SINCE: Release = Release(4, 22);

fn run(cluster: &Ocp4Cluster, azure: &AzurePlatform) -> Vec<Finding> {
    // `azure-stack` refuses all of these settings.
    if azure.is_stack() {
        return Vec::new();
    }
    let config = &cluster.config;
    let mut findings = Vec::new();
    if let Some(defaults) = &azure.default_pool {
        findings.extend(check_as_written(config, defaults));
    }
    // Each pool would repeat a fault in the defaults, or add one that follows from it.
    let has_valid_defaults = findings.is_empty();

    for block in config.pools().filter_map(|pool| pool.azure.as_deref()) {
        if cluster.release() < POOLS_INHERIT_SINCE {
            findings.extend(check_as_written(config, block));
        } else if has_valid_defaults {
            findings.extend(check_with_defaults(config, azure, block));
        }
    }
    once_per_setting(findings)
}

/// Whether the security settings of the pool block at `path` are known, even if they are absent.
fn knows_security(config: &InstallConfig, path: &str) -> bool {
    let keys = ["settings", "osDisk.securityProfile"];
    keys.iter()
        .all(|key| config.knows(&format!("{path}.{key}")))
}

fn check_as_written(config: &InstallConfig, block: &AzurePool) -> Option<Finding> {
    if !knows_security(config, &block.at.path) {
        return None;
    }
    check(&block.security)
}

fn check_with_defaults(
    config: &InstallConfig,
    azure: &AzurePlatform,
    block: &AzurePool,
) -> Option<Finding> {
    let Some(defaults) = &azure.default_pool else {
        return check_as_written(config, block);
    };
    if !knows_security(config, &block.at.path) || !knows_security(config, &defaults.at.path) {
        return None;
    }
    let finding = check(&block.security.filled_from(&defaults.security))?;
    if check(&block.security).is_none() {
        return Some(finding.since(POOLS_INHERIT_SINCE));
    }
    Some(finding)
}

fn check(security: &VmSecurity) -> Option<Finding> {
    let Some(settings) = &security.settings else {
        return check_without_settings(security);
    };
    match settings.security_type.as_str() {
        CONFIDENTIAL_VM => check_confidential_vm(security, settings),
        TRUSTED_LAUNCH => check_trusted_launch(settings),
        _ => check_without_type(security, settings),
    }
}

fn check_without_settings(security: &VmSecurity) -> Option<Finding> {
    if let Some(encryption_type) = security.encryption_type() {
        return Some(needs_type(encryption_type, CONFIDENTIAL_VM));
    }
    let profile = security.disk_profile.as_ref()?;
    let message = "a `securityProfile` with no `securityEncryptionType` crashes the installer";
    let help = "remove `securityProfile`, or set its encryption type and the pool's `settings`";
    Some(Finding::rejected(&profile.at, message, help))
}

fn check_without_type(security: &VmSecurity, settings: &SecuritySettings) -> Option<Finding> {
    if let Some(encryption_type) = security.encryption_type() {
        return Some(needs_type(encryption_type, CONFIDENTIAL_VM));
    }
    if let Some(feature) = settings.trusted_launch.first_enabled() {
        return Some(needs_type(feature, TRUSTED_LAUNCH));
    }
    // The installer's validation does not look at this block without its type.
    let feature = settings.confidential_vm.first_enabled()?;
    Some(needs_type(feature, CONFIDENTIAL_VM).unconfirmed())
}

fn needs_type(setting: &Field<String>, security_type: &str) -> Finding {
    let key = setting.at.key();
    let message = format!("`{key}` needs the security type `{security_type}`");
    let help = format!("write `securityType: {security_type}` under this pool's `settings`");
    Finding::rejected(&setting.at, message, help)
}

fn check_trusted_launch(settings: &SecuritySettings) -> Option<Finding> {
    if settings.has_trusted_launch {
        return None;
    }
    let message = "`securityType: TrustedLaunch` needs a `trustedLaunch` block";
    let help = "add `trustedLaunch: {uefiSettings: {secureBoot: Enabled}}` beside it";
    Some(Finding::rejected(&settings.security_type.at, message, help))
}

fn check_confidential_vm(security: &VmSecurity, settings: &SecuritySettings) -> Option<Finding> {
    let Some(encryption_type) = security.encryption_type() else {
        let message = "a confidential VM needs `osDisk.securityProfile.securityEncryptionType`";
        let help = "set it in this pool, to `VMGuestStateOnly` or `DiskWithVMGuestState`";
        return Some(Finding::rejected(&settings.security_type.at, message, help));
    };
    if let Some(unknown_value) = one_of(encryption_type, ENCRYPTION_TYPES) {
        return Some(unknown_value);
    }
    let uefi = &settings.confidential_vm;
    if !uefi.is_set {
        let message = "a confidential VM needs `confidentialVM.uefiSettings`";
        let help =
            "add that block under `settings`, with `virtualizedTrustedPlatformModule: Enabled`";
        return Some(Finding::rejected(&uefi.at, message, help));
    }
    if let Some(finding) = enabled_if_set(uefi.tpm.as_ref(), "a confidential VM") {
        return Some(finding);
    }
    if !encryption_type.is(WHOLE_DISK) {
        return None;
    }

    let finding = if security.encryption_at_host.value {
        let message = "`encryptionAtHost` cannot be used with `DiskWithVMGuestState`";
        let help = "remove it, or write `securityEncryptionType: VMGuestStateOnly`";
        Finding::rejected(&security.encryption_at_host.at, message, help)
    } else {
        enabled_if_set(uefi.secure_boot.as_ref(), "`DiskWithVMGuestState`")?
    };
    Some(finding.related(&encryption_type.at, "the encryption type"))
}

/// `subject` is what needs the feature.
fn enabled_if_set(feature: Option<&Field<String>>, subject: &str) -> Option<Finding> {
    let feature = feature?;
    if feature.is("Enabled") {
        return None;
    }
    let message = format!("{subject} needs `{}` to be enabled", feature.at.key());
    Some(Finding::rejected(&feature.at, message, "write `Enabled`"))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::{worker, worker_with_platform};

    const POOL: &str = "compute[0].platform.azure";
    const TYPE: &str = "osDisk.securityProfile.securityEncryptionType";
    const DISK: &str = "osDisk: {securityProfile: {securityEncryptionType: DiskWithVMGuestState}}";

    fn confidential(uefi_settings: &str) -> String {
        format!(
            "{DISK}, settings: {{securityType: ConfidentialVM, \
             confidentialVM: {{uefiSettings: {uefi_settings}}}}}"
        )
    }

    #[track_caller]
    fn is_rejected(fields: &str, path: &str, expected_text: &str) {
        let path = format!("{POOL}.{path}");
        CHECK.on(&worker(fields)).rejects(&path, expected_text);
    }

    #[test]
    fn a_confidential_vm_needs_an_encryption_type_and_a_tpm() {
        let uefi = "settings.confidentialVM.uefiSettings";
        let tpm = "virtualizedTrustedPlatformModule";
        CHECK.on(&worker(&confidential("{}"))).passes();
        let only_type = "settings: {securityType: ConfidentialVM}";
        is_rejected(only_type, "settings.securityType", TYPE);
        is_rejected(&confidential("{}").replace("With", ""), TYPE, "not a value");
        is_rejected(&confidential("null"), uefi, "needs");
        let empty_tpm = confidential(&format!("{{{tpm}: ''}}"));
        is_rejected(&empty_tpm, &format!("{uefi}.{tpm}"), "enabled");
    }

    #[test]
    fn only_an_encrypted_disk_needs_secure_boot() {
        let fields = confidential("{secureBoot: Disabled}");
        let path = "settings.confidentialVM.uefiSettings.secureBoot";
        is_rejected(&fields, path, "enabled");
        let state_only = fields.replace("DiskWithVMGuestState", "VMGuestStateOnly");
        CHECK.on(&worker(&state_only)).passes();
    }

    #[test]
    fn each_setting_needs_its_security_type() {
        is_rejected(DISK, TYPE, "`ConfidentialVM`");
        let crashes = "osDisk: {securityProfile: {}}";
        is_rejected(crashes, "osDisk.securityProfile", "crashes");
        let only_type = "settings: {securityType: TrustedLaunch}";
        is_rejected(only_type, "settings.securityType", "`trustedLaunch` block");
        let fields = "settings: {trustedLaunch: {uefiSettings: {secureBoot: Enabled}}}";
        let path = "settings.trustedLaunch.uefiSettings.secureBoot";
        is_rejected(fields, path, "`TrustedLaunch`");
    }

    #[test]
    fn a_pool_inherits_the_defaults_from_4_22() {
        let defaults = format!("defaultMachinePlatform: {{{}}}", confidential("{}"));
        let with = |fields| CHECK.on(&worker_with_platform(fields, &defaults));
        with("encryptionAtHost: true").at("4.21").passes();
        with("encryptionAtHost: true")
            .at("4.22")
            .rejects(&format!("{POOL}.encryptionAtHost"), "cannot be used");
        with(DISK).at("4.22").passes();
    }
}
