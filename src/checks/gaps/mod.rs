//! What no check looks at or could settle, so that silence about it is not taken for a pass.

mod config;
mod inventory;

use std::collections::{BTreeMap, BTreeSet};

pub use config::of_cluster;
pub use inventory::{of_install, of_workloads};

use crate::diagnostic::Gap;
use crate::diagnostic::prose::{self, count};
use crate::firewall::Verdict;
use crate::flows::FlowResults;
use crate::project::Project;

pub fn of_survey(results: &FlowResults) -> Vec<Gap> {
    let mut gaps = Vec::from_iter(
        super::OnGcp::of(results)
            .iter()
            .flat_map(crate::platform::gcp::gaps::of_cluster),
    );
    gaps.extend(
        super::OnAzure::of(results)
            .iter()
            .flat_map(crate::platform::azure::gaps::of_cluster),
    );
    let mut unknown = BTreeMap::<_, BTreeSet<_>>::new();
    for result in results
        .flows
        .iter()
        .filter(|result| result.is(Verdict::Unknown))
    {
        let why = result
            .deciding()
            .and_then(|step| step.why.as_deref())
            .unwrap_or_default();
        unknown.entry(why).or_default().insert(format!(
            "{} ({})",
            result.flow.purpose,
            result.flow.service()
        ));
    }
    gaps.extend(
        unknown
            .into_iter()
            .map(|(why, flows)| Gap::new("unknown-flow", format!("{}: {why}", prose::and(flows)))),
    );
    if results.is_checked() {
        gaps.extend(
            crate::flows::gaps(results.cluster())
                .into_iter()
                .filter(|gap| gap.what != "unread-values"),
        );
    }
    gaps
}

pub fn of_directory(
    directory: &crate::formats::kubernetes::install_dir::InstallDir,
) -> Option<Gap> {
    let why = "the manifests are not held against the cluster's schemas, which only `oc create --dry-run=server` can do";
    directory
        .objects()
        .nth(usize::from(directory.is_generated()))
        .map(|_| Gap::new("manifests", why))
}

pub fn of_snapshots(
    snapshots: &[std::sync::Arc<crate::formats::snapshot::Snapshot>],
) -> impl Iterator<Item = Gap> {
    snapshots.iter().flat_map(|snapshot| {
        snapshot.missing.iter().map(|missing| {
            Gap::new(
                "snapshot",
                format!("{} lacks a part: {}", snapshot.at.file.name, missing.why),
            )
        })
    })
}

pub fn of_unread(rules: &[String]) -> Option<Gap> {
    (!rules.is_empty()).then(|| {
        Gap::new(
            "unread-rules",
            format!(
                "these rules count as undecided wherever they may apply: {}",
                prose::and(rules)
            ),
        )
    })
}

pub fn of_undecided(rules: usize) -> Option<Gap> {
    (rules > 0).then(|| {
        Gap::new(
            "dead-rules",
            format!(
                "too many rules overlap to tell whether {} can ever match",
                count(rules, "rule")
            ),
        )
    })
}

pub fn of_files(project: &Project) -> impl Iterator<Item = Gap> {
    let malformed = project.malformed.iter().map(|file| {
        format!(
            "all of {}, which cannot be read at line {}",
            file.fault.at.file.name,
            file.fault.at.position().0
        )
    });
    let failed = project
        .failures
        .iter()
        .map(|failure| format!("{failure:#}"));
    let proposals = project.unused_proposals.iter().map(|file| {
        Gap::new(
            "proposal",
            format!("{file} is not deployed, and counts only when named on the command line"),
        )
    });
    let missing = project
        .loose_azure
        .iter()
        .flat_map(|resources| &resources.effective_policies)
        .filter_map(|book| book.missing.as_ref());
    let missing = missing.map(|why| Gap::new("azure-firewall", why));
    let loose = prose::and(project.loose.iter().map(|support| support.file()));
    let advice = if project.unread_clusters.is_empty() {
        "name its install-config as well"
    } else {
        "its cluster may be one that could not be read"
    };
    let loose = (!loose.is_empty()).then(|| {
        Gap::new(
            "export-without-cluster",
            format!("no cluster uses {loose}, so no flow was judged against it; {advice}"),
        )
    });
    let skipped = project
        .skipped
        .iter()
        .map(|file| format!("{file}, whose folder .gitignore lists; name it to have it checked"));
    malformed
        .chain(failed)
        .chain(skipped)
        .map(|why| Gap::new("file", why))
        .chain(proposals)
        .chain(missing)
        .chain(loose)
}
