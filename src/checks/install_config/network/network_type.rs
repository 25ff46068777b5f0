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
From 4.15 the installer refuses `OpenShiftSDN` and `Kuryr`. It takes any other text for a third-party plugin, so with
a slip such as `OVNKubernets` no plugin is installed, and the nodes never become ready. Write `OVNKubernetes`; its
letter case does not matter.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let plugin = &cluster.config.networking.plugin;
    let (name, help) = (plugin.name(), "write `networkType: OVNKubernetes`");
    let is_slip = || {
        prose::nearest(
            name,
            [
                "OVNKubernetes",
                "OpenShiftSDN",
                "OVN",
                "OVNKube",
                "OVNK8s",
                "SDN",
            ],
        )
        .is_some()
    };
    let finding = match &plugin.value {
        Plugin::Ovn => return Vec::new(),
        _ if name == "OpenShiftSDN" || name == "Kuryr" => Finding::rejected(
            &plugin.at,
            format!("new clusters can no longer use {name}"),
            help,
        )
        .since(Release(4, 15)),
        _ if is_slip() => {
            let message = format!(
                "{} is taken for a third-party plugin, so none is installed and the nodes never become ready",
                quote(name)
            );
            Finding::error(&plugin.at, message, "did you mean `OVNKubernetes`?")
        }
        _ => Finding::note(
            &plugin.at,
            format!(
                "{} is a third-party plugin, which the installer does not bring",
                quote(name)
            ),
            "add its manifests before `create cluster`",
        ),
    };
    vec![finding]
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
    fn tells_a_slip_from_another_plugin() {
        CHECK
            .on("networking: {networkType: OVN-Kubernetes}")
            .errs(PATH, "did you mean");
        CHECK
            .on("networking: {networkType: Cilium}")
            .notes(PATH, "third-party");
    }
}
