use std::collections::HashMap;

use crate::checks::field_rules::one_of;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::install_config::{DiskSetup, InstallConfig, Pool};

pub const CHECK: Check = Check {
    id: "disk-setup",
    summary: "An entry of a pool's `diskSetup` is incomplete, repeated or in the wrong pool",
    explanation: "\
`diskSetup` (from 4.20) gives a pool's further disks a purpose. Each entry needs the block of its
`type`.

| `type` | Block | Limits |
|---|---|---|
| `etcd` | `etcd` | One, on the control plane only |
| `swap` | `swap` | One in a pool |
| `user-defined` | `userDefined` | `platformDiskID` has at most 12 characters |

Any other `type` passes validation, and is a warning. So is swap on the control plane: recent
installers refuse it, and it is not confirmed which release was the first.",
    run: Run::InstallConfig(run),
};

const TYPES: [&str; 3] = ["etcd", "swap", "user-defined"];

const MAX_USER_DEFINED_ID_LENGTH: usize = 12;

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    config
        .pools()
        .flat_map(|pool| check_pool(config, pool))
        .collect()
}

fn check_pool(config: &InstallConfig, pool: &Pool) -> Vec<Finding> {
    let mut earlier_entries = HashMap::new();
    let mut findings = Vec::new();
    for entry in pool.disk_setup.iter() {
        let purpose = &entry.purpose;
        if config.is_unread(&purpose.at) {
            continue;
        }
        if let Some(finding) = check_entry(pool, entry) {
            findings.push(finding);
        } else if matches!(purpose.as_str(), "etcd" | "swap")
            && let Some(earlier) = earlier_entries.insert(purpose.as_str(), &purpose.at)
        {
            let message = format!("this pool has more than one {purpose} disk");
            let finding = Finding::rejected(&purpose.at, message, "keep one of the entries");
            findings.push(finding.related(earlier, "the other"));
        } else if purpose.is("swap") && pool.is_control_plane() {
            findings.push(Finding::warning(
                &purpose.at,
                "swap is not supported on control plane nodes, and recent installers refuse it",
                "remove the entry",
            ));
        }
    }
    findings
}

fn check_entry(pool: &Pool, entry: &DiskSetup) -> Option<Finding> {
    let purpose = &entry.purpose;
    if !TYPES.contains(&purpose.as_str()) {
        return one_of(purpose, &TYPES).map(Finding::unconfirmed);
    }
    if purpose.is("etcd") && !pool.is_control_plane() {
        return Some(Finding::rejected(
            &purpose.at,
            "only the control plane can have an etcd disk",
            "remove the entry, or move it to `controlPlane.diskSetup`",
        ));
    }

    let Some(id) = entry.platform_disk_id() else {
        return Some(missing_block(entry));
    };
    if purpose.is("user-defined") && id.len() > MAX_USER_DEFINED_ID_LENGTH {
        let message = format!("the disk id {} is too long", quote(id));
        let help = format!("use at most {MAX_USER_DEFINED_ID_LENGTH} characters");
        return Some(Finding::rejected(&id.at, message, help));
    }
    None
}

fn missing_block(entry: &DiskSetup) -> Finding {
    let purpose = &entry.purpose;
    let help = if purpose.is("user-defined") {
        "add `userDefined: {platformDiskID: data, mountPath: /var/data}`".to_owned()
    } else {
        format!("add `{purpose}: {{platformDiskID: {purpose}}}`")
    };
    let message = format!("this entry of type `{purpose}` does not say which disk to use");
    Finding::rejected(&entry.at, message, help)
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    const ETCD: &str = "{type: etcd, etcd: {platformDiskID: a-long-name-for-etcd}}";
    const SWAP: &str = "{type: swap, swap: {platformDiskID: swap}}";

    fn on_control_plane(entries: &str) -> Given {
        CHECK
            .on(&format!("controlPlane: {{diskSetup: [{entries}]}}"))
            .at("4.20")
    }

    fn on_workers(entries: &str) -> Given {
        CHECK
            .on(&format!(
                "compute: [{{name: worker, diskSetup: [{entries}]}}]"
            ))
            .at("4.20")
    }

    #[test]
    fn an_entry_needs_the_block_of_its_type() {
        on_control_plane("{type: etcd}").rejects("controlPlane.diskSetup[0]", "add `etcd:");
        on_workers("{type: user-defined, swap: {}}")
            .rejects("compute[0].diskSetup[0]", "add `userDefined:");
        on_workers("{type: Swap}").warns("compute[0].diskSetup[0].type", "`swap`?");
    }

    #[test]
    fn there_is_one_etcd_disk_and_it_is_on_the_control_plane() {
        on_control_plane(ETCD).passes();
        on_control_plane(&format!("{ETCD}, {ETCD}"))
            .rejects("controlPlane.diskSetup[1].type", "more than one");
        on_workers(ETCD).rejects("compute[0].diskSetup[0].type", "only the control plane");
    }

    #[test]
    fn a_compute_pool_may_have_one_swap_disk() {
        on_workers(SWAP).passes();
        on_workers(&format!("{SWAP}, {SWAP}"))
            .rejects("compute[0].diskSetup[1].type", "more than one");
        on_control_plane(SWAP).warns("controlPlane.diskSetup[0].type", "not supported");
    }

    #[test]
    fn a_user_defined_id_has_at_most_12_characters() {
        let with_id = |id| {
            on_workers(&format!(
                "{{type: user-defined, userDefined: {{platformDiskID: {id}}}}}"
            ))
        };
        with_id("abcdefghijkl").passes();
        with_id("abcdefghijklm").rejects(
            "compute[0].diskSetup[0].userDefined.platformDiskID",
            "at most 12",
        );
    }
}
