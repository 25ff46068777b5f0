use std::ops::RangeInclusive;

use super::{on_aws, pool_blocks};
use crate::checks::field_rules::{
    certain_pools, knows_pool_setting, once_per_setting, one_of, positive,
};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::formats::install_config::{InstallConfig, Pool};
use crate::platform::aws::AwsPlatform;
use crate::platform::aws::install_config::RootVolume;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "aws-root-volume",
    summary: "The type, size, IOPS and throughput of a `rootVolume` do not fit together",
    explanation: "\
| Field | Constraint |
|---|---|
| `type` | `gp2`, `gp3`, `io1`, `io2`, `st1`, `sc1` or `standard`, in any letter case |
| `size` | Positive. Until 4.20, it is required beside `type` |
| `iops` | Positive, and only for `gp3`, `io1` and `io2`. Until 4.20, the last two require it |
| `throughput` | From 4.21: only for `gp3`, and 125 to 2000. From 4.22: at most a quarter of `iops`, which defaults to 3000 |

Until 4.20, the installer checks each `rootVolume` by itself, and only if it has a `type`. From 4.21, a pool first takes
each value that it lacks from `defaultMachinePlatform`. The type then defaults to `gp3`, or to `gp2` for the edge pool.",
    run: Run::InstallConfig(|cluster| on_aws(cluster, run)),
};

const TYPES: &[&str] = &["gp2", "gp3", "io1", "io2", "st1", "sc1", "standard"];
const TYPES_WITH_IOPS: [&str; 3] = ["gp3", "io1", "io2"];
const TYPES_THAT_NEED_IOPS: [&str; 2] = ["io1", "io2"];
/// In MiB/s.
const THROUGHPUTS: RangeInclusive<i64> = 125..=2000;
const GP3_DEFAULT_IOPS: i64 = 3000;
const IOPS_PER_THROUGHPUT: i64 = 4;
/// From this release on, a pool gets its defaults before it is checked.
const POOLS_INHERIT_SINCE: Release = Release(4, 21);
const THROUGHPUT_LIMITED_BY_IOPS_SINCE: Release = Release(4, 22);

fn run(cluster: &Ocp4Cluster, aws: &AwsPlatform) -> Vec<Finding> {
    let config = &cluster.config;
    let mut findings = Vec::new();
    for block in pool_blocks(cluster, aws) {
        findings.extend(check_as_written(&block.root_volume, cluster.release()));
    }
    if cluster.release() < POOLS_INHERIT_SINCE {
        return findings;
    }

    if let Some(defaults) = &aws.default_pool
        && config.knows(&defaults.root_volume.at.path)
    {
        findings.extend(check_throughput(&defaults.root_volume));
    }
    for pool in certain_pools(config) {
        let Some(volume) = volume_with_defaults(config, aws, pool) else {
            continue;
        };
        for finding in check_size_and_iops(&volume) {
            findings.push(finding.since(POOLS_INHERIT_SINCE));
        }
        findings.extend(check_throughput(&volume));
    }
    once_per_setting(findings)
}

/// Returns `None` if nothing is set for the volume, or if some of it is not known.
fn volume_with_defaults(
    config: &InstallConfig,
    aws: &AwsPlatform,
    pool: &Pool,
) -> Option<RootVolume> {
    let is_known = knows_pool_setting(config, pool, "aws.rootVolume")
        && config.knows("platform.aws.defaultMachinePlatform.rootVolume");
    if !is_known {
        return None;
    }
    let mut volume = match (&pool.aws, &aws.default_pool) {
        (Some(own), Some(defaults)) => own.root_volume.filled_from(&defaults.root_volume),
        (Some(only), None) | (None, Some(only)) => only.root_volume.clone(),
        (None, None) => return None,
    };
    if volume.kind.is_empty() {
        let default_type = if pool.name.is("edge") { "gp2" } else { "gp3" };
        volume.kind = Field::new(default_type.to_owned(), pool.name.at.clone());
    }
    Some(volume)
}

/// The type in lower case, unless it is empty or invalid.
fn valid_type(volume: &RootVolume) -> Option<&'static str> {
    let mut types = TYPES.iter().copied();
    types.find(|name| volume.kind.eq_ignore_ascii_case(name))
}

fn check_as_written(volume: &RootVolume, release: Release) -> Vec<Finding> {
    let Some(kind) = valid_type(volume) else {
        return Vec::from_iter(one_of(&volume.kind, TYPES));
    };
    let mut findings = check_size_and_iops(volume);
    if release >= POOLS_INHERIT_SINCE {
        return findings;
    }
    if volume.size.is_none() {
        findings.push(missing_beside_type(volume, "size", "120"));
    }
    if volume.iops.is_none() && TYPES_THAT_NEED_IOPS.contains(&kind) {
        findings.push(missing_beside_type(volume, "iops", "2000"));
    }
    findings
}

fn missing_beside_type(volume: &RootVolume, key: &str, example: &str) -> Finding {
    let at = volume.at.missing(&format!("{}.{key}", volume.at.path));
    let message = format!(
        "before {POOLS_INHERIT_SINCE}, `type: {}` needs a positive `{key}` beside it",
        volume.kind
    );
    let help = format!("write a number in this block, such as `{key}: {example}`");
    Finding::rejected(&at, message, help)
}

fn check_size_and_iops(volume: &RootVolume) -> Vec<Finding> {
    let Some(kind) = valid_type(volume) else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    if let Some(size) = &volume.size {
        findings.extend(positive(size));
    }
    if let Some(iops) = &volume.iops {
        if TYPES_WITH_IOPS.contains(&kind) {
            findings.extend(positive(iops));
        } else {
            findings.push(not_for_type(iops, volume));
        }
    }
    findings
}

fn not_for_type(setting: &Field<i64>, volume: &RootVolume) -> Finding {
    let key = setting.at.key();
    let message = format!("a `{}` volume takes no `{key}`", volume.kind);
    let help = format!("remove `{key}` here, or give the pool `type: gp3`");
    let finding = Finding::rejected(&setting.at, message, help);
    finding.related(&volume.kind.at, "this decides the type")
}

fn check_throughput(volume: &RootVolume) -> Option<Finding> {
    let throughput = volume.throughput.as_ref()?;
    if valid_type(volume)? != "gp3" {
        return Some(not_for_type(throughput, volume));
    }
    if !THROUGHPUTS.contains(throughput) {
        let message = format!("a `gp3` volume cannot have a throughput of {throughput} MiB/s");
        let help = format!("write {} to {}", THROUGHPUTS.start(), THROUGHPUTS.end());
        return Some(Finding::rejected(&throughput.at, message, help));
    }

    let iops = volume.iops.as_deref().copied().unwrap_or(GP3_DEFAULT_IOPS);
    let needed_iops = throughput.value * IOPS_PER_THROUGHPUT;
    // A negative `iops` has a finding of its own.
    if iops >= needed_iops || iops < 0 {
        return None;
    }
    let message = format!(
        "a throughput of {throughput} MiB/s needs {needed_iops} IOPS, and the volume has {iops}"
    );
    let help = format!("write `iops: {}`", needed_iops.max(GP3_DEFAULT_IOPS));
    let mut finding = Finding::rejected(&throughput.at, message, help);
    if let Some(iops) = &volume.iops {
        finding = finding.related(&iops.at, "the volume's IOPS");
    }
    Some(finding.since(THROUGHPUT_LIMITED_BY_IOPS_SINCE))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::aws::testing::worker_with_platform;
    use crate::testing::Given;

    const OWN: &str = "compute[0].platform.aws.rootVolume";
    const DEFAULT_IOPS: &str = "platform.aws.defaultMachinePlatform.rootVolume.iops";

    fn config(own: &str, defaults: &str) -> String {
        let own = format!("rootVolume: {{{own}}}");
        let defaults = format!("defaultMachinePlatform: {{rootVolume: {{{defaults}}}}}");
        worker_with_platform(&own, &defaults)
    }

    fn volume(own: &str, release: &str) -> Given {
        CHECK.on(&config(own, "")).at(release)
    }

    #[test]
    fn the_type_has_any_letter_case() {
        volume("type: GP3, size: 120", "4.19").passes();
        volume("type: ssd, iops: -1", "4.22").rejects(&format!("{OWN}.type"), "not a value");
    }

    #[test]
    fn until_4_20_a_type_needs_its_numbers() {
        volume("type: gp3", "4.20").rejects(&format!("{OWN}.size"), "size: 120");
        volume("type: io1, size: 120", "4.20").rejects(&format!("{OWN}.iops"), "iops: 2000");
        volume("type: io1", "4.21").passes();
        volume("type: gp3, size: '${SIZE}'", "4.20").passes();
    }

    #[test]
    fn a_volume_with_no_type_is_checked_from_4_21() {
        volume("size: -1", "4.20").passes();
        volume("size: -1", "4.21").rejects(&format!("{OWN}.size"), "positive");
    }

    #[test]
    fn from_4_21_a_pool_inherits_iops_that_its_type_may_not_take() {
        let config = config("type: gp2, size: 120", "type: io1, size: 120, iops: 2000");
        CHECK.on(&config).at("4.20").passes();
        CHECK.on(&config).at("4.21").rejects(DEFAULT_IOPS, "`gp2`");
    }

    #[test]
    fn the_edge_pool_defaults_to_gp2() {
        let config = config("", "iops: 3000");
        CHECK.on(&config).at("4.21").passes();
        CHECK
            .on(&config.replace("worker", "edge"))
            .at("4.21")
            .rejects(DEFAULT_IOPS, "`gp2`");
    }

    #[test]
    fn a_bad_default_is_reported_once() {
        CHECK
            .on(&config("", "type: gp2, iops: 100"))
            .at("4.22")
            .rejects(DEFAULT_IOPS, "takes no `iops`");
    }

    #[test]
    fn throughput_fits_the_type_and_from_4_22_the_iops() {
        let path = format!("{OWN}.throughput");
        volume("type: gp2, throughput: 200", "4.21").rejects(&path, "takes no");
        volume("throughput: 124", "4.21").rejects(&path, "125 to 2000");
        volume("throughput: 2000", "4.21").passes();
        volume("throughput: 750", "4.22").passes();
        volume("throughput: 751", "4.22").rejects(&path, "iops: 3004");
        let inherits_iops = config("type: gp3, throughput: 1000", "iops: 4000");
        CHECK.on(&inherits_iops).at("4.22").passes();
    }
}
