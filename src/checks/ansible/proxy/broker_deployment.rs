use crate::checks::{Check, Run};
use crate::cluster::no_proxy::{Client, ClientRequest, split};
use crate::cluster::ocp3::{AnsibleInstall, Machine, V3_11};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::formats::kubernetes::workloads::{Container, ContainerKind};
use crate::net::parse_range;

pub const CHECK: Check = Check {
    id: "broker-deployment",
    summary: "The broker's DeploymentConfig lacks a proxy setting",
    explanation: "\
The broker reads `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY` in upper case only, and hands them to its action pods. `NO_PROXY`
needs `.cluster.local`, `.svc` and `.default`, the service network or its first address, and the master's name and address.
The last three are known from an inventory that is checked with it.

On 3.11 the broker passes nothing on while one of the two URLs is defined and empty.",
    run: Run::Workload(run),
};

fn run(container: &Container, install: Option<&AnsibleInstall>) -> Vec<Finding> {
    if container.kind != ContainerKind::Broker {
        return Vec::new();
    }
    let master = install.and_then(AnsibleInstall::first_master);
    let (is_empty, is_set) = (
        |name| container.is_empty(name),
        |name| container.is_set(name),
    );
    let urls = ["HTTP_PROXY", "HTTPS_PROXY"];
    if !urls.into_iter().any(is_set) {
        let finding = |subject, what| {
            vec![
                Finding::warning(
                    &container.at,
                    format!(
                        "the broker has {what}, so neither it nor its action pods use the proxy"
                    ),
                    "set `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`",
                )
                .about(subject),
            ]
        };
        return match ["http_proxy", "https_proxy"].into_iter().any(is_set) {
            true => finding("lower-case-urls", "its proxy URLs in lower case only"),
            false if master.is_some_and(Machine::has_proxy) => finding("no-urls", "no proxy URL"),
            false => Vec::new(),
        };
    }
    let empty = container.variables.iter().filter(|(name, _)| {
        urls.contains(name)
            && is_empty(**name)
            && install.is_none_or(|install| install.release() == V3_11)
    });
    let empty = empty.map(|(name, value)| {
        Finding::warning(
            &value.at,
            format!("`{name}` is empty, so the 3.11 broker passes no proxy variable to APB pods"),
            "give it a value, or remove it",
        )
    });
    let list = container
        .value("NO_PROXY")
        .filter(|list| split(list.expose()).any(|entry| entry.text.starts_with("*.")));
    let wildcard = list.map(|list| {
        Finding::warning(
            &list.at,
            "the broker and its action pods ignore the entries of `NO_PROXY` that start with `*.`",
            "leave the `*` out",
        )
        .about("wildcard")
    });
    empty
        .chain(wildcard)
        .chain(incomplete(container, master))
        .collect()
}

fn incomplete(container: &Container, master: Option<Machine>) -> Option<Finding> {
    let (value, at) = match container.variables.get("NO_PROXY") {
        Some(variable) => (variable.as_ref()?.expose(), &variable.at),
        None => ("", &container.at),
    };
    let is_covered = |client: Client, entry: &str| {
        let name = if entry.starts_with('.') { "any" } else { "" };
        ClientRequest::parse(&format!("https://{name}{entry}"))
            .is_none_or(|request| client.bypass(value, &request).is_some())
    };
    let mut missing = Vec::from_iter(
        [".cluster.local", ".svc", ".default"]
            .map(str::to_owned)
            .into_iter()
            .chain(master.map(Machine::name))
            .filter(|name| !is_covered(Client::OldGo, name)),
    );
    // Addresses are asked for through the Kubernetes client, which knows CIDRs.
    let addresses = master
        .into_iter()
        .flat_map(|master| [master.first_service_address(), master.address()])
        .flatten();
    missing.extend(
        addresses
            .map(|address| address.to_string())
            .filter(|address| !is_covered(Client::OldKubernetes, address)),
    );
    let has_address =
        value.trim() == "*" || split(value).any(|entry| parse_range(entry.text).is_some());
    let unnamed = (master.is_none() && !has_address).then(|| "the service network".to_owned());
    let mut ids: Vec<String> = missing
        .iter()
        .map(|entry| crate::source::Shown::new(entry).into())
        .collect();
    if unnamed.is_some() {
        ids.push("service-network".to_owned());
    }
    let subject = ids.join(",");
    let missing = prose::and(missing.iter().map(|entry| quote(entry)).chain(unnamed));
    (!missing.is_empty()).then(|| Finding::error(at, format!("the broker's `NO_PROXY` lacks {missing}, so it and its action pods send calls inside the cluster to the proxy"), format!("add {missing}")).about(subject))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::PROXIED;

    fn broker(env: &str) -> crate::testing::Given {
        let manifest = format!(
            "kind: DeploymentConfig\ncontainers:\n- {{name: asb, image: broker, env: [{env}]}}"
        );
        CHECK.on_inventory(PROXIED).beside("asb.yaml", &manifest)
    }

    #[test]
    fn wants_the_guides_entries() {
        let with = |list| {
            broker(&format!(
                "{{name: HTTPS_PROXY, value: 'http://p:3128'}}, {{name: NO_PROXY, value: '{list}'}}"
            ))
        };
        with(".cluster.local,.svc,.default,172.30.0.0/16,m1.example.com").passes();
        with(".cluster.local,.svc,.default,172.30.0.1,.example.com").passes();
        with(".cluster.local,.svc,172.30.0.1,m1.example.com").errs("NO_PROXY", "lacks `.default`,");
        with(".cluster.local,.svc,.default").errs("NO_PROXY", "`m1.example.com` and `172.30.0.1`");
    }

    #[test]
    fn wants_upper_case() {
        broker("{name: https_proxy, value: 'http://p:3128'}").warns("env", "lower case only");
        broker("").warns("env", "no proxy URL");
    }
}
