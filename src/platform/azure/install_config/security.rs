//! Reads the settings of a pool that make its VMs confidential, or give them trusted launch.

use crate::source::{Cursor, Field, Location};

#[derive(Debug, Clone)]
pub struct VmSecurity {
    pub settings: Option<Field<SecuritySettings>>,
    /// `osDisk.securityProfile`.
    pub disk_profile: Option<Field<DiskProfile>>,
    pub encryption_at_host: Field<bool>,
}

#[derive(Debug, Clone)]
pub struct SecuritySettings {
    pub security_type: Field<String>,
    /// `confidentialVM.uefiSettings`.
    pub confidential_vm: UefiSettings,
    /// `trustedLaunch.uefiSettings`.
    pub trusted_launch: UefiSettings,
    /// `trustedLaunch` is set, even if it is empty.
    pub has_trusted_launch: bool,
}

#[derive(Debug, Clone)]
pub struct UefiSettings {
    pub at: Location,
    /// The block is set, even if it is empty.
    pub is_set: bool,
    pub secure_boot: Option<Field<String>>,
    /// `virtualizedTrustedPlatformModule`.
    pub tpm: Option<Field<String>>,
}

#[derive(Debug, Clone)]
pub struct DiskProfile {
    /// `securityEncryptionType`.
    pub encryption_type: Field<String>,
}

impl VmSecurity {
    pub(super) fn read(pool: &Cursor) -> Self {
        let disk_profile = pool.get("osDisk").get("securityProfile");
        Self {
            settings: pool.get("settings").optional(SecuritySettings::read),
            disk_profile: disk_profile.optional(DiskProfile::read),
            encryption_at_host: pool.get("encryptionAtHost").flag(),
        }
    }

    /// These settings, with each whole block that they lack taken from `defaults`. A pool cannot
    /// turn off the default's encryption at host.
    pub fn filled_from(&self, defaults: &Self) -> Self {
        let mut filled = self.clone();
        if filled.settings.is_none() {
            filled.settings = defaults.settings.clone();
        }
        if filled.disk_profile.is_none() {
            filled.disk_profile = defaults.disk_profile.clone();
        }
        if !filled.encryption_at_host.value {
            filled.encryption_at_host = defaults.encryption_at_host.clone();
        }
        filled
    }

    /// `securityEncryptionType`, unless it is empty.
    pub fn encryption_type(&self) -> Option<&Field<String>> {
        self.disk_profile.as_ref()?.encryption_type.if_set()
    }
}

impl SecuritySettings {
    fn read(block: &Cursor) -> Self {
        let trusted_launch = block.get("trustedLaunch");
        Self {
            security_type: block.get("securityType").text(),
            confidential_vm: UefiSettings::read(&block.get("confidentialVM").get("uefiSettings")),
            trusted_launch: UefiSettings::read(&trusted_launch.get("uefiSettings")),
            has_trusted_launch: trusted_launch.exists(),
        }
    }
}

impl UefiSettings {
    fn read(block: &Cursor) -> Self {
        Self {
            at: block.at.clone(),
            is_set: block.exists(),
            secure_boot: block.get("secureBoot").text_if_present(),
            tpm: block
                .get("virtualizedTrustedPlatformModule")
                .text_if_present(),
        }
    }

    pub fn first_enabled(&self) -> Option<&Field<String>> {
        let mut features = self.secure_boot.iter().chain(&self.tpm);
        features.find(|feature| feature.is("Enabled"))
    }
}

impl DiskProfile {
    fn read(block: &Cursor) -> Self {
        Self {
            encryption_type: block.get("securityEncryptionType").text(),
        }
    }
}
