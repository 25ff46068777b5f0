use super::is_on;
use crate::checks::{Check, Run};
use crate::cluster::ocp3::{Machine, V3_9};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};

pub const CHECK: Check = Check {
    id: "network-plugin-choice",
    summary: "More than one network plugin is turned on",
    explanation: "\
At most one of `openshift_use_openshift_sdn`, `_flannel`, `_nuage`, `_contiv` and `_calico` may be true, and from 3.10 of
`_kuryr` and `_nsx` too. OpenShift's own SDN is on by default, so choosing another also takes `openshift_use_openshift_sdn=false`.",
    run: Run::Machine(run),
};

const SDN: &str = "openshift_use_openshift_sdn";

fn run(machine: Machine) -> Vec<Finding> {
    let others = ["flannel", "nuage", "contiv", "calico"].into_iter().chain(
        ["kuryr", "nsx"]
            .into_iter()
            .filter(|_| machine.release() > V3_9),
    );
    let mut chosen = Vec::from_iter(
        others
            .map(|plugin| format!("openshift_use_{plugin}"))
            .filter(|name| is_on(machine, name)),
    );
    let has_sdn = machine.lacks(SDN) || is_on(machine, SDN);
    chosen.extend(has_sdn.then(|| SDN.to_owned()));
    let [first, _, ..] = chosen.as_slice() else {
        return Vec::new();
    };
    let help = if has_sdn {
        format!("write `{SDN}=false`; it is on by default")
    } else {
        "keep one".to_owned()
    };
    vec![
        Finding::rejected(
            &machine.at(first),
            format!(
                "{} are on together",
                prose::and(chosen.iter().map(|name| quote(name)))
            ),
            help,
        )
        .about(chosen.join(",")),
    ]
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn counts_the_default() {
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
