use super::MachineNetworks;
use super::vips::{self, AGENT_NEEDS_VIPS_SINCE, Balancer, Vips};
use crate::checks::{Check, Run};
use crate::cluster::method::Method;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Finding, prose};
use crate::formats::install_config::PlatformKind;
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "missing-vip",
    summary: "`apiVIPs` or `ingressVIPs` is needed, and is not set",
    explanation: "\
- Bare metal needs both lists. For one that is absent, the installer looks up `api.` or `test.apps.` of the cluster's
  domain, and stops if DNS has no answer. As DNS may have one, this is a warning.
- vSphere and Nutanix need both lists or neither. An agent-based install needs both. Until 4.18 its image is built without
  them, and the install then never starts.
- OpenStack defaults to hosts 5 and 7 of the first machine network, which must be large enough for them. From 4.15 it
  has no defaults if the load balancer is `UserManaged`.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    // `assisted-platform` has the rules for a hub's objects.
    if cluster.hub_objects.is_some() {
        return Vec::new();
    }
    Vec::from_iter(check(cluster))
}

fn check(cluster: &Ocp4Cluster) -> Option<Finding> {
    let config = &cluster.config;
    let settings = config.platform.premises.vip_settings.as_ref()?;
    let mut missing = Vec::new();
    let mut set = Vec::new();
    for list in settings.lists() {
        if vips::is_unset(config, list) {
            missing.push(&list.listed.at);
        } else if let Some(entry) = list.entries().first() {
            set.push(&entry.at);
        }
    }
    let at = *missing.first()?;
    let keys = prose::and(missing.iter().map(|at| format!("`{}`", at.key())));

    match config.platform.kind? {
        PlatformKind::BareMetal => Some(left_to_dns(at, &keys)),
        PlatformKind::OpenStack => check_openstack(cluster, at, &keys),
        _ if vips::agent_needs_vips(cluster) && set.is_empty() => {
            let message = format!("an agent-based install on this platform needs {keys}");
            Some(Finding::rejected(at, message, add_help(&keys)).since(AGENT_NEEDS_VIPS_SINCE))
        }
        PlatformKind::VSphere if cluster.method() == Method::Agent && set.is_empty() => {
            let message = format!(
                "an agent-based install on vSphere needs {keys}; the image is built without them, \
                 and the install then never starts"
            );
            Some(Finding::error(at, message, add_help(&keys)))
        }
        _ => {
            let other = set.first()?;
            let message = format!("`{}` is set without {keys}", other.key());
            let finding = Finding::rejected(at, message, add_help(&keys));
            Some(finding.related(other, "this needs the other list too"))
        }
    }
}

fn add_help(keys: &str) -> String {
    format!(
        "set {keys}: the API's address is that of `api.` in DNS, and the ingress \
         address that of `*.apps.`"
    )
}

fn left_to_dns(at: &Location, keys: &str) -> Finding {
    let message = format!(
        "without {keys}, the installer asks DNS for the cluster's addresses, and stops if it gets \
         no answer"
    );
    let mut finding = Finding::rejected(at, message, add_help(keys));
    finding.soften_to_warning();
    finding
}

fn check_openstack(cluster: &Ocp4Cluster, at: &Location, keys: &str) -> Option<Finding> {
    let config = &cluster.config;
    if !vips::has_default_vips(cluster) {
        if vips::known_balancer(config)? != Balancer::UserManaged {
            return None;
        }
        let message = format!("a load balancer that is `UserManaged` needs {keys}");
        return Some(Finding::rejected(at, message, add_help(keys)));
    }

    // A network that has room for one default has room for both.
    let has_default = Vips::of(cluster)?.all().any(|vip| vip.at.absent);
    let network = MachineNetworks::of(config)?.first()?;
    if has_default {
        return None;
    }
    let message = format!("the machine network {network} is too small for the default {keys}");
    Some(Finding::rejected(
        at,
        message,
        "use a larger machine network",
    ))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::diagnostic::Severity;

    #[test]
    fn bare_metal_may_find_them_in_dns() {
        let installer_rejects = true;
        CHECK.on("platform: {baremetal: {}}").finds(
            Severity::Warning,
            installer_rejects,
            "platform.baremetal.apiVIPs",
            "without `apiVIPs` and `ingressVIPs`",
        );
        CHECK
            .on("platform: {baremetal: {apiVIP: '${API}', ingressVIPs: '${INGRESS}'}}")
            .passes();
    }

    #[test]
    fn vsphere_and_nutanix_need_both_or_neither() {
        CHECK.on("platform: {vsphere: {}}").passes();
        CHECK
            .on("platform: {nutanix: {apiVIP: 10.0.0.5}}")
            .rejects("platform.nutanix.ingressVIPs", "`apiVIP` is set without");
    }

    #[test]
    fn an_agent_based_install_needs_them() {
        let given = || CHECK.on("platform: {vsphere: {}}").by(Method::Agent);
        given()
            .at("4.18")
            .errs("platform.vsphere.apiVIPs", "never starts");
        given()
            .at("4.19")
            .rejects("platform.vsphere.apiVIPs", "agent-based");
    }

    #[test]
    fn openstack_has_defaults_for_its_own_load_balancer() {
        CHECK
            .on("platform: {openstack: {apiVIPs: [10.0.0.9]}}")
            .passes();
        CHECK
            .on("platform: {openstack: {}}\nnetworking: {machineNetwork: [{cidr: 10.0.0.0/30}]}")
            .rejects("platform.openstack.apiVIPs", "too small");
        let user_managed = "platform: {openstack: {loadBalancer: {type: UserManaged}}}";
        CHECK.on(user_managed).at("4.14").passes();
        CHECK
            .on(user_managed)
            .at("4.15")
            .rejects("platform.openstack.apiVIPs", "UserManaged");
    }
}
