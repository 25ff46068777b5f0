use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::install_config::trust_bundle::Certificate;
use crate::source::Shown;

pub const CHECK: Check = Check {
    id: "trust-bundle-without-ca",
    summary: "The trust bundle holds a server's certificate, not its CA",
    explanation: "\
A certificate that is not a CA, or is older than X.509 version 3, can sign no other certificate. Early releases discarded
these; later ones keep them with a warning, and trust ends as soon as the server's certificate is renewed. Supply the
issuing CA. It is a warning when the bundle has no CA at all, and otherwise a note.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(bundle) = &cluster.config.trust_bundle else {
        return Vec::new();
    };
    let has_ca = bundle
        .certificates()
        .any(|(_, certificate)| certificate.is_ca);
    let help = "supply the certificate of the issuing CA";

    let mut findings = Vec::new();
    for (at, certificate) in bundle.certificates() {
        if certificate.is_ca {
            continue;
        }
        let problem = describe_non_ca(certificate);
        let finding = if has_ca {
            Finding::note(at, problem, help)
        } else {
            Finding::warning(at, format!("the trust bundle holds no CA: {problem}"), help)
        };
        findings.push(finding.about(name_with_version(certificate)));
    }
    findings
}

fn describe_non_ca(certificate: &Certificate) -> String {
    let reason = if certificate.is_v3 {
        "is not a CA"
    } else {
        "is a version 1 certificate"
    };
    format!(
        "{} {reason}, so it cannot sign other certificates, and early releases discard it",
        quote(&certificate.subject)
    )
}

/// Two certificates of one name get different messages if their X.509 versions differ.
fn name_with_version(certificate: &Certificate) -> String {
    let version = if certificate.is_v3 { "v3" } else { "v1" };
    format!("{} {version}", Shown::new(&certificate.subject))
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
