//! Reads the `azure` block of a machine pool, or `defaultMachinePlatform`.

use super::security::VmSecurity;
use crate::source::{Cursor, Field, Location};

#[derive(Debug)]
pub struct AzurePool {
    pub at: Location,
    /// `osDisk.diskSizeGB`. It is `None` if it is absent or 0.
    pub os_disk_size: Option<Field<i64>>,
    /// `osDisk.diskType`.
    pub os_disk_type: Field<String>,
    /// `osDisk.diskEncryptionSet`.
    pub encryption_set: Option<Field<EncryptionSet>>,
    pub os_image: Option<Field<OsImage>>,
    /// `ultraSSDCapability`.
    pub ultra_ssd: Field<String>,
    /// `vmNetworkingType`.
    pub networking_type: Field<String>,
    pub security: VmSecurity,
    pub boot_diagnostics: Option<Field<BootDiagnostics>>,
    pub identity: Option<Field<Identity>>,
    pub data_disks: Field<Vec<DataDisk>>,
}

#[derive(Debug)]
pub struct EncryptionSet {
    pub subscription: Field<String>,
    pub resource_group: Field<String>,
    pub name: Field<String>,
}

/// An image from the marketplace.
#[derive(Debug)]
pub struct OsImage {
    pub publisher: Field<String>,
    pub offer: Field<String>,
    pub sku: Field<String>,
    pub version: Field<String>,
    pub plan: Field<String>,
}

#[derive(Debug)]
pub struct BootDiagnostics {
    /// `type`.
    pub kind: Field<String>,
    pub resource_group: Field<String>,
    pub storage_account: Field<String>,
}

#[derive(Debug)]
pub struct Identity {
    /// `type`.
    pub kind: Field<String>,
    /// Where `userAssignedIdentities` is set, even to an empty list.
    pub assigned_identities: Option<Location>,
}

#[derive(Debug)]
pub struct DataDisk {
    pub at: Location,
    pub name_suffix: Field<String>,
    /// `diskSizeGB`.
    pub size: Option<Field<i64>>,
    pub lun: Option<Field<i64>>,
}

impl AzurePool {
    pub fn read(block: &Cursor) -> Self {
        let os_disk = block.get("osDisk");
        let encryption_set = os_disk.get("diskEncryptionSet");
        let boot_diagnostics = block.get("bootDiagnostics");
        Self {
            at: block.at.clone(),
            os_disk_size: os_disk.get("diskSizeGB").nonzero_int(),
            os_disk_type: os_disk.get("diskType").text(),
            encryption_set: encryption_set.optional(EncryptionSet::read),
            os_image: block.get("osImage").optional(OsImage::read),
            ultra_ssd: block.get("ultraSSDCapability").text(),
            networking_type: block.get("vmNetworkingType").text(),
            security: VmSecurity::read(block),
            boot_diagnostics: boot_diagnostics.optional(BootDiagnostics::read),
            identity: block.get("identity").optional(Identity::read),
            data_disks: block.get("dataDisks").list(DataDisk::read),
        }
    }
}

impl EncryptionSet {
    fn read(block: &Cursor) -> Self {
        Self {
            subscription: block.get("subscriptionId").text(),
            resource_group: block.get("resourceGroup").text(),
            name: block.get("name").text(),
        }
    }
}

impl OsImage {
    fn read(block: &Cursor) -> Self {
        Self {
            publisher: block.get("publisher").text(),
            offer: block.get("offer").text(),
            sku: block.get("sku").text(),
            version: block.get("version").text(),
            plan: block.get("plan").text(),
        }
    }

    /// The fields that together name the image.
    pub fn name_parts(&self) -> [&Field<String>; 4] {
        [&self.publisher, &self.offer, &self.sku, &self.version]
    }

    /// The installer takes a block with only empty fields to be absent.
    pub fn is_empty(&self) -> bool {
        self.plan.is_empty() && self.name_parts().iter().all(|part| part.is_empty())
    }
}

impl BootDiagnostics {
    fn read(block: &Cursor) -> Self {
        Self {
            kind: block.get("type").text(),
            resource_group: block.get("resourceGroup").text(),
            storage_account: block.get("storageAccountName").text(),
        }
    }
}

impl Identity {
    fn read(block: &Cursor) -> Self {
        Self {
            kind: block.get("type").text(),
            assigned_identities: block.get("userAssignedIdentities").place_if_present(),
        }
    }
}

impl DataDisk {
    fn read(entry: &Cursor) -> Self {
        Self {
            at: entry.at.clone(),
            name_suffix: entry.get("nameSuffix").text(),
            size: entry.get("diskSizeGB").int(),
            lun: entry.get("lun").int(),
        }
    }
}
