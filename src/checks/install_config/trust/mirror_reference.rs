use std::iter;

use crate::checks::field_rules::one_of;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::install_config::{ImageSource, InstallConfig, Repository};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "mirror-reference",
    summary: "A mirror or its source is not a repository",
    explanation: "\
Each `source` and mirror is `host[:port]`, with or without a lower-case path, in at most 255
characters. Schemes, tags, digests, wildcards and short names such as `ocp/release` are refused. On
Docker Hub, write the full name: `docker.io/library/busybox`, and never `index.docker.io`.
`imageDigestSources` and `imageContentSources` cannot both be used.

`sourcePolicy` (from 4.21) is `NeverContactSource` or `AllowContactingSource`, and needs a mirror.",
    run: Run::InstallConfig(run),
};

const SOURCE_POLICIES: [&str; 2] = [ImageSource::NEVER_CONTACT_SOURCE, "AllowContactingSource"];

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
        if let Some(finding) = check_policy(&cluster.config, entry) {
            findings.push(finding);
        }
    }
    findings
}

fn check_repository(repository: &Field<Repository>) -> Option<Finding> {
    let fault = repository.fault()?;
    let message = format!("the repository {} {fault}", quote(&repository.0));
    let help = "write `host[:port]/path`, such as `mirror.example.com:5000/ocp/release`";
    if repository.slips_past_installer() {
        return Some(Finding::error(&repository.at, message, help));
    }
    Some(Finding::rejected(&repository.at, message, help))
}

fn check_policy(config: &InstallConfig, entry: &ImageSource) -> Option<Finding> {
    // In `imageContentSources`, the policy is an unknown key.
    if !entry.at.is_under(&config.mirrors.digest_sources.at.path) {
        return None;
    }
    let policy = entry.policy.if_set()?;
    if entry.mirrors.is_empty() && config.knows(&format!("{}.mirrors", entry.at.path)) {
        return Some(Finding::rejected(
            &policy.at,
            "`sourcePolicy` needs at least one mirror",
            "add a mirror, or remove the policy",
        ));
    }
    one_of(policy, &SOURCE_POLICIES)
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
            "docker.io",
            "docker.io/library/a",
        ] {
            with_mirror(good).passes();
        }
        for (bad, gist) in [
            ("ocp/release", "short name"),
            ("m.corp/A", "lower-case"),
            ("m.corp/a/", "path"),
            ("*.corp", "wildcard"),
            ("m.corp/a@sha256:ab", "digest"),
            ("M.Corp", "upper-case"),
            ("docker.io/a", "`library/`"),
            ("index.docker.io/a/b", "written `docker.io`"),
            (&"a".repeat(64), "hexadecimal"),
            (&format!("m.corp/{}", "a".repeat(249)), "255"),
        ] {
            with_mirror(bad).rejects("imageDigestSources[0].mirrors[0]", gist);
        }
    }

    #[test]
    fn some_faults_pass_the_installer() {
        let path = "imageDigestSources[0].mirrors[0]";
        with_mirror("m.corp:latest").errs(path, "tag");
        with_mirror("m_1.corp/a").errs(path, "host name");
        with_mirror("m_1.corp:5000/a").rejects(path, "host name");
    }

    #[test]
    fn a_source_policy_is_judged_from_4_21() {
        let path = "imageDigestSources[0].sourcePolicy";
        let with_entry = |keys| {
            CHECK.on(&format!(
                "imageDigestSources: [{{source: quay.io, {keys}}}]"
            ))
        };
        let misspelt = "mirrors: [m.corp], sourcePolicy: Never";
        with_entry(misspelt).at("4.20").passes();
        with_entry(misspelt)
            .at("4.21")
            .rejects(path, "`NeverContactSource`");
        with_entry("sourcePolicy: NeverContactSource")
            .at("4.21")
            .rejects(path, "one mirror");
        with_entry("mirrors: [m.corp], sourcePolicy: NeverContactSource")
            .at("4.21")
            .passes();
    }
}
