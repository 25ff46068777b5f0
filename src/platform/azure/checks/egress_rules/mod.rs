//! The checks of AzureFirewallRules, and of where the egress controller departs from what they say.
//!
//! The objects in one file have the same key paths, so each finding's subject names its object.

mod clash;
mod protocol;
mod schema;
mod selector;
mod unmatched_selector;
mod value;
mod webhook;

use crate::checks::Check;
use crate::diagnostic::Finding;
use crate::flows::Firewalls;
use crate::platform::azure::AzureResources;
use crate::platform::azure::controller::CompiledRules;

pub const CHECKS: &[Check] = &[
    schema::CHECK,
    webhook::CHECK,
    protocol::CHECK,
    value::CHECK,
    clash::CHECK,
    selector::CHECK,
    unmatched_selector::CHECK,
];

/// Runs `check` if the firewalls are Azure's, and AzureFirewallRules are among their exports.
fn on_egress_rules(
    firewalls: &dyn Firewalls,
    check: fn(&CompiledRules) -> Vec<Finding>,
) -> Vec<Finding> {
    let resources = firewalls.downcast::<AzureResources>();
    match resources.and_then(|resources| resources.compiled_rules.as_ref()) {
        Some(compiled) => check(compiled),
        None => Vec::new(),
    }
}
