//! AzureFirewallRules, and where the egress controller departs from what they say.

mod clash;
mod protocol;
mod schema;
mod selector;
mod unmatched_selector;
mod value;
mod webhook;

use crate::diagnostic::Finding;
use crate::flows::Firewalls;
use crate::platform::azure::AzureResources;
use crate::platform::azure::controller::Compiled;

pub const CHECKS: &[crate::checks::Check] = &[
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
    check: fn(&Compiled) -> Vec<Finding>,
) -> Vec<Finding> {
    let resources = firewalls.downcast::<AzureResources>();
    let compiled = resources.and_then(|resources| resources.compiled.as_ref());
    compiled.map(check).unwrap_or_default()
}
