use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::prose::quote;
use crate::diagnostic::{Finding, Severity};
use crate::formats::install_config::trust_bundle::Certificate;
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "trust-bundle-without-ca",
    summary: "The trust bundle holds a server's certificate, not its CA",
    explanation: "\
A certificate that is not a CA, or is older than X.509 version 3, can vouch for no other. Early releases discarded
these; later ones keep them with a warning, and trust ends as soon as the server's certificate is renewed. Supply the
issuing CA. It is a warning when the bundle has no CA at all, and otherwise a note.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(bundle) = &cluster.config.trust_bundle else {
        return Vec::new();
    };
    let (severity, alone) = match bundle
        .certificates()
        .any(|(_, certificate)| certificate.is_ca)
    {
        true => (Severity::Note, ""),
        false => (Severity::Warning, "the trust bundle holds no CA: "),
    };
    let finding = |(at, certificate): (&Location, &Certificate)| {
        let kind = if certificate.is_v3 {
            "is not a CA"
        } else {
            "is a version 1 certificate"
        };
        let message = format!(
            "{alone}{} {kind}, so it vouches for no other, and early releases discard it",
            quote(&certificate.subject)
        );
        Finding::new(
            severity,
            at,
            message,
            "supply the certificate of the issuing CA",
        )
    };
    bundle
        .certificates()
        .filter(|(_, certificate)| !certificate.is_ca)
        .map(finding)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::{CA, LEAF, bundle};

    #[test]
    fn a_lone_leaf_is_a_warning() {
        CHECK
            .on(&bundle(LEAF))
            .warns("additionalTrustBundle", "holds no CA");
        CHECK
            .on(&bundle(&format!("{LEAF}{CA}")))
            .notes("additionalTrustBundle", "not a CA");
    }
}
