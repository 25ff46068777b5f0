//! Checks of openshift-ansible inventories.

pub mod inventory;
pub mod proxy;
pub mod variables;

use crate::cluster::ocp3::Machine;
use crate::diagnostic::Finding;

/// For a finding that may rest on the default of the variable `name`. It is at most a warning if
/// a dynamic inventory may set that variable, or if the release may have another default.
fn assuming_default(machine: Machine, name: &str, mut finding: Finding) -> Finding {
    if machine.defined(name).is_some() {
        return finding;
    }
    if machine.install.inventory.is_dynamic {
        finding.soften_to_warning();
        finding.help += &format!("\nif the dynamic inventory sets `{name}`, ignore this rule");
    } else if machine.install.has_older_release() {
        finding.soften_to_warning();
    }
    finding
}
