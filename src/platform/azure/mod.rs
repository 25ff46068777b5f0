//! Azure: reads firewall policies, networks and AzureFirewallRules, and lowers them to the engine's rules.

pub mod checks;
pub mod controller;
mod denials;
mod effective_policy;
pub mod egress_rules;
pub mod exports;
mod firewalls;
mod gap_kinds;
mod gaps;
pub mod install_config;
mod lower;
mod manifests;
mod network;
mod nsg;
mod path;
mod platform;
pub mod proposal;
mod resources;
mod routing;
pub mod settings;
mod stages;
#[cfg(test)]
pub mod testing;

pub use effective_policy::EffectivePolicy;
pub use exports::export::AzureExport;
pub use exports::group::RuleCollectionGroup;
pub use exports::id::{Named, Resource, ResourceId};
pub use exports::rule_spec::{Address, RuleSpec, RuleType};
pub use exports::vnet::NextHop;
pub use install_config::AzurePlatform;
pub use network::{Attachment, AzureNetwork, OnAzure, SubnetView};
pub use nsg::{PLATFORM_TAGS, is_probe, platform_tag};
pub use platform::Azure;
pub use resources::AzureResources;
pub use routing::{Hop, hops};
pub use settings::AzureSettings;
