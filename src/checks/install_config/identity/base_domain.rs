use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::prose::quote;
use crate::diagnostic::{Finding, Severity};
use crate::net::dns_name_fault;

pub const CHECK: Check = Check {
    id: "base-domain",
    summary: "`baseDomain` is not a usable DNS name",
    explanation: "\
`baseDomain` must be a lower-case DNS name, with at most a trailing dot, and `<name>.<baseDomain>` must fit in 253
characters.

A last label with digits, as in `example.lab1`, passes the installer, but on 4.10 it has been reported to leave the
authentication operator degraded. That is a warning up to 4.10, and a note later or when no release is named.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let domain = &cluster.config.base_domain;
    let bare = domain.strip_suffix('.').unwrap_or(domain);
    let help = "write a lower-case DNS name, such as `example.com`";
    let finding = if domain.is_empty() {
        Finding::rejected(&domain.at, "`baseDomain` is missing", help)
    } else if let Some(fault) = dns_name_fault(bare) {
        Finding::rejected(
            &domain.at,
            format!("the base domain {} {fault}", quote(domain)),
            help,
        )
    } else if cluster.config.cluster_domain().len() > 253 {
        Finding::rejected(
            &domain.at,
            "the cluster's name and base domain are together longer than 253 characters",
            "shorten one of them",
        )
    } else if bare
        .rsplit('.')
        .next()
        .is_some_and(|last| last.contains(|c: char| c.is_ascii_digit()))
    {
        let affected = cluster
            .target
            .named()
            .is_some_and(|release| release <= Release(4, 10));
        let message = "the last label of `baseDomain` has digits; on 4.10 this has been reported to leave authentication degraded";
        Finding::new(
            if affected {
                Severity::Warning
            } else {
                Severity::Note
            },
            &domain.at,
            message,
            "end the domain in a label of letters only",
        )
    } else {
        return Vec::new();
    };
    vec![finding]
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    #[test]
    fn needs_a_dns_name() {
        CHECK
            .on("baseDomain: Example.com")
            .rejects("baseDomain", "upper-case");
        CHECK
            .on("baseDomain: example.com..")
            .rejects("baseDomain", "stray dot");
        CHECK.on("baseDomain: lab1.example.").passes();
    }

    #[test]
    fn digits_at_the_end_matter_on_4_10() {
        CHECK
            .on("baseDomain: example.lab1")
            .at("4.10")
            .warns("baseDomain", "digits");
        CHECK
            .on("baseDomain: example.lab1")
            .notes("baseDomain", "digits");
    }
}
