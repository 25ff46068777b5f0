use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::platform::openstack::OpenStackPlatform;
use crate::source::{Field, Location};

pub const CHECK: Check = Check {
    id: "openstack-conflicting-fields",
    summary: "A deprecated OpenStack field contradicts its replacement",
    explanation: "\
The installer converts these deprecated fields, and stops if the replacement is set to something else.

| Deprecated | Replacement |
|---|---|
| `lbFloatingIP` | `apiFloatingIP` |
| `computeFlavor` | `defaultMachinePlatform.type` |
| `machinesSubnet` | From 4.14, `controlPlanePort` with that id as its only subnet |",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(openstack) = cluster.config.platform.openstack() else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    findings.extend(different_values(
        &openstack.lb_floating_ip,
        &openstack.api_floating_ip,
    ));
    if let Some(pool) = &openstack.default_pool {
        findings.extend(different_values(&openstack.compute_flavor, &pool.flavor));
    }
    findings.extend(different_subnets(openstack));
    findings
}

fn different_values(deprecated: &Field<String>, replacement: &Field<String>) -> Option<Finding> {
    if deprecated.is_empty() || replacement.is_empty() || deprecated.is(replacement) {
        return None;
    }
    Some(conflict(&deprecated.at, &replacement.at))
}

fn different_subnets(openstack: &OpenStackPlatform) -> Option<Finding> {
    let machines_subnet = openstack.machines_subnet.if_set()?;
    let port = openstack.control_plane_port.as_ref()?;
    if let [subnet] = port.subnets.as_slice()
        && subnet.id.is(machines_subnet)
    {
        return None;
    }
    Some(conflict(&machines_subnet.at, &port.at))
}

fn conflict(deprecated: &Location, replacement: &Location) -> Finding {
    let old_key = deprecated.key();
    let new_key = replacement.path.trim_start_matches("platform.openstack.");
    let message = format!("`{old_key}` is the deprecated form of `{new_key}`, and the two differ");
    let help = format!("remove `{old_key}`, and keep the value that you want in `{new_key}`");
    Finding::rejected(deprecated, message, help).related(replacement, "its replacement")
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    fn openstack(fields: &str) -> Given {
        CHECK.on(&format!("platform: {{openstack: {{{fields}}}}}"))
    }

    #[test]
    fn a_deprecated_field_may_only_repeat_its_replacement() {
        openstack("lbFloatingIP: 192.0.2.5, computeFlavor: large").passes();
        openstack("lbFloatingIP: 192.0.2.5, apiFloatingIP: 192.0.2.5").passes();
        openstack("lbFloatingIP: 192.0.2.5, apiFloatingIP: 192.0.2.6")
            .rejects("platform.openstack.lbFloatingIP", "`apiFloatingIP`");
        openstack("computeFlavor: large, defaultMachinePlatform: {type: small}").rejects(
            "platform.openstack.computeFlavor",
            "`defaultMachinePlatform.type`",
        );
    }

    #[test]
    fn the_machines_subnet_is_the_only_subnet_of_the_port() {
        let port = "controlPlanePort: {fixedIPs: [{subnet: {id: a}}]}";
        openstack(&format!("machinesSubnet: a, {port}")).passes();
        let different = || openstack(&format!("machinesSubnet: b, {port}"));
        different().at("4.13").passes();
        different()
            .at("4.14")
            .rejects("platform.openstack.machinesSubnet", "`controlPlanePort`");
    }
}
