use crate::checks::{Check, Run};
use crate::cluster::ocp3::{Machine, V3_11};
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "json-variable",
    summary: "A list or mapping is neither Python nor JSON",
    explanation: "\
Ansible reads a value as a Python literal and, failing that, keeps it as text. 3.11 then demands that sixteen variables hold
valid JSON. The usual slip is to mix the two: single quotes, which are Python's, with `true`, which is JSON's. Write
`{'a': True}` or `{\"a\": true}`.",
    run: Run::Machine(run),
};

const NAMES: [&str; 16] = [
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
    let finding = |name| {
        let value = machine.get(name).filter(|value| !value.is_blank())?;
        let fault = serde_json::from_str::<serde::de::IgnoredAny>(value.text()?).err()?;
        let message = format!(
            "`{name}` is neither a Python literal nor JSON; as JSON it fails at character {}",
            fault.column()
        );
        Some(
            Finding::rejected(
                &value.at,
                message,
                "write `{'a': True}` or `{\"a\": true}`, on one line, with every bracket closed",
            )
            .about(format!("character-{}", fault.column()))
            .since(V3_11),
        )
    };
    NAMES.into_iter().filter_map(finding).collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn takes_either_but_no_mixture() {
        let with = |value| CHECK.on_inventory(&format!("openshift_master_audit_config={value}"));
        with("{'enabled': True}").passes();
        with("{\"enabled\": true}").passes();
        with("{'enabled': true}").rejects("openshift_master_audit_config", "character 2");
        with("{'enabled': true}").at("3.10").passes();
    }
}
