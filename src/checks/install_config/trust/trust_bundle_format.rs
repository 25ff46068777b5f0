use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Finding, Severity};
use crate::formats::install_config::trust_bundle::{Certificate, PemBlock, TrailingText};
use crate::source::{Field, Location};

pub const CHECK: Check = Check {
    id: "trust-bundle-format",
    summary: "`additionalTrustBundle` is not a clean list of certificates",
    explanation: "\
The bundle is one or more PEM certificates in a `|` block. Text before or between them is fine, but the installer
refuses anything after the last one, even a blank line, and any block that is not a certificate.

It misses two faults: a block with broken base64 is silently skipped, and the cluster ignores a certificate under
another label than `CERTIFICATE`, such as `TRUSTED CERTIFICATE`. If it ignores them all, the network operator
degrades.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(bundle) = &cluster.config.trust_bundle else {
        return Vec::new();
    };
    let blocks = up_to_last_whole_block(&bundle.blocks);
    let mut findings = Vec::new();
    if let Some(trailing) = &bundle.trailing {
        findings.push(describe_trailing(&bundle.at, trailing, blocks));
    }

    // The network operator degrades if it is given a bundle and ignores every certificate in it.
    let all_are_ignored = bundle
        .certificates()
        .all(|(_, certificate)| !certificate.is_plain_certificate);
    let ignored_severity = if all_are_ignored && cluster.config.trusts_bundle_in_pods() {
        Severity::Error
    } else {
        Severity::Warning
    };
    for block in blocks {
        if let Some(finding) = check_block(block, ignored_severity) {
            findings.push(finding);
        }
    }
    findings
}

/// Leaves out the broken blocks at the end, which the installer takes for trailing text.
fn up_to_last_whole_block(mut blocks: &[Field<PemBlock>]) -> &[Field<PemBlock>] {
    while let Some((last, earlier)) = blocks.split_last()
        && matches!(last.value, PemBlock::Broken)
    {
        blocks = earlier;
    }
    blocks
}

fn describe_trailing(
    at: &Location,
    trailing: &TrailingText,
    blocks_before: &[Field<PemBlock>],
) -> Finding {
    match trailing {
        TrailingText::BlankLines => {
            let message = "the trust bundle ends in a blank line";
            let help = "write `|`, not `|+`, after the key";
            Finding::rejected(at, message, help).about("trailing-blank-line")
        }
        TrailingText::MisplacedBegin => {
            let message =
                "a `-----BEGIN` in the trust bundle is not alone at the start of its line";
            let help = "write `|` after the key, and indent every line equally";
            Finding::rejected(at, message, help).about("misplaced-begin")
        }
        TrailingText::Text if blocks_before.is_empty() => {
            let message = "the trust bundle holds no complete PEM certificate";
            let help = "paste the certificate itself, from BEGIN to END; a path or a base64-encoded \
                        file does not work";
            Finding::rejected(at, message, help).about("no-certificate")
        }
        TrailingText::Text => {
            let message = "the trust bundle has text or a broken block after its last certificate";
            let help = "end it with an `-----END CERTIFICATE-----` line";
            Finding::rejected(at, message, help).about("trailing-text")
        }
    }
}

/// `ignored_severity` is for a certificate that the cluster ignores.
fn check_block(block: &Field<PemBlock>, ignored_severity: Severity) -> Option<Finding> {
    let at = &block.at;
    match &block.value {
        PemBlock::Certificate(certificate) => check_certificate(at, certificate, ignored_severity),
        PemBlock::PrivateKey => {
            let message = "the trust bundle holds a private key";
            let help = "remove it, and replace the key if this file was shared";
            Some(Finding::rejected(at, message, help).about("private-key"))
        }
        PemBlock::NotCertificate => {
            let message = "this block of the trust bundle is not an X.509 certificate";
            let help = "remove it, or paste the whole certificate again";
            Some(Finding::rejected(at, message, help).about("not-a-certificate"))
        }
        PemBlock::Broken => {
            let message = "this block is damaged, so it is silently skipped and never trusted";
            let help = "paste the whole certificate again";
            Some(Finding::warning(at, message, help).about("damaged-block"))
        }
    }
}

fn check_certificate(
    at: &Location,
    certificate: &Certificate,
    ignored_severity: Severity,
) -> Option<Finding> {
    if !certificate.is_plain_certificate {
        let message =
            "the cluster ignores this certificate, as it is not a plain `CERTIFICATE` block";
        let help = "convert it with `openssl x509 -in FILE`";
        return Some(Finding::new(ignored_severity, at, message, help).about("wrong-label"));
    }
    if certificate.negative_serial {
        let message =
            "this certificate has a negative serial number, which recent Go programs refuse";
        let help = "have it issued again";
        return Some(Finding::warning(at, message, help).about("negative-serial"));
    }
    None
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
    fn two_faults_in_one_bundle_have_different_subjects() {
        let damaged = CA.replace("MII", "M!I");
        let findings = CHECK.on(&bundle(&format!("{damaged}{CA}# end"))).findings();
        let subjects: Vec<_> = findings.iter().map(|finding| &finding.subject).collect();
        assert_eq!(subjects, ["trailing-text", "damaged-block"]);
    }

    #[test]
    fn finds_blocks_that_are_silently_lost() {
        let damaged = CHECK.on(&bundle(&format!("{CA}{}{CA}", CA.replace("MII", "M!I"))));
        damaged.warns(PATH, "damaged");
        let (line, _column) = damaged.findings()[0].at.position();
        assert_eq!(line, 2 + CA.lines().count());
        let mislabelled = bundle(&CA.replace("CERTIFICATE", "X509 CERTIFICATE"));
        CHECK.on(&mislabelled).warns(PATH, "ignores");
        CHECK
            .on(&format!("{PROXY}{mislabelled}"))
            .errs(PATH, "ignores");
    }
}
