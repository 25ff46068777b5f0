use std::collections::HashSet;
use std::net::IpAddr;

use ipnet::IpNet;

use crate::checks::{Check, Run};
use crate::cluster::no_proxy::{Consumer, Matcher, NoProxyList, repaired};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Finding, Severity, prose};
use crate::net::{Addresses, Endpoint, Host, shortest};

pub const CHECK: Check = Check {
    id: "proxied-internal-destination",
    summary: "Traffic inside the cluster or the site goes through the proxy",
    explanation: "\
The generated NO_PROXY has the cluster's networks and `api-int`, and nothing else of yours. Unless you list them, these
go to the proxy: the `*.apps` routes that the authentication, console and ingress operators test; the external `api`
name; vCenter; the bare-metal provisioning network; mirror registries; and node addresses outside `machineNetwork`.
For a node's address or a virtual IP, the whole of its network is suggested. Where no file gives its size, that is a /24.
Names are never resolved, so a CIDR does not cover a name, nor a domain an address.

This is a warning on premises and with `publish: Internal`, where a proxy seldom reaches them, and a note elsewhere.
Prism and the hosts' BMCs are added to the suggested value, but alone make only a note. If your proxy does reach all
of these, and is trusted, ignore the rule.",
    run: Run::Cluster(run),
};

const ROUTES: [&str; 3] = [
    "oauth-openshift",
    "console-openshift-console",
    "canary-openshift-ingress-canary",
];

struct Destination {
    description: String,
    entry: String,
    /// The proxy may well reach it, or the install may not need it.
    doubtful: bool,
}

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(proxy) = config.proxy.as_ref().filter(|proxy| proxy.https.is_some()) else {
        return Vec::new();
    };
    // Judged as if the value's own faults were mended, since those have their finding.
    let own = repaired(
        [proxy.no_proxy.as_str(), &proxy.misspelt_no_proxy]
            .join(",")
            .trim_matches(','),
    );
    let generated = NoProxyList::of(cluster, Consumer::Cluster)
        .map(|list| list.value())
        .unwrap_or_default();
    let whole_list = format!("{generated},{own}");
    let matcher = Matcher::new(&whole_list);
    let mut seen = HashSet::new();
    // An entry for one address, such as a virtual IP, does nothing for the other nodes of its network.
    let networks = Vec::from_iter(
        whole_list
            .split(',')
            .filter(|entry| entry.parse::<IpAddr>().is_err()),
    );
    let direct = Matcher::new(&networks.join(",")).addresses();
    let mut proxied: Vec<_> = names(cluster, &matcher)
        .chain(addresses(cluster, &direct))
        .collect();
    proxied.retain(|destination| seen.insert(destination.entry.clone()));
    if proxied.is_empty() {
        return Vec::new();
    }

    let private = config.is_internal()
        || config.publish.is("Mixed")
        || config
            .platform
            .kind
            .is_some_and(|kind| !kind.is_public_cloud());
    let (severity, outlook) =
        match private && proxied.iter().any(|destination| !destination.doubtful) {
            true => (
                Severity::Warning,
                "which is unlikely to reach them, so operators will time out",
            ),
            false => (Severity::Note, "which works only if it can reach them"),
        };
    let mut message = format!("internal destinations will go through the proxy, {outlook}:");
    message.extend(prose::bullets(
        proxied.iter().map(|destination| &destination.description),
    ));
    let entries = own
        .split(',')
        .filter(|entry| !entry.is_empty())
        .chain(proxied.iter().map(|destination| destination.entry.as_str()));
    let help = format!(
        "unless the proxy reaches them and is trusted, write\nnoProxy: \"{}\"",
        entries.collect::<Vec<_>>().join(",")
    );
    vec![Finding::new(severity, &proxy.no_proxy.at, message, help)]
}

fn names(cluster: &Ocp4Cluster, matcher: &Matcher) -> impl Iterator<Item = Destination> {
    let (config, domain) = (&cluster.config, cluster.config.cluster_domain());
    let premises = &config.platform.premises;
    let is_proxied = |target: &Endpoint| matcher.bypass(target).is_none();
    let own = |name: &str| Host::parse(&format!("{name}.{domain}")).map(Endpoint::https);

    let apps = ROUTES
        .iter()
        .filter_map(|route| own(&format!("{route}.apps")))
        .any(|route| is_proxied(&route))
        .then(|| Destination {
            description: format!(
                "*.apps.{domain}: operators test the OAuth, console and canary routes"
            ),
            entry: format!(".apps.{domain}"),
            doubtful: false,
        });
    let api = own("api").map(|api| {
        (
            api,
            "the external API name; only api-int is bypassed for you",
            false,
        )
    });
    let mirrors = config
        .mirrors
        .registries()
        .into_iter()
        .filter(|(mirror, _)| !mirror.is_public())
        .map(|(_, at)| (at, "mirror registry", false));
    let servers = [
        (&premises.vcenters, "vCenter", false),
        (&premises.prisms, "Prism", true),
        (&premises.bmcs, "a host's BMC", true),
    ];
    let servers = servers.into_iter().flat_map(|(list, what, doubtful)| {
        list.iter()
            .map(move |at| (at.value.clone(), what, doubtful))
    });
    let hosts = api
        .into_iter()
        .chain(servers)
        .chain(mirrors)
        .filter(move |(at, ..)| is_proxied(at));
    apps.into_iter()
        .chain(hosts.map(|(at, what, doubtful)| Destination {
            description: format!("{}: {what}", at.host),
            entry: at.host.to_string(),
            doubtful,
        }))
}

fn addresses(cluster: &Ocp4Cluster, direct: &Addresses) -> Vec<Destination> {
    const NODES: &str = "it is outside machineNetwork, and nodes call each other by address, which domain entries do not cover";
    let destination = |range: IpNet, what: String| Destination {
        description: format!("{}: {what}", shortest(range)),
        entry: shortest(range),
        doubtful: false,
    };
    let is_proxied = |range: IpNet| !direct.covers(&range.into());
    let mut destinations = Vec::new();
    if let Some(range) = &cluster.config.platform.premises.provisioning_network
        && is_proxied(range.value)
    {
        destinations.push(destination(
            range.value,
            "the provisioning network".to_owned(),
        ));
    }
    for node in cluster
        .node_addresses()
        .iter()
        .map(|node| node.value)
        .filter(|&node| is_proxied(node))
    {
        destinations.push(match stated_network_of(cluster, node) {
            Some(network) => destination(network, format!("the nodes' network; {NODES}")),
            None => destination(
                usual_network_of(node),
                format!(
                    "the nodes' network, guessed from {}, so check its size; {NODES}",
                    node.addr()
                ),
            ),
        });
    }
    destinations
}

/// The network of `node`, from `site.subnets` or from a host's static address.
fn stated_network_of(cluster: &Ocp4Cluster, node: IpNet) -> Option<IpNet> {
    let hosts = &cluster.config.platform.premises.node_addresses;
    let with_length = hosts
        .iter()
        .filter(|address| address.prefix_len() < address.max_prefix_len());
    cluster
        .site()
        .subnets()
        .chain(with_length)
        .map(|network| network.trunc())
        .find(|network| network.contains(&node))
}

/// A virtual IP is on the nodes' own network, whose other addresses must bypass the proxy too.
fn usual_network_of(node: IpNet) -> IpNet {
    let usual_length = if node.addr().is_ipv4() { 24 } else { 64 };
    IpNet::new(node.addr(), usual_length).map_or(node, |network| network.trunc())
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::{GCP, PROXY};

    const PATH: &str = "proxy.noProxy";

    #[test]
    fn severity_follows_where_the_cluster_is() {
        CHECK.on(PROXY).warns(
            PATH,
            "noProxy: \".apps.demo.example.com,api.demo.example.com\"",
        );
        CHECK
            .on(&format!("{GCP}{PROXY}"))
            .notes(PATH, "only if it can reach");
        CHECK
            .on(&format!("{GCP}publish: Internal\n{PROXY}"))
            .warns(PATH, "unlikely");
    }

    #[test]
    fn the_suggested_value_cures_it() {
        let with = |value: &str| {
            let mirror = "imageDigestSources: [{source: quay.io/a, mirrors: ['m.corp:5000/a', a.azurecr.io/a]}]";
            CHECK.on(&format!(
                "platform: {{baremetal: {{}}}}\n{mirror}\n{PROXY}  noProxy: {value}"
            ))
        };
        let cured = ".example.com,m.corp,172.22.0.0/24";
        with(".example.com").warns(PATH, &format!("\"{cured}\""));
        with(cured).passes();
    }

    #[test]
    fn keeps_the_entries_of_a_misspelt_key() {
        CHECK
            .on(&format!("{PROXY}  no_proxy: a.corp"))
            .warns(PATH, "\"a.corp,.apps.");
    }

    #[test]
    fn finds_a_bare_metal_hosts_address() {
        let host = "{networkConfig: {interfaces: [{ipv4: {address: [{ip: 10.9.9.9, prefix-length: 22}]}}]}}";
        let platform =
            format!("platform: {{baremetal: {{provisioningNetwork: Disabled, hosts: [{host}]}}}}");
        CHECK
            .on(&format!("{platform}\n{PROXY}  noProxy: .example.com"))
            .warns(PATH, "\".example.com,10.9.8.0/22\"");
    }

    #[test]
    fn a_cidr_does_not_cover_vcenters_name() {
        let vsphere = "platform: {vsphere: {vcenters: [{server: vc.corp}]}}";
        CHECK
            .on(&format!(
                "{vsphere}\n{PROXY}  noProxy: example.com,0.0.0.0/0"
            ))
            .warns(PATH, "vc.corp: vCenter");
    }

    #[test]
    fn suggests_the_nodes_network_and_not_only_the_virtual_ips() {
        let config = format!(
            "platform: {{vsphere: {{apiVIPs: [192.168.1.5], ingressVIPs: [192.168.1.6]}}}}\n{PROXY}  noProxy: .example.com"
        );
        CHECK
            .on(&config)
            .warns(PATH, "\".example.com,192.168.1.0/24\"");
        CHECK
            .on(&format!("{config},192.168.1.5,192.168.1.6"))
            .warns(PATH, "192.168.1.6,192.168.1.0/24\"");
        CHECK.on(&format!("{config},192.168.1.0/26")).passes();
        CHECK
            .on(&config)
            .with("site: {subnets: {compute: 192.168.0.0/22}}")
            .warns(PATH, "\".example.com,192.168.0.0/22\"");
    }
}
