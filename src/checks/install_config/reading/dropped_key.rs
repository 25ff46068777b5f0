use super::decoded_files::decoded_files;
use super::unknown_key::refused_or_dropped;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::schema::DroppedKey;
use crate::source::edit::Edit;

pub const CHECK: Check = Check {
    id: "dropped-key",
    summary: "A key belongs to another release",
    explanation: "\
The key is newer than the cluster's release, or has been removed. The installer treats it as any
unknown key: until 4.21 it drops the key and carries on, and from 4.22 it stops, except under Hive.
In agent-config.yaml it always stops.

The rest of the file is checked as the installer sees it, without the key. So `imageDigestSources`
on 4.13 means that the cluster has no mirrors. Write `imageContentSources` there.",
    run: Run::Reading(run),
};

/// What to do in place of a key, by the end of its path.
const ALTERNATIVES: [(&str, &str); 16] = [
    (
        "imageDigestSources",
        "rename it to `imageContentSources`; as it stands, the cluster has no mirrors",
    ),
    (
        "networking.ovnKubernetesConfig",
        "set `spec.defaultNetwork.ovnKubernetesConfig` in the manifest \
         `cluster-network-03-config.yml`",
    ),
    (
        "networking.clusterNetworkMTU",
        "set the MTU in the manifest `cluster-network-03-config.yml`",
    ),
    ("arbiter", "use three control plane nodes"),
    ("fencing", "use three control plane nodes"),
    ("diskSetup", "set up the disks in a MachineConfig"),
    ("platform.external", "write `none: {}`"),
    (
        "platform.aws.vpc",
        "list the subnets' ids under `platform.aws.subnets`; as it stands, the installer creates \
         a new VPC",
    ),
    (
        "platform.aws.experimentalPropagateUserTags",
        "rename it to `propagateUserTags`",
    ),
    (
        "platform.azure.subnets",
        "write `controlPlaneSubnet` and `computeSubnet`",
    ),
    (
        "platform.baremetal.additionalNTPServers",
        "write chrony.conf in a MachineConfig",
    ),
    (
        "platform.gcp.firewallRulesManagement",
        "remove it; older installers create the rules in a shared VPC if they have permission",
    ),
    (
        "platform.gcp.createFirewallRules",
        "remove it; from 4.21, write `firewallRulesManagement`",
    ),
    (
        "platform.gcp.privateDNSZone",
        "remove it; from 4.20, write `dns.privateZone`",
    ),
    (
        "platform.openstack.controlPlanePort",
        "write the subnet's id as `machinesSubnet`",
    ),
    ("rootVolume.types", "write one `type`"),
];

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in decoded_files(cluster) {
        for key in file.dropped_keys {
            if file.unknown.is_conditional(&key.at) {
                continue;
            }
            let problem = format!("{} has no `{}`", cluster.release(), key.at.path);
            let finding = refused_or_dropped(cluster, &key.at, &problem, help(key));
            findings.push(finding.with_safe_edit(use_older_key(key, cluster)));
        }
    }
    findings
}

fn use_older_key(key: &DroppedKey, cluster: &Ocp4Cluster) -> Option<Edit> {
    if key.at.path != "imageDigestSources" || !cluster.config.mirrors.content_sources.at.absent {
        return None;
    }
    Edit::rename_key(&key.at, "imageDigestSources", "imageContentSources")
}

fn help(key: &DroppedKey) -> String {
    let mut alternatives = ALTERNATIVES.iter();
    let alternative = alternatives.find(|(ending, _)| key.at.path.ends_with(ending));
    let advice = alternative.map_or("remove it", |(_, advice)| advice);
    format!("{advice}\nthe key exists {}", key.releases)
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::testing::given;

    const MIRRORS: &str = "networking: {machineNetwork: [{cidr: 10.0.0.0/16}]}\n\
                           imageDigestSources: [{source: 'not a repository', mirrors: 5}]";
    const LICENSES: &str = "platform: {gcp: {licenses: [a]}}";

    #[test]
    fn a_newer_key_is_dropped_and_not_judged() {
        let on_older_release = given(MIRRORS).at("4.13");
        on_older_release.warns("imageDigestSources", "rename it to `imageContentSources`");
        let mirrors = on_older_release.cluster().config.mirrors;
        assert!(mirrors.digest_sources.is_empty());
        CHECK.on(MIRRORS).at("4.14").passes();
    }

    #[test]
    fn a_removed_key_stops_the_installer_from_4_22() {
        let path = "platform.gcp.licenses";
        CHECK.on(LICENSES).at("4.13").passes();
        CHECK.on(LICENSES).at("4.21").warns(path, "until 4.13");
        CHECK.on(LICENSES).at("4.22").rejects(path, "stops");
        CHECK
            .on(LICENSES)
            .at("4.22")
            .by(Method::Hive)
            .warns(path, "drops");
    }

    #[test]
    fn a_block_is_reported_once_in_any_letter_case() {
        CHECK
            .on("Arbiter: {fencing: {}, diskSetup: []}")
            .at("4.18")
            .warns("arbiter", "from 4.19");
    }
}
