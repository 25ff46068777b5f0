//! Helps the checks of machine pools, which share one default pool.

use std::collections::HashSet;

use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::install_config::{InstallConfig, Pool};
use crate::source::Field;

/// The pools, without a default pool of workers that a placeholder may replace.
pub fn certain_pools(config: &InstallConfig) -> Vec<&Pool> {
    let pools = config.pools();
    pools.filter(|pool| !config.may_be_replaced(pool)).collect()
}

/// Whether the setting at `path` under the pool's `platform` is known, even if it is absent.
pub fn knows_pool_setting(config: &InstallConfig, pool: &Pool, path: &str) -> bool {
    config.knows(&format!("{}.{path}", pool.platforms.at.path))
}

/// Keeps the first finding at each setting, so that a value which several pools inherit is
/// reported once.
pub fn once_per_setting(mut findings: Vec<Finding>) -> Vec<Finding> {
    let mut seen_paths = HashSet::new();
    findings.retain(|finding| seen_paths.insert(finding.at.path.clone()));
    findings
}

/// Rejects each zone that does not start with the region. `suffix` makes an example of a zone.
pub fn zones_in_region(
    config: &InstallConfig,
    mut zones: Vec<&Field<String>>,
    region: &Field<String>,
    suffix: &str,
) -> Vec<Finding> {
    zones.retain(|zone| !config.is_unread(&zone.at));
    let mut outside = zones.clone();
    outside.retain(|zone| !zone.starts_with(region.as_str()));
    // If several zones all disagree with the region, the region is as likely to be the fault.
    if let [first, _, ..] = outside.as_slice()
        && outside.len() == zones.len()
    {
        let message = format!("none of the zones is in the region {}", quote(region));
        let help = "correct the region, or write the full names of its zones, which start with it";
        let finding = Finding::rejected(&region.at, message, help);
        return vec![finding.related(&first.at, "one of the zones")];
    }

    let mut findings = Vec::new();
    for zone in outside {
        let message = format!(
            "the zone {} is not in the region {}",
            quote(zone),
            quote(region)
        );
        let example = quote(&format!("{region}{suffix}"));
        let help = format!("correct the region, or write one of its zones, such as {example}");
        let finding = Finding::rejected(&zone.at, message, help);
        findings.push(finding.related(&region.at, "the region"));
    }
    findings
}
