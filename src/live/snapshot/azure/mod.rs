//! Reads a cluster's Azure network: its subnets, the firewall that their routes lead to, and
//! everything that the firewall's rules refer to.

mod arm;
mod collector;
mod json_search;
mod resource_type;
mod transport;

use anyhow::{Context, Result, bail};

use super::{Access, SnapshotFile, credentials};
use crate::diagnostic::prose::quote;
use crate::platform::azure::{AzurePlatform, ResourceId};
use arm::ArmClient;
use collector::AzureCollector;
use resource_type::ArmResourceType;

/// The addresses of one of Azure's clouds.
struct CloudEndpoints {
    /// The value of `platform.azure.cloudName`.
    cloud_name: &'static str,
    api_url: &'static str,
    /// The token service.
    login_url: &'static str,
}

const CLOUDS: [CloudEndpoints; 4] = [
    CloudEndpoints {
        cloud_name: "AzurePublicCloud",
        api_url: "https://management.azure.com",
        login_url: "https://login.microsoftonline.com",
    },
    CloudEndpoints {
        cloud_name: "AzureUSGovernmentCloud",
        api_url: "https://management.usgovcloudapi.net",
        login_url: "https://login.microsoftonline.us",
    },
    CloudEndpoints {
        cloud_name: "AzureChinaCloud",
        api_url: "https://management.chinacloudapi.cn",
        login_url: "https://login.chinacloudapi.cn",
    },
    CloudEndpoints {
        cloud_name: "AzureGermanCloud",
        api_url: "https://management.microsoftazure.de",
        login_url: "https://login.microsoftonline.de",
    },
];

/// The values of `--subscription`, `--firewall` and `--policy`.
pub struct AzureFlags {
    pub subscription: Option<String>,
    pub firewall: Option<ResourceId>,
    pub policy: Option<ResourceId>,
}

pub async fn read(
    azure: &AzurePlatform,
    access: &Access,
    flags: &AzureFlags,
) -> Result<SnapshotFile> {
    let has_vnet = !azure.virtual_network.is_empty() && !azure.network_group.is_empty();
    if !has_vnet && flags.firewall.is_none() && flags.policy.is_none() {
        bail!(
            "`platform.azure` names no `virtualNetwork` with its resource group, so there is \
             nothing to read; pass --firewall or --policy"
        );
    }

    let mut collector = connect(azure, access, flags).await?;
    if has_vnet {
        collector.add_network(azure).await?;
    }
    add_firewalls(&mut collector, azure, flags).await?;
    collector.add_policies().await?;
    collector.add_ip_groups().await?;
    collector.add_service_tags(&azure.region).await?;

    let snapshot = collector.snapshot;
    if snapshot.resources.is_empty()
        && let Some(missing) = snapshot.missing.first()
    {
        bail!("{}", missing.why);
    }
    Ok(snapshot)
}

async fn connect(
    azure: &AzurePlatform,
    access: &Access,
    flags: &AzureFlags,
) -> Result<AzureCollector> {
    let cloud = CLOUDS
        .iter()
        .find(|cloud| cloud.cloud_name == azure.cloud())
        .with_context(|| format!("the cloud {} is not supported", quote(azure.cloud())))?;
    let token = credentials::azure::token(access, cloud.login_url, cloud.api_url).await?;
    let subscription = match &flags.subscription {
        Some(subscription) => subscription.clone(),
        None => credentials::azure::subscription()?,
    };
    let arm = ArmClient::new(access.api_client(cloud.api_url, token)?)?;
    AzureCollector::new(arm, subscription)
}

/// Adds the firewall and the policy that the command line names. Unless it names a firewall, the
/// routes are followed to find one.
async fn add_firewalls(
    collector: &mut AzureCollector,
    azure: &AzurePlatform,
    flags: &AzureFlags,
) -> Result<()> {
    if let Some(id) = &flags.firewall {
        collector
            .add_required(ArmResourceType::Firewall, id)
            .await?;
    }
    if let Some(id) = &flags.policy {
        collector.add_required(ArmResourceType::Policy, id).await?;
    }
    if flags.firewall.is_some() {
        return Ok(());
    }

    let missing_firewall = collector.add_next_hop_firewalls(azure).await?;
    // A named policy stands in for a firewall that cannot be found, and never for one that can.
    if let Some(missing) = missing_firewall
        && flags.policy.is_none()
    {
        collector.snapshot.missing.push(missing);
    }
    Ok(())
}
