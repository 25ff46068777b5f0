use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::source::DecodeIssue;

pub const CHECK: Check = Check {
    id: "coerced-scalar",
    summary: "An unquoted value is read as something else",
    explanation: "\
YAML 1.1 reads `010` as the number 8, `no` as false and `4.10` as 4.1. In a string field the installer then uses the
converted value, so `name: 010` makes a cluster named `8`. Put the value in quotes.",
    run: Run::Reading(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let mut findings = Vec::new();
    for issue in &cluster.config.decode_issues {
        let DecodeIssue::Coerced { at, written, read } = issue else {
            continue;
        };
        // Quotes would not make `hyperthreading: on` valid, and `invalid-value` reports it.
        if at.key() == "hyperthreading" {
            continue;
        }
        findings.push(Finding::warning(
            at,
            format!("unquoted, {} is read as {}", quote(written), quote(read)),
            format!("write \"{written}\""),
        ));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn warns_only_when_the_text_changes() {
        CHECK
            .on("metadata: {name: 010}")
            .warns("metadata.name", "read as `8`");
        CHECK
            .on("metadata: {name: no}")
            .warns("metadata.name", "read as `false`");
        CHECK.on("metadata: {name: 123}").passes();
    }
}
