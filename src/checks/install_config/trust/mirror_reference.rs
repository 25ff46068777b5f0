use crate::checks::{Check, Run, one_of};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;

pub const CHECK: Check = Check {
    id: "mirror-reference",
    summary: "A mirror or its source is not a repository",
    explanation:
        "\
Each `source` and mirror is `host[:port]`, with or without a lower-case path. Schemes, tags, digests, wildcards and
short names such as `ocp/release` are refused. `imageDigestSources` and `imageContentSources` cannot both be used.

Installers after 4.19 know `sourcePolicy`, which is `NeverContactSource` or `AllowContactingSource` and needs a mirror.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let (mirrors, mut findings) = (&cluster.config.mirrors, Vec::new());
    if !mirrors.digest_sources.is_empty() && !mirrors.content_sources.is_empty() {
        let finding = Finding::rejected(
            &mirrors.content_sources.at,
            "`imageContentSources` cannot be used beside `imageDigestSources`",
            "move its entries into `imageDigestSources`",
        );
        findings.push(finding.related(&mirrors.digest_sources.at, "set here"));
    }
    for source in mirrors.sources() {
        for repository in std::iter::once(&source.source).chain(&source.mirrors) {
            let help = "write `host[:port]/path`, such as `mirror.example.com:5000/ocp/release`";
            findings.extend(repository.fault().map(|fault| {
                Finding::rejected(
                    &repository.at,
                    format!("the repository {} {fault}", quote(&repository.0)),
                    help,
                )
            }));
        }
        let Some(policy) = source.policy.given() else {
            continue;
        };
        if cluster.release() <= Release::BASELINE {
            findings.push(Finding::warning(
                &policy.at,
                format!(
                    "{} does not know `sourcePolicy`, and drops it",
                    cluster.release()
                ),
                "remove it",
            ));
        } else if source.mirrors.is_empty() {
            findings.push(Finding::warning(
                &policy.at,
                "newer installers refuse a `sourcePolicy` with no mirror",
                "add a mirror, or remove the policy",
            ));
        } else {
            findings.extend(
                one_of(policy, &["NeverContactSource", "AllowContactingSource"])
                    .map(Finding::unconfirmed),
            );
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    #[test]
    fn takes_repositories_and_bare_hosts() {
        let with = |mirror| {
            CHECK.on(&format!(
                "imageDigestSources: [{{source: quay.io, mirrors: ['{mirror}']}}]"
            ))
        };
        for good in [
            "m.corp",
            "mirror:5000",
            "10.0.0.1:5000/a/b__c.d--e",
            "localhost/a",
            "M.Corp/a",
        ] {
            with(good).passes();
        }
        for (bad, gist) in [
            ("ocp/release", "short name"),
            ("m.corp/A", "lower-case"),
            ("m.corp/a/", "path"),
            ("*.corp", "wildcard"),
            ("m.corp/a@sha256:ab", "digest"),
        ] {
            with(bad).rejects("imageDigestSources[0].mirrors[0]", gist);
        }
    }
}
