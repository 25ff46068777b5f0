use std::ops::RangeInclusive;

use super::{on_azure, pool_blocks};
use crate::checks::field_rules::{all_required, is_uuid, spelling_fault};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::platform::azure::AzurePlatform;
use crate::platform::azure::install_config::{EncryptionSet, ManagedKey};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "azure-encryption-key",
    summary: "`customerManagedKey` or a `diskEncryptionSet` is incomplete or malformed",
    explanation: "\
Each block needs all of its fields.

| Block | Field | Form |
|---|---|---|
| `customerManagedKey` | `keyVault.name` | 3 to 24 letters, digits and `-`, with a letter first and no `-` last or doubled |
| `customerManagedKey` | `keyVault.keyName` | 1 to 127 letters, digits and `-` |
| `customerManagedKey` | `userAssignedIdentityKey` | 3 to 128 letters, digits, `-` and `_`, with a letter or a digit first |
| `diskEncryptionSet` | `subscriptionId` | A UUID. From 4.22 it may be left out, and is then that of the credentials |
| `diskEncryptionSet` | `name` | 1 to 80 letters, digits, `-` and `_` |
| Both | `resourceGroup` | 1 to 90 letters, digits and `- _ ( ) .`, with no `.` last |",
    run: Run::InstallConfig(|cluster| on_azure(cluster, run)),
};

const DEFAULT_SUBSCRIPTION_SINCE: Release = Release(4, 22);

/// What Azure allows as the name of one kind of resource.
struct NameForm {
    noun: &'static str,
    lengths: RangeInclusive<usize>,
    is_allowed: fn(char) -> bool,
    /// Whether the allowed characters stand where they may.
    is_well_formed: fn(&str) -> bool,
    help: &'static str,
}

const VAULT: NameForm = NameForm {
    noun: "key vault",
    lengths: 3..=24,
    is_allowed: |c| c.is_ascii_alphanumeric() || c == '-',
    is_well_formed: is_well_formed_vault_name,
    help: "write 3 to 24 letters, digits and `-`, with a letter first and no `-` last or doubled",
};

const KEY: NameForm = NameForm {
    noun: "key",
    lengths: 1..=127,
    is_allowed: |c| c.is_ascii_alphanumeric() || c == '-',
    is_well_formed: |_| true,
    help: "write only the key's name, which has up to 127 letters, digits and `-`",
};

const IDENTITY: NameForm = NameForm {
    noun: "identity",
    lengths: 3..=128,
    is_allowed: |c| c.is_ascii_alphanumeric() || "-_".contains(c),
    is_well_formed: |name| !name.starts_with(['-', '_']),
    help: "write 3 to 128 letters, digits, `-` and `_`, with a letter or a digit first",
};

const ENCRYPTION_SET: NameForm = NameForm {
    noun: "disk encryption set",
    lengths: 1..=80,
    is_allowed: |c| c.is_ascii_alphanumeric() || "-_".contains(c),
    is_well_formed: |_| true,
    help: "write only the set's name, which has up to 80 letters, digits, `-` and `_`",
};

const RESOURCE_GROUP: NameForm = NameForm {
    noun: "resource group",
    lengths: 1..=90,
    is_allowed: |c| c.is_ascii_alphanumeric() || "-_().".contains(c),
    is_well_formed: |name| !name.ends_with('.'),
    help: "write up to 90 letters, digits and `- _ ( ) .`, with no `.` last",
};

fn is_well_formed_vault_name(name: &str) -> bool {
    let starts_with_letter = name.starts_with(|c: char| c.is_ascii_alphabetic());
    starts_with_letter && !name.ends_with('-') && !name.contains("--")
}

fn run(cluster: &Ocp4Cluster, azure: &AzurePlatform) -> Vec<Finding> {
    // `azure-stack` refuses both blocks, whatever they hold.
    if azure.is_stack() {
        return Vec::new();
    }
    let mut findings = Vec::new();
    if let Some(key) = &azure.managed_key {
        findings.extend(check_managed_key(key));
    }
    for block in pool_blocks(cluster, azure) {
        if let Some(set) = &block.encryption_set {
            findings.extend(check_encryption_set(set, cluster.release()));
        }
    }
    findings
}

fn check_managed_key(key: &ManagedKey) -> Vec<Finding> {
    let needed = [
        &key.vault_name,
        &key.key_name,
        &key.resource_group,
        &key.identity,
    ];
    let help = "set `name`, `keyName` and `resourceGroup` under `keyVault`, and \
                `userAssignedIdentityKey` beside it";
    let results = [
        all_required("`customerManagedKey`", &needed, help),
        check_name(&key.vault_name, &VAULT),
        check_name(&key.key_name, &KEY),
        check_name(&key.resource_group, &RESOURCE_GROUP),
        check_name(&key.identity, &IDENTITY),
    ];
    results.into_iter().flatten().collect()
}

fn check_encryption_set(set: &EncryptionSet, release: Release) -> Vec<Finding> {
    let mut needed = vec![&set.name, &set.resource_group];
    if release < DEFAULT_SUBSCRIPTION_SINCE {
        needed.push(&set.subscription);
    }
    let help = "set the `name`, `resourceGroup` and `subscriptionId` of the existing set";
    let results = [
        all_required("`diskEncryptionSet`", &needed, help),
        check_name(&set.name, &ENCRYPTION_SET),
        check_name(&set.resource_group, &RESOURCE_GROUP),
        check_subscription(&set.subscription),
    ];
    results.into_iter().flatten().collect()
}

/// Passes over an empty name, which is reported as missing.
fn check_name(name: &Field<String>, form: &NameForm) -> Option<Finding> {
    if name.is_empty() {
        return None;
    }
    let fault = match spelling_fault(name, form.lengths.clone(), form.is_allowed) {
        Some(fault) => fault,
        None if (form.is_well_formed)(name) => return None,
        None => "has a character in a place where Azure does not allow it".to_owned(),
    };
    let message = format!("the name of the {} {fault}", form.noun);
    Some(Finding::rejected(&name.at, message, form.help))
}

fn check_subscription(subscription: &Field<String>) -> Option<Finding> {
    if subscription.is_empty() || is_uuid(subscription) {
        return None;
    }
    let message = "`subscriptionId` is not a UUID";
    let help = "write the subscription's id, which `az account show --query id` prints";
    Some(Finding::rejected(&subscription.at, message, help))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::{platform, worker};

    const KEY: &str = "customerManagedKey: {userAssignedIdentityKey: ident, \
                       keyVault: {name: vault, keyName: k1, resourceGroup: rg}}";
    const SET: &str = "compute[0].platform.azure.osDisk.diskEncryptionSet";

    fn encryption_set(fields: &str) -> String {
        worker(&format!("osDisk: {{diskEncryptionSet: {{{fields}}}}}"))
    }

    #[test]
    fn an_empty_managed_key_gives_one_finding() {
        CHECK.on(&platform("customerManagedKey: {}")).rejects(
            "platform.azure.customerManagedKey.keyVault.name",
            "`name`, `keyName`, `resourceGroup` and `userAssignedIdentityKey`",
        );
    }

    #[test]
    fn each_name_of_a_managed_key_has_its_form() {
        CHECK.on(&platform(KEY)).passes();
        for (valid, invalid, path) in [
            ("vault", "ab", "keyVault.name"),
            ("vault", "1ab", "keyVault.name"),
            ("vault", "a--b", "keyVault.name"),
            ("vault", "ab-", "keyVault.name"),
            ("k1", "k_1", "keyVault.keyName"),
            ("rg", "rg.", "keyVault.resourceGroup"),
            ("ident", "id", "userAssignedIdentityKey"),
            ("ident", "_id", "userAssignedIdentityKey"),
        ] {
            let path = format!("platform.azure.customerManagedKey.{path}");
            CHECK
                .on(&platform(&KEY.replace(valid, invalid)))
                .rejects(&path, "the name of the");
        }
    }

    #[test]
    fn an_encryption_set_needs_its_subscription_until_4_21() {
        let path = format!("{SET}.subscriptionId");
        let config = encryption_set("name: des, resourceGroup: rg");
        CHECK.on(&config).at("4.21").rejects(&path, "needs");
        CHECK.on(&config).at("4.22").passes();
        CHECK
            .on(&config.replace("rg", "rg, subscriptionId: prod"))
            .rejects(&path, "not a UUID");
    }

    #[test]
    fn the_name_of_an_encryption_set_has_no_dot() {
        CHECK
            .on(&encryption_set("name: a.b, resourceGroup: a.b"))
            .at("4.22")
            .rejects(&format!("{SET}.name"), "may not hold `.`");
    }
}
