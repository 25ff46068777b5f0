use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Finding, prose};
use crate::formats::install_config::pull_secret::{self, PullSecretFault};
use crate::formats::install_config::unknown::{PULL_SECRET, Reason};

pub const CHECK: Check = Check {
    id: "pull-secret",
    summary: "The pull secret is missing or malformed",
    explanation: "\
`pullSecret` must be a string of JSON with a non-empty `auths` object, each entry of which has `auth` or `credsStore`.
The credentials themselves are not tried, and never printed.

The copy in `manifests/cluster-config.yaml` has a blank pull secret, which is not reported. Hive replaces the pull secret
with one from another Secret, so there any value will do. With `--templates`, a missing or blank one is listed as not checked.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let secret = &cluster.config.pull_secret;
    let Err(fault) = pull_secret::registries(secret) else {
        return Vec::new();
    };
    if cluster.gets_pull_secret_elsewhere() {
        return Vec::new();
    }

    let mut help =
        "paste the whole pull secret from console.redhat.com, in single quotes".to_owned();
    let mut left_out = cluster.config.unknown.because_of(&[Reason::LeftOut]);
    if left_out.any(|at| at.path.eq_ignore_ascii_case(PULL_SECRET)) {
        help += "; or, if it is added later, run `shiftcheck check --templates`";
    }

    let message = match fault {
        PullSecretFault::Empty => "`pullSecret` is missing".to_owned(),
        PullSecretFault::NotJson(column) => {
            format!("`pullSecret` is not valid JSON; reading stopped at character {column}")
        }
        PullSecretFault::NoAuths => "`pullSecret` has no registry under `auths`".to_owned(),
        PullSecretFault::NoCredentials(registries) => format!(
            "`pullSecret` has no `auth` or `credsStore` for {}",
            prose::and(registries)
        ),
    };
    vec![Finding::rejected(&secret.at, message, help)]
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn needs_credentials_for_each_registry() {
        CHECK.on("pullSecret:").rejects("pullSecret", "missing");
        CHECK
            .on("pullSecret: '{\"auths\":'")
            .rejects("pullSecret", "not valid JSON");
        CHECK
            .on("pullSecret: '{\"auths\":{}}'")
            .rejects("pullSecret", "no registry");
        CHECK
            .on("pullSecret: '{\"auths\":{\"a\":{\"auth\":\"x\"},\"b.io\":{}}}'")
            .rejects("pullSecret", "for b.io");
    }
}
