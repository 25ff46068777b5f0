//! A VPC's effective firewalls, and what decides its way out.
//!
//! The types are Google's. Its client is not used, as it can neither bound a reply nor honour `Retry-After`.

use anyhow::{Result, bail};
use google_cloud_compute_v1::model::{
    Network, RegionNetworkFirewallPoliciesGetEffectiveFirewallsResponse as Effective, RouteList,
    RouterList, Subnetwork,
};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::api::{self, Api, Failure};
use super::{Access, SnapshotFile, credentials, needed};
use crate::diagnostic::prose::quote;
use crate::formats::snapshot::{SnapshotCloud, SnapshotPart};
use crate::platform::gcp::GcpPlatform;

struct Project<'a> {
    api: Api,
    name: &'a str,
}

pub async fn read(gcp: &GcpPlatform, access: &Access) -> Result<SnapshotFile> {
    let (name, network, region) = (
        gcp.host_project(),
        gcp.network.as_str(),
        gcp.region.as_str(),
    );
    if [name, network, region].contains(&"") {
        bail!(
            "`platform.gcp` must name a project, a region and a network; one that the installer makes has no rules to read yet"
        );
    }
    let base = access
        .endpoint
        .clone()
        .map_or_else(|| "https://compute.googleapis.com".parse(), Ok)?;
    let project = Project {
        api: Api::new(
            base,
            Some(credentials::for_gcp(access).await?),
            access.timeout,
        )?,
        name,
    };
    let mut document = SnapshotFile::new(SnapshotCloud::Gcp)?;
    let path = format!("projects/{name}/global/networks/{network}");
    let is_own = |link: &Option<String>| {
        link.as_ref()
            .is_none_or(|link| link.ends_with(&format!("/networks/{network}")))
    };

    let link = format!("https://www.googleapis.com/compute/v1/{path}");
    let effective = project
        .get(
            &[
                "regions",
                region,
                "firewallPolicies",
                "getEffectiveFirewalls",
            ],
            &[("network", &link)],
        )
        .await;
    let effective: Effective = needed(
        &format!("the firewalls of {path}"),
        "compute.networks.getRegionEffectiveFirewalls",
        effective,
    )?;
    document.add(
        json!({"firewalls": effective.firewalls, "firewallPolicys": effective.firewall_policys}),
    )?;

    let read = project
        .get::<Network>(&["global", "networks", network], &[])
        .await;
    if let Some(network) = document.optional(
        SnapshotPart::Network,
        "the network",
        "compute.networks.get",
        read,
    )? {
        document.add(network.set_kind("compute#network"))?;
    }

    let mut subnets = vec![
        gcp.control_plane_subnet.as_str(),
        gcp.compute_subnet.as_str(),
    ];
    subnets.dedup();
    for subnet in subnets.into_iter().filter(|subnet| !subnet.is_empty()) {
        let read = project
            .get::<Subnetwork>(&["regions", region, "subnetworks", subnet], &[])
            .await;
        if let Some(subnet) = document.optional(
            SnapshotPart::Subnet,
            &format!("the subnet {}", quote(subnet)),
            "compute.subnetworks.get",
            read,
        )? {
            document.add(subnet.set_kind("compute#subnetwork"))?;
        }
    }

    let read = project
        .list(&["regions", region, "routers"], |page: RouterList| {
            (page.items, page.next_page_token)
        })
        .await;
    if let Some(mut routers) = document.optional(
        SnapshotPart::Routers,
        "the routers",
        "compute.routers.list",
        read,
    )? {
        routers.retain(|router| is_own(&router.network));
        let routers = Vec::from_iter(
            routers
                .into_iter()
                .map(|router| router.set_kind("compute#router")),
        );
        document.add(json!({"kind": "compute#routerList", "items": routers}))?;
    }

    let read = project
        .list(&["global", "routes"], |page: RouteList| {
            (page.items, page.next_page_token)
        })
        .await;
    if let Some(mut routes) = document.optional(
        SnapshotPart::Routes,
        "the routes",
        "compute.routes.list",
        read,
    )? {
        routes.retain(|route| is_own(&route.network));
        document.add(json!({"kind": "compute#routeList", "items": routes}))?;
    }
    Ok(document)
}

impl Project<'_> {
    async fn get<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> Result<T, Failure> {
        let mut url = self.api.base.clone();
        url.set_path("/compute/v1/projects");
        url.path_segments_mut()
            .map_err(|()| Failure::Other("the endpoint has no path".to_owned()))?
            .push(self.name)
            .extend(path);
        query
            .iter()
            .for_each(|(key, value)| _ = url.query_pairs_mut().append_pair(key, value));
        let body = self.api.get(&url).await?;
        // Every field of Google's types is optional, so any object would read as an empty one.
        let reply: serde_json::Map<_, _> = api::parse(&body)?;
        let is_resource = matches!(path, [.., "networks" | "subnetworks", _]);
        if reply.contains_key("error") || (is_resource && !reply.contains_key("name")) {
            return Err(Failure::Other(
                "the reply is not the resource that was asked for".to_owned(),
            ));
        }
        api::parse(&body)
    }

    async fn list<P: DeserializeOwned, T>(
        &self,
        path: &[&str],
        open: fn(P) -> (Vec<T>, Option<String>),
    ) -> Result<Vec<T>, Failure> {
        let (mut all, mut token) = (Vec::new(), None);
        loop {
            let (items, next) = open(
                self.get(
                    path,
                    token
                        .as_deref()
                        .map(|token| ("pageToken", token))
                        .as_slice(),
                )
                .await?,
            );
            all.extend(items);
            token = next.filter(|token| !token.is_empty());
            if token.is_none() {
                return Ok(all);
            }
        }
    }
}
