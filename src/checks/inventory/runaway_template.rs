use std::collections::HashSet;

use crate::checks::{Check, Run};
use crate::finding::Finding;
use crate::inventory::{Unknown, Value};
use crate::ocp3::Install;
use crate::prose::quote;

pub const CHECK: Check = Check {
    id: "runaway-template",
    summary: "A template refers to itself, or grows without end",
    explanation: "\
A variable whose template leads back to itself stops the playbook with a recursive loop as soon as it is used.
`name=\"{{ name }},more\"` does not extend an earlier value: only the last definition exists. Give the first part a name of its own.

The same is reported for a template that grows past the limits on expansion.",
    run: Run::Inventory(run),
};

fn run(install: &Install) -> Vec<Finding> {
    let (inventory, mut seen, mut findings) = (&install.inventory, HashSet::new(), Vec::new());
    for machine in install.samples() {
        let templates = inventory
            .variables(machine.host)
            .into_iter()
            .filter(|(_, value)| value.any(&Value::is_template) && seen.insert(std::ptr::from_ref(*value)));
        for (name, value) in templates {
            if inventory.expand(machine.host, value).is_err_and(|why| why == Unknown::Runaway) {
                let message = format!("the template in {} leads back to itself, or grows without end", quote(name));
                findings.push(Finding::error(
                    &value.at,
                    message,
                    "refer only to other variables, which do not refer back",
                ));
            }
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn finds_the_loop() {
        CHECK.on_inventory("a=\"{{ a }},more\"").errs("a", "back to itself");
        CHECK.on_inventory("a=\"{{ b }},more\"\nb=some").passes();
    }
}
