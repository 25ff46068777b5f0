use std::collections::HashSet;

use crate::checks::{Check, Run};
use crate::cluster::ocp3::AnsibleInstall;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::inventory::{Secrets, Unknown, Value};

pub const CHECK: Check = Check {
    id: "broken-template",
    summary: "A template cannot be expanded",
    explanation: "\
A variable whose template leads back to itself stops the playbook with a recursive loop as soon as it is used.
`name=\"{{ name }},more\"` does not extend an earlier value: only the last definition exists. Give the first part a name of its own.

The same is reported for a template that grows past the limits on expansion, and for a `{{` that is never closed.
A proxy variable that refers to one that is not set is a warning, as `-e` may supply it.",
    run: Run::Inventory(run),
};

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    let (inventory, mut seen, mut findings) = (&install.inventory, HashSet::new(), Vec::new());
    for machine in install.samples() {
        let templates = inventory
            .variables(machine.host)
            .into_iter()
            .filter(|(_, value)| {
                value.any(&Value::is_template) && seen.insert(std::ptr::from_ref(*value))
            });
        for (name, value) in templates {
            let about = |what: &str| format!("the template in {} {what}", quote(&value.at.path));
            findings.extend(match inventory.expand(machine.host, value, Secrets::Kept) {
                Err(Unknown::Runaway) => Some(
                    Finding::error(
                        &value.at,
                        about("leads back to itself, or grows without end"),
                        "refer only to other variables, which do not refer back",
                    )
                    .about("runaway"),
                ),
                Err(Unknown::Unclosed) => Some(
                    Finding::error(
                        &value.at,
                        about("has a `{{` with no `}}`"),
                        "close it; on a host's line, put the value in quotes",
                    )
                    .about("unclosed"),
                ),
                Err(Unknown::Undefined(other)) if name.ends_with("_proxy") => Some(
                    Finding::warning(
                        &value.at,
                        about(&format!("needs {}, which is not set", quote(&other))),
                        "set it, unless you pass it with `-e`",
                    )
                    .about(crate::source::Shown::new(&other)),
                ),
                _ => None,
            });
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn finds_the_loop() {
        CHECK
            .on_inventory("a=\"{{ a }},more\"")
            .errs("a", "back to itself");
        CHECK.on_inventory("a={{ b").errs("a", "no `}}`");
        CHECK
            .on_inventory("openshift_no_proxy={{ b }}")
            .warns("openshift_no_proxy", "`b`");
        CHECK.on_inventory("a=\"{{ b }},more\"\nb=some").passes();
    }
}
