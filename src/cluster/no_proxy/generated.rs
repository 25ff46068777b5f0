//! The three NO_PROXY lists of OpenShift 4, byte for byte.

use super::{Consumer, NoProxyList, Proxies};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::formats::install_config::{Cloud, InstallConfig, PlatformKind};

const USER: &str = "proxy.noProxy";

impl NoProxyList {
    /// The list that `consumer` gets, or `None` if it is given no proxy.
    pub fn of(cluster: &Ocp4Cluster, consumer: Consumer) -> Option<Self> {
        use PlatformKind::{Aws, Azure, Gcp, OpenStack};
        let config = &cluster.config;
        let proxy = config
            .proxy
            .as_ref()
            .filter(|proxy| proxy.urls().next().is_some())?;
        let user = proxy.no_proxy.as_str();
        let list = match consumer {
            Consumer::FirstBoot
                if !matches!(config.platform.kind, Some(Aws | Azure | Gcp | OpenStack)) =>
            {
                return None;
            }
            _ if consumer == Consumer::FirstBoot || user == "*" => {
                Self::verbatim(consumer, user, USER)
            }
            _ => {
                let given = user
                    .split(',')
                    .filter(|piece| !piece.is_empty())
                    .map(|piece| (piece.to_owned(), USER.to_owned()));
                Self::sorted(
                    consumer,
                    automatic(config, consumer, cluster.release())
                        .into_iter()
                        .chain(given),
                )
            }
        };
        let unread = config
            .unread()
            .next()
            .map(|_| "some values could not be read; run `shiftcheck check`".to_owned());
        Some(Self {
            proxies: Some(Proxies {
                http: proxy.http.clone(),
                https: proxy.https.clone(),
            }),
            assumed: Vec::from_iter(unread),
            ..list
        })
    }
}

fn automatic(
    config: &InstallConfig,
    consumer: Consumer,
    release: Release,
) -> Vec<(String, String)> {
    let fixed = ["127.0.0.1", "localhost", ".svc", ".cluster.local"];
    let mut entries = Vec::from(fixed.map(|text| (text.to_owned(), "always added".to_owned())));
    entries.push((
        format!("api-int.{}", config.cluster_domain()),
        "internal API name".to_owned(),
    ));

    let networking = &config.networking;
    let in_cluster = consumer == Consumer::Cluster;
    // The network operator reads the stored config, in which the deprecated field survives.
    let leftover = networking
        .machine_cidr
        .iter()
        .filter(|old| in_cluster && networking.machine.iter().all(|new| new.value != old.value));
    for cidr in networking
        .lists()
        .into_iter()
        .flat_map(|list| list.iter())
        .chain(leftover)
    {
        let skipped = in_cluster
            && release >= Release(4, 14)
            && cidr.at.key().starts_with("machine")
            && cidr.to_string() == "0.0.0.0/0";
        if !skipped {
            let origin = cidr.at.path.trim_end_matches(".cidr");
            entries.push((
                cidr.to_string(),
                format!("{origin}{}", if cidr.at.absent { " (default)" } else { "" }),
            ));
        }
    }
    if let Some(kind) = config.platform.kind {
        entries.extend(
            of_platform(kind, &config.platform.cloud)
                .into_iter()
                .map(|text| (text, format!("platform {kind}"))),
        );
    }
    entries
}

fn of_platform(kind: PlatformKind, cloud: &Cloud) -> Vec<String> {
    const METADATA: &str = "169.254.169.254";
    const WIRE_SERVER: &str = "168.63.129.16";
    let owned = |texts: &[&str]| texts.iter().map(|&text| text.to_owned()).collect();
    match (kind, cloud) {
        (_, Cloud::Aws { region, .. }) if region == "us-east-1" => {
            owned(&[METADATA, ".ec2.internal"])
        }
        (_, Cloud::Aws { region, .. }) => {
            owned(&[METADATA, &format!(".{region}.compute.internal")])
        }
        (_, Cloud::Azure(azure)) => match azure.cloud() {
            "AzurePublicCloud" => owned(&[METADATA]),
            "AzureStackCloud" if !azure.arm_endpoint.is_empty() => {
                owned(&[METADATA, WIRE_SERVER, &azure.arm_endpoint])
            }
            _ => owned(&[METADATA, WIRE_SERVER]),
        },
        (PlatformKind::Gcp, _) => owned(&[
            METADATA,
            "metadata",
            "metadata.google.internal",
            "metadata.google.internal.",
        ]),
        (PlatformKind::OpenStack | PlatformKind::PowerVc, _) => owned(&[METADATA]),
        _ => Vec::new(),
    }
}
