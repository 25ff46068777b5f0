use crate::checks::{Check, InstallHost, Run};
use crate::cluster::method::Method;
use crate::cluster::no_proxy::GoMatcher;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "install-host-proxy",
    summary: "This shell would send the installer's own requests to a proxy",
    explanation: "\
On bare metal the installer talks to the bootstrap machine over the provisioning network. Those requests follow the
proxy variables of the shell that runs the installer, not install-config.yaml. If they are proxied, the installer
waits until it times out for an API that is healthy.

This is the only check that reads the environment. It means something only where `openshift-install` will run; in a
pipeline that runs elsewhere, ignore it.",
    run: Run::WithInstallHost(run),
};

fn run(cluster: &Ocp4Cluster, host: &InstallHost) -> Vec<Finding> {
    let Some(variable) = host.proxy_variable else {
        return Vec::new();
    };
    // Only the installer's own bootstrap machine is reached over the provisioning network.
    if cluster.method().uses_assisted_service() {
        return Vec::new();
    }
    let Some(network) = &cluster.config.platform.premises.provisioning_network else {
        return Vec::new();
    };
    // Hive runs the installer in a pod on the hub.
    if cluster.method() == Method::Hive {
        return Vec::new();
    }
    let direct_addresses = GoMatcher::new(&host.no_proxy).addresses();
    if direct_addresses.covers(&network.value.into()) {
        return Vec::new();
    }

    let message = format!(
        "this shell sets {variable}, so the installer would proxy its requests to the \
         provisioning network {network}, and time out"
    );
    let help = format!(
        "install-config does not control this; in the shell, run\n\
         export NO_PROXY=\"${{NO_PROXY:-$no_proxy}},{network}\""
    );
    vec![Finding::warning(&network.at, message, help)]
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;

    #[test]
    fn depends_on_the_proxy_variables_of_the_shell() {
        let mut given = CHECK.on("platform: {baremetal: {}}");
        given.passes();
        given.host.proxy_variable = Some("HTTP_PROXY");
        given.warns(
            "platform.baremetal.provisioningNetworkCIDR",
            "172.22.0.0/24",
        );
        given.host.no_proxy = "172.16.0.0/12".into();
        given.passes();
    }

    #[test]
    fn an_agent_based_install_does_not_use_the_provisioning_network() {
        let mut given = CHECK.on("platform: {baremetal: {}}").by(Method::Agent);
        given.host.proxy_variable = Some("HTTP_PROXY");
        given.passes();
    }
}
