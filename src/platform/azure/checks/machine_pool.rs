use super::{on_azure, pool_blocks};
use crate::checks::field_rules::{all_required, one_of, positive, required_one_of};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::cluster::role::Role;
use crate::diagnostic::Finding;
use crate::platform::azure::install_config::{BootDiagnostics, Identity, OsImage};
use crate::platform::azure::{AzurePlatform, AzurePool};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "azure-machine-pool",
    summary: "A machine pool has a setting that the installer refuses on Azure",
    explanation: "\
These rules hold for each pool. `defaultMachinePlatform` has the same limits as the control plane.

| Field | Constraint |
|---|---|
| `osDisk.diskSizeGB` | Not negative |
| `osDisk.diskType` | `Premium_LRS` or `StandardSSD_LRS`. A compute pool may also have `Standard_LRS` |
| `ultraSSDCapability` | `Enabled` or `Disabled` |
| `vmNetworkingType` | `Accelerated` or `Basic` |
| `osImage` | Needs `publisher`, `offer`, `sku` and `version`. `plan` is `WithPurchasePlan` or `NoPurchasePlan`. Until 4.13, only for a compute pool |
| `bootDiagnostics` | `type` is `Disabled`, `Managed` or `UserManaged`. The last needs `resourceGroup` and `storageAccountName`, and the others take neither |
| `identity` | `type` is `None` or `UserAssigned`. Only the last takes `userAssignedIdentities` |",
    run: Run::InstallConfig(|cluster| on_azure(cluster, run)),
};

const CONTROL_PLANE_DISK_TYPES: &[&str] = &["Premium_LRS", "StandardSSD_LRS"];
const COMPUTE_DISK_TYPES: &[&str] = &["Premium_LRS", "StandardSSD_LRS", "Standard_LRS"];
const CONTROL_PLANE_IMAGE_SINCE: Release = Release(4, 14);

fn run(cluster: &Ocp4Cluster, azure: &AzurePlatform) -> Vec<Finding> {
    let mut findings = Vec::new();
    for block in pool_blocks(cluster, azure) {
        if let Some(size) = &block.os_disk_size {
            findings.extend(positive(size));
        }
        findings.extend(check_disk_type(block));
        findings.extend(one_of(&block.ultra_ssd, &["Enabled", "Disabled"]));
        findings.extend(one_of(&block.networking_type, &["Accelerated", "Basic"]));
        if let Some(image) = &block.os_image {
            findings.extend(check_image(image, role_of(block), cluster.release()));
        }
        if let Some(diagnostics) = &block.boot_diagnostics {
            findings.extend(check_boot_diagnostics(diagnostics));
        }
        if let Some(identity) = &block.identity {
            findings.extend(check_identity(identity));
        }
    }
    findings
}

/// The defaults have to suit the control plane, even if it overrides them.
fn role_of(block: &AzurePool) -> Role {
    if block.at.is_under("compute") {
        Role::Compute
    } else {
        Role::ControlPlane
    }
}

fn check_disk_type(block: &AzurePool) -> Option<Finding> {
    let disk_type = &block.os_disk_type;
    if role_of(block) == Role::Compute {
        return one_of(disk_type, COMPUTE_DISK_TYPES);
    }
    if disk_type.is("Standard_LRS") {
        let message = "only a compute pool can have `Standard_LRS` disks";
        let help = "write `Premium_LRS` or `StandardSSD_LRS`";
        return Some(Finding::rejected(&disk_type.at, message, help));
    }
    one_of(disk_type, CONTROL_PLANE_DISK_TYPES)
}

fn check_image(image: &Field<OsImage>, role: Role, release: Release) -> Vec<Finding> {
    if image.is_empty() {
        return Vec::new();
    }
    if role == Role::ControlPlane && release < CONTROL_PLANE_IMAGE_SINCE {
        let message = format!("{release} accepts `osImage` only in a compute pool");
        let help = format!("move it to `compute`, or use {CONTROL_PLANE_IMAGE_SINCE} or later");
        return vec![Finding::rejected(&image.at, message, help)];
    }
    let help = "set `publisher`, `offer`, `sku` and `version`, as `az vm image list` prints them";
    let mut findings = Vec::from_iter(all_required("`osImage`", &image.name_parts(), help));
    findings.extend(one_of(&image.plan, &["WithPurchasePlan", "NoPurchasePlan"]));
    findings
}

fn check_boot_diagnostics(diagnostics: &BootDiagnostics) -> Option<Finding> {
    let kind = &diagnostics.kind;
    if let Some(finding) = required_one_of(kind, &["Disabled", "Managed", "UserManaged"]) {
        return Some(finding);
    }
    let account_fields = [&diagnostics.resource_group, &diagnostics.storage_account];
    if kind.is("UserManaged") {
        let help = "name the existing storage account and its resource group";
        return all_required("`type: UserManaged`", &account_fields, help);
    }
    let field = account_fields.into_iter().find(|field| !field.is_empty())?;
    let message = format!("`type: {kind}` takes no `{}`", field.at.key());
    let help = "write `type: UserManaged`, or remove `resourceGroup` and `storageAccountName`";
    Some(Finding::rejected(&field.at, message, help).related(&kind.at, "the type"))
}

fn check_identity(identity: &Identity) -> Option<Finding> {
    let kind = &identity.kind;
    if !kind.is("None") {
        return required_one_of(kind, &["None", "UserAssigned"]);
    }
    let list = identity.assigned_identities.as_ref()?;
    let message = "`type: None` takes no `userAssignedIdentities`";
    let help = "write `type: UserAssigned`, or remove the list";
    Some(Finding::rejected(list, message, help).related(&kind.at, "the type"))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::{platform, worker};
    use crate::testing::Given;

    const DEFAULTS: &str = "platform.azure.defaultMachinePlatform";
    const IMAGE: &str = "osImage: {publisher: p, offer: o, sku: s, version: v}";

    fn defaults(fields: &str) -> Given {
        CHECK.on(&platform(&format!("defaultMachinePlatform: {{{fields}}}")))
    }

    #[track_caller]
    fn worker_is_rejected(fields: &str, path: &str, expected_text: &str) {
        let path = format!("compute[0].platform.azure.{path}");
        CHECK.on(&worker(fields)).rejects(&path, expected_text);
    }

    #[test]
    fn rejects_invalid_values() {
        worker_is_rejected("osDisk: {diskSizeGB: -1}", "osDisk.diskSizeGB", "positive");
        worker_is_rejected("ultraSSDCapability: true", "ultraSSDCapability", "Enabled");
        worker_is_rejected("vmNetworkingType: basic", "vmNetworkingType", "`Basic`");
    }

    #[test]
    fn only_a_compute_pool_has_standard_disks() {
        let fields = "osDisk: {diskType: Standard_LRS}";
        CHECK.on(&worker(fields)).passes();
        defaults(fields).rejects(&format!("{DEFAULTS}.osDisk.diskType"), "compute pool");
    }

    #[test]
    fn an_image_is_complete_or_empty() {
        CHECK.on(&worker("osImage: {offer: ''}")).passes();
        worker_is_rejected("osImage: {publisher: p}", "osImage.offer", "`sku` and");
        let with_plan = IMAGE.replace("sku", "plan: None, sku");
        worker_is_rejected(&with_plan, "osImage.plan", "not a value");
    }

    #[test]
    fn the_control_plane_has_an_image_from_4_14() {
        CHECK.on(&worker(IMAGE)).at("4.13").passes();
        defaults(IMAGE).at("4.14").passes();
        defaults(IMAGE)
            .at("4.13")
            .rejects(&format!("{DEFAULTS}.osImage"), "compute pool");
    }

    #[test]
    fn only_user_managed_diagnostics_have_a_storage_account() {
        let fields =
            "bootDiagnostics: {type: UserManaged, resourceGroup: a, storageAccountName: b}";
        CHECK.on(&worker(fields)).passes();
        let group = "bootDiagnostics.resourceGroup";
        worker_is_rejected(&fields.replace("User", ""), group, "takes no");
        worker_is_rejected("bootDiagnostics: {type: UserManaged}", group, "needs");
        worker_is_rejected("bootDiagnostics: {}", "bootDiagnostics.type", "a value");
    }

    #[test]
    fn only_a_user_assigned_identity_has_a_list() {
        let fields = "identity: {type: None, userAssignedIdentities: []}";
        worker_is_rejected(fields, "identity.userAssignedIdentities", "takes no");
        worker_is_rejected("identity: {}", "identity.type", "needs a value");
        CHECK
            .on(&worker(&fields.replace("None", "UserAssigned")))
            .passes();
    }
}
