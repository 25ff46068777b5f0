//! Checks of the trust bundle, and of the proxies and mirrors that need it.

mod https_proxy_untrusted;
mod mirror_incomplete;
mod mirror_reference;
mod mirror_untrusted;
mod mirror_without_credentials;
mod trust_bundle_expired;
mod trust_bundle_format;
mod trust_bundle_unused;
mod trust_bundle_without_ca;

pub const CHECKS: &[crate::checks::Check] = &[
    trust_bundle_format::CHECK,
    trust_bundle_expired::CHECK,
    trust_bundle_without_ca::CHECK,
    trust_bundle_unused::CHECK,
    https_proxy_untrusted::CHECK,
    mirror_reference::CHECK,
    mirror_incomplete::CHECK,
    mirror_untrusted::CHECK,
    mirror_without_credentials::CHECK,
];
