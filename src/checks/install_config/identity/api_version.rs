use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::source::spelling;

pub const CHECK: Check = Check {
    id: "api-version",
    summary: "`apiVersion` is missing or unknown",
    explanation: "\
The installer needs `apiVersion: v1`. It also accepts `v1beta3` and `v1beta4`, which it converts, and stops on anything
else.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let version = &cluster.config.api_version;
    let message = match version.as_str() {
        "v1" | "v1beta3" | "v1beta4" => return Vec::new(),
        "" => "`apiVersion` is missing".to_owned(),
        other => format!("{} is not an install-config version", quote(other)),
    };
    let finding = Finding::rejected(&version.at, message, "write `apiVersion: v1`");
    vec![finding.with_correction(spelling::correct_value(version, &["v1"]))]
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn needs_a_known_version() {
        CHECK.on("apiVersion:").rejects("apiVersion", "missing");
        CHECK.on("apiVersion: V1").rejects("apiVersion", "`V1`");
        CHECK.on("apiVersion: v1beta4").passes();
    }
}
