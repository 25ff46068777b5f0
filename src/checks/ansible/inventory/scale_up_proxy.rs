use crate::checks::{Check, Run};
use crate::cluster::ocp3::AnsibleInstall;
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
    let is_unread = |name: &str| {
        name.starts_with("openshift_") && name.ends_with("_proxy")
            || name == "openshift_generate_no_proxy_hosts"
    };
    let referenced = install.inventory.referenced_names();
    let unread = install
        .inventory
        .definitions()
        .filter(|(name, _)| install.is_scale_up && is_unread(name) && !referenced.contains(*name));
    unread
        .map(|(name, value)| {
            Finding::warning(
                &value.at,
                format!("{} does nothing in an inventory that adds workers to OpenShift 4", quote(name)),
                "remove it; new workers take the cluster's settings, which `oc edit proxy/cluster` changes",
            )
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::PROXIED;

    #[test]
    fn spares_an_installation() {
        CHECK.on_inventory(PROXIED).passes();
        CHECK
            .on_whole_inventory("[new_workers]\nw1\n[all:vars]\nopenshift_no_proxy=.example.com")
            .warns("openshift_no_proxy", "does nothing");
    }
}
