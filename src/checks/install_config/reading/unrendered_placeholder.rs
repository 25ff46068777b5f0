use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};

pub const CHECK: Check = Check {
    id: "unrendered-placeholder",
    summary: "A template variable was never filled in",
    explanation: "\
A value still holds `${NAME}`, `{{ name }}` or `<name>`. The installer expands none of these, and uses the text
literally. All of a file's placeholders make one finding, and checks that need their values are skipped.

Render the template, and check the result: `envsubst < install-config.tmpl | shiftcheck check -`. Or pass `--templates`, which
lists each such value as not checked.",
    run: Run::Reading(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let placeholders = &cluster.config.placeholders;
    let Some(first) = placeholders.first() else {
        return Vec::new();
    };
    let paths = prose::and(placeholders.iter().map(|at| quote(&at.path)));
    let message = format!(
        "this is an unrendered template: the installer would take the placeholder in {paths} \
         literally"
    );
    let help =
        "fill in the values, and check the rendered file; or pass --templates to check the rest";

    // A platform's fields are mostly names, which the installer accepts until it asks the cloud.
    let only_in_platform_fields = placeholders.iter().all(|at| at.path.contains("platform."));
    if only_in_platform_fields {
        vec![Finding::error(first, message, help)]
    } else {
        vec![Finding::rejected(first, message, help)]
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::given;

    #[test]
    fn all_placeholders_make_one_finding_and_cause_no_others() {
        let yaml = "pullSecret: ${PULL_SECRET}\n\
                    metadata: {name: <cluster_name>}\n\
                    baseDomain: {{ domain }}\n\
                    controlPlane: {replicas: '${N}'}\n\
                    networking: {machineNetwork: [{cidr: '${CIDR}'}]}";
        given(yaml).rejects("pullSecret", "`pullSecret`, `metadata.name`, `baseDomain`");
    }

    #[test]
    fn leaves_braces_in_a_password_alone() {
        CHECK
            .on("platform: {vsphere: {password: 'a${b}c'}}")
            .passes();
    }
}
