use crate::checks::{Check, Run};
use crate::cluster::ocp3::AnsibleInstall;
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "hostname-length",
    summary: "A host name is longer than 63 characters",
    explanation: "\
`openshift_public_hostname` and the override of a host's own name may have 63 characters at most. The override is
`openshift_hostname` on 3.9, and `openshift_kubelet_name_override` later.",
    run: Run::Ocp3Inventory(run),
};

const MAX_LENGTH: usize = 63;

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    let mut findings = Vec::new();
    for machine in install.machines_and_stand_ins() {
        for variable in ["openshift_public_hostname", machine.name_override()] {
            let Some(name) = machine.text(variable) else {
                continue;
            };
            let length = name.chars().count();
            if length > MAX_LENGTH {
                let finding = Finding::rejected(
                    &name.at,
                    format!("`{}` has {length} characters", name.at.path),
                    format!("shorten it to {MAX_LENGTH}"),
                );
                // With the name as the subject, one template would give a finding for every host.
                findings.push(finding.about(length));
            }
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    fn with_length(length: usize) -> Given {
        CHECK.on_inventory(&format!("openshift_public_hostname={}", "a".repeat(length)))
    }

    #[test]
    fn allows_63_characters() {
        with_length(63).passes();
        with_length(64).rejects("openshift_public_hostname", "64 characters");
    }
}
