//! Builds the three NO_PROXY lists of OpenShift 4, byte for byte as OpenShift does.

use ipnet::{IpNet, Ipv4Net};

use super::{Consumer, NoProxyEntry, NoProxyList, Proxies};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::formats::install_config::{InstallConfig, PlatformKind};
use crate::platform;
use crate::source::Field;

/// The origin of the entries that the user wrote.
const NO_PROXY_SETTING: &str = "proxy.noProxy";

const ALWAYS_ADDED: [&str; 4] = ["127.0.0.1", "localhost", ".svc", ".cluster.local"];

/// The address of a cloud's instance metadata service.
pub const METADATA_ADDRESS: &str = "169.254.169.254";

impl NoProxyList {
    /// The list that `consumer` gets, or `None` if it is given no proxy.
    pub fn of(cluster: &Ocp4Cluster, consumer: Consumer) -> Option<Self> {
        let config = &cluster.config;
        let proxy = config.proxy.as_ref()?;
        let has_proxy_url = proxy.urls().next().is_some();
        if !has_proxy_url || (consumer == Consumer::FirstBoot && !has_proxy_at_first_boot(config)) {
            return None;
        }

        let no_proxy = proxy.no_proxy.as_str();
        let mut list = if consumer == Consumer::FirstBoot || no_proxy == "*" {
            Self::verbatim(consumer, no_proxy, NO_PROXY_SETTING)
        } else {
            let mut entries = automatic_entries(cluster, consumer);
            for text in no_proxy.split(',').filter(|text| !text.is_empty()) {
                entries.push(NoProxyEntry::new(text, NO_PROXY_SETTING));
            }
            Self::sorted(consumer, entries)
        };
        list.proxies = Some(Proxies {
            http: proxy.http.clone(),
            https: proxy.https.clone(),
        });
        if config.unread().next().is_some() {
            let reason = "some values could not be read; run `shiftcheck check`";
            list.assumed.push(reason.to_owned());
        }
        Some(list)
    }
}

/// Whether the bootstrap machine is given the proxy for the download of its Ignition file.
fn has_proxy_at_first_boot(config: &InstallConfig) -> bool {
    use PlatformKind::{Aws, Azure, Gcp, OpenStack};
    matches!(config.platform.kind, Some(Aws | Azure | Gcp | OpenStack))
}

/// The entries that OpenShift adds to those that the user wrote.
fn automatic_entries(cluster: &Ocp4Cluster, consumer: Consumer) -> Vec<NoProxyEntry> {
    let config = &cluster.config;
    let mut entries = Vec::new();
    for text in ALWAYS_ADDED {
        entries.push(NoProxyEntry::new(text, "always added"));
    }
    let internal_api = format!("api-int.{}", config.cluster_domain());
    entries.push(NoProxyEntry::new(internal_api, "internal API name"));

    for cidr in listed_networks(cluster, consumer) {
        let mut origin = cidr.at.path.trim_end_matches(".cidr").to_owned();
        if cidr.at.absent {
            origin.push_str(" (default)");
        }
        entries.push(NoProxyEntry::new(cidr.to_string(), origin));
    }
    if let Some(kind) = config.platform.kind {
        for text in platform_hosts(cluster) {
            entries.push(NoProxyEntry::new(text, format!("platform {kind}")));
        }
    }
    entries
}

/// The machine, service and cluster networks that are in the list of `consumer`.
fn listed_networks(cluster: &Ocp4Cluster, consumer: Consumer) -> Vec<&Field<IpNet>> {
    let networking = &cluster.config.networking;
    let mut networks: Vec<_> = networking.machine.iter().collect();
    if consumer == Consumer::Cluster {
        // The network operator reads the stored config, which keeps the deprecated `machineCIDR`.
        if let Some(deprecated) = &networking.machine_cidr
            && networks.iter().all(|cidr| cidr.value != deprecated.value)
        {
            networks.push(deprecated);
        }
        // From 4.14, the network operator leaves out a machine network of `0.0.0.0/0`.
        if cluster.release() >= Release(4, 14) {
            networks.retain(|cidr| cidr.value != IpNet::V4(Ipv4Net::default()));
        }
    }
    networks.extend(networking.service.iter());
    networks.extend(networking.cluster.iter());
    networks
}

/// The metadata services and internal domains that OpenShift adds on a platform.
fn platform_hosts(cluster: &Ocp4Cluster) -> Vec<String> {
    if let Some(platform) = platform::of_cluster(cluster) {
        return platform.no_proxy_hosts(cluster);
    }
    let block = &cluster.config.platform;
    if let Some(aws) = block.aws() {
        return vec![
            METADATA_ADDRESS.to_owned(),
            aws_internal_domain(&aws.region),
        ];
    }
    if block.is(PlatformKind::OpenStack) || block.is(PlatformKind::PowerVc) {
        return vec![METADATA_ADDRESS.to_owned()];
    }
    Vec::new()
}

fn aws_internal_domain(region: &str) -> String {
    if region == "us-east-1" {
        return ".ec2.internal".to_owned();
    }
    format!(".{region}.compute.internal")
}
