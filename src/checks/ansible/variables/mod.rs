//! Checks of openshift-ansible's variables: its own sanity checks, and others that it lacks.

mod cloud_provider_settings;
mod deployment_type;
mod hostname_length;
mod htpasswd_variables;
mod identity_provider;
mod image_source;
mod import_registries;
mod installer_file;
mod json_variable;
mod master_settings;
mod network_plugin_choice;
mod node_group;
mod removed_variable;
mod sdn_network;
mod sdn_overlap;
mod session_secrets;
mod unsupported_configuration;
mod version_format;

use std::collections::BTreeSet;

pub use installer_file::reports_withheld_file;

use crate::cluster::ocp3::{AnsibleInstall, Machine};
use crate::diagnostic::Finding;

pub const CHECKS: &[crate::checks::Check] = &[
    deployment_type::CHECK,
    version_format::CHECK,
    removed_variable::CHECK,
    json_variable::CHECK,
    network_plugin_choice::CHECK,
    sdn_network::CHECK,
    sdn_overlap::CHECK,
    hostname_length::CHECK,
    node_group::CHECK,
    master_settings::CHECK,
    session_secrets::CHECK,
    identity_provider::CHECK,
    htpasswd_variables::CHECK,
    installer_file::CHECK,
    image_source::CHECK,
    import_registries::CHECK,
    cloud_provider_settings::CHECK,
    unsupported_configuration::CHECK,
];

/// The subject of a finding whose only cause is a secret that is not set. `--templates` allows that.
pub const ABSENT_SECRET: &str = "absent-secret";

const PROVIDERS: &str = "openshift_master_identity_providers";
/// The `kind` of an htpasswd identity provider.
const HTPASSWD: &str = "HTPasswdPasswordIdentityProvider";

/// Whether a provider's `kind` is `HTPASSWD`, or a misspelling of it.
fn resembles_htpasswd(kind: &str) -> bool {
    kind.to_lowercase().starts_with("htpass")
}

/// Whether `sanity_checks.py` takes the variable for true. Unlike Ansible, it also accepts `y`.
fn is_on(machine: Machine, name: &str) -> bool {
    machine
        .get(name)
        .is_some_and(|value| value.is_true() || matches!(value.text(), Some("y" | "Y")))
}

/// A finding that the installer stops on a variable. The message is its name and then `problem`.
fn rejected_variable(machine: Machine, name: &str, problem: &str, help: &str) -> Finding {
    Finding::rejected(&machine.at(name), format!("`{name}` {problem}"), help)
}

/// For a finding whose only cause is a secret that is not set. A template has its one finding
/// already, so it does not get this too.
fn absent_secret(machine: Machine, mut finding: Finding) -> Option<Finding> {
    if machine.install.inventory.is_template() {
        return None;
    }
    finding.help +=
        "\nif the secret is kept out of the file on purpose, run `shiftcheck check --templates`";
    Some(finding.about(ABSENT_SECRET))
}

/// The secrets that the installer needs, and that the inventory does not set.
pub fn absent_secrets(install: &AnsibleInstall) -> BTreeSet<&'static str> {
    let mut names = BTreeSet::new();
    if install.is_scale_up {
        return names;
    }
    for machine in install.distinct_machines() {
        names.extend(image_source::absent_password(machine));
        names.extend(cloud_provider_settings::absent_password(machine));
    }
    names
}
