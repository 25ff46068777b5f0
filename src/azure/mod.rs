//! Azure: reads firewall policies, networks and AzureFirewallRules, and lowers them to the engine's rules.

pub mod controller;
mod deployment;
pub mod egress_rules;
mod estate;
mod export;
mod expression;
mod group;
mod id;
mod lower;
mod network;
mod nsg;
mod peering;
mod policy;
mod routing;
mod rulebook;
mod template;
mod terms;
mod terraform;

pub use deployment::{Deployment, Guard, Side};
pub use estate::Estate;
pub use export::Export;
pub use group::Group;
pub use id::{Named, Resource, ResourceId};
pub use network::NextHop;
pub use nsg::{PLATFORM_TAGS, is_probe, platform_tag};
pub use routing::{Hop, hops};
pub use rulebook::Rulebook;
pub use terms::{Address, Kind, Terms};
