use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Finding, prose};
use crate::formats::install_config::unknown::TRUST_BUNDLE;

pub const CHECK: Check = Check {
    id: "mirror-untrusted",
    summary: "Mirrors are set, and there is no trust bundle",
    explanation: "\
A mirror registry usually has a certificate from a private CA. Without that CA in `additionalTrustBundle`, the
bootstrap machine cannot pull the release. The registries of Red Hat and of the big clouds have public certificates,
and are not reported; if yours has one too, ignore the rule.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    if config.trust_bundle.is_some() || !config.knows(TRUST_BUNDLE) {
        return Vec::new();
    }

    let mut private_mirrors = Vec::new();
    for (mirror, _endpoint) in config.mirrors.registries() {
        if !mirror.is_public() && !config.is_unread(&mirror.at) {
            private_mirrors.push(mirror);
        }
    }
    let Some(first) = private_mirrors.first() else {
        return Vec::new();
    };

    let registries = prose::and(private_mirrors.iter().map(|mirror| mirror.registry()));
    let message = format!(
        "there is no trust bundle, so pulls from {registries} fail without a publicly trusted \
         certificate"
    );
    let help = "add the mirror's CA to `additionalTrustBundle`";
    vec![Finding::warning(&first.at, message, help)]
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    fn with_mirror(mirror: &str) -> Given {
        CHECK.on(&format!(
            "imageDigestSources: [{{source: quay.io, mirrors: [{mirror}]}}]"
        ))
    }

    #[test]
    fn reports_only_private_registries() {
        with_mirror("m.corp/a").warns("imageDigestSources[0].mirrors[0]", "m.corp");
        with_mirror("europe-docker.pkg.dev/a").passes();
    }
}
