use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::formats::install_config::Plugin;

pub const CHECK: Check = Check {
    id: "network-type",
    summary: "`networkType` is retired or misspelt",
    explanation: "\
From 4.15 the installer refuses `OpenShiftSDN` and `Kuryr`. It treats any other text as a third-party plugin, so with
a typo such as `OVNKubernets` no plugin is installed, and the nodes never become ready. Write `OVNKubernetes`; its
letter case does not matter.",
    run: Run::InstallConfig(run),
};

/// A name close to one of these is a misspelling, and not a third-party plugin.
const BUILT_IN_NAMES: [&str; 6] = [
    "OVNKubernetes",
    "OpenShiftSDN",
    "OVN",
    "OVNKube",
    "OVNK8s",
    "SDN",
];

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let plugin = &cluster.config.networking.plugin;
    let is_retired = match &plugin.value {
        Plugin::Ovn => return Vec::new(),
        Plugin::Sdn => true,
        Plugin::Other(name) => name == "Kuryr",
    };

    let name = plugin.name();
    if is_retired {
        let message = format!("new clusters can no longer use {name}");
        let help = "write `networkType: OVNKubernetes`";
        return vec![Finding::rejected(&plugin.at, message, help).since(Release(4, 15))];
    }
    if prose::nearest(name, BUILT_IN_NAMES).is_some() {
        let message = format!(
            "{} is treated as a third-party plugin, so none is installed and the nodes never \
             become ready",
            quote(name)
        );
        let help = "did you mean `OVNKubernetes`?";
        return vec![Finding::error(&plugin.at, message, help)];
    }
    let message = format!(
        "{} is a third-party plugin, which the installer does not deploy",
        quote(name)
    );
    let help = "add its manifests before `create cluster`";
    vec![Finding::note(&plugin.at, message, help)]
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::diagnostic::Severity;

    const PATH: &str = "networking.networkType";

    #[test]
    fn sdn_depends_on_the_release() {
        let sdn = || CHECK.on("networking: {networkType: openshiftsdn}");
        sdn().at("4.15").rejects(PATH, "no longer");
        sdn().at("4.14").passes();
        sdn()
            .at("")
            .finds(Severity::Warning, true, PATH, "4.22 was assumed");
    }

    #[test]
    fn tells_a_misspelling_from_a_third_party_plugin() {
        CHECK
            .on("networking: {networkType: OVN-Kubernetes}")
            .errs(PATH, "did you mean");
        CHECK
            .on("networking: {networkType: Cilium}")
            .notes(PATH, "third-party");
    }
}
