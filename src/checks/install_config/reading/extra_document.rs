use super::decoded_files::decoded_files;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "extra-document",
    summary: "Text after a second `---` is never read",
    explanation: "\
The installer reads the first YAML document of install-config.yaml and agent-config.yaml, and silently ignores the rest.
Whatever follows a second `---`, such as an appended `proxy` block, has no effect. Remove the separator.",
    run: Run::Reading(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in decoded_files(cluster) {
        let Some(at) = file.extra_document else {
            continue;
        };
        findings.push(Finding::warning(
            at,
            "a second YAML document starts here, and the installer reads only the first",
            "remove the `---` above, or move this to another file",
        ));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn finds_a_second_document_even_if_broken() {
        CHECK
            .on("fips: false\n---\nproxy: {}")
            .warns("", "only the first");
        CHECK
            .on("fips: false\n---\nproxy: [")
            .warns("", "only the first");
        CHECK.on("---\nfips: false").passes();
    }
}
