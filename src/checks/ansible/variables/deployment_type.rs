use crate::checks::field_rules::one_of;
use crate::checks::{Check, Run};
use crate::cluster::ocp3::Machine;
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "deployment-type",
    summary: "`openshift_deployment_type` is missing or wrong",
    explanation: "\
Every host needs `openshift_deployment_type`, set to `origin` for OKD or to `openshift-enterprise`. The older
`deployment_type` is used when it is not set. If you pass it with `-e`, ignore this rule.",
    run: Run::Ocp3Host(run),
};

const NAME: &str = "openshift_deployment_type";
const HELP: &str = "write `openshift_deployment_type=openshift-enterprise`, or `origin` for OKD";
/// Only releases before 3.9 have these.
const OLDER_TYPES: [&str; 3] = ["enterprise", "atomic-enterprise", "online"];

fn run(machine: Machine) -> Vec<Finding> {
    if machine.lacks_deployment_type() {
        let finding = Finding::rejected(&machine.at(NAME), format!("`{NAME}` is not set"), HELP);
        return vec![finding.about("not-set")];
    }
    let Some(value) = machine.deployment_type() else {
        return Vec::new();
    };
    if value.is_empty() {
        let finding = Finding::rejected(&value.at, format!("`{NAME}` is empty"), HELP);
        return vec![finding.about("empty")];
    }
    if machine.install.has_older_release() && OLDER_TYPES.contains(&value.as_str()) {
        return Vec::new();
    }
    match one_of(&value, &["origin", "openshift-enterprise"]) {
        Some(finding) => vec![finding.about(&value)],
        None => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn requires_origin_or_openshift_enterprise() {
        CHECK.on_inventory("").passes();
        CHECK
            .on_inventory("openshift_deployment_type=enterprise")
            .rejects("openshift_deployment_type", "`openshift-enterprise`");
        CHECK
            .on_whole_inventory("[masters]\nm1")
            .rejects("openshift_deployment_type", "not set");
        CHECK
            .on_whole_inventory("[masters]\nm1 deployment_type=origin")
            .passes();
    }
}
