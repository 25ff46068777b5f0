use super::absent_secret;
use crate::checks::{Check, Run};
use crate::cluster::ocp3::{Machine, V3_9, V3_10};
use crate::cluster::release::Release;
use crate::diagnostic::prose::{self, count, quote};
use crate::diagnostic::{Finding, TrackedItem};
use crate::source::secret::is_secret_name;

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

const KIND: &str = "openshift_cloudprovider_kind";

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

fn required_variables(machine: Machine) -> Option<&'static CloudProviderVariables> {
    let kind = machine.text(KIND)?;
    REQUIRED.iter().find(|required| kind.is(required.kind))
}

fn missing_variables(machine: Machine, required: &CloudProviderVariables) -> Vec<&'static str> {
    let mut names = required.names.to_vec();
    names.retain(|name| machine.lacks(name));
    names
}

/// The provider's password, if it is needed and is not set.
pub(super) fn absent_password(machine: Machine) -> Option<&'static str> {
    let missing = missing_variables(machine, required_variables(machine)?);
    missing.into_iter().find(|name| is_secret_name(name))
}

fn run(machine: Machine) -> Vec<Finding> {
    let Some(required) = required_variables(machine) else {
        return Vec::new();
    };
    let missing = missing_variables(machine, required);
    if missing.is_empty() {
        return Vec::new();
    }
    let kind = required.kind;
    let settings = count(missing.len(), "setting");
    let finding = Finding::rejected(
        &machine.at(KIND),
        format!("the provider `{kind}` needs {settings} that the inventory does not set"),
        format!("set {}", prose::and(missing.iter().map(|name| quote(name)))),
    )
    .since(required.since);
    if missing.iter().all(|name| is_secret_name(name)) {
        return Vec::from_iter(absent_secret(machine, finding));
    }
    let finding = finding.about(format!("{kind}-{}", missing.len()));
    vec![finding.tracking(missing.iter().map(TrackedItem::named))]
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
