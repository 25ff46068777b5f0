//! What no check looks at or could settle, so that silence about it is not taken for a pass.

mod config;
mod inventory;

use std::collections::{BTreeMap, BTreeSet};

pub use config::of_cluster;
pub use inventory::{of_install, of_workloads};

use crate::diagnostic::finding::NotChecked;
use crate::diagnostic::prose::{self, count};
use crate::firewall::Verdict;
use crate::flows::Survey;
use crate::project::Workspace;

pub fn of_survey(survey: &Survey) -> Vec<NotChecked> {
    let mut gaps = Vec::from_iter(super::OnGcp::of(survey).iter().flat_map(crate::platform::gcp::gaps::of_cluster));
    gaps.extend(super::OnAzure::of(survey).iter().flat_map(crate::platform::azure::gaps::of_cluster));
    let mut unknown = BTreeMap::<_, BTreeSet<_>>::new();
    for judged in survey.flows.iter().filter(|judged| judged.is(Verdict::Unknown)) {
        let why = judged.deciding().and_then(|step| step.why.as_deref()).unwrap_or_default();
        unknown.entry(why).or_default().insert(format!("{} ({})", judged.flow.purpose, judged.flow.service()));
    }
    gaps.extend(
        unknown
            .into_iter()
            .map(|(why, flows)| NotChecked::new("unknown-flow", format!("{}: {why}", prose::and(flows)))),
    );
    if survey.is_checked() {
        gaps.extend(crate::flows::gaps(survey.cluster()).into_iter().filter(|gap| gap.what != "unread-values"));
    }
    gaps
}

pub fn of_directory(directory: &crate::formats::kubernetes::install_dir::InstallDir) -> Option<NotChecked> {
    let why =
        "the manifests are not held against the cluster's schemas, which only `oc create --dry-run=server` can do";
    directory.objects().nth(usize::from(directory.is_generated())).map(|_| NotChecked::new("manifests", why))
}

pub fn of_snapshots(
    snapshots: &[std::sync::Arc<crate::formats::snapshot::Snapshot>],
) -> impl Iterator<Item = NotChecked> {
    snapshots.iter().flat_map(|snapshot| {
        snapshot.missing.iter().map(|missing| {
            NotChecked::new("snapshot", format!("{} lacks a part: {}", snapshot.at.file.name, missing.why))
        })
    })
}

pub fn of_unread(rules: &[String]) -> Option<NotChecked> {
    (!rules.is_empty()).then(|| {
        NotChecked::new(
            "unread-rules",
            format!("these rules count as undecided wherever they may apply: {}", prose::and(rules)),
        )
    })
}

pub fn of_undecided(rules: usize) -> Option<NotChecked> {
    (rules > 0).then(|| {
        NotChecked::new(
            "dead-rules",
            format!("too many rules overlap to tell whether {} can ever match", count(rules, "rule")),
        )
    })
}

pub fn of_files(workspace: &Workspace) -> impl Iterator<Item = NotChecked> {
    let malformed = workspace.malformed.iter().map(|file| {
        format!("all of {}, which cannot be read at line {}", file.fault.at.file.name, file.fault.at.position().0)
    });
    let failed = workspace.failures.iter().map(|failure| format!("{failure:#}"));
    let proposals = workspace.unused_proposals.iter().map(|file| {
        NotChecked::new("proposal", format!("{file} is not deployed, and counts only when named on the command line"))
    });
    let missing =
        workspace.loose_azure.iter().flat_map(|estate| &estate.rulebooks).filter_map(|book| book.missing.as_ref());
    let missing = missing.map(|why| NotChecked::new("azure-firewall", why));
    let loose = prose::and(workspace.loose.iter().map(|support| support.file()));
    let advice = if workspace.unread_clusters.is_empty() {
        "name its install-config as well"
    } else {
        "its cluster may be one that could not be read"
    };
    let loose = (!loose.is_empty()).then(|| {
        NotChecked::new(
            "export-without-cluster",
            format!("no cluster uses {loose}, so no flow was judged against it; {advice}"),
        )
    });
    let skipped = workspace
        .skipped
        .iter()
        .map(|file| format!("{file}, whose folder .gitignore lists; name it to have it checked"));
    malformed
        .chain(failed)
        .chain(skipped)
        .map(|why| NotChecked::new("file", why))
        .chain(proposals)
        .chain(missing)
        .chain(loose)
}
