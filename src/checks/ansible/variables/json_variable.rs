use serde::de::IgnoredAny;

use crate::checks::{Check, Run};
use crate::cluster::ocp3::{Machine, V3_11};
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "json-variable",
    summary: "A list or mapping is neither Python nor JSON",
    explanation: "\
Ansible reads a value as a Python literal and, failing that, keeps it as text. 3.11 then demands that sixteen variables hold
valid JSON. The usual mistake is to mix the two: single quotes, which are Python's, with `true`, which is JSON's. Write
`{'a': True}` or `{\"a\": true}`.",
    run: Run::Ocp3Host(run),
};

const JSON_VARIABLES: [&str; 16] = [
    "container_runtime_extra_storage",
    "openshift_additional_projects",
    "openshift_additional_repos",
    "openshift_builddefaults_json",
    "openshift_buildoverrides_json",
    "openshift_crio_docker_gc_node_selector",
    "openshift_hosted_routers",
    "openshift_master_admission_plugin_config",
    "openshift_master_audit_config",
    "openshift_master_htpasswd_users",
    "openshift_master_identity_providers",
    "openshift_master_image_policy_allowed_registries_for_import",
    "openshift_master_image_policy_config",
    "openshift_master_oauth_templates",
    "openshift_master_open_ports",
    "openshift_node_open_ports",
];

fn run(machine: Machine) -> Vec<Finding> {
    JSON_VARIABLES
        .into_iter()
        .filter_map(|name| check_variable(machine, name))
        .collect()
}

fn check_variable(machine: Machine, name: &str) -> Option<Finding> {
    let value = machine.get(name)?;
    if value.is_blank() {
        return None;
    }
    // A value that is not text has already been read as a Python literal.
    let text = value.text()?;
    let Err(error) = serde_json::from_str::<IgnoredAny>(text) else {
        return None;
    };
    let column = error.column();
    let message = format!(
        "`{name}` is neither a Python literal nor JSON; as JSON it fails at character {column}"
    );
    let help = "write `{'a': True}` or `{\"a\": true}`, on one line, with every bracket closed";
    // The value may hold passwords, so it cannot be the subject.
    let subject = format!("character-{column}");
    Some(
        Finding::rejected(&value.at, message, help)
            .about(subject)
            .since(V3_11),
    )
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn accepts_python_or_json_but_not_a_mixture() {
        let with = |value| CHECK.on_inventory(&format!("openshift_master_audit_config={value}"));
        with("{'enabled': True}").passes();
        with("{\"enabled\": true}").passes();
        with("{'enabled': true}").rejects("openshift_master_audit_config", "character 2");
        with("{'enabled': true}").at("3.10").passes();
    }
}
