//! Applies `--templates` to the results for an install-config.

use crate::checks::FindingsAndGaps;
use crate::checks::install_config::reading::PLACEHOLDER;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::gap;
use crate::diagnostic::prose::quote;

/// With `--templates` a placeholder is no error, and its value is listed as not checked instead.
pub fn allow(report: &mut FindingsAndGaps, cluster: &Ocp4Cluster) {
    report
        .findings
        .retain(|finding| finding.rule != PLACEHOLDER);
    for at in &cluster.config.placeholders {
        let why = format!("{} is a placeholder, at {at}", quote(&at.path));
        report.not_checked.push(gap::PLACEHOLDER.because(why));
    }
}
