//! Fits the entries of `catalogue.yaml` to one cluster.

use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use serde::{Deserialize, Deserializer, de};

use super::{Balancer, Flow, Need, Peer, Route};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::cluster::role::Role;
use crate::formats::install_config::{Cloud, PlatformKind};
use crate::net::{Application, Host, Ports, Protocol, parse_cidr};

static ENTRIES: LazyLock<Result<Vec<Entry>, String>> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("catalogue.yaml")).map_err(|error| error.to_string())
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    id: String,
    purpose: String,
    need: Need,
    source: String,
    from: Vec<String>,
    to: Vec<String>,
    #[serde(default, deserialize_with = "from_text")]
    protocol: Option<Protocol>,
    #[serde(default, deserialize_with = "from_text")]
    ports: Option<Ports>,
    #[serde(default)]
    first_boot: bool,
    via: Option<Balancer>,
    #[serde(default)]
    when: Condition,
    unless: Option<Condition>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Condition {
    platforms: Option<Vec<PlatformKind>>,
    except: Vec<PlatformKind>,
    cloud: Option<String>,
    #[serde(deserialize_with = "from_text")]
    since: Option<Release>,
    #[serde(deserialize_with = "from_text")]
    until: Option<Release>,
    plugin: Option<String>,
    public: Option<bool>,
    mirrored: Option<bool>,
    virtual_ips: Option<bool>,
}

fn from_text<'de, D: Deserializer<'de>, T: std::str::FromStr<Err = &'static str>>(
    input: D,
) -> Result<Option<T>, D::Error> {
    String::deserialize(input)?
        .parse()
        .map(Some)
        .map_err(de::Error::custom)
}

pub fn flows(cluster: &Ocp4Cluster, release: Release) -> Result<Vec<Flow>> {
    let entries = ENTRIES
        .as_ref()
        .map_err(|error| anyhow!("the built-in catalogue of flows is broken: {error}"))?;
    let applies = |entry: &&Entry| {
        entry.when.holds(cluster, release)
            && !entry
                .unless
                .as_ref()
                .is_some_and(|unless| unless.holds(cluster, release))
    };
    let mut flows = Vec::new();
    for entry in entries.iter().filter(applies) {
        let [senders, receivers] = [&entry.from, &entry.to].map(|names| {
            names
                .iter()
                .filter_map(|name| peer(name, cluster))
                .collect::<Vec<_>>()
        });
        let protocol = entry.protocol.unwrap_or(Protocol::TCP);
        for (to, from) in receivers
            .iter()
            .flat_map(|to| senders.iter().map(move |from| (to, from)))
        {
            flows.push(Flow {
                id: &entry.id,
                purpose: &entry.purpose,
                source: &entry.source,
                from: from.clone(),
                to: to.clone(),
                protocol,
                ports: entry
                    .ports
                    .clone()
                    .or_else(|| (protocol == Protocol::TCP).then(|| 443.into())),
                need: entry.need,
                application: if matches!(to, Peer::Host(_)) && protocol == Protocol::TCP {
                    Application::Https
                } else {
                    Application::Other
                },
                is_public: true,
                via: entry.via,
                first_boot: entry.first_boot,
                route: Route::Direct,
                proxy: None,
            });
        }
    }
    Ok(flows)
}

impl Condition {
    fn holds(&self, cluster: &Ocp4Cluster, release: Release) -> bool {
        let config = &cluster.config;
        let is_one_of =
            |kinds: &Vec<PlatformKind>| kinds.iter().any(|&kind| config.platform.is(kind));
        let premises = &config.platform.premises;
        self.platforms.as_ref().is_none_or(is_one_of)
            && !is_one_of(&self.except)
            && self
                .cloud
                .as_deref()
                .is_none_or(|cloud| config.platform.cloud.partition() == Some(cloud))
            && self.since.is_none_or(|since| release >= since)
            && self.until.is_none_or(|until| release <= until)
            && self
                .plugin
                .as_ref()
                .is_none_or(|plugin| plugin.eq_ignore_ascii_case(config.networking.plugin.name()))
            && self
                .public
                .is_none_or(|public| public != config.is_internal())
            && self
                .mirrored
                .is_none_or(|mirrored| mirrored == config.mirrors.cover_components())
            && self.virtual_ips.is_none_or(|wanted| {
                wanted == (!premises.virtual_ips.is_empty() && !premises.own_balancer)
            })
    }
}

fn peer(name: &str, cluster: &Ocp4Cluster) -> Option<Peer> {
    let config = &cluster.config;
    match name {
        "bootstrap" => Some(Peer::Role(Role::Bootstrap)),
        "control-plane" => Some(Peer::Role(Role::ControlPlane)),
        "compute" => Some(Peer::Role(Role::Compute)),
        "routers" => Some(Peer::Role(cluster.router_role())),
        "clients" => Some(Peer::Clients),
        "machine-network" => config
            .networking
            .machine
            .first()
            .map(|cidr| Peer::Range(cidr.trunc())),
        _ => parse_cidr(name).map(Peer::Range).or_else(|| {
            let name = name.replace("{domain}", &config.cluster_domain());
            match &config.platform.cloud {
                _ if name == "{arm}" => config.platform.management_endpoint().map(|at| at.host),
                Cloud::Aws { region, .. } => Host::parse(&name.replace("{region}", region)),
                _ => Host::parse(&name),
            }
            .map(Peer::Host)
        }),
    }
}
