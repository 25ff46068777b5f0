//! A baseline: the findings that a team already had when it turned the gate on. They are counted,
//! and fail nothing.

mod coverage;
mod file;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use coverage::Coverage;
pub use file::{Entry, schema};

use super::known::{self, KnownFindings};
use super::{Fingerprints, Root};
use crate::checks::CheckResults;
use crate::source::{Field, File, paths};

pub struct Baseline {
    entries: Vec<Field<Entry>>,
    /// The folder from which the entries name their files.
    root: Root,
    /// The paths on the command line.
    named_paths: Vec<PathBuf>,
}

impl Baseline {
    /// A baseline without entries that will be stored at `path`, for a run on `named_paths`.
    pub fn empty(path: &Path, named_paths: &[PathBuf]) -> Self {
        Self {
            entries: Vec::new(),
            root: root_for(path, named_paths),
            named_paths: named_paths.to_vec(),
        }
    }

    pub fn open(path: &Path, named_paths: &[PathBuf]) -> Result<Self> {
        let path = paths::absolute(path);
        if !path.exists() {
            let name = paths::name(&path);
            bail!("the baseline {name} does not exist; `check --write-baseline {name}` makes it");
        }
        Self::empty(&path, named_paths).with_entries_of(&paths::open(&path)?)
    }

    /// The same baseline, with the entries of `file` in place of its own.
    pub fn with_entries_of(self, file: &Arc<File>) -> Result<Self> {
        Ok(Self {
            entries: file::parse(file)?,
            ..self
        })
    }

    pub fn entry_count(&self) -> usize {
        self.entries.len()
    }

    /// Moves the findings that it records to `baselined`. Returns the entries that matched none,
    /// although the run would have found them.
    pub fn apply(&self, results: &mut CheckResults) -> Vec<&Field<Entry>> {
        let mut known = KnownFindings::default();
        for entry in &self.entries {
            known.add(entry.id.clone(), entry.severity);
        }
        for part in &mut results.parts {
            let cluster = part.cluster.as_ref().map(|cluster| cluster.id);
            let findings = std::mem::take(&mut part.report.findings);
            let mut separated = known.separate(findings, cluster, &self.root);
            part.report.replace_findings(separated.new);
            part.report.baselined.append(&mut separated.known);
        }

        // A finding that has become more severe is reported itself, and its entry is not stale.
        for (cluster, finding) in results.all_findings() {
            for (id, _) in known::ids_of(finding, cluster, &self.root) {
                known.take_any(&id);
            }
        }
        let coverage = self.coverage(results);
        let mut unused = Vec::new();
        for entry in &self.entries {
            if coverage.includes(entry) && known.take_any(&entry.id) {
                unused.push(entry);
            }
        }
        unused
    }

    /// The text of a baseline with these findings, and with the entries of this one that the run
    /// says nothing about.
    pub fn updated_text(&self, results: &CheckResults) -> Result<String> {
        let mut entries = Vec::new();
        let mut fingerprints = Fingerprints::new(&results.root);
        let mut found = KnownFindings::default();
        for (cluster, finding) in results.all_findings() {
            let fingerprint = fingerprints.next(cluster, finding);
            for (id, severity) in known::ids_of(finding, cluster, &self.root) {
                found.add(id.clone(), severity);
                entries.push(Entry {
                    id,
                    severity,
                    fingerprint: fingerprint.clone(),
                });
            }
        }

        let coverage = self.coverage(results);
        for entry in &self.entries {
            let is_replaced = found.take_any(&entry.id) || coverage.includes(entry);
            if !is_replaced {
                entries.push(entry.value.clone());
            }
        }
        file::render(entries)
    }

    fn coverage(&self, results: &CheckResults) -> Coverage<'_> {
        Coverage::of(results, &self.named_paths, &self.entries, &self.root)
    }
}

/// The top of the repository. Outside one, it is the baseline's folder if that holds the inputs,
/// and else the working directory.
fn root_for(baseline: &Path, named_paths: &[PathBuf]) -> Root {
    let Some(first_input) = named_paths.first() else {
        return Root::default();
    };
    if let Some(root) = Root::of_repository(first_input) {
        return root;
    }
    let baseline = paths::absolute(baseline);
    let folder = paths::folder(&baseline);
    if paths::absolute(first_input).starts_with(folder) {
        return Root::at(folder);
    }
    Root::default()
}
