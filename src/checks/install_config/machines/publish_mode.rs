use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::formats::install_config::PlatformKind;

pub const CHECK: Check = Check {
    id: "publish-mode",
    summary: "`publish` is not possible on this platform",
    explanation: "\
`publish: Internal` works on aws, azure, gcp, ibmcloud, powervs and alibabacloud only; elsewhere, your own DNS and load
balancers decide who can connect. `Mixed` works on azure only, from 4.15. It needs `operatorPublishingStrategy`, which is
refused with any other mode and may not make both parts `Internal`.",
    run: Run::InstallConfig(run),
};

const MIXED_SINCE: Release = Release(4, 15);

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(platform) = config.known_platform() else {
        return Vec::new();
    };
    let publish = &config.publish;
    if config.is_unread(&publish.at) {
        return Vec::new();
    }

    if publish.is("Mixed") {
        return check_mixed(cluster, platform).into_iter().collect();
    }
    if publish.is("Internal") && !platform.is_public_cloud() {
        let help =
            "remove it; on this platform your own DNS and load balancers decide who can connect";
        return vec![unsupported_mode(cluster, platform, help)];
    }
    // `invalid-value` reports any other mode, which may be a misspelt `Mixed`.
    let is_other_mode = matches!(publish.as_str(), "" | "External" | "Internal");
    if is_other_mode && let Some(strategy) = &config.operator_publishing {
        return vec![Finding::rejected(
            &strategy.at,
            "`operatorPublishingStrategy` needs `publish: Mixed`",
            "remove it, or on azure write `publish: Mixed`",
        )];
    }
    Vec::new()
}

fn check_mixed(cluster: &Ocp4Cluster, platform: PlatformKind) -> Option<Finding> {
    if platform != PlatformKind::Azure {
        let help = "remove it, or on a public cloud write `Internal`";
        return Some(unsupported_mode(cluster, platform, help));
    }

    let at = &cluster.config.publish.at;
    if cluster.release() < MIXED_SINCE {
        let message = format!("{} has no `publish: Mixed`", cluster.release());
        let help = format!("write `External` or `Internal`; `Mixed` exists from {MIXED_SINCE}");
        return Some(Finding::rejected(at, message, help));
    }
    if !cluster.config.knows("operatorPublishingStrategy") {
        return None;
    }
    let Some(strategy) = &cluster.config.operator_publishing else {
        return Some(Finding::rejected(
            at,
            "`publish: Mixed` does not say which part is internal",
            "add `operatorPublishingStrategy: {apiserver: Internal, ingress: External}`",
        ));
    };
    if strategy.apiserver.is("Internal") && strategy.ingress.is("Internal") {
        return Some(Finding::rejected(
            at,
            "`publish: Mixed` has both parts internal",
            "write `publish: Internal`, and remove `operatorPublishingStrategy`",
        ));
    }
    None
}

fn unsupported_mode(cluster: &Ocp4Cluster, platform: PlatformKind, help: &str) -> Finding {
    let publish = &cluster.config.publish;
    let message = format!("`publish: {publish}` is not supported on platform {platform}");
    Finding::rejected(&publish.at, message, help)
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn mixed_needs_azure_and_a_strategy() {
        let azure = "platform: {azure: {}}\npublish: Mixed\n";
        CHECK
            .on("platform: {gcp: {}}\npublish: Mixed")
            .rejects("publish", "gcp");
        CHECK.on(azure).rejects("publish", "which part");
        CHECK
            .on(&format!(
                "{azure}operatorPublishingStrategy: {{apiserver: Internal, ingress: Internal}}"
            ))
            .rejects("publish", "both");
        CHECK
            .on(&format!(
                "{azure}operatorPublishingStrategy: {{apiserver: Internal}}"
            ))
            .passes();
        CHECK
            .on("operatorPublishingStrategy: {}")
            .rejects("operatorPublishingStrategy", "Mixed");
    }

    #[test]
    fn mixed_exists_from_4_15() {
        let mixed = "platform: {azure: {}}\npublish: Mixed\noperatorPublishingStrategy: {}";
        CHECK.on(mixed).at("4.14").rejects("publish", "from 4.15");
        CHECK.on(mixed).at("4.15").passes();
        CHECK.on(&mixed.replace("Mixed", "mixed")).passes();
    }

    #[test]
    fn internal_is_for_public_clouds() {
        let on = |platform| {
            CHECK.on(&format!(
                "publish: Internal\nplatform: {{{platform}: {{}}}}"
            ))
        };
        on("alibabacloud").at("4.15").passes();
        on("libvirt")
            .at("4.15")
            .rejects("publish", "platform libvirt");
    }
}
