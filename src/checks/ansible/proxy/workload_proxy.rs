use crate::checks::{Check, Run};
use crate::cluster::ocp3::AnsibleInstall;
use crate::diagnostic::prose::{self, quote};
use crate::diagnostic::{Finding, TrackedItem};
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
    // The broker needs only three variables, which `broker-deployment` checks.
    if container.kind == ContainerKind::Broker {
        return Vec::new();
    }
    let missing: Vec<&str> = VARIABLES
        .into_iter()
        .filter(|name| is_missing(container, name))
        .collect();
    if missing.is_empty() {
        return Vec::new();
    }
    let (upper_case, lower_case) = VARIABLES.split_at(3);
    let given = if missing == lower_case {
        "the proxy variables in upper case only, which wget and others do not read".to_owned()
    } else if missing == upper_case {
        "the proxy variables in lower case only, which some programs do not read".to_owned()
    } else {
        let count = VARIABLES.len() - missing.len();
        format!("only {count} of the six proxy variables")
    };
    let names = prose::and(missing.iter().map(|name| quote(name)));
    let finding = Finding::warning(
        &container.at,
        format!("the container gets {given}"),
        format!("pass on {names} too"),
    );
    vec![
        finding
            .about(missing.join(","))
            .tracking(missing.iter().map(TrackedItem::named)),
    ]
}

/// An empty variable counts as missing if the same name in the other letter case has a value.
fn is_missing(container: &Container, name: &str) -> bool {
    if !container.variables.contains_key(name) {
        return true;
    }
    container.is_empty(name)
        && (container.is_set(&name.to_lowercase()) || container.is_set(&name.to_uppercase()))
}

#[cfg(test)]
mod tests {
    use super::{CHECK, VARIABLES};
    use crate::testing::Given;

    /// An APB's task that passes on the variables `names`.
    fn task_with(names: &[&str]) -> Given {
        let mut task =
            "- openshift_v1_deployment_config:\n    containers:\n    - env:\n".to_owned();
        for name in names {
            let lookup = format!("{{{{ lookup('env', '{name}') }}}}");
            task += &format!("      - {{name: {name}, value: \"{lookup}\"}}\n");
        }
        CHECK.on_inventory("").with_file("main.yml", &task)
    }

    #[test]
    fn requires_all_six_variables() {
        task_with(&VARIABLES).passes();
        task_with(&VARIABLES[..3]).warns("env", "upper case only");
        task_with(&["http_proxy", "HTTP_PROXY"]).warns("env", "only 2 of the six");
    }
}
