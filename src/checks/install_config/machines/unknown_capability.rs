use crate::checks::field_rules::required;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::formats::install_config::{BaselineSet, Capability};
use crate::source::{Field, spelling};

pub const CHECK: Check = Check {
    id: "unknown-capability",
    summary: "A capability or a baseline set does not exist in this release",
    explanation: "\
A `capabilities` block needs a `baselineCapabilitySet`. That is `None`, `vCurrent`, or one of `v4.11`
to `v4.18` that is no newer than the release. Each set adds to the one before. A name in
`additionalEnabledCapabilities` is known from the release of its set, and its letter case matters.

| Set | Adds |
|---|---|
| `v4.11` | `baremetal`, `marketplace`, `openshift-samples`; `MachineAPI`, which is known from 4.14 |
| `v4.12` | `Console`, `Insights`, `Storage`, `CSISnapshot` |
| `v4.13` | `NodeTuning` |
| `v4.14` | `Build`, `DeploymentConfig`, `ImageRegistry` |
| `v4.15` | `OperatorLifecycleManager`, `CloudCredential` |
| `v4.16`, `v4.17` | `Ingress`, `CloudControllerManager` |
| `v4.18`, `vCurrent` | `OperatorLifecycleManagerV1` |",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(capabilities) = &cluster.config.capabilities else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    findings.extend(check_baseline(&capabilities.baseline, cluster.release()));
    for name in &capabilities.additional {
        findings.extend(check_name(name, cluster.release()));
    }
    findings
}

/// Whether the release knows the baseline set and every capability that the block names.
pub(super) fn are_all_known(cluster: &Ocp4Cluster) -> bool {
    run(cluster).is_empty()
}

fn check_baseline(baseline: &Field<String>, release: Release) -> Option<Finding> {
    if baseline.is_empty() {
        let help = "write `baselineCapabilitySet: vCurrent` for every capability, or `None` for \
                    only those that you list";
        return required(baseline, help);
    }
    if BaselineSet::named(baseline).is_some_and(|set| set.exists_in(release)) {
        return None;
    }
    let message = format!("{release} has no capability set {}", quote(baseline));
    let help = format!(
        "write `None`, `vCurrent`, or one of `v{}` to `v{}`; values are case-sensitive",
        BaselineSet::OLDEST,
        release.min(BaselineSet::NEWEST)
    );
    let correction = spelling::correct_value(baseline, &["None", "vCurrent"]);
    Some(Finding::rejected(&baseline.at, message, help).with_correction(correction))
}

fn check_name(name: &Field<String>, release: Release) -> Option<Finding> {
    let help = match Capability::named(name) {
        Some(capability) if capability.known_since <= release => return None,
        Some(capability) => format!(
            "remove it; it is a capability from {}",
            capability.known_since
        ),
        None => suggest_name(name, release),
    };
    let message = format!("{release} has no capability {}", quote(name));
    let finding = Finding::rejected(&name.at, message, help);
    // `OperatorLifecycleManagerV1` is no misspelling on a release that is too old for it.
    if Capability::named(name).is_some() {
        return Some(finding);
    }
    Some(finding.with_correction(spelling::correct_value(name, &names_in(release))))
}

fn names_in(release: Release) -> Vec<&'static str> {
    let mut known_names = Vec::new();
    for capability in Capability::ALL {
        if capability.known_since <= release {
            known_names.push(capability.name);
        }
    }
    known_names
}

fn suggest_name(name: &str, release: Release) -> String {
    let known_names = names_in(release);
    match prose::nearest(name, known_names.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`? Names are case-sensitive"),
        None => format!("write one of: {}", known_names.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    const BASELINE_PATH: &str = "capabilities.baselineCapabilitySet";
    const NAME_PATH: &str = "capabilities.additionalEnabledCapabilities[0]";

    fn with_baseline(set: &str) -> Given {
        CHECK.on(&format!("capabilities: {{baselineCapabilitySet: '{set}'}}"))
    }

    fn with_name(name: &str) -> Given {
        CHECK.on(&format!(
            "capabilities: {{baselineCapabilitySet: None, additionalEnabledCapabilities: [{name}]}}"
        ))
    }

    #[test]
    fn the_block_needs_a_baseline() {
        CHECK
            .on("capabilities: {}")
            .rejects(BASELINE_PATH, "required");
        CHECK.on("capabilities:").passes();
    }

    #[test]
    fn a_set_is_no_newer_than_the_release_or_than_4_18() {
        with_baseline("v4.15")
            .at("4.14")
            .rejects(BASELINE_PATH, "to `v4.14`");
        with_baseline("v4.15").at("4.15").passes();
        with_baseline("v4.18").at("4.22").passes();
        for wrong in ["v4.19", "v4.10", "4.16", "v4.16.2", "none"] {
            with_baseline(wrong)
                .at("4.22")
                .rejects(BASELINE_PATH, "to `v4.18`");
        }
    }

    #[test]
    fn a_name_is_exact_and_known_from_its_release() {
        with_name("console").rejects(NAME_PATH, "did you mean `Console`?");
        with_name("Monitoring").rejects(NAME_PATH, "one of: baremetal");
        with_name("MachineAPI")
            .at("4.13")
            .rejects(NAME_PATH, "from 4.14");
        with_name("MachineAPI").at("4.14").passes();
    }
}
