use crate::checks::{Check, Run, one_of};
use crate::cluster::ocp3::Machine;
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "deployment-type",
    summary: "`openshift_deployment_type` is missing or wrong",
    explanation: "\
Every host needs `openshift_deployment_type`, set to `origin` for OKD or to `openshift-enterprise`. The older
`deployment_type` stands in when it is not set. If you pass it with `-e`, ignore this rule.",
    run: Run::Machine(run),
};

const NAME: &str = "openshift_deployment_type";
const HELP: &str = "write `openshift_deployment_type=openshift-enterprise`, or `origin` for OKD";

fn run(machine: Machine) -> Vec<Finding> {
    Vec::from_iter(match machine.deployment_type() {
        Some(kind) if kind.is_empty() => {
            Some(Finding::rejected(&kind.at, format!("`{NAME}` is empty"), HELP).about("empty"))
        }
        Some(kind) => {
            one_of(&kind, &["origin", "openshift-enterprise"]).map(|finding| finding.about(&kind))
        }
        None => (machine.lacks(NAME) && machine.lacks("deployment_type")).then(|| {
            Finding::rejected(&machine.at(NAME), format!("`{NAME}` is not set"), HELP)
                .about("not-set")
        }),
    })
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn takes_two_values() {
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
