use std::iter;

use crate::checks::field_rules::one_of;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::install_config::Repository;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "mirror-reference",
    summary: "A mirror or its source is not a repository",
    explanation:
        "\
Each `source` and mirror is `host[:port]`, with or without a lower-case path. Schemes, tags, digests, wildcards and
short names such as `ocp/release` are refused. `imageDigestSources` and `imageContentSources` cannot both be used.

Installers after 4.19 know `sourcePolicy`, which is `NeverContactSource` or `AllowContactingSource` and needs a mirror.",
    run: Run::InstallConfig(run),
};

const SOURCE_POLICIES: [&str; 2] = ["NeverContactSource", "AllowContactingSource"];

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let mirrors = &cluster.config.mirrors;
    let mut findings = Vec::new();
    if !mirrors.digest_sources.is_empty() && !mirrors.content_sources.is_empty() {
        let finding = Finding::rejected(
            &mirrors.content_sources.at,
            "`imageContentSources` cannot be used beside `imageDigestSources`",
            "move its entries into `imageDigestSources`",
        );
        let finding = finding.related(&mirrors.digest_sources.at, "set here");
        findings.push(finding.whatever_the_values());
    }
    for entry in mirrors.sources() {
        let repositories = iter::once(&entry.source).chain(&entry.mirrors);
        findings.extend(repositories.filter_map(check_repository));
        if let Some(finding) = check_policy(&entry.policy, &entry.mirrors, cluster.release()) {
            findings.push(finding);
        }
    }
    findings
}

fn check_repository(repository: &Field<Repository>) -> Option<Finding> {
    let fault = repository.fault()?;
    Some(Finding::rejected(
        &repository.at,
        format!("the repository {} {fault}", quote(&repository.0)),
        "write `host[:port]/path`, such as `mirror.example.com:5000/ocp/release`",
    ))
}

fn check_policy(
    policy: &Field<String>,
    mirrors: &[Field<Repository>],
    release: Release,
) -> Option<Finding> {
    if policy.is_empty() {
        return None;
    }
    if release <= Release::BASELINE {
        let message = format!("{release} does not know `sourcePolicy`, and drops it");
        return Some(Finding::warning(&policy.at, message, "remove the field"));
    }
    if mirrors.is_empty() {
        return Some(Finding::warning(
            &policy.at,
            "newer installers refuse a `sourcePolicy` with no mirror",
            "add a mirror, or remove the policy",
        ));
    }
    one_of(policy, &SOURCE_POLICIES).map(Finding::unconfirmed)
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    fn with_mirror(mirror: &str) -> Given {
        CHECK.on(&format!(
            "imageDigestSources: [{{source: quay.io, mirrors: ['{mirror}']}}]"
        ))
    }

    #[test]
    fn takes_repositories_and_bare_hosts() {
        for good in [
            "m.corp",
            "mirror:5000",
            "10.0.0.1:5000/a/b__c.d--e",
            "localhost/a",
            "M.Corp/a",
        ] {
            with_mirror(good).passes();
        }
        for (bad, gist) in [
            ("ocp/release", "short name"),
            ("m.corp/A", "lower-case"),
            ("m.corp/a/", "path"),
            ("*.corp", "wildcard"),
            ("m.corp/a@sha256:ab", "digest"),
        ] {
            with_mirror(bad).rejects("imageDigestSources[0].mirrors[0]", gist);
        }
    }
}
