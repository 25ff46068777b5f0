use super::unknown_capability;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::{Release, Releases};
use crate::diagnostic::{Finding, TrackedItem, prose};
use crate::formats::install_config::{BaselineSet, Capability, PlatformFields, PlatformKind};

pub const CHECK: Check = Check {
    id: "missing-capability",
    summary: "`capabilities` leaves out a component that the cluster needs",
    explanation: "\
The cluster gets the capabilities of its `baselineCapabilitySet`, and those in
`additionalEnabledCapabilities`. A baseline that worked on an older release may lack what a newer
one needs: every set below `v4.16` lacks `Ingress`.

| Capability | Needed | From |
|---|---|---|
| `Ingress` | always | 4.16 |
| `OperatorLifecycleManager` | by `marketplace` | 4.15 with the baseline `None`; 4.17 with any |
| `CloudCredential` | except on none and baremetal | 4.15 |
| `CloudControllerManager` | except on none and baremetal; on external only with `cloudControllerManager: External` | 4.16 |
| `baremetal` | on baremetal | 4.16 |
| `MachineAPI` | by `baremetal` | 4.14, until 4.16 |",
    run: Run::InstallConfig(run),
};

/// A capability that this cluster cannot do without.
struct Need {
    capability: Capability,
    /// What needs it, as the subject of a sentence.
    needed_by: String,
    /// The releases whose installer insists on it.
    releases: Releases,
}

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(capabilities) = &cluster.config.capabilities else {
        return Vec::new();
    };
    // A misspelt name may be the very one that is needed.
    if !unknown_capability::are_all_known(cluster) {
        return Vec::new();
    }

    let mut needs = needs_of_components(cluster, BaselineSet::named(&capabilities.baseline));
    needs.extend(needs_of_platform(cluster));
    needs.retain(|need| need.releases.contains(cluster.release()));
    needs.retain(|need| !has(cluster, need.capability));
    let Some(first_release) = needs.iter().map(|need| need.releases.first).min() else {
        return Vec::new();
    };

    let names = needs
        .iter()
        .map(|need| format!("`{}`", need.capability.name));
    let names = prose::and(names);
    let message = format!("`capabilities` leaves out {names}, which this cluster needs");
    let help = format!("add {names} to `additionalEnabledCapabilities`");
    let reasons = needs
        .iter()
        .map(|need| TrackedItem::new(need.capability.name, describe_need(need)));
    let finding = Finding::rejected(&capabilities.at, message, help).listing(reasons.collect());
    vec![finding.since(first_release)]
}

fn has(cluster: &Ocp4Cluster, capability: Capability) -> bool {
    cluster.config.has_capability(capability, cluster.release())
}

fn describe_need(need: &Need) -> String {
    format!(
        "{} needs `{}` {}",
        need.needed_by, need.capability.name, need.releases
    )
}

fn needs_of_components(cluster: &Ocp4Cluster, baseline: Option<BaselineSet>) -> Vec<Need> {
    let mut needs = vec![Need {
        capability: Capability::INGRESS,
        needed_by: "every cluster".to_owned(),
        releases: Releases::since(Release(4, 16)),
    }];
    if has(cluster, Capability::MARKETPLACE) {
        let first_release = match baseline {
            Some(BaselineSet::None) => Release(4, 15),
            _ => Release(4, 17),
        };
        needs.push(Need {
            capability: Capability::LIFECYCLE_MANAGER,
            needed_by: "the capability `marketplace`".to_owned(),
            releases: Releases::since(first_release),
        });
    }
    if has(cluster, Capability::BAREMETAL) {
        needs.push(Need {
            capability: Capability::MACHINE_API,
            needed_by: "the capability `baremetal`".to_owned(),
            releases: Releases::between(Release(4, 14), Release(4, 16)),
        });
    }
    needs
}

fn needs_of_platform(cluster: &Ocp4Cluster) -> Vec<Need> {
    let config = &cluster.config;
    let Some(platform) = config.known_platform() else {
        return Vec::new();
    };
    let need_since = |capability, first_release| Need {
        capability,
        needed_by: format!("platform {platform}"),
        releases: Releases::since(first_release),
    };

    // For these rules, the installer also counts a `none` that stands beside another platform.
    let mut blocks = config.platform.blocks.iter();
    let has_none_block = blocks.any(|block| block.value == PlatformKind::None);

    match platform {
        PlatformKind::BareMetal => vec![need_since(Capability::BAREMETAL, Release(4, 16))],
        _ if has_none_block => Vec::new(),
        PlatformKind::External if !has_external_cloud_controller(cluster) => {
            vec![need_since(Capability::CLOUD_CREDENTIAL, Release(4, 15))]
        }
        _ => vec![
            need_since(Capability::CLOUD_CREDENTIAL, Release(4, 15)),
            need_since(Capability::CLOUD_CONTROLLER, Release(4, 16)),
        ],
    }
}

fn has_external_cloud_controller(cluster: &Ocp4Cluster) -> bool {
    let PlatformFields::External {
        cloud_controller_manager: controller,
        ..
    } = &cluster.config.platform.fields
    else {
        return false;
    };
    controller.is("External") && !cluster.config.is_unread(&controller.at)
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    const PATH: &str = "capabilities";

    fn on(platform: &str, baseline: &str, names: &str) -> Given {
        CHECK.on(&format!(
            "platform: {{{platform}}}
capabilities:
  baselineCapabilitySet: {baseline}
  additionalEnabledCapabilities: [{names}]"
        ))
    }

    #[test]
    fn ingress_is_needed_from_4_16() {
        on("none: {}", "v4.15", "").at("4.15").passes();
        on("none: {}", "v4.15", "")
            .at("4.16")
            .rejects(PATH, "add `Ingress` to");
        on("none: {}", "v4.15", "Ingress").at("4.16").passes();
        on("none: {}", "v4.16", "").at("4.16").passes();
    }

    #[test]
    fn marketplace_needs_the_lifecycle_manager() {
        let needed = "add `OperatorLifecycleManager` to";
        on("none: {}", "None", "marketplace").at("4.14").passes();
        on("none: {}", "None", "marketplace")
            .at("4.15")
            .rejects(PATH, needed);
        on("none: {}", "v4.12", "Ingress").at("4.16").passes();
        on("none: {}", "v4.12", "Ingress")
            .at("4.17")
            .rejects(PATH, needed);
    }

    #[test]
    fn a_cloud_needs_its_credentials_and_controller() {
        on("aws: {}", "None", "").at("4.14").passes();
        on("aws: {}", "None", "")
            .at("4.15")
            .rejects(PATH, "add `CloudCredential` to");
        on("vsphere: {}", "None", "").at("4.16").rejects(
            PATH,
            "add `Ingress`, `CloudCredential` and `CloudControllerManager` to",
        );
    }

    #[test]
    fn external_needs_the_controller_only_if_it_has_one() {
        on("external: {}", "v4.15", "Ingress").passes();
        on("external: {}, none: {}", "None", "Ingress").passes();
        on(
            "external: {cloudControllerManager: External}",
            "v4.15",
            "Ingress",
        )
        .rejects(PATH, "add `CloudControllerManager` to");
    }

    #[test]
    fn bare_metal_needs_its_capability_and_at_first_the_machine_api() {
        on("baremetal: {}", "None", "").at("4.15").passes();
        on("baremetal: {}", "None", "Ingress")
            .at("4.16")
            .rejects(PATH, "add `baremetal` to");
        let without_machine_api = || on("baremetal: {}", "None", "Ingress, baremetal");
        without_machine_api()
            .at("4.16")
            .rejects(PATH, "add `MachineAPI` to");
        without_machine_api().at("4.17").passes();
        on("none: {}", "None", "baremetal").at("4.13").passes();
        on("none: {}", "None", "baremetal")
            .at("4.14")
            .rejects(PATH, "`MachineAPI`");
    }

    #[test]
    fn a_misspelt_name_is_not_also_missing() {
        on("none: {}", "None", "ingress").passes();
    }
}
