//! Helps the checks of machine pools, which share one default pool.

use std::collections::HashSet;

use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::install_config::{InstallConfig, Pool};
use crate::source::Field;

/// The pools, without a default pool of workers that a placeholder may replace.
pub fn certain_pools(config: &InstallConfig) -> Vec<&Pool> {
    let mut pools = Vec::new();
    for pool in config.pools() {
        let is_added_by_default = pool.at.absent && pool.name.is("worker");
        if !is_added_by_default || config.knows("compute") {
            pools.push(pool);
        }
    }
    pools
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
    zones: &[Field<String>],
    region: &Field<String>,
    suffix: &str,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for zone in zones {
        if zone.starts_with(region.as_str()) {
            continue;
        }
        let message = format!(
            "the zone {} is not in the region {}",
            quote(zone),
            quote(region)
        );
        let example = quote(&format!("{region}{suffix}"));
        let help = format!("write the full name of one of the region's zones, such as {example}");
        let finding = Finding::rejected(&zone.at, message, help);
        findings.push(finding.related(&region.at, "the region"));
    }
    findings
}
