use crate::checks::{Check, Run, one_of};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::formats::install_config::PlatformKind;

pub const CHECK: Check = Check {
    id: "credentials-mode",
    summary: "`credentialsMode` is not possible on this platform",
    explanation: "\
| Platform | Modes |
|---|---|
| aws, gcp | `Mint`, `Passthrough`, `Manual` |
| azure | `Passthrough`, `Manual`; on Azure Stack only `Manual` |
| ibmcloud, powervs, nutanix | `Manual` |
| openstack, powervc | `Passthrough`, after 4.19 |
| any other | must be left out |",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    use PlatformKind::{Aws, Azure, Gcp, IbmCloud, Nutanix, OpenStack, PowerVc, PowerVs};
    let config = &cluster.config;
    let (Some(mode), Some(platform)) = (config.credentials_mode.given(), config.platform.kind)
    else {
        return Vec::new();
    };
    let allowed: &[&str] = match platform {
        Aws | Gcp => &["Mint", "Passthrough", "Manual"],
        Azure if !config.platform.is_azure_stack() => &["Passthrough", "Manual"],
        Azure | IbmCloud | PowerVs | Nutanix => &["Manual"],
        OpenStack | PowerVc if cluster.release() > Release::BASELINE => &["Passthrough"],
        _ => {
            return vec![Finding::rejected(
                &mode.at,
                format!("platform {platform} takes no `credentialsMode`"),
                "remove it",
            )];
        }
    };
    let on_platform = |finding: Finding| Finding {
        message: format!("{} on platform {platform}", finding.message),
        ..finding
    };
    one_of(mode, allowed).map(on_platform).into_iter().collect()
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
        CHECK.on(openstack).rejects("credentialsMode", "takes no");
        CHECK.on(openstack).at("4.22").passes();
    }
}
