use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};

pub const CHECK: Check = Check {
    id: "unrendered-placeholder",
    summary: "A template variable was never filled in",
    explanation: "\
A value still holds `${NAME}`, `{{ name }}` or `<name>`. The installer expands none of these, and takes the text as
it stands. All of a file's placeholders make one finding, and checks that need their values are skipped.

Render the template, and check the result: `envsubst < install-config.tmpl | shiftcheck check -`. Or pass `--templates`, which
lists each such value as not checked.",
    run: Run::Reading(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let placeholders = &cluster.config.placeholders;
    let Some(first) = placeholders.first() else {
        return Vec::new();
    };
    let paths = prose::and(
        placeholders
            .iter()
            .map(|placeholder| quote(&placeholder.path)),
    );
    let message = format!(
        "this is an unrendered template: the installer would take the placeholder in {paths} literally"
    );
    let finding = Finding::error(
        first,
        message,
        "fill in the values, and check the rendered file; or pass --templates to check the rest",
    );
    // The platforms' own fields are mostly names, which are not looked up until the cloud is asked.
    let installer_rejects = placeholders
        .iter()
        .any(|placeholder| !placeholder.path.contains("platform."));
    vec![Finding {
        installer_rejects,
        ..finding
    }]
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::given;

    #[test]
    fn is_one_finding_with_no_cascade() {
        let yaml = "pullSecret: ${PULL_SECRET}\nmetadata: {name: <cluster_name>}\nbaseDomain: {{ domain }}\ncontrolPlane: {replicas: '${N}'}\nnetworking: {machineNetwork: [{cidr: '${CIDR}'}]}";
        given(yaml).rejects("pullSecret", "`pullSecret`, `metadata.name`, `baseDomain`");
    }

    #[test]
    fn leaves_braces_in_a_password_alone() {
        CHECK
            .on("platform: {vsphere: {password: 'a${b}c'}}")
            .passes();
    }
}
