use crate::checks::{Check, Run};
use crate::cluster::ocp3::{Machine, V3_10, V3_11};
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "master-settings",
    summary: "The masters' settings contradict each other",
    explanation: "\
The installer stops when:

- a master has `openshift_schedulable=false`, since the web console runs there;
- 3.11 has several masters and no `openshift_master_cluster_hostname`;
- `openshift_master_console_port` differs from the API port;
- a service broker is to be removed and, as by default, installed;
- `openshift_master_ca_certificate` lacks `certfile` or `keyfile`, from 3.10.",
    run: Run::Machine(run),
};

const CLUSTER_NAME: &str = "openshift_master_cluster_hostname";

fn run(machine: Machine) -> Vec<Finding> {
    if !machine.is_master() {
        return Vec::new();
    }
    let refuse = |name: &str, what: &str, help: &str| {
        Finding::rejected(&machine.at(name), format!("`{name}` {what}"), help)
    };
    let mut findings = Vec::new();
    if machine.flag("openshift_schedulable", true) == Some(false) {
        findings.push(refuse(
            "openshift_schedulable",
            "is false on a master",
            "remove it; masters must be schedulable",
        ));
    }
    if machine.install.group("masters").len() > 1 && machine.lacks(CLUSTER_NAME) {
        findings.push(
            refuse(
                CLUSTER_NAME,
                "is not set, and there are several masters",
                "set it to the name of their load balancer",
            )
            .since(V3_11),
        );
    }
    let api_port = machine.api_port().to_string();
    if machine
        .text("openshift_master_console_port")
        .is_some_and(|port| !port.is(&api_port))
        && !machine.is_unknown("openshift_master_api_port")
    {
        findings.push(
            refuse(
                "openshift_master_console_port",
                &format!("differs from the API's port, {api_port}"),
                "set `openshift_master_api_port` to the same",
            )
            .about(&api_port),
        );
    }
    for [remove, install] in ["ansible", "template"]
        .map(|broker| ["remove", "install"].map(|verb| format!("{broker}_service_broker_{verb}")))
    {
        if machine.flag(&remove, false) == Some(true)
            && (machine.lacks(&install) || machine.flag(&install, false) == Some(true))
        {
            findings.push(refuse(
                &remove,
                "is true for a broker that is also to be installed",
                &format!("write `{install}=false`"),
            ));
        }
    }
    let authority = machine.structure("openshift_master_ca_certificate");
    if let Some(key) = ["certfile", "keyfile"].into_iter().find(|key| {
        authority
            .as_ref()
            .is_some_and(|files| files.entries().is_some() && files.get(key).is_none())
    }) {
        findings.push(
            refuse(
                "openshift_master_ca_certificate",
                &format!("has no `{key}`"),
                "give both `certfile` and `keyfile`",
            )
            .about(key)
            .since(V3_10),
        );
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn finds_each_contradiction() {
        for (line, path, gist) in [
            (
                "openshift_schedulable=false",
                "openshift_schedulable",
                "on a master",
            ),
            (
                "[masters]\nn1.example.com",
                super::CLUSTER_NAME,
                "several masters",
            ),
            (
                "openshift_master_console_port=443",
                "openshift_master_console_port",
                "8443",
            ),
            (
                "template_service_broker_remove=true",
                "template_service_broker_remove",
                "_install=false",
            ),
            (
                "openshift_master_ca_certificate={'certfile': 'ca.crt'}",
                "openshift_master_ca_certificate",
                "no `keyfile`",
            ),
        ] {
            CHECK.on_inventory(line).rejects(path, gist);
        }
        CHECK
            .on_inventory("openshift_master_console_port=443\nopenshift_master_api_port=443")
            .passes();
    }
}
