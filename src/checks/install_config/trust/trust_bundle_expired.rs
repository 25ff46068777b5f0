use std::collections::HashSet;

use crate::checks::{Check, InstallHost, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::prose::quote;
use crate::diagnostic::{Finding, Severity};
use crate::formats::install_config::trust_bundle::Certificate;
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "trust-bundle-expired",
    summary: "A certificate in the trust bundle is out of date",
    explanation: "\
The installer does not look at dates. A CA that has expired, or is not valid yet, verifies nothing, so connections to
the proxy or the mirror that it signed for fail with an x509 error.

It is an error when no certificate is valid and an `https://` proxy or a private mirror depends on the bundle, a note
when the bundle also has a valid certificate of the same subject, and otherwise a warning.",
    run: Run::OnHost(run),
};

fn run(cluster: &Ocp4Cluster, host: &InstallHost) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(bundle) = &config.trust_bundle else {
        return Vec::new();
    };
    let is_valid = |certificate: &Certificate| {
        (certificate.not_before.unix..=certificate.not_after.unix).contains(&host.now)
    };
    let valid: HashSet<_> = bundle
        .certificates()
        .filter(|(_, each)| is_valid(each))
        .map(|(_, each)| &each.subject)
        .collect();
    let needed = config.tls_proxy().is_some()
        || config
            .mirrors
            .registries()
            .iter()
            .any(|(mirror, _)| !mirror.is_public());
    let finding = |(at, certificate): (&Location, &Certificate)| {
        let when = match host.now > certificate.not_after.unix {
            true => format!("expired on {}", certificate.not_after.date),
            false => format!("is not valid until {}", certificate.not_before.date),
        };
        let (severity, help) = match valid.contains(&certificate.subject) {
            true => (
                Severity::Note,
                "remove it; the bundle has a valid one of the same name",
            ),
            false if valid.is_empty() && needed => (
                Severity::Error,
                "replace it with the CA's current certificate",
            ),
            false => (
                Severity::Warning,
                "replace it with the CA's current certificate, or remove it",
            ),
        };
        Finding::new(
            severity,
            at,
            format!(
                "the certificate {} {when}, so nothing is trusted through it",
                quote(&certificate.subject)
            ),
            help,
        )
    };
    bundle
        .certificates()
        .filter(|(_, certificate)| !is_valid(certificate))
        .map(finding)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::{CA, bundle};

    const EXPIRED: &str = include_str!("../../../../testdata/certificates/expired.pem");

    #[test]
    fn severity_follows_what_depends_on_it() {
        let path = "additionalTrustBundle";
        CHECK
            .on(&bundle(EXPIRED))
            .warns(path, "`CN=Example Root CA` expired on 2024-01-01");
        CHECK
            .on(&format!(
                "proxy: {{httpsProxy: 'https://p:3129'}}\n{}",
                bundle(EXPIRED)
            ))
            .errs(path, "expired");
        CHECK
            .on(&bundle(&format!("{EXPIRED}{CA}")))
            .notes(path, "same name");
        CHECK.on(&bundle(CA)).passes();
    }
}
