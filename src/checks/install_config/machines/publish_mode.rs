use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::PlatformKind;

pub const CHECK: Check = Check {
    id: "publish-mode",
    summary: "`publish` is not possible on this platform",
    explanation: "\
`publish: Internal` works on aws, azure, gcp, ibmcloud and powervs only; elsewhere, your own DNS and load balancers
decide who can connect. `Mixed` works on azure only. It needs `operatorPublishingStrategy`, which is refused with any
other mode and may not make both parts `Internal`.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(platform) = config.platform.kind else {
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
    if let Some(strategy) = &config.operator_publishing {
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

    if !cluster.config.knows("operatorPublishingStrategy") {
        return None;
    }
    let at = &cluster.config.publish.at;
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
}
