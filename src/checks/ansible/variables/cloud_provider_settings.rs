use crate::checks::{Check, Run};
use crate::cluster::ocp3::{Machine, V3_9, V3_10};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, count, quote};

pub const CHECK: Check = Check {
    id: "cloud-provider-settings",
    summary: "The cloud provider lacks a setting",
    explanation: "\
| `openshift_cloudprovider_kind` | Needs |
|---|---|
| `aws` | `openshift_clusterid` |
| `vsphere` | `openshift_cloudprovider_vsphere_` `username`, `password`, `host`, `datacenter` and `datastore` |
| `azure`, from 3.10 | `openshift_cloudprovider_azure_` `client_id`, `client_secret`, `tenant_id`, `subscription_id`, `resource_group` and `location` |",
    run: Run::Machine(run),
};

fn run(machine: Machine) -> Vec<Finding> {
    let Some(kind) = machine.text("openshift_cloudprovider_kind") else {
        return Vec::new();
    };
    let (prefix, endings, since): (_, &[_], _) = match kind.as_str() {
        "aws" => ("openshift_", &["clusterid"], V3_9),
        "vsphere" => (
            "openshift_cloudprovider_vsphere_",
            &["username", "password", "host", "datacenter", "datastore"],
            V3_9,
        ),
        "azure" => (
            "openshift_cloudprovider_azure_",
            &[
                "client_id",
                "client_secret",
                "tenant_id",
                "subscription_id",
                "resource_group",
                "location",
            ],
            V3_10,
        ),
        _ => return Vec::new(),
    };
    let missing = Vec::from_iter(
        endings
            .iter()
            .map(|ending| format!("{prefix}{ending}"))
            .filter(|name| machine.lacks(name))
            .map(|name| quote(&name)),
    );
    let finding = || {
        Finding::rejected(
            &kind.at,
            format!(
                "the provider `{}` lacks {}",
                kind.value,
                count(missing.len(), "setting")
            ),
            format!("set {}", prose::and(&missing)),
        )
        .about(format!("{}-{}", kind.value, missing.len()))
        .since(since)
    };
    Vec::from_iter((!missing.is_empty()).then(finding))
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn names_what_is_missing() {
        CHECK
            .on_inventory("openshift_cloudprovider_kind=aws")
            .rejects("openshift_cloudprovider_kind", "`openshift_clusterid`");
        CHECK
            .on_inventory("openshift_cloudprovider_kind=aws\nopenshift_clusterid=demo")
            .passes();
        CHECK
            .on_inventory("openshift_cloudprovider_kind=azure")
            .at("3.9")
            .passes();
    }
}
