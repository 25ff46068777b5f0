//! Reads network resources from Azure Resource Manager (ARM), with Microsoft's client.

use azure_core::Response;
use azure_mgmt_network::package_2024_03::Client;
use futures::{Stream, TryStreamExt};
use serde::Serialize;
use serde_json::Value;

use super::resource_type::ArmResourceType;
use super::transport::{network_client, to_api_error};
use crate::live::snapshot::api::CloudApi;
use crate::live::snapshot::error::ApiError;
use crate::live::snapshot::reply::parse_json;
use crate::platform::azure::ResourceId;

pub struct ArmClient {
    client: Client,
}

impl ArmClient {
    pub fn new(api: CloudApi) -> anyhow::Result<Self> {
        let client = network_client(api)?;
        Ok(Self { client })
    }

    /// Returns the resource as ARM sent it, because the reader of exports accepts more than the
    /// client's types do.
    pub async fn get(
        &self,
        resource_type: ArmResourceType,
        id: &ResourceId,
    ) -> Result<Value, ApiError> {
        let response = self.send_get(resource_type, id).await;
        let resource = read_json(response.map_err(to_api_error)?).await?;
        ensure_complete(&resource)?;
        Ok(resource)
    }

    async fn send_get(
        &self,
        resource_type: ArmResourceType,
        id: &ResourceId,
    ) -> azure_core::Result<Response> {
        let group = id.resource_group.as_deref().unwrap_or_default();
        let subscription = id.subscription.as_deref().unwrap_or_default();
        let name = id.name();
        let response = match resource_type {
            ArmResourceType::Vnet => {
                let vnets = self.client.virtual_networks_client();
                vnets.get(group, name, subscription).send().await?.into()
            }
            ArmResourceType::Subnet => {
                let vnet = id.parent().unwrap_or_default();
                let subnets = self.client.subnets_client();
                let request = subnets.get(group, vnet.name(), name, subscription);
                request.send().await?.into()
            }
            ArmResourceType::RouteTable => {
                let tables = self.client.route_tables_client();
                tables.get(group, name, subscription).send().await?.into()
            }
            ArmResourceType::Nsg => {
                let nsgs = self.client.network_security_groups_client();
                nsgs.get(group, name, subscription).send().await?.into()
            }
            ArmResourceType::Firewall => {
                let firewalls = self.client.azure_firewalls_client();
                let request = firewalls.get(group, name, subscription);
                request.send().await?.into()
            }
            ArmResourceType::Policy => {
                let policies = self.client.firewall_policies_client();
                policies.get(group, name, subscription).send().await?.into()
            }
            ArmResourceType::IpGroup => {
                let ip_groups = self.client.ip_groups_client();
                let request = ip_groups.get(group, name, subscription);
                request.send().await?.into()
            }
        };
        Ok(response)
    }

    pub async fn list_firewalls(&self, subscription: &str) -> Result<Vec<Value>, ApiError> {
        let request = self.client.azure_firewalls_client().list_all(subscription);
        read_all_pages(request.into_stream().map_ok(|page| page.value)).await
    }

    pub async fn list_rule_collection_groups(
        &self,
        policy: &ResourceId,
    ) -> Result<Vec<Value>, ApiError> {
        let resource_group = policy.resource_group.as_deref().unwrap_or_default();
        let subscription = policy.subscription.as_deref().unwrap_or_default();
        let groups = self.client.firewall_policy_rule_collection_groups_client();
        let request = groups.list(resource_group, policy.name(), subscription);
        read_all_pages(request.into_stream().map_ok(|page| page.value)).await
    }

    pub async fn list_service_tags(
        &self,
        region: &str,
        subscription: &str,
    ) -> Result<Value, ApiError> {
        let request = self.client.service_tags_client().list(region, subscription);
        let response = request.send().await.map_err(to_api_error)?;
        read_json(response.into()).await
    }
}

async fn read_json(response: Response) -> Result<Value, ApiError> {
    let body = response.into_body().collect().await.map_err(to_api_error)?;
    parse_json(&body)
}

async fn read_all_pages<T: Serialize>(
    pages: impl Stream<Item = azure_core::Result<Vec<T>>>,
) -> Result<Vec<Value>, ApiError> {
    let items = pages.try_concat().await.map_err(to_api_error)?;
    let mut resources = Vec::new();
    for item in items {
        let resource = serde_json::to_value(item).unwrap_or_default();
        ensure_complete(&resource)?;
        resources.push(resource);
    }
    Ok(resources)
}

/// Without its properties, a resource would read as one with no rules.
fn ensure_complete(resource: &Value) -> Result<(), ApiError> {
    if resource["id"].is_string() && resource["properties"].is_object() {
        return Ok(());
    }
    Err(ApiError::Other(
        "the reply lacks `id` or `properties`".to_owned(),
    ))
}
