use crate::checks::install_config::reading::type_corrections::rename_key;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::prose::quote;
use crate::diagnostic::{Correction, Finding};
use crate::formats::fleet::assisted::UnknownKey;

pub const CHECK: Check = Check {
    id: "assisted-misspelt-key",
    summary: "A key in a hub's object is nearly one that exists",
    explanation: "\
The keys of a hub's objects are case-sensitive. A SiteConfig's generator ignores a key that it does not know, and
Kubernetes drops or refuses one, so `apiVips` or `no_proxy` sets nothing. A ClusterInstance has `apiVIPs` and
`ingressVIPs`, and not their singular forms. Which other keys exist depends on the hub's version, and is not checked.",
    run: Run::Reading(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(install) = &cluster.hub_objects else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for misspelt in &install.misspelt_keys {
        let key = quote(&misspelt.key);
        let message = format!("{key} is not a field here, so its value is not used");
        let help = format!("did you mean `{}`?", misspelt.meant.unwrap_or_default());
        let finding = Finding::warning(&misspelt.at, message, help);
        findings.push(finding.with_correction(rename(misspelt)));
    }
    findings
}

fn rename(misspelt: &UnknownKey) -> Option<Correction> {
    rename_key(&misspelt.at, &misspelt.key, misspelt.rename.as_ref()?)
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::objects::{agent_cluster_install, cluster_instance};

    #[test]
    fn only_a_near_miss_counts() {
        CHECK
            .on_objects(&cluster_instance("proxy: {no_proxy: a}"))
            .warns("spec.proxy.no_proxy", "`noProxy`");
        CHECK
            .on_objects(&cluster_instance("somethingNew: a"))
            .passes();
    }

    #[test]
    fn a_cluster_instance_has_no_singular_virtual_ip() {
        let vip = "apiVIP: 192.168.10.5";
        CHECK.on_objects(&agent_cluster_install(vip)).passes();
        CHECK
            .on_objects(&cluster_instance(vip))
            .warns("spec.apiVIP", "`apiVIPs`");
    }
}
