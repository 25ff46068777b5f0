use super::is_on;
use crate::checks::ansible::assuming_default;
use crate::checks::{Check, Run};
use crate::cluster::ocp3::{Machine, V3_9};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};

pub const CHECK: Check = Check {
    id: "network-plugin-choice",
    summary: "More than one network plugin is turned on",
    explanation: "\
At most one of `openshift_use_openshift_sdn`, `_flannel`, `_nuage`, `_contiv` and `_calico` may be true, and from 3.10 of
`_kuryr` and `_nsx` too. OpenShift's own SDN is on by default, so choosing another also needs `openshift_use_openshift_sdn=false`.",
    run: Run::Ocp3Host(run),
};

const OPENSHIFT_SDN: &str = "openshift_use_openshift_sdn";
const OTHER_PLUGINS: [&str; 4] = [
    "openshift_use_flannel",
    "openshift_use_nuage",
    "openshift_use_contiv",
    "openshift_use_calico",
];
const PLUGINS_FROM_3_10: [&str; 2] = ["openshift_use_kuryr", "openshift_use_nsx"];

fn run(machine: Machine) -> Vec<Finding> {
    let enabled = enabled_plugins(machine);
    let [first, _second, ..] = enabled.as_slice() else {
        return Vec::new();
    };
    let names = prose::and(enabled.iter().map(|name| quote(name)));
    let help = if enabled.contains(&OPENSHIFT_SDN) {
        format!("write `{OPENSHIFT_SDN}=false`; it is on by default")
    } else {
        "turn on only one plugin".to_owned()
    };
    let finding = Finding::rejected(&machine.at(first), format!("{names} are on together"), help);
    let finding = finding.about(enabled.join(","));
    if enabled.contains(&OPENSHIFT_SDN) {
        return vec![assuming_default(machine, OPENSHIFT_SDN, finding)];
    }
    vec![finding]
}

/// The variables of the plugins that are on. OpenShift's SDN comes last, as it may be on by
/// default, with no line for a finding to point at.
fn enabled_plugins(machine: Machine) -> Vec<&'static str> {
    let mut plugins = OTHER_PLUGINS.to_vec();
    if machine.release() > V3_9 {
        plugins.extend(PLUGINS_FROM_3_10);
    }
    plugins.retain(|name| is_on(machine, name));
    if machine.keeps_default(OPENSHIFT_SDN) || is_on(machine, OPENSHIFT_SDN) {
        plugins.push(OPENSHIFT_SDN);
    }
    plugins
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn rejects_a_plugin_beside_the_default_sdn() {
        CHECK
            .on_inventory("openshift_use_calico=y")
            .rejects("openshift_use_calico", "on by default");
        CHECK
            .on_inventory("openshift_use_calico=true\nopenshift_use_openshift_sdn=false")
            .passes();
        CHECK
            .on_inventory("openshift_use_kuryr=true")
            .at("3.9")
            .passes();
    }
}
