use std::collections::HashSet;

use crate::checks::{Check, Run};
use crate::cluster::ocp3::AnsibleInstall;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::inventory::{PasswordExpansion, Unknown, Value};
use crate::source::{Location, Shown};

pub const CHECK: Check = Check {
    id: "broken-template",
    summary: "A template cannot be expanded",
    explanation: "\
A variable whose template refers to itself stops the playbook with a recursive loop as soon as it is used.
`name=\"{{ name }},more\"` does not extend an earlier value: only the last definition exists. Put the first part in a separate variable.

The same is reported for a template that grows past the limits on expansion, and for a `{{` that is never closed.
A proxy variable that refers to an unset variable is a warning, as `-e` may supply it.",
    run: Run::Inventory(run),
};

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    let inventory = &install.inventory;
    let mut seen = HashSet::new();
    let mut findings = Vec::new();
    for machine in install.distinct_machines() {
        for (name, value) in inventory.variables(machine.host) {
            // Hosts share the definitions of their groups, and each definition is tried once.
            if !value.any(&Value::is_template) || !seen.insert(std::ptr::from_ref(value)) {
                continue;
            }
            // Such a line hands on a value from the dynamic inventory or from `-e`, which wins.
            if inventory.is_dynamic && value.is_reference_to(name) {
                continue;
            }
            if let Err(why) = inventory.expand(machine.host, value, PasswordExpansion::Kept)
                && let Some(finding) = describe(name, &value.at, why)
            {
                findings.push(finding);
            }
        }
    }
    findings
}

/// `None` if Ansible may well expand the template, though shiftcheck cannot.
fn describe(name: &str, at: &Location, why: Unknown) -> Option<Finding> {
    let message = |problem: &str| format!("the template in {} {problem}", quote(&at.path));
    let finding = match why {
        Unknown::Runaway => Finding::error(
            at,
            message("refers to itself, or grows without end"),
            "remove the reference that leads back to this variable",
        )
        .about("runaway"),
        Unknown::Unclosed => Finding::error(
            at,
            message("has a `{{` with no `}}`"),
            "add the `}}`; on a host's line, put the value in quotes",
        )
        .about("unclosed"),
        Unknown::Undefined(needed) if name.ends_with("_proxy") => Finding::warning(
            at,
            message(&format!("needs {}, which is not set", quote(&needed))),
            "set it, unless you pass it with `-e`",
        )
        .about(Shown::new(&needed)),
        _ => return None,
    };
    Some(finding)
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn reports_loops_unclosed_braces_and_unset_references() {
        CHECK
            .on_inventory("a=\"{{ a }},more\"")
            .errs("a", "refers to itself");
        CHECK.on_inventory("a={{ b").errs("a", "no `}}`");
        CHECK
            .on_inventory("openshift_no_proxy={{ b }}")
            .warns("openshift_no_proxy", "`b`");
        CHECK.on_inventory("a=\"{{ b }},more\"\nb=some").passes();
    }
}
