use super::request_for_entry;
use crate::checks::{Check, Run};
use crate::cluster::no_proxy::{Client, split};
use crate::cluster::ocp3::{AnsibleInstall, Machine, V3_11};
use crate::diagnostic::prose::{self, quote};
use crate::diagnostic::{Finding, TrackedItem};
use crate::formats::kubernetes::workloads::{Container, ContainerKind};
use crate::net::parse_range;
use crate::source::{Location, Shown};

pub const CHECK: Check = Check {
    id: "broker-deployment",
    summary: "The broker's DeploymentConfig lacks a proxy setting",
    explanation: "\
The broker reads `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY` in upper case only, and hands them to its action pods. `NO_PROXY`
needs `.cluster.local`, `.svc` and `.default`, the service network or its first address, and the master's name and address.
The last three are checked only if the inventory is checked together with it.

On 3.11 the broker passes nothing on while one of the two URLs is defined and empty.",
    run: Run::Workload(run),
};

const URL_VARIABLES: [&str; 2] = ["HTTP_PROXY", "HTTPS_PROXY"];
const CLUSTER_DOMAINS: [&str; 3] = [".cluster.local", ".svc", ".default"];

fn run(container: &Container, install: Option<&AnsibleInstall>) -> Vec<Finding> {
    if container.kind != ContainerKind::Broker {
        return Vec::new();
    }
    let master = install.and_then(AnsibleInstall::master_or_stand_in);
    if !URL_VARIABLES.iter().any(|name| container.is_set(name)) {
        return check_without_urls(container, master).into_iter().collect();
    }
    let mut findings = Vec::new();
    if install.is_none_or(|install| install.release() == V3_11) {
        findings.extend(check_empty_urls(container));
    }
    if let Some(finding) = check_wildcards(container) {
        findings.push(finding);
    }
    if let Some(finding) = check_required_entries(container, master) {
        findings.push(finding);
    }
    findings
}

/// A broker with no proxy URL is fine, unless something shows that it was meant to have one.
fn check_without_urls(broker: &Container, master: Option<Machine>) -> Option<Finding> {
    if broker.is_set("http_proxy") || broker.is_set("https_proxy") {
        let finding = proxy_not_used(&broker.at, "its proxy URLs in lower case only");
        return Some(finding.about("lower-case-urls"));
    }
    if master.is_some_and(Machine::has_proxy) {
        return Some(proxy_not_used(&broker.at, "no proxy URL").about("no-urls"));
    }
    None
}

fn proxy_not_used(at: &Location, cause: &str) -> Finding {
    Finding::warning(
        at,
        format!("the broker has {cause}, so neither it nor its action pods use the proxy"),
        "set `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`",
    )
}

fn check_empty_urls(broker: &Container) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (name, value) in &broker.variables {
        if URL_VARIABLES.contains(name) && broker.is_empty(name) {
            let message = format!(
                "`{name}` is empty, so the 3.11 broker passes no proxy variable to APB pods"
            );
            let help = "give it a value, or remove it";
            findings.push(Finding::warning(&value.at, message, help));
        }
    }
    findings
}

fn check_wildcards(broker: &Container) -> Option<Finding> {
    let list = broker.value("NO_PROXY")?;
    if !split(list.expose()).any(|entry| entry.text.starts_with("*.")) {
        return None;
    }
    let finding = Finding::warning(
        &list.at,
        "the broker and its action pods ignore the entries of `NO_PROXY` that start with `*.`",
        "leave the `*` out",
    );
    Some(finding.about("wildcard"))
}

fn check_required_entries(broker: &Container, master: Option<Machine>) -> Option<Finding> {
    let Some(variable) = broker.variables.get("NO_PROXY") else {
        return check_list("", &broker.at, master);
    };
    // A list that is not plain text cannot be checked.
    let list = variable.value.as_ref()?;
    check_list(list.expose(), &variable.at, master)
}

fn check_list(list: &str, at: &Location, master: Option<Machine>) -> Option<Finding> {
    let mut labels = Vec::new();
    let mut subjects: Vec<String> = Vec::new();
    for entry in missing_entries(list, master) {
        labels.push(quote(&entry));
        subjects.push(Shown::new(&entry).into());
    }
    // Without an inventory the service network is not known, so any address or CIDR will do.
    if master.is_none() && !covers_any_address(list) {
        labels.push("the service network".to_owned());
        subjects.push("service-network".to_owned());
    }
    if labels.is_empty() {
        return None;
    }
    let missing = prose::and(labels);
    let message = format!(
        "the broker's `NO_PROXY` lacks {missing}, so it and its action pods send calls inside the \
         cluster to the proxy"
    );
    let finding = Finding::error(at, message, format!("add {missing}")).about(subjects.join(","));
    Some(finding.tracking(subjects.iter().map(TrackedItem::named)))
}

/// The names and addresses that the broker needs, and that `list` does not cover.
fn missing_entries(list: &str, master: Option<Machine>) -> Vec<String> {
    let mut missing = Vec::new();
    for domain in CLUSTER_DOMAINS {
        if !covers(Client::OldGo, list, domain) {
            missing.push(domain.to_owned());
        }
    }
    let Some(master) = master else {
        return missing;
    };
    if let Some(name) = master.name_if_listed()
        && !covers(Client::OldGo, list, &name)
    {
        missing.push(name);
    }
    // The broker reaches addresses through the Kubernetes client, which understands CIDRs.
    let addresses = [master.first_service_address(), master.address()];
    for address in addresses.into_iter().flatten() {
        let address = address.to_string();
        if !covers(Client::OldKubernetes, list, &address) {
            missing.push(address);
        }
    }
    missing
}

/// Whether `client`, given `list`, reaches what `entry` stands for without the proxy.
fn covers(client: Client, list: &str, entry: &str) -> bool {
    request_for_entry("https", entry).is_none_or(|request| client.bypass(list, &request).is_some())
}

fn covers_any_address(list: &str) -> bool {
    list.trim() == "*" || split(list).any(|entry| parse_range(entry.text).is_some())
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::{Given, PROXIED};

    fn broker(env: &str) -> Given {
        let manifest = format!(
            "kind: DeploymentConfig\ncontainers:\n- {{name: asb, image: broker, env: [{env}]}}"
        );
        CHECK.on_inventory(PROXIED).with_file("asb.yaml", &manifest)
    }

    fn broker_with_list(list: &str) -> Given {
        broker(&format!(
            "{{name: HTTPS_PROXY, value: 'http://p:3128'}}, {{name: NO_PROXY, value: '{list}'}}"
        ))
    }

    #[test]
    fn requires_the_cluster_domains_the_service_address_and_the_master() {
        broker_with_list(".cluster.local,.svc,.default,172.30.0.0/16,m1.example.com").passes();
        broker_with_list(".cluster.local,.svc,.default,172.30.0.1,.example.com").passes();
        broker_with_list(".cluster.local,.svc,172.30.0.1,m1.example.com")
            .errs("NO_PROXY", "lacks `.default`,");
        broker_with_list(".cluster.local,.svc,.default")
            .errs("NO_PROXY", "`m1.example.com` and `172.30.0.1`");
    }

    #[test]
    fn requires_proxy_urls_in_upper_case() {
        broker("{name: https_proxy, value: 'http://p:3128'}").warns("env", "lower case only");
        broker("").warns("env", "no proxy URL");
    }
}
