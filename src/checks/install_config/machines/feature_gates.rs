use crate::checks::field_rules::one_of;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;

pub const CHECK: Check = Check {
    id: "feature-gates",
    summary: "`featureGates` or `featureSet` is malformed",
    explanation: "\
`featureGates` is allowed only with `featureSet: CustomNoUpgrade`, and each entry has the form `Name=true` or
`Name=false`. The gates' names are not checked. A `featureSet` that is not a known one gets a warning.",
    run: Run::InstallConfig(run),
};

const FEATURE_SETS: [&str; 5] = [
    "TechPreviewNoUpgrade",
    "DevPreviewNoUpgrade",
    "CustomNoUpgrade",
    "LatencySensitive",
    "OKD",
];

/// The spellings that Go's `strconv.ParseBool` accepts.
const GO_BOOLEANS: [&str; 12] = [
    "1", "t", "T", "true", "True", "TRUE", "0", "f", "F", "false", "False", "FALSE",
];

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let feature_set = &cluster.config.feature_set;
    let gates = &cluster.config.feature_gates;
    let mut findings = Vec::new();

    if let Some(finding) = one_of(feature_set, &FEATURE_SETS) {
        findings.push(finding.unconfirmed());
    }
    let may_be_custom =
        feature_set.is("CustomNoUpgrade") || cluster.config.is_unread(&feature_set.at);
    if !gates.is_empty() && !may_be_custom {
        findings.push(Finding::rejected(
            &gates.at,
            "`featureGates` needs `featureSet: CustomNoUpgrade`",
            "set that feature set, which prevents upgrades, or remove the gates",
        ));
    }
    for gate in gates.iter() {
        if !has_boolean_value(gate) {
            findings.push(Finding::rejected(
                &gate.at,
                format!("{} does not turn a gate on or off", quote(gate)),
                "write `Name=true` or `Name=false`",
            ));
        }
    }
    findings
}

fn has_boolean_value(gate: &str) -> bool {
    match gate.split_once('=') {
        Some((_name, value)) => GO_BOOLEANS.contains(&value),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn gates_need_the_custom_set_and_a_value() {
        CHECK
            .on("featureGates: [A=true]")
            .rejects("featureGates", "CustomNoUpgrade");
        CHECK
            .on("featureSet: CustomNoUpgrade\nfeatureGates: [A=true, B=yes]")
            .rejects("featureGates[1]", "`B=yes`");
        CHECK
            .on("featureSet: TechPreviewNoUpgrades")
            .warns("featureSet", "`TechPreviewNoUpgrade`?");
    }
}
