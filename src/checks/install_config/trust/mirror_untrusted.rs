use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Finding, prose};

pub const CHECK: Check = Check {
    id: "mirror-untrusted",
    summary: "Mirrors are set, and there is no trust bundle",
    explanation: "\
A mirror registry usually has a certificate from a private CA. Without that CA in `additionalTrustBundle`, the
bootstrap machine cannot pull the release. The registries of Red Hat and of the big clouds have public certificates,
and are not reported; if yours has one too, ignore the rule.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let private: Vec<_> = cluster
        .config
        .mirrors
        .registries()
        .into_iter()
        .map(|(mirror, _)| mirror)
        .filter(|mirror| !mirror.is_public())
        .collect();
    let Some(first) = private
        .first()
        .filter(|_| cluster.config.trust_bundle.is_none())
    else {
        return Vec::new();
    };
    let message = format!(
        "there is no trust bundle, so pulls from {} fail without a publicly trusted certificate",
        prose::and(private.iter().map(|mirror| mirror.registry()))
    );
    vec![Finding::warning(
        &first.at,
        message,
        "add the mirror's CA to `additionalTrustBundle`",
    )]
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    #[test]
    fn spares_public_registries() {
        let with = |mirror| {
            CHECK.on(&format!(
                "imageDigestSources: [{{source: quay.io, mirrors: [{mirror}]}}]"
            ))
        };
        with("m.corp/a").warns("imageDigestSources[0].mirrors[0]", "m.corp");
        with("europe-docker.pkg.dev/a").passes();
    }
}
