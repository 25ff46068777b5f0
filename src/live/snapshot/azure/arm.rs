//! Microsoft's client, on our own transport.

use std::sync::Arc;

use azure_core::auth::{AccessToken, TokenCredential};
use azure_core::error::{Error, ErrorKind};
use azure_core::{
    HttpClient, Method, Request, Response, RetryOptions, StatusCode, TransportOptions,
};
use azure_mgmt_network::package_2024_03::Client;
use futures::{Stream, TryStreamExt};
use serde::Serialize;
use serde_json::Value;

use crate::diagnostic::prose::quote;
use crate::formats::snapshot::SnapshotPart;
use crate::live::snapshot::api::{self, Api, Failure};
use crate::platform::azure::ResourceId;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Vnet,
    Subnet,
    RouteTable,
    Nsg,
    Firewall,
    Policy,
    IpGroup,
}

impl Kind {
    /// What it is called, its type in ARM, and the part of a snapshot that it is.
    fn facts(self) -> (&'static str, &'static str, SnapshotPart) {
        match self {
            Self::Vnet => ("VNet", "virtualNetworks", SnapshotPart::Network),
            Self::Subnet => ("subnet", "virtualNetworks/subnets", SnapshotPart::Subnet),
            Self::RouteTable => ("route table", "routeTables", SnapshotPart::Routes),
            Self::Nsg => ("NSG", "networkSecurityGroups", SnapshotPart::Nsg),
            Self::Firewall => ("firewall", "azureFirewalls", SnapshotPart::Firewall),
            Self::Policy => ("policy", "firewallPolicies", SnapshotPart::Firewall),
            Self::IpGroup => ("IP group", "ipGroups", SnapshotPart::IpGroup),
        }
    }

    pub fn name(self, id: &ResourceId) -> String {
        format!("the {} {}", self.facts().0, quote(id.name()))
    }

    pub fn permission(self) -> String {
        format!("Microsoft.Network/{}/read", self.facts().1)
    }

    pub fn part(self) -> SnapshotPart {
        self.facts().2
    }
}

pub struct Arm(Client);

impl Arm {
    pub fn new(api: Api) -> anyhow::Result<Self> {
        let builder = Client::builder(Arc::new(NoToken))
            .endpoint(api.base.clone())
            .retry(RetryOptions::none());
        Ok(Self(
            builder
                .transport(TransportOptions::new(Arc::new(Transport(api))))
                .build()?,
        ))
    }

    /// As it was sent: the reader of exports takes more than the client's types do.
    pub async fn get(&self, kind: Kind, id: &ResourceId) -> Result<Value, Failure> {
        let (client, (group, subscription), name) = (&self.0, scope(id), id.name());
        let reply = match kind {
            Kind::Vnet => client
                .virtual_networks_client()
                .get(group, name, subscription)
                .send()
                .await
                .map(Response::from),
            Kind::Subnet => {
                let vnet = id.parent().unwrap_or_default();
                client
                    .subnets_client()
                    .get(group, vnet.name(), name, subscription)
                    .send()
                    .await
                    .map(Response::from)
            }
            Kind::RouteTable => client
                .route_tables_client()
                .get(group, name, subscription)
                .send()
                .await
                .map(Response::from),
            Kind::Nsg => client
                .network_security_groups_client()
                .get(group, name, subscription)
                .send()
                .await
                .map(Response::from),
            Kind::Firewall => client
                .azure_firewalls_client()
                .get(group, name, subscription)
                .send()
                .await
                .map(Response::from),
            Kind::Policy => client
                .firewall_policies_client()
                .get(group, name, subscription)
                .send()
                .await
                .map(Response::from),
            Kind::IpGroup => client
                .ip_groups_client()
                .get(group, name, subscription)
                .send()
                .await
                .map(Response::from),
        };
        whole(body(reply).await?)
    }

    pub async fn firewalls(&self, subscription: &str) -> Result<Vec<Value>, Failure> {
        all(self
            .0
            .azure_firewalls_client()
            .list_all(subscription)
            .into_stream()
            .map_ok(|page| page.value))
        .await
    }

    pub async fn groups(&self, policy: &ResourceId) -> Result<Vec<Value>, Failure> {
        let (group, subscription) = scope(policy);
        let pages = self.0.firewall_policy_rule_collection_groups_client().list(
            group,
            policy.name(),
            subscription,
        );
        all(pages.into_stream().map_ok(|page| page.value)).await
    }

    pub async fn service_tags(&self, region: &str, subscription: &str) -> Result<Value, Failure> {
        body(
            self.0
                .service_tags_client()
                .list(region, subscription)
                .send()
                .await
                .map(Response::from),
        )
        .await
    }
}

fn scope(id: &ResourceId) -> (&str, &str) {
    (
        id.resource_group.as_deref().unwrap_or_default(),
        id.subscription.as_deref().unwrap_or_default(),
    )
}

async fn body(reply: azure_core::Result<Response>) -> Result<Value, Failure> {
    api::parse(
        &reply
            .map_err(failure)?
            .into_body()
            .collect()
            .await
            .map_err(failure)?,
    )
}

async fn all<T: Serialize>(
    pages: impl Stream<Item = azure_core::Result<Vec<T>>>,
) -> Result<Vec<Value>, Failure> {
    let items = pages.try_concat().await.map_err(failure)?;
    items
        .iter()
        .map(|item| whole(serde_json::to_value(item).unwrap_or_default()))
        .collect()
}

/// Without its properties, a resource would read as one with no rules.
fn whole(resource: Value) -> Result<Value, Failure> {
    let is_whole = resource["id"].is_string() && resource["properties"].is_object();
    if is_whole {
        Ok(resource)
    } else {
        Err(Failure::Other(
            "the reply lacks `id` or `properties`".to_owned(),
        ))
    }
}

fn failure(error: Error) -> Failure {
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| {
        error.source()
    });
    let ours = causes
        .filter_map(|cause| {
            cause
                .downcast_ref::<Failure>()
                .or_else(|| cause.downcast_ref::<Error>()?.downcast_ref())
        })
        .next();
    ours.cloned()
        .unwrap_or_else(|| Failure::Other(format!("the reply is not what the API sends: {error}")))
}

/// The transport adds the token, which so never reaches a library whose `Debug` prints it.
#[derive(Debug)]
struct NoToken;

#[async_trait::async_trait]
impl TokenCredential for NoToken {
    async fn get_token(&self, _: &[&str]) -> azure_core::Result<AccessToken> {
        Ok(AccessToken::new("", std::time::SystemTime::now().into()))
    }

    async fn clear_cache(&self) -> azure_core::Result<()> {
        Ok(())
    }
}

#[derive(Debug)]
struct Transport(Api);

#[async_trait::async_trait]
impl HttpClient for Transport {
    async fn execute_request(&self, request: &Request) -> azure_core::Result<Response> {
        if *request.method() != Method::Get {
            return Err(Error::message(ErrorKind::Other, "only reading is allowed"));
        }
        let body = self
            .0
            .get(request.url())
            .await
            .map_err(|failure| Error::new(ErrorKind::Other, failure))?;
        Ok(Response::new(
            StatusCode::Ok,
            Default::default(),
            Box::pin(futures::stream::iter([Ok(body.into())])),
        ))
    }
}
