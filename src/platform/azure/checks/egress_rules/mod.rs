//! AzureFirewallRules, and where the egress controller departs from what they say.

mod clash;
mod protocol;
mod schema;
mod selector;
mod unmatched_selector;
mod value;
mod webhook;

pub const CHECKS: &[crate::checks::Check] = &[
    schema::CHECK,
    webhook::CHECK,
    protocol::CHECK,
    value::CHECK,
    clash::CHECK,
    selector::CHECK,
    unmatched_selector::CHECK,
];
