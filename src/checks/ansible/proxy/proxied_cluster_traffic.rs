use std::collections::HashSet;

use crate::checks::{Check, Run};
use crate::cluster::no_proxy::{ClientRequest, Consumer, NoProxyList, repaired};
use crate::cluster::ocp3::{AnsibleInstall, BUILD_NO_PROXY, ListDetail, Machine, NO_PROXY, V3_9};
use crate::diagnostic::prose::{self, gather, quote};
use crate::diagnostic::{Finding, Severity};
use crate::net::is_within;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "proxied-cluster-traffic",
    summary: "Traffic inside an OpenShift 3 cluster or its site goes through the proxy",
    explanation: "\
The generated list never has the nodes' addresses, the public master name, the application subdomain, your registries or
vCenter. 3.9 also leaves out the masters' load balancer and the cloud's metadata address. With
`openshift_generate_no_proxy_hosts=false` it has none of the other hosts. A list of your own for builds or for the integrated
registry replaces every generated entry.

Each destination is held against the list of the consumer that needs it, by the rules of that consumer's client. It is a warning
where the cluster needs the destination, and a note where the proxy may well reach it.",
    run: Run::Install(run),
};

const METADATA: &str = "169.254.169.254";
const PUBLIC: [&str; 6] = [
    "docker.io",
    "quay.io",
    "redhat.io",
    "redhat.com",
    "gcr.io",
    "centos.org",
];

struct Destination {
    consumer: Consumer,
    what: &'static str,
    /// A name or an address. With a dot in front, any name in that domain.
    entry: String,
    is_needed: bool,
}

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    let (mut seen, mut proxied) = (HashSet::new(), Vec::new());
    for machine in super::representatives(install)
        .into_iter()
        .filter(|machine| !machine.is_unknown(NO_PROXY) && install.inventory.sealed.is_empty())
    {
        let lists = machine.lists(ListDetail::Brief);
        for destination in destinations(machine) {
            let Some(own) = own_list(machine, destination.consumer) else {
                continue;
            };
            if lists
                .iter()
                .any(|list| is_proxied(&destination, list, &own))
                && seen.insert((own.at.offset(), destination.entry.clone()))
            {
                proxied.push((
                    (own.at.file.name.clone(), own.at.offset()),
                    (own, destination),
                ));
            }
        }
    }
    gather(proxied.into_iter())
        .iter()
        .filter_map(|(_, proxied)| describe(proxied))
        .collect()
}

/// The user's part of the list that `consumer` gets. `None` if it cannot be known.
fn own_list(machine: Machine, consumer: Consumer) -> Option<Field<String>> {
    let written = |name| {
        machine.text(name).or_else(|| {
            (!machine.is_unknown(name)).then(|| Field::new(String::new(), machine.at(name)))
        })
    };
    match consumer {
        Consumer::Builds if machine.defined("openshift_builddefaults_json").is_some() => None,
        Consumer::Builds if machine.defined(BUILD_NO_PROXY).is_some() => written(BUILD_NO_PROXY),
        Consumer::Registry => machine
            .registry_variable("NO_PROXY")
            .or_else(|| written(NO_PROXY)),
        _ => written(NO_PROXY),
    }
}

fn is_proxied(destination: &Destination, list: &NoProxyList, own: &str) -> bool {
    let (scheme, name) = (
        if destination.entry == METADATA {
            "http"
        } else {
            "https"
        },
        if destination.entry.starts_with('.') {
            "any"
        } else {
            ""
        },
    );
    // Judged as if the value's own faults were mended, since those have their finding.
    let is_listed = |request: &ClientRequest| {
        list.consumer
            .client()
            .bypass(&repaired(own), request)
            .is_some()
    };
    list.consumer == destination.consumer
        && ClientRequest::parse(&format!("{scheme}://{name}{}", destination.entry))
            .is_some_and(|request| list.proxies(&request) && !is_listed(&request))
}

fn destinations(machine: Machine) -> Vec<Destination> {
    use Consumer::{Builds, Docker, Master, Node, Registry};
    let (install, mut found) = (machine.install, Vec::new());
    let text = |name| machine.text(name).map(|value| value.value);
    let mut add = |consumer, what, is_needed, entry: Option<String>| {
        found.extend(entry.map(|entry| Destination {
            consumer,
            what,
            entry,
            is_needed,
        }))
    };
    add(
        Node,
        "the API",
        true,
        text("openshift_master_cluster_hostname")
            .or_else(|| install.first_master().map(Machine::name)),
    );
    add(
        Registry,
        "the API's service address",
        true,
        machine
            .first_service_address()
            .map(|address| address.to_string()),
    );
    add(
        Builds,
        "the integrated registry",
        true,
        Some("docker-registry.default.svc".to_owned()),
    );
    let is_in_cloud = text("openshift_cloudprovider_kind")
        .is_some_and(|kind| ["aws", "azure", "gce", "openstack"].contains(&kind.as_str()));
    add(
        Node,
        "the cloud's metadata, which would describe the proxy's machine",
        true,
        is_in_cloud.then(|| METADATA.to_owned()),
    );
    add(
        Master,
        "vCenter",
        true,
        text("openshift_cloudprovider_vsphere_host"),
    );
    if machine.is_master() && !machine.lists_hosts() {
        install
            .group("etcd")
            .take(9)
            .for_each(|member| add(Master, "etcd", true, Some(member.name())));
        install
            .group("nodes")
            .take(9)
            .for_each(|node| add(Master, "a node's kubelet", true, Some(node.name())));
    }
    let has_static_pods = machine.is_master() && machine.release() > V3_9;
    add(
        Node,
        "health probes on a host's own address; the hosts' CIDR would cover them all",
        has_static_pods,
        machine.address().map(|address| address.to_string()),
    );
    for registry in [
        "oreg_url",
        "openshift_docker_additional_registries",
        "openshift_docker_insecure_registries",
    ]
    .into_iter()
    .flat_map(|name| machine.registries(name))
    {
        let host = registry.host.to_string();
        add(
            Docker,
            "a registry",
            is_on_site(machine, &host),
            Some(host).filter(|host| !PUBLIC.iter().any(|domain| is_within(host, domain))),
        );
    }
    add(
        Master,
        "the masters' public name",
        false,
        text("openshift_master_cluster_public_hostname"),
    );
    add(
        Builds,
        "the cluster's routes",
        false,
        text("openshift_master_default_subdomain").map(|domain| format!(".{domain}")),
    );
    found
}

/// Whether `host` is a private address, or in the domain of the cluster's hosts.
fn is_on_site(machine: Machine, host: &str) -> bool {
    match host.parse::<std::net::Ipv4Addr>() {
        Ok(address) => address.is_private(),
        Err(_) => machine
            .name()
            .split_once('.')
            .is_some_and(|(_, domain)| domain.contains('.') && is_within(host, domain)),
    }
}

fn describe(proxied: &[(Field<String>, Destination)]) -> Option<Finding> {
    let (own, _) = proxied.first()?;
    let (severity, subject, outlook) =
        match proxied.iter().any(|(_, destination)| destination.is_needed) {
            true => (
                Severity::Warning,
                "required",
                "which is unlikely to reach them",
            ),
            false => (
                Severity::Note,
                "optional",
                "which works only if it can reach them",
            ),
        };
    let message = format!("internal destinations will go through the proxy, {outlook}:");
    let items = proxied
        .iter()
        .map(|(_, to)| {
            format!(
                "{} from {}: {}",
                quote(&to.entry),
                to.consumer.name(),
                to.what
            )
        })
        .collect();
    let entries = Vec::from_iter(
        proxied
            .iter()
            .map(|(_, destination)| destination.entry.as_str()),
    )
    .join(",");
    Some(
        Finding::new(
            severity,
            &own.at,
            message,
            format!(
                "unless the proxy reaches them and is trusted, add `{}` to `{}`",
                prose::printable(&entries),
                own.at.path
            ),
        )
        .about(subject)
        .with_items(items),
    )
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::PROXIED;

    const NAME: &str = "openshift_no_proxy";

    #[test]
    fn knows_what_each_release_adds() {
        let with = |lines| CHECK.on_inventory(&format!("{PROXIED}{lines}"));
        with("").passes();
        with("openshift_master_cluster_hostname=lb.example.com").passes();
        with("openshift_master_cluster_hostname=lb.example.com")
            .at("3.9")
            .warns(NAME, "`lb.example.com` from node: the API");
        with("openshift_generate_no_proxy_hosts=false").warns(NAME, "`n1.example.com` from master");
        with("openshift_generate_no_proxy_hosts=false\nopenshift_no_proxy=.example.com").passes();
    }

    #[test]
    fn weighs_a_registry_by_its_domain() {
        let with = |registry| {
            CHECK.on_inventory(&format!("{PROXIED}oreg_url={registry}/ose-${{component}}"))
        };
        with("mirror.example.com:5000").warns(NAME, "add `mirror.example.com`");
        with("mirror.example.org").notes(NAME, "only if");
        with("registry.redhat.io").passes();
    }

    #[test]
    fn points_at_the_list_that_replaces_the_generated_one() {
        CHECK
            .on_inventory(&format!(
                "{PROXIED}openshift_builddefaults_no_proxy=.example.com"
            ))
            .warns("openshift_builddefaults_no_proxy", "integrated registry");
    }
}
