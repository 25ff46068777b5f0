use crate::checks::{Check, Run};
use crate::cluster::ocp3::{AnsibleInstall, GENERATE_NO_PROXY_HOSTS};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;

pub const CHECK: Check = Check {
    id: "scale-up-proxy",
    summary: "A 4.x scale-up inventory sets proxy variables that do nothing",
    explanation:
        "\
An inventory with `[workers]` or `[new_workers]` adds RHEL machines to an OpenShift 4 cluster. Its playbooks never read
`openshift_http_proxy`, `openshift_https_proxy` or `openshift_no_proxy`: they take the settings from the status of the
cluster's Proxy object. Plain `http_proxy`, `https_proxy` and `no_proxy` count only where the cluster's field is empty.",
    run: Run::Inventory(run),
};

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    if !install.is_scale_up {
        return Vec::new();
    }
    let referenced = install.inventory.referenced_names();
    let mut findings = Vec::new();
    for (name, value) in install.inventory.definitions() {
        // A variable that a template refers to has a use after all.
        if !is_openshift_3_proxy_variable(name) || referenced.contains(name) {
            continue;
        }
        if install.inventory.is_conditional(&value.at) {
            continue;
        }
        let name = quote(name);
        findings.push(Finding::warning(
            &value.at,
            format!("{name} does nothing in an inventory that adds workers to OpenShift 4"),
            "remove it; new workers take the cluster's settings, which `oc edit proxy/cluster` \
             changes",
        ));
    }
    findings
}

fn is_openshift_3_proxy_variable(name: &str) -> bool {
    (name.starts_with("openshift_") && name.ends_with("_proxy")) || name == GENERATE_NO_PROXY_HOSTS
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::PROXIED;

    #[test]
    fn warns_only_in_a_scale_up_inventory() {
        CHECK.on_inventory(PROXIED).passes();
        CHECK
            .on_whole_inventory("[new_workers]\nw1\n[all:vars]\nopenshift_no_proxy=.example.com")
            .warns("openshift_no_proxy", "does nothing");
    }
}
