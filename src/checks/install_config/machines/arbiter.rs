use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::formats::install_config::{PlatformKind, Pool};

pub const CHECK: Check = Check {
    id: "arbiter",
    summary: "The `arbiter` pool does not fit the platform or the control plane",
    explanation: "\
An arbiter is a small third member of etcd beside two control plane nodes. The pool exists from 4.19
on baremetal, and from 4.22 also on none and external. Its `replicas` default to 0 and must be 1 or
more, and the control plane needs 2 or more.

```yaml
controlPlane:
  replicas: 2
arbiter:
  replicas: 1
```",
    run: Run::InstallConfig(run),
};

const NONE_AND_EXTERNAL_SINCE: Release = Release(4, 22);

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    // `assisted-node-count` has the rules for a hub's objects.
    if cluster.hub_objects.is_some() {
        return Vec::new();
    }
    let Some(arbiter) = &cluster.config.arbiter else {
        return Vec::new();
    };
    if let Some(finding) = check_platform(cluster, arbiter) {
        return vec![finding];
    }

    let mut findings = Vec::new();
    if arbiter.replicas.value < 1 {
        let message = if arbiter.replicas.at.absent {
            "the arbiter pool has no `replicas`, and the default is 0"
        } else {
            "the arbiter pool needs at least one replica"
        };
        let help = "write `replicas: 1`, or remove `arbiter`";
        findings.push(Finding::rejected(&arbiter.replicas.at, message, help));
    }
    // `control-plane-size` reports fewer than one.
    let control_plane_replicas = &cluster.config.control_plane.replicas;
    if control_plane_replicas.value == 1 && !cluster.config.is_unread(&arbiter.at) {
        findings.push(Finding::rejected(
            &control_plane_replicas.at,
            "an arbiter needs at least two control plane nodes",
            "write `replicas: 2`, or remove `arbiter`",
        ));
    }
    findings
}

fn check_platform(cluster: &Ocp4Cluster, arbiter: &Pool) -> Option<Finding> {
    let platform = cluster.config.known_platform()?;
    let release = cluster.release();
    let mut help = "remove `arbiter`, and use three control plane nodes".to_owned();
    match platform {
        PlatformKind::BareMetal => return None,
        PlatformKind::None | PlatformKind::External => {
            if release >= NONE_AND_EXTERNAL_SINCE {
                return None;
            }
            help += &format!("\nplatform {platform} supports one from {NONE_AND_EXTERNAL_SINCE}");
        }
        _ => {}
    }
    let message = format!("{release} does not support an arbiter on platform {platform}");
    Some(Finding::rejected(&arbiter.at, message, help).whatever_the_values())
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    fn on(platform: &str, control_plane_replicas: u8, arbiter: &str) -> Given {
        CHECK.on(&format!(
            "platform: {{{platform}: {{}}}}
controlPlane: {{replicas: {control_plane_replicas}}}
arbiter: {{{arbiter}}}"
        ))
    }

    #[test]
    fn only_bare_metal_has_an_arbiter_until_4_21() {
        on("baremetal", 2, "replicas: 1").at("4.19").passes();
        for platform in ["none", "external"] {
            on(platform, 2, "replicas: 1")
                .at("4.21")
                .rejects("arbiter", "from 4.22");
            on(platform, 2, "replicas: 1").at("4.22").passes();
        }
        on("aws", 2, "replicas: 1")
            .at("4.22")
            .rejects("arbiter", "platform aws");
    }

    #[test]
    fn needs_one_replica_beside_two() {
        on("baremetal", 2, "").rejects("arbiter.replicas", "default is 0");
        on("baremetal", 2, "replicas: -1").rejects("arbiter.replicas", "at least one");
        on("baremetal", 1, "replicas: 1").rejects("controlPlane.replicas", "at least two");
        on("baremetal", 3, "replicas: 2").passes();
    }

    #[test]
    fn a_platform_that_is_not_known_yet_is_not_judged() {
        CHECK
            .on("platform:\n  aws: ${AWS}\narbiter: {replicas: 1}")
            .passes();
    }
}
