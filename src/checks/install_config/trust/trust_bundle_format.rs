use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Finding, Severity};
use crate::formats::install_config::trust_bundle::{Block, Trailing};

pub const CHECK: Check = Check {
    id: "trust-bundle-format",
    summary: "`additionalTrustBundle` is not a clean list of certificates",
    explanation: "\
The bundle is one or more PEM certificates in a `|` block. Text before or between them is fine, but the installer
refuses anything after the last one, even a blank line, and any block that is not a certificate.

Two faults pass it: a block with broken base64 is skipped without a word, and the cluster ignores a certificate under
another label than `CERTIFICATE`, such as `TRUSTED CERTIFICATE`. If it ignores them all, the network operator
degrades.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(bundle) = &cluster.config.trust_bundle else {
        return Vec::new();
    };
    let refused = |message, help| Finding::rejected(&bundle.at, message, help);
    let last_whole = bundle
        .blocks
        .iter()
        .rposition(|block| !matches!(block.value, Block::Broken));
    let mut findings = Vec::from_iter(bundle.trailing.as_ref().map(|trailing| match trailing {
        Trailing::BlankLines => refused(
            "the trust bundle ends in a blank line",
            "write `|`, not `|+`, after the key",
        ),
        Trailing::MisplacedBegin => refused(
            "a `-----BEGIN` in the trust bundle is not alone at the start of its line",
            "write `|` after the key, and indent every line alike",
        ),
        Trailing::Text if last_whole.is_none() => refused(
            "the trust bundle holds no whole PEM certificate",
            "paste the certificate itself, from BEGIN to END; a path or base64 of it will not do",
        ),
        Trailing::Text => refused(
            "the trust bundle has text or a broken block after its last certificate",
            "end it with an `-----END CERTIFICATE-----` line",
        ),
    }));

    let none_usable = cluster.config.trusts_bundle_in_pods()
        && bundle
            .certificates()
            .all(|(_, certificate)| !certificate.well_labelled);
    for block in bundle
        .blocks
        .iter()
        .take(last_whole.map_or(0, |last| last + 1))
    {
        findings.push(match &block.value {
            Block::PrivateKey => Finding::rejected(
                &block.at,
                "the trust bundle holds a private key",
                "remove it, and replace the key if this file was shared",
            ),
            Block::NotCertificate => Finding::rejected(
                &block.at,
                "this block of the trust bundle is not an X.509 certificate",
                "remove it, or paste it again whole",
            ),
            Block::Broken => Finding::warning(
                &block.at,
                "this block is damaged, so it is skipped without a word and never trusted",
                "paste it again whole",
            ),
            Block::Certificate(certificate) if !certificate.well_labelled => {
                let severity = if none_usable { Severity::Error } else { Severity::Warning };
                Finding::new(
                    severity,
                    &block.at,
                    "the cluster ignores this certificate, as it is not a plain `CERTIFICATE` block",
                    "convert it with `openssl x509 -in FILE`",
                )
            }
            Block::Certificate(certificate) if certificate.negative_serial => Finding::warning(
                &block.at,
                "this certificate has a negative serial number, which recent Go programs refuse",
                "have it issued again",
            ),
            Block::Certificate(_) => continue,
        });
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::{CA, PROXY, bundle};

    const PATH: &str = "additionalTrustBundle";

    #[test]
    fn nothing_may_follow_the_last_block() {
        CHECK.on(&bundle(&format!("# ours\n{CA}\n{CA}"))).passes();
        CHECK
            .on(&bundle(&format!("{CA}\n")))
            .rejects(PATH, "blank line");
        CHECK
            .on(&bundle(&format!("{CA}# end")))
            .rejects(PATH, "after its last");
        CHECK
            .on(&bundle(&CA.replace('\n', " ")))
            .rejects(PATH, "start of its line");
        CHECK
            .on(&bundle(&format!(
                "-----BEGIN PRIVATE KEY-----\naGk=\n-----END PRIVATE KEY-----\n{CA}"
            )))
            .rejects(PATH, "private key");
    }

    #[test]
    fn finds_blocks_that_are_silently_lost() {
        let damaged = CHECK.on(&bundle(&format!("{CA}{}{CA}", CA.replace("MII", "M!I"))));
        damaged.warns(PATH, "damaged");
        assert_eq!(
            damaged.findings()[0].at.position().0,
            2 + CA.lines().count()
        );
        let mislabelled = bundle(&CA.replace("CERTIFICATE", "X509 CERTIFICATE"));
        CHECK.on(&mislabelled).warns(PATH, "ignores");
        CHECK
            .on(&format!("{PROXY}{mislabelled}"))
            .errs(PATH, "ignores");
    }
}
