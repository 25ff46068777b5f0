use super::NmstateTarget;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;

pub const CHECK: Check = Check {
    id: "nmstate-interface-twice",
    summary: "A host's NMState lists one interface twice",
    explanation: "\
Of two entries in `interfaces` that have the same name, nmstate keeps the last and drops the first with no message.
It does not merge them. The usual cause is an entry that was copied for a second card, and was not renamed.",
    run: Run::Nmstate(run),
};

fn run(target: &NmstateTarget) -> Vec<Finding> {
    let mut findings = Vec::new();
    for network in &target.known_networks {
        for replaced in &network.replaced_interfaces {
            let message = format!(
                "the interface {} is listed again below, so nmstate drops all of this entry",
                quote(&replaced.interface.name)
            );
            let help = "merge the two entries, or give each the name of its own interface";
            let finding = Finding::warning(&replaced.interface.at, message, help);
            findings.push(finding.related(&replaced.replacement, "this entry counts"));
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{on_changed, path};
    use super::CHECK;

    #[test]
    fn the_first_entry_is_dropped() {
        on_changed(&CHECK, "[{name", "[{name: eno1}, {name")
            .warns(&path("interfaces[0]"), "`eno1`");
    }

    #[test]
    fn an_open_vswitch_bridge_may_share_a_name() {
        on_changed(&CHECK, "[{name", "[{name: eno1, type: ovs-bridge}, {name").passes();
    }
}
