use super::scope;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::formats::install_config::{InstallConfig, PlatformFields, PlatformKind};

pub const CHECK: Check = Check {
    id: "agent-platform",
    summary: "The agent-based installer does not support the platform",
    explanation: "\
An agent-based install runs on baremetal, vsphere, none and external, and from 4.19 on nutanix. A control plane of
`ppc64le` or `s390x` needs none.

On external, `platformName: oci` needs `cloudControllerManager: External`.",
    run: Run::InstallConfig(|cluster| scope::if_agent_based(cluster, run)),
};

const NUTANIX_SINCE: Release = Release(4, 19);
const ARCHITECTURES_THAT_NEED_NONE: [&str; 2] = ["ppc64le", "s390x"];

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(platform) = config.known_platform() else {
        return Vec::new();
    };
    let finding = check_support(cluster, platform)
        .or_else(|| check_architecture(config, platform))
        .or_else(|| check_oracle_cloud(config));
    Vec::from_iter(finding)
}

pub fn is_supported(platform: PlatformKind, release: Release) -> bool {
    use PlatformKind::{BareMetal, External, Nutanix, VSphere};

    match platform {
        BareMetal | External | PlatformKind::None | VSphere => true,
        Nutanix => release >= NUTANIX_SINCE,
        _ => false,
    }
}

fn check_support(cluster: &Ocp4Cluster, platform: PlatformKind) -> Option<Finding> {
    let release = cluster.release();
    if is_supported(platform, release) {
        return None;
    }
    let message =
        format!("an agent-based install of {release} does not support platform {platform}");
    let help = if platform == PlatformKind::Nutanix {
        format!("write `baremetal` or `none`; nutanix needs {NUTANIX_SINCE}")
    } else {
        "write `baremetal`, `vsphere`, `none` or `external`; if the install is not agent-based, \
         pass `--method installer`"
            .to_owned()
    };
    Some(Finding::rejected(&cluster.config.platform.at, message, help).whatever_the_values())
}

fn check_architecture(config: &InstallConfig, platform: PlatformKind) -> Option<Finding> {
    let architecture = &config.control_plane.architecture;
    let needs_none = ARCHITECTURES_THAT_NEED_NONE.contains(&architecture.as_str());
    if !needs_none || platform == PlatformKind::None {
        return None;
    }
    let message =
        format!("an agent-based install on {architecture} does not support platform {platform}");
    let finding = Finding::rejected(&config.platform.at, message, "write `platform: {none: {}}`");
    Some(
        finding
            .related(&architecture.at, "the architecture")
            .whatever_the_values(),
    )
}

fn check_oracle_cloud(config: &InstallConfig) -> Option<Finding> {
    let PlatformFields::External {
        name,
        cloud_controller_manager,
    } = &config.platform.fields
    else {
        return None;
    };
    if !name.is("oci") || cloud_controller_manager.is("External") {
        return None;
    }
    let finding = Finding::rejected(
        &cloud_controller_manager.at,
        "an agent-based install on `oci` needs an external cloud controller manager",
        "write `cloudControllerManager: External`",
    );
    Some(finding.related(&name.at, "the platform"))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::testing::Given;

    fn on(install_config: &str) -> Given {
        CHECK.on(install_config).by(Method::Agent)
    }

    #[test]
    fn only_some_platforms_are_supported() {
        on("platform: {aws: {region: '${REGION}'}}").rejects("platform", "--method installer");
        on("platform: {nutanix: {}}").passes();
        on("platform: {nutanix: {}}")
            .at("4.18")
            .rejects("platform", "needs 4.19");
    }

    #[test]
    fn power_and_z_need_none() {
        let pool = "controlPlane: {architecture: s390x}";
        on(&format!("{pool}\nplatform: {{none: {{}}}}")).passes();
        on(&format!("{pool}\nplatform: {{baremetal: {{}}}}")).rejects("platform", "s390x");
    }

    #[test]
    fn oci_needs_its_cloud_controller_manager() {
        on("platform: {external: {platformName: oci}}")
            .rejects("platform.external.cloudControllerManager", "External");
        on("platform: {external: {platformName: other}}").passes();
    }
}
