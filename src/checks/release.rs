//! Fits the findings to the cluster's release.

use crate::cluster::release::{KnownReleases, ReleaseChoice};
use crate::diagnostic::Finding;

/// Drops the findings that hold only for later releases than the cluster's. If the release was
/// only assumed, those that older releases lack become warnings.
pub fn for_release(
    mut findings: Vec<Finding>,
    release_choice: ReleaseChoice,
    known: KnownReleases,
) -> Vec<Finding> {
    let release = release_choice.checked_as(known);
    findings.retain(|finding| finding.since.is_none_or(|since| release >= since));
    if release_choice.named().is_some() {
        return findings;
    }
    for finding in &mut findings {
        if let Some(since) = finding.since
            && since > known.oldest
        {
            finding.soften_to_warning();
            finding.help += &format!(
                "\nthis applies from {since}, and {release} was assumed; name the release with \
                 --release"
            );
        }
    }
    findings
}
