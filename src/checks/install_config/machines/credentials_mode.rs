use crate::checks::field_rules::one_of;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::install_config::PlatformKind;

pub const CHECK: Check = Check {
    id: "credentials-mode",
    summary: "`credentialsMode` is not possible on this platform",
    explanation: "\
| Platform | Modes |
|---|---|
| aws, gcp | `Mint`, `Passthrough`, `Manual` |
| azure | `Passthrough`, `Manual`; on Azure Stack only `Manual` |
| alibabacloud, ibmcloud, powervs, nutanix | `Manual` |
| openstack, powervc | `Passthrough`, from 4.21 |
| any other | must be left out |",
    run: Run::InstallConfig(run),
};

const OPENSTACK_PASSTHROUGH_SINCE: Release = Release(4, 21);

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(mode) = cluster.config.credentials_mode.if_set() else {
        return Vec::new();
    };
    let Some(platform) = cluster.config.known_platform() else {
        return Vec::new();
    };

    let allowed = allowed_modes(cluster, platform);
    if allowed.is_empty() {
        let message = format!("platform {platform} does not support `credentialsMode`");
        return vec![Finding::rejected(&mode.at, message, "remove the field")];
    }
    let Some(invalid_value) = one_of(mode, allowed) else {
        return Vec::new();
    };
    // The mode may be valid elsewhere, so the message names the platform.
    let message = format!(
        "{} is not a value of `{}` on platform {platform}",
        quote(mode),
        mode.at.key()
    );
    vec![Finding::rejected(&mode.at, message, invalid_value.help)]
}

fn allowed_modes(cluster: &Ocp4Cluster, platform: PlatformKind) -> &'static [&'static str] {
    use PlatformKind::{
        AlibabaCloud, Aws, Azure, Gcp, IbmCloud, Nutanix, OpenStack, PowerVc, PowerVs,
    };

    match platform {
        Aws | Gcp => &["Mint", "Passthrough", "Manual"],
        Azure if cluster.config.platform.is_azure_stack() => &["Manual"],
        Azure => &["Passthrough", "Manual"],
        AlibabaCloud | IbmCloud | PowerVs | Nutanix => &["Manual"],
        OpenStack | PowerVc if cluster.release() >= OPENSTACK_PASSTHROUGH_SINCE => &["Passthrough"],
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn depends_on_platform_and_release() {
        CHECK
            .on("platform: {azure: {}}\ncredentialsMode: Mint")
            .rejects("credentialsMode", "`Passthrough` or `Manual`");
        let openstack = "platform: {openstack: {}}\ncredentialsMode: Passthrough";
        CHECK
            .on(openstack)
            .at("4.20")
            .rejects("credentialsMode", "does not support");
        CHECK.on(openstack).at("4.21").passes();
        let on_alibaba =
            |mode| format!("platform: {{alibabacloud: {{}}}}\ncredentialsMode: {mode}");
        CHECK.on(&on_alibaba("Manual")).at("4.15").passes();
        CHECK
            .on(&on_alibaba("Mint"))
            .at("4.15")
            .rejects("credentialsMode", "`Manual`");
    }
}
