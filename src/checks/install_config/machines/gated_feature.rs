use super::feature_gates;
use crate::checks::agent::{FEATURE_SETS_SINCE, refuses_feature_sets};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::gated::{EnabledBy, GatedFeature};
use crate::formats::install_config::{FeatureSet, InstallConfig};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "gated-feature",
    summary: "A preview feature is used without the feature set that turns it on",
    explanation: "\
Some settings are a preview in their first releases, such as `arbiter` in 4.19 or vSphere's `hosts`
until 4.15. The installer then refuses them unless `featureSet` turns them on:

```yaml
featureSet: TechPreviewNoUpgrade
# Or, for one feature alone:
featureSet: CustomNoUpgrade
featureGates: [DualReplica=true]
```

A cluster with either feature set can never be upgraded. The finding names the gate, and the first
release that needs none.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    if !config.knows("featureSet") || !config.knows("featureGates") {
        return Vec::new();
    }
    // A misspelt feature set was probably meant to turn the feature on, and has its own finding.
    if !feature_gates::has_valid_feature_set(cluster) {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for setting in &config.gated_settings {
        if !is_turned_on(setting.enabled_by, config) && !is_refused_topology(setting, cluster) {
            findings.push(describe(setting, cluster));
        }
    }
    findings
}

/// `agent-topology` reports two control plane nodes, whatever is meant to support them.
fn is_refused_topology(setting: &Field<&GatedFeature>, cluster: &Ocp4Cluster) -> bool {
    let is_for_two_nodes =
        setting.at.is_under("arbiter") || setting.at.is_under("controlPlane.fencing");
    is_for_two_nodes && cluster.config.control_plane.size() == 2 && refuses_feature_sets(cluster)
}

fn is_turned_on(enabled_by: EnabledBy, config: &InstallConfig) -> bool {
    let is_tech_preview = config.has_feature_set(FeatureSet::TechPreview);
    let gate_names = match enabled_by {
        EnabledBy::TechPreviewSet => return is_tech_preview,
        EnabledBy::Gate(_) if is_tech_preview => return true,
        EnabledBy::Gate(names) | EnabledBy::DevPreviewGate(names) => names,
    };
    let turned_on = config.gates_turned_on();
    config.has_feature_set(FeatureSet::DevPreview)
        || gate_names.iter().any(|name| turned_on.contains(name))
}

fn describe(setting: &Field<&GatedFeature>, cluster: &Ocp4Cluster) -> Finding {
    let message = format!(
        "{} is a preview in {}, and no `featureSet` turns it on",
        setting.name,
        cluster.release()
    );
    let mut help = if refuses_feature_sets(cluster) {
        format!(
            "do without it, as an agent-based install takes no `featureSet` before {FEATURE_SETS_SINCE}"
        )
    } else {
        let how = how_to_turn_on(setting.enabled_by);
        format!("{how}; such a cluster can never be upgraded")
    };
    if let Some(release) = setting.gated.last.next() {
        help += &format!("\nfrom {release}, it needs no feature set");
    }
    let finding = Finding::rejected(&setting.at, message, help);
    finding.about(setting.name).during(setting.gated)
}

fn how_to_turn_on(enabled_by: EnabledBy) -> String {
    let (feature_set, names) = match enabled_by {
        EnabledBy::TechPreviewSet => (FeatureSet::TechPreview, &[][..]),
        EnabledBy::Gate(names) => (FeatureSet::TechPreview, names),
        EnabledBy::DevPreviewGate(names) => (FeatureSet::DevPreview, names),
    };
    let mut help = format!("do without it, or write `featureSet: {feature_set}`");
    // For a gate that was renamed, it is not known which release has which name.
    if let [name] = names {
        let custom = FeatureSet::Custom;
        help += &format!(", or `featureSet: {custom}` with `featureGates: [{name}=true]`");
    }
    help
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;

    const FENCING: &str = "controlPlane: {replicas: 2, fencing: {}}\n";

    #[test]
    fn a_feature_is_gated_only_in_its_first_releases() {
        CHECK
            .on(FENCING)
            .at("4.21")
            .rejects("controlPlane.fencing", "from 4.22, it needs no feature set");
        CHECK.on(FENCING).at("4.22").passes();
    }

    #[test]
    fn a_key_that_the_release_drops_needs_no_gate() {
        CHECK.on(FENCING).at("4.18").passes();
    }

    #[test]
    fn a_preview_set_or_the_gate_itself_turns_a_feature_on() {
        let with = |lines: &str| CHECK.on(&format!("{FENCING}{lines}"));
        with("featureSet: TechPreviewNoUpgrade").passes();
        with("featureSet: DevPreviewNoUpgrade").passes();
        with("featureSet: CustomNoUpgrade\nfeatureGates: [DualReplica=True]").passes();
        with("featureSet: CustomNoUpgrade\nfeatureGates: [DualReplica=false, Other=true]")
            .rejects("controlPlane.fencing", "[DualReplica=true]");
    }

    #[test]
    fn the_tech_preview_set_does_not_enable_cluster_api_for_compute() {
        CHECK
            .on("featureSet: TechPreviewNoUpgrade\n\
                 compute: [{name: worker, management: ClusterAPI}]")
            .at("4.22")
            .rejects("compute[0].management", "DevPreviewNoUpgrade");
    }

    #[test]
    fn only_some_values_ask_for_a_feature() {
        let networks = |list: &str| {
            let domain = format!("{{topology: {{networks: {list}}}}}");
            CHECK.on(&format!(
                "platform: {{vsphere: {{failureDomains: [{domain}]}}}}"
            ))
        };
        networks("[a]").passes();
        networks("[a, b]").rejects(
            "platform.vsphere.failureDomains[0].topology.networks",
            "more than one network",
        );
        CHECK
            .on("platform: {aws: {userProvisionedDNS: Disabled}}")
            .passes();
    }

    #[test]
    fn a_misspelt_feature_set_gets_only_its_own_finding() {
        CHECK
            .on(&format!("{FENCING}featureSet: TechPreview"))
            .passes();
    }

    #[test]
    fn a_placeholder_may_become_the_feature_set() {
        CHECK
            .on(&format!("{FENCING}featureSet: ${{FEATURE_SET}}"))
            .passes();
    }

    #[test]
    fn an_agent_based_install_is_not_told_to_write_a_set_that_it_refuses() {
        let arbiter = "arbiter: {replicas: 1}\n";
        let agent_based = |yaml: &str| CHECK.on(yaml).by(Method::Agent).at("4.19");
        agent_based(arbiter).rejects("arbiter", "takes no `featureSet` before 4.20");
        agent_based(&format!("{arbiter}controlPlane: {{replicas: 2}}")).passes();
    }
}
