//! Loads and checks the inputs once, and keeps what the planner needs to know of the result.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::checks::{self, CheckResults, IgnoredItem, InstallHost, RunOptions};
use crate::diagnostic::{Correction, Finding, FindingKey};
use crate::formats::inventory::Misreading;
use crate::project::{Installer, LoadRequest, Project};
use crate::source::edit::Edit;
use crate::source::{DecodeIssue, Overlay, paths};

pub struct Surveyor<'a> {
    pub request: LoadRequest<'a>,
    pub host: &'a InstallHost,
    pub options: &'a RunOptions<'a>,
}

/// A finding that carries a correction.
#[derive(Clone)]
pub struct Offer {
    pub key: FindingKey,
    /// Where the finding is in its file.
    pub offset: usize,
    pub line: usize,
    pub correction: Correction,
}

/// Files go by their paths without links, unless a comment says otherwise.
#[derive(Default)]
pub struct Survey {
    /// Within a cluster, those of the most severe findings come first.
    pub offers: BTreeMap<PathBuf, Vec<Offer>>,
    pub failures: Vec<String>,
    /// As they were named or found.
    pub input_files: Vec<PathBuf>,
    /// The edits of the findings that `ignore` removed.
    ignored_edits: HashMap<PathBuf, Vec<Edit>>,
    /// The offsets at which each finding occurs, whether or not it is ignored.
    occurrences: HashMap<FindingKey, HashSet<usize>>,
    /// The names under which clusters read each install-config and agent-config.
    config_names: HashMap<PathBuf, HashSet<String>>,
    duplicate_keys: HashMap<PathBuf, usize>,
    unparsed_files: HashSet<PathBuf>,
}

impl Surveyor<'_> {
    pub fn survey(&self, overlay: &Overlay) -> Result<Survey> {
        let project = Project::load(&LoadRequest {
            overlay,
            ..self.request
        })?;
        let results = checks::run(&project, self.host, self.options)?;
        let mut survey = Survey::default();
        survey.add_files(&project);
        survey.add_findings(results);
        Ok(survey)
    }
}

impl Survey {
    fn add_findings(&mut self, results: CheckResults) {
        self.failures = results.failures;
        for part in results.parts {
            for finding in part.report.findings {
                self.add_occurrence(&finding);
                self.add_offer(finding);
            }
            for ignored in part.report.ignored {
                let IgnoredItem::Finding(finding) = ignored.item else {
                    continue;
                };
                self.add_occurrence(&finding);
                if let Some(correction) = finding.correction {
                    let path = real_path(&correction.edit.file.name);
                    let edits = self.ignored_edits.entry(path).or_default();
                    edits.push(correction.edit);
                }
            }
        }
    }

    fn add_occurrence(&mut self, finding: &Finding) {
        let offsets = self.occurrences.entry(finding.key()).or_default();
        offsets.insert(finding.at.offset());
    }

    fn add_offer(&mut self, finding: Finding) {
        let key = finding.key();
        let Some(correction) = finding.correction else {
            return;
        };
        let (line, _) = finding.at.position();
        let path = real_path(&correction.edit.file.name);
        self.offers.entry(path).or_default().push(Offer {
            key,
            offset: finding.at.offset(),
            line,
            correction: *correction,
        });
    }

    fn add_files(&mut self, project: &Project) {
        self.input_files = project.input_files.clone();
        for fault in project.parse_faults() {
            self.unparsed_files.insert(real_path(&fault.at.file.name));
        }
        for cluster in &project.clusters {
            match &cluster.installer {
                Installer::Ocp4(cluster) => {
                    let config = &cluster.config;
                    self.add_config(&config.at.file.name, &config.decode_issues);
                    if let Some(config) = &cluster.agent_config {
                        self.add_config(&config.at.file.name, &config.decode_issues);
                    }
                }
                Installer::Ocp3(install) => {
                    for misreading in &install.inventory.misreadings {
                        if let Misreading::UnparsedFile { .. } = misreading.value {
                            let path = real_path(&misreading.at.file.name);
                            self.unparsed_files.insert(path);
                        }
                    }
                }
            }
        }
    }

    fn add_config(&mut self, name: &str, issues: &[DecodeIssue]) {
        let path = real_path(name);
        let is_duplicate = |issue: &&DecodeIssue| matches!(issue, DecodeIssue::DuplicateKey { .. });
        let duplicates = issues.iter().filter(is_duplicate).count();
        *self.duplicate_keys.entry(path.clone()).or_default() += duplicates;
        let names = self.config_names.entry(path).or_default();
        names.insert(name.to_owned());
    }

    /// At how many places the finding occurs.
    pub fn count(&self, key: &FindingKey) -> usize {
        self.occurrences.get(key).map_or(0, HashSet::len)
    }

    /// Whether a cluster that reads the file at `path` has no use for `edit`. Through a link, a
    /// file may be read with other settings, or for another release.
    pub fn is_unwanted_by_some_cluster(&self, path: &Path, edit: &Edit) -> bool {
        let mut ignored = self.ignored_edits.get(path).into_iter().flatten();
        if ignored.any(|ignored| ignored.is_same_as(edit)) {
            return true;
        }
        let is_wanted_as = |name: &str| {
            let offers = self.offers.get(path).into_iter().flatten();
            let mut edits = offers.map(|offer| &offer.correction.edit);
            edits.any(|offered| offered.file.name == name && offered.is_same_as(edit))
        };
        let mut names = self.config_names.get(path).into_iter().flatten();
        names.any(|name| *name != edit.file.name && !is_wanted_as(name))
    }

    /// Whether the file at `path` can be used less well than in the survey `before`.
    pub fn has_broken(&self, path: &Path, before: &Self) -> bool {
        if self.unparsed_files.contains(path) && !before.unparsed_files.contains(path) {
            return true;
        }
        // Only the file of a cluster has a count, so it loses that with its cluster.
        match (
            before.duplicate_keys.get(path),
            self.duplicate_keys.get(path),
        ) {
            (Some(earlier), Some(now)) => now > earlier,
            (Some(_), None) => true,
            (None, _) => false,
        }
    }
}

fn real_path(name: &str) -> PathBuf {
    paths::real(&paths::absolute(Path::new(name)))
}
