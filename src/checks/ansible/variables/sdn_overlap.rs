use std::net::IpAddr;

use ipnet::IpNet;

use crate::checks::{Check, Run};
use crate::cluster::ocp3::{AnsibleInstall, HTTP_PROXY, HTTPS_PROXY, Machine};
use crate::diagnostic::prose::quote;
use crate::diagnostic::{Finding, Severity};
use crate::net::{overlap, parse_cidr};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "sdn-overlap",
    summary: "The service or pod network overlaps something else",
    explanation: "\
The installer never compares networks. The service and pod networks, defaults included, must not overlap each other, hold a
host's or the proxy's address, or overlap a range under `site.networks` in shiftcheck.yaml. Docker's bridge takes
`172.17.0.0/16` unless it is told otherwise. Neither network can be changed after the install.",
    run: Run::Install(run),
};

const DOCKER_BRIDGE: &str = "172.17.0.0/16";

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    let Some(master) = install.first_master() else {
        return Vec::new();
    };
    let parsed = |network: Option<Field<String>>| {
        network.and_then(|network| Some(Field::new(parse_cidr(&network)?, network.at)))
    };
    let (service, pods) = (
        parsed(master.service_network()),
        parsed(master.pod_network()),
    );
    let mut findings = Vec::new();
    if let Some((service, pods)) = service
        .as_ref()
        .zip(pods.as_ref())
        .filter(|(service, pods)| overlap(service, pods))
    {
        let at = if service.at.absent {
            &pods.at
        } else {
            &service.at
        };
        findings.push(
            Finding::error(
                at,
                format!(
                    "the service network {} overlaps the pod network {}",
                    service.value, pods.value
                ),
                format!("set `{}` to a free range", at.path),
            )
            .about("service-and-pod"),
        );
    }
    for (name, network) in [("service", service), ("pod", pods)] {
        findings.extend(network.and_then(|network| clash(master, name, &network)));
    }
    findings
}

fn clash(master: Machine, name: &str, network: &Field<IpNet>) -> Option<Finding> {
    let (site, cidr) = (&master.install.settings.site, &network.value);
    let default = if network.at.absent { "default " } else { "" };
    let finding = |severity, what: String| {
        Finding::new(
            severity,
            &network.at,
            format!("the {default}{name} network {cidr} {what}"),
            format!("set `{}` to a free range", network.at.path),
        )
    };
    let host = master.install.machines().find_map(|machine| {
        let address = machine
            .address()
            .or_else(|| machine.host.name.parse().ok())
            .filter(|address| cidr.contains(address))?;
        Some(
            finding(
                Severity::Error,
                format!(
                    "holds {address}, the address of {}",
                    quote(&machine.host.shown_name())
                ),
            )
            .about("host")
            .related(&machine.host.at, "this host"),
        )
    });
    let proxy = || {
        [HTTP_PROXY, HTTPS_PROXY].into_iter().find_map(|name| {
            let address: IpAddr = master
                .proxy_url(name)?
                .lenient_endpoint()?
                .host
                .to_string()
                .parse()
                .ok()?;
            cidr.contains(&address).then(|| {
                finding(
                    Severity::Error,
                    format!("holds {address}, the address of the proxy"),
                )
                .about("proxy")
            })
        })
    };
    let taken = || {
        site.networks
            .iter()
            .find(|(_, taken)| overlap(taken, cidr))
            .map(|(name, taken)| {
                finding(
                    Severity::Error,
                    format!(
                        "overlaps {} ({taken}), which is already in use at this site",
                        quote(name)
                    ),
                )
                .about("site-network")
                .related(&taken.at, "listed as in use")
            })
    };
    let known = || {
        site.known_addresses()
            .find(|(_, range)| cidr.contains(*range))
            .map(|(name, range)| {
                finding(
                    Severity::Warning,
                    format!("holds {range}, the address of {}", quote(name)),
                )
                .about("site-address")
            })
    };
    let bridge = || {
        let is_moved = master
            .get("openshift_docker_options")
            .is_some_and(|options| options.to_string().contains("--bip"));
        (!is_moved && overlap(&parse_cidr(DOCKER_BRIDGE)?, cidr)).then(|| {
            finding(
                Severity::Warning,
                format!("overlaps {DOCKER_BRIDGE}, which Docker's bridge takes"),
            )
            .about("docker-bridge")
        })
    };
    host.or_else(proxy)
        .or_else(taken)
        .or_else(known)
        .or_else(bridge)
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn counts_the_defaults() {
        CHECK.on_inventory("").passes();
        CHECK
            .on_inventory("openshift_portal_net=10.0.0.0/8")
            .errs("openshift_portal_net", "pod network 10.128.0.0/14");
        CHECK
            .on_inventory("")
            .with("site: {hosts: {n1.example.com: {ip: 10.129.0.7}}}")
            .errs("osm_cluster_network_cidr", "`n1.example.com`");
        CHECK
            .on_inventory("")
            .with("site: {networks: {lab: 172.30.8.0/24}}")
            .errs("openshift_portal_net", "`lab`");
        CHECK
            .on_inventory("openshift_http_proxy=172.30.4.4:3128")
            .errs("openshift_portal_net", "the proxy");
    }
}
