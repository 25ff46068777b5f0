use crate::checks::{Check, Run};
use crate::cluster::ocp3::AnsibleInstall;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::formats::kubernetes::workloads::{Container, ContainerKind, VARIABLES};

pub const CHECK: Check = Check {
    id: "workload-proxy",
    summary: "A pod is given only some of the six proxy variables",
    explanation: "\
A pod inherits nothing from the APB that creates it. Programs differ in which letter case they read, so pass on all of
`HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`, each in lower case too. Without `no_proxy`, calls inside the cluster go to the proxy.
Passing all six on only when a parameter in `apb.yml` is true is fine.",
    run: Run::Workload(run),
};

fn run(container: &Container, _: Option<&AnsibleInstall>) -> Vec<Finding> {
    let is_void = |name: &str| {
        container.is_empty(name)
            && [name.to_lowercase(), name.to_uppercase()]
                .iter()
                .any(|twin| container.is_set(twin))
    };
    let missing = Vec::from_iter(
        VARIABLES
            .into_iter()
            .filter(|name| !container.variables.contains_key(name) || is_void(name)),
    );
    if container.kind == ContainerKind::Broker || missing.is_empty() {
        return Vec::new();
    }
    let (upper, lower) = VARIABLES.split_at(3);
    let what = match missing.as_slice() {
        missing if missing == lower => {
            "the proxy variables in upper case only, which wget and others do not read".to_owned()
        }
        missing if missing == upper => {
            "the proxy variables in lower case only, which some programs do not read".to_owned()
        }
        _ => format!(
            "only {} of the six proxy variables",
            VARIABLES.len() - missing.len()
        ),
    };
    vec![
        Finding::warning(
            &container.at,
            format!("the container gets {what}"),
            format!(
                "pass on {} too",
                prose::and(missing.iter().map(|name| quote(name)))
            ),
        )
        .about(missing.join(",")),
    ]
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn wants_all_six() {
        let with = |names: &[&str]| {
            let env = String::from_iter(names.iter().map(|name| {
                format!("      - {{name: {name}, value: \"{{{{ lookup('env', '{name}') }}}}\"}}\n")
            }));
            CHECK.on_inventory("").beside(
                "main.yml",
                &format!("- openshift_v1_deployment_config:\n    containers:\n    - env:\n{env}"),
            )
        };
        with(&super::VARIABLES).passes();
        with(&super::VARIABLES[..3]).warns("env", "upper case only");
        with(&["http_proxy", "HTTP_PROXY"]).warns("env", "only 2 of the six");
    }
}
