use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::PlatformKind;

pub const CHECK: Check = Check {
    id: "publish-mode",
    summary: "`publish` is not possible on this platform",
    explanation: "\
`publish: Internal` works on aws, azure, gcp, ibmcloud and powervs only; elsewhere, privacy is a matter of your own
DNS and balancers. `Mixed` works on azure only. It needs `operatorPublishingStrategy`, which is refused with any
other mode and may not make both parts `Internal`.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(platform) = config.platform.kind else {
        return Vec::new();
    };
    let publish = &config.publish;
    let unsupported = |help| {
        Finding::rejected(
            &publish.at,
            format!("`publish: {publish}` is not supported on platform {platform}"),
            help,
        )
    };
    let finding = match (publish.as_str(), &config.operator_publishing) {
        ("Internal", _) if !platform.is_public_cloud() => {
            unsupported("remove it; here your own DNS and balancers decide who can connect")
        }
        ("Mixed", _) if platform != PlatformKind::Azure => {
            unsupported("remove it, or on a public cloud write `Internal`")
        }
        ("Mixed", None) => Finding::rejected(
            &publish.at,
            "`publish: Mixed` does not say which part is internal",
            "add `operatorPublishingStrategy: {apiserver: Internal, ingress: External}`",
        ),
        ("Mixed", Some(strategy)) if strategy.iter().all(|part| part.is("Internal")) => {
            Finding::rejected(
                &publish.at,
                "`publish: Mixed` has both parts internal",
                "write `publish: Internal`, and remove `operatorPublishingStrategy`",
            )
        }
        (mode, Some(strategy)) if mode != "Mixed" => Finding::rejected(
            &strategy.at,
            "`operatorPublishingStrategy` needs `publish: Mixed`",
            "remove it, or on azure write `publish: Mixed`",
        ),
        _ => return Vec::new(),
    };
    vec![finding]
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
