//! Applies `--templates` to the results for an install-config.

use crate::checks::FindingsAndGaps;
use crate::checks::install_config::reading::PLACEHOLDER;
use crate::checks::install_config::{proxy, trust, unknown_values};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::unknown::{Paths, Reason};

/// With `--templates`, a value that is still to be filled in is no error. That goes for a secret
/// that is left out too, which is otherwise judged as it stands.
pub fn allow(report: &mut FindingsAndGaps, cluster: &Ocp4Cluster) {
    let unknown = &cluster.config.unknown;
    let left_out = Paths::of(unknown.because_of(&[Reason::LeftOut]));
    report
        .findings
        .retain(|finding| finding.rule != PLACEHOLDER && !follows_from(finding, &left_out));
    // The `$` in `http://$user:$password@proxy` is gone once it is filled in.
    let credentials = Paths::of(unknown.because_of(&[Reason::PossiblyWithheld]));
    report.findings.retain(|finding| {
        finding.rule != proxy::CREDENTIALS || !credentials.includes(&finding.at.path)
    });
    // A template has this gap with or without the flag.
    if !unknown.is_template() {
        report.not_checked.extend(unknown_values::gap(unknown));
    }
}

fn follows_from(finding: &Finding, left_out: &Paths) -> bool {
    let secret = trust::secret_found_lacking(finding);
    left_out.includes(secret.unwrap_or(&finding.at.path))
}
