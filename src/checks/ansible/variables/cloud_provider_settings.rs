use crate::checks::{Check, Run};
use crate::cluster::ocp3::{Machine, V3_9, V3_10};
use crate::cluster::release::Release;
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
    run: Run::Ocp3Host(run),
};

/// The variables that the installer requires for one `openshift_cloudprovider_kind`.
struct CloudProviderVariables {
    kind: &'static str,
    names: &'static [&'static str],
    since: Release,
}

const REQUIRED: [CloudProviderVariables; 3] = [
    CloudProviderVariables {
        kind: "aws",
        names: &["openshift_clusterid"],
        since: V3_9,
    },
    CloudProviderVariables {
        kind: "vsphere",
        names: &[
            "openshift_cloudprovider_vsphere_username",
            "openshift_cloudprovider_vsphere_password",
            "openshift_cloudprovider_vsphere_host",
            "openshift_cloudprovider_vsphere_datacenter",
            "openshift_cloudprovider_vsphere_datastore",
        ],
        since: V3_9,
    },
    CloudProviderVariables {
        kind: "azure",
        names: &[
            "openshift_cloudprovider_azure_client_id",
            "openshift_cloudprovider_azure_client_secret",
            "openshift_cloudprovider_azure_tenant_id",
            "openshift_cloudprovider_azure_subscription_id",
            "openshift_cloudprovider_azure_resource_group",
            "openshift_cloudprovider_azure_location",
        ],
        since: V3_10,
    },
];

fn run(machine: Machine) -> Vec<Finding> {
    let Some(kind) = machine.text("openshift_cloudprovider_kind") else {
        return Vec::new();
    };
    let Some(required) = REQUIRED.iter().find(|required| kind.is(required.kind)) else {
        return Vec::new();
    };
    let missing: Vec<String> = required
        .names
        .iter()
        .filter(|name| machine.lacks(name))
        .map(|name| quote(name))
        .collect();
    if missing.is_empty() {
        return Vec::new();
    }
    let settings = count(missing.len(), "setting");
    let finding = Finding::rejected(
        &kind.at,
        format!("the provider `{kind}` needs {settings} that the inventory does not set"),
        format!("set {}", prose::and(&missing)),
    );
    let subject = format!("{kind}-{}", missing.len());
    vec![finding.about(subject).since(required.since)]
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn names_the_missing_settings() {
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
