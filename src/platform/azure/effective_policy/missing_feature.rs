//! The features that a rule uses and its firewall does not have.

use std::fmt;

use crate::platform::azure::exports::policy::{FirewallFeatures, Sku};
use crate::platform::azure::exports::rule_spec::RuleSpec;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MissingFeature {
    /// The firewall's SKU is `actual`, which is too low for the feature.
    HigherSku { feature: SkuFeature, actual: Sku },
    /// A network rule has host names, and the DNS proxy is off.
    DnsProxy,
}

/// A feature that not every SKU has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SkuFeature {
    HostsInNetworkRule,
    WebCategories,
    UrlFiltering,
    TlsInspection,
}

/// A setting that is not known is never reported as missing.
pub fn find(rule: &RuleSpec, features: FirewallFeatures) -> Vec<MissingFeature> {
    let mut missing = Vec::new();
    if let Some(actual) = features.sku {
        for feature in SkuFeature::ALL {
            if actual < feature.lowest_sku() && feature.is_used_by(rule) {
                missing.push(MissingFeature::HigherSku { feature, actual });
            }
        }
    }
    // The Basic SKU has no DNS proxy to turn on.
    let is_dns_proxy_off = features.dns_proxy == Some(false) && features.sku != Some(Sku::Basic);
    if is_dns_proxy_off && SkuFeature::HostsInNetworkRule.is_used_by(rule) {
        missing.push(MissingFeature::DnsProxy);
    }
    missing
}

impl SkuFeature {
    const ALL: [Self; 4] = [
        Self::HostsInNetworkRule,
        Self::WebCategories,
        Self::UrlFiltering,
        Self::TlsInspection,
    ];

    fn lowest_sku(self) -> Sku {
        match self {
            Self::HostsInNetworkRule | Self::WebCategories => Sku::Standard,
            Self::UrlFiltering | Self::TlsInspection => Sku::Premium,
        }
    }

    fn is_used_by(self, rule: &RuleSpec) -> bool {
        match self {
            Self::HostsInNetworkRule => {
                rule.is_network_rule() && rule.valid_hosts().next().is_some()
            }
            Self::WebCategories => rule.has_web_categories,
            Self::UrlFiltering => !rule.urls.is_unset(),
            Self::TlsInspection => rule.terminates_tls,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::HostsInNetworkRule => "host names in a network rule",
            Self::WebCategories => "web categories",
            Self::UrlFiltering => "URL filtering",
            Self::TlsInspection => "TLS inspection",
        }
    }
}

impl fmt::Display for MissingFeature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::HigherSku { feature, actual } => write!(
                f,
                "the {} SKU is needed for {}, but the firewall is {}",
                feature.lowest_sku().name(),
                feature.name(),
                actual.name()
            ),
            Self::DnsProxy => {
                f.write_str("host names in a network rule need the DNS proxy, which is off")
            }
        }
    }
}
