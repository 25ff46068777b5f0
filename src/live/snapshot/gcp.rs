//! Reads a VPC's effective firewalls, and the subnets, routers and routes that decide its egress.
//!
//! The types are Google's. Its client is not used, as it can neither limit the size of a reply nor
//! honour `Retry-After`.

use anyhow::{Result, bail};
use google_cloud_compute_v1::model::{
    Network, RegionNetworkFirewallPoliciesGetEffectiveFirewallsResponse as EffectiveFirewalls,
    Route, RouteList, Router, RouterList, Subnetwork,
};
use reqwest::Url;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::api::CloudApi;
use super::error::ApiError;
use super::reply::parse_json;
use super::{Access, SnapshotFile, credentials};
use crate::diagnostic::prose::quote;
use crate::formats::snapshot::{SnapshotCloud, SnapshotPart};
use crate::platform::gcp::GcpPlatform;

const DEFAULT_ENDPOINT: &str = "https://compute.googleapis.com";

pub async fn read(gcp: &GcpPlatform, access: &Access) -> Result<SnapshotFile> {
    let project = gcp.host_project();
    let network = gcp.network.as_str();
    let region = gcp.region.as_str();
    if project.is_empty() || network.is_empty() || region.is_empty() {
        bail!(
            "`platform.gcp` must name a project, a region and a network; one that the installer \
             makes has no rules to read yet"
        );
    }

    let token = credentials::gcp::token(access).await?;
    let api = access.api_client(DEFAULT_ENDPOINT, token)?;
    let mut collector = VpcCollector {
        compute: ComputeApi { api, project },
        network,
        region,
        snapshot: SnapshotFile::new(SnapshotCloud::Gcp)?,
    };

    collector.add_effective_firewalls().await?;
    collector.add_network().await?;
    for subnet in subnet_names(gcp) {
        collector.add_subnet(subnet).await?;
    }
    collector.add_routers().await?;
    collector.add_routes().await?;
    Ok(collector.snapshot)
}

/// The subnets that the install-config names, each once.
fn subnet_names(gcp: &GcpPlatform) -> Vec<&str> {
    let mut names = vec![
        gcp.control_plane_subnet.as_str(),
        gcp.compute_subnet.as_str(),
    ];
    names.dedup();
    names.retain(|name| !name.is_empty());
    names
}

/// Builds the snapshot of one VPC network in one region.
struct VpcCollector<'a> {
    compute: ComputeApi<'a>,
    network: &'a str,
    region: &'a str,
    snapshot: SnapshotFile,
}

impl VpcCollector<'_> {
    /// The firewalls are the only part that a snapshot cannot do without.
    async fn add_effective_firewalls(&mut self) -> Result<()> {
        let project = self.compute.project;
        let network_path = format!("projects/{project}/global/networks/{}", self.network);
        let network_link = format!("https://www.googleapis.com/compute/v1/{network_path}");
        let path = [
            "regions",
            self.region,
            "firewallPolicies",
            "getEffectiveFirewalls",
        ];
        let query = [("network", network_link.as_str())];
        let result = self.compute.get::<EffectiveFirewalls>(&path, &query).await;

        let description = format!("the firewalls of {network_path}");
        let permission = "compute.networks.getRegionEffectiveFirewalls";
        let effective = result.map_err(|error| error.explain(&description, permission))?;
        self.snapshot.add(json!({
            "firewalls": effective.firewalls,
            "firewallPolicys": effective.firewall_policys,
        }))
    }

    async fn add_network(&mut self) -> Result<()> {
        let path = ["global", "networks", self.network];
        let result = self.compute.get::<Network>(&path, &[]).await;
        let network = self.snapshot.record_if_missing(
            SnapshotPart::Network,
            "the network",
            "compute.networks.get",
            result,
        )?;
        let Some(network) = network else {
            return Ok(());
        };
        self.snapshot.add(network.set_kind("compute#network"))
    }

    async fn add_subnet(&mut self, name: &str) -> Result<()> {
        let path = ["regions", self.region, "subnetworks", name];
        let result = self.compute.get::<Subnetwork>(&path, &[]).await;
        let subnet = self.snapshot.record_if_missing(
            SnapshotPart::Subnet,
            &format!("the subnet {}", quote(name)),
            "compute.subnetworks.get",
            result,
        )?;
        let Some(subnet) = subnet else {
            return Ok(());
        };
        self.snapshot.add(subnet.set_kind("compute#subnetwork"))
    }

    async fn add_routers(&mut self) -> Result<()> {
        let path = ["regions", self.region, "routers"];
        let result = self.compute.list::<RouterList>(&path).await;
        let routers = self.snapshot.record_if_missing(
            SnapshotPart::Routers,
            "the routers",
            "compute.routers.list",
            result,
        )?;
        let Some(routers) = routers else {
            return Ok(());
        };

        let mut items = Vec::new();
        for router in routers {
            if self.may_be_this_network(router.network.as_deref()) {
                items.push(router.set_kind("compute#router"));
            }
        }
        self.snapshot
            .add(json!({"kind": "compute#routerList", "items": items}))
    }

    async fn add_routes(&mut self) -> Result<()> {
        let result = self.compute.list::<RouteList>(&["global", "routes"]).await;
        let routes = self.snapshot.record_if_missing(
            SnapshotPart::Routes,
            "the routes",
            "compute.routes.list",
            result,
        )?;
        let Some(mut routes) = routes else {
            return Ok(());
        };
        routes.retain(|route| self.may_be_this_network(route.network.as_deref()));
        self.snapshot
            .add(json!({"kind": "compute#routeList", "items": routes}))
    }

    /// Whether a resource's link names the cluster's network, or is absent.
    fn may_be_this_network(&self, network_link: Option<&str>) -> bool {
        network_link.is_none_or(|link| link.ends_with(&format!("/networks/{}", self.network)))
    }
}

/// The Compute Engine API of one project.
struct ComputeApi<'a> {
    api: CloudApi,
    project: &'a str,
}

impl ComputeApi<'_> {
    /// `path` holds the segments that follow the project's name.
    async fn get<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> Result<T, ApiError> {
        let body = self.api.get(&self.url(path, query)?).await?;

        // Every field of Google's types is optional, so any object would read as an empty resource.
        let fields: Map<String, Value> = parse_json(&body)?;
        let must_have_name = matches!(path, [.., "networks" | "subnetworks", _]);
        if fields.contains_key("error") || (must_have_name && !fields.contains_key("name")) {
            return Err(ApiError::Other(
                "the reply is not the resource that was asked for".to_owned(),
            ));
        }
        parse_json(&body)
    }

    /// Returns the items of all pages.
    async fn list<P: ListPage>(&self, path: &[&str]) -> Result<Vec<P::Item>, ApiError> {
        let mut items = Vec::new();
        let mut page: P = self.get(path, &[]).await?;
        loop {
            items.append(page.items_mut());
            page = match page.next_page_token() {
                None | Some("") => return Ok(items),
                Some(token) => self.get(path, &[("pageToken", token)]).await?,
            };
        }
    }

    fn url(&self, path: &[&str], query: &[(&str, &str)]) -> Result<Url, ApiError> {
        let mut url = self.api.endpoint.clone();
        url.set_path("/compute/v1/projects");
        url.path_segments_mut()
            .map_err(|()| ApiError::Other("the endpoint has no path".to_owned()))?
            .push(self.project)
            .extend(path);
        for (key, value) in query {
            url.query_pairs_mut().append_pair(key, value);
        }
        Ok(url)
    }
}

/// One page of the reply to a list call.
trait ListPage: DeserializeOwned {
    type Item;

    fn items_mut(&mut self) -> &mut Vec<Self::Item>;

    /// The token is absent or empty on the last page.
    fn next_page_token(&self) -> Option<&str>;
}

impl ListPage for RouterList {
    type Item = Router;

    fn items_mut(&mut self) -> &mut Vec<Router> {
        &mut self.items
    }

    fn next_page_token(&self) -> Option<&str> {
        self.next_page_token.as_deref()
    }
}

impl ListPage for RouteList {
    type Item = Route;

    fn items_mut(&mut self) -> &mut Vec<Route> {
        &mut self.items
    }

    fn next_page_token(&self) -> Option<&str> {
        self.next_page_token.as_deref()
    }
}
