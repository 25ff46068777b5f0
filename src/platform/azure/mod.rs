//! Azure: reads firewall policies, networks and AzureFirewallRules, and lowers them to the engine's rules.

pub mod checks;
pub mod controller;
mod effective_policy;
pub mod egress_rules;
pub mod exports;
pub mod gaps;
pub mod install_config;
mod lower;
pub mod manifests;
mod network;
mod nsg;
pub mod path;
pub mod proposal;
mod resources;
mod routing;
pub mod settings;
#[cfg(test)]
pub mod testing;

pub use effective_policy::EffectivePolicy;
pub use exports::export::AzureExport;
pub use exports::group::RuleCollectionGroup;
pub use exports::id::{Named, Resource, ResourceId};
pub use exports::rule_spec::{Address, RuleSpec, RuleType};
pub use exports::vnet::NextHop;
pub use install_config::AzurePlatform;
pub use network::{Attachment, AzureNetwork, SubnetView};
pub use nsg::{PLATFORM_TAGS, is_probe, platform_tag};
pub use resources::AzureResources;
pub use routing::{Hop, hops};
pub use settings::AzureSettings;
