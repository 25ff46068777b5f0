//! The flags of `check` that write a baseline and apply one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{Status, output, stderr};
use crate::changes::baseline::Baseline;
use crate::checks::{self, CheckResults};
use crate::formats::settings::Settings;
use crate::project::Project;
use crate::source::{File, paths, write};

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct BaselineOptions {
    /// Fail only on the findings that this file does not record [default: from shiftcheck.yaml]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record today's findings in this file, and exit with 0
    #[arg(long, value_name = "FILE", conflicts_with = "diff")]
    write_baseline: Option<PathBuf>,
    /// Report every finding, although shiftcheck.yaml names a baseline
    #[arg(long)]
    no_baseline: bool,
}

/// One run of `check`, before any baseline is applied to it.
pub struct CheckedRun<'a> {
    pub project: &'a Project,
    /// The paths on the command line.
    pub named_paths: &'a [PathBuf],
    pub load_status: Status,
}

impl BaselineOptions {
    pub fn is_writing(&self) -> bool {
        self.write_baseline.is_some()
    }

    /// The file that one of the flags names.
    pub fn named_file(&self) -> Option<&Path> {
        self.baseline.as_deref().or(self.write_baseline.as_deref())
    }

    /// Takes the recorded findings out of `results`, after it has written them if that was asked
    /// for. Returns the baselines' files.
    pub fn apply(&self, run: &CheckedRun, results: &mut CheckResults) -> Result<Vec<PathBuf>> {
        if let Some(path) = &self.write_baseline {
            write_baseline(path, run, results)?.apply(results);
            return Ok(vec![path.clone()]);
        }
        let in_use = self.baselines_in_use(run.project);
        for (path, settings) in &in_use {
            let baseline = Baseline::open(path, run.named_paths)?;
            let unused_entries = baseline.apply(results);
            checks::report_unused_entries(&unused_entries, settings, results);
        }
        Ok(in_use.into_keys().collect())
    }

    /// Each file, with settings that apply to the findings about it. The folders of a fleet may
    /// each name their own.
    fn baselines_in_use<'a>(&self, project: &'a Project) -> BTreeMap<PathBuf, &'a Settings> {
        let mut in_use = BTreeMap::new();
        if self.no_baseline {
            return in_use;
        }
        let of_clusters = project.clusters.iter().map(|cluster| cluster.settings());
        let of_malformed_files = project.malformed.iter().map(|file| &file.settings);
        let all_settings = of_clusters
            .chain(of_malformed_files)
            .chain([&project.unassigned.settings]);
        for settings in all_settings {
            if let Some(path) = self.baseline.as_ref().or(settings.baseline.as_ref()) {
                in_use.entry(path.clone()).or_insert(settings.as_ref());
            }
        }
        in_use
    }
}

/// Returns the baseline as it is now stored.
fn write_baseline(path: &Path, run: &CheckedRun, results: &CheckResults) -> Result<Baseline> {
    if path == Path::new("-") {
        bail!("--write-baseline needs the name of a file");
    }
    if run.load_status != Status::Passed {
        bail!("no baseline was written, because some input could not be read");
    }
    output::refuse_to_overwrite_input(path, &run.project.input_files)?;
    let has_content = !write::is_stream(path) && path.metadata().is_ok_and(|file| file.len() > 0);
    let earlier = if has_content {
        Baseline::open(path, run.named_paths).context("no baseline was written")?
    } else {
        Baseline::empty(path, run.named_paths)
    };

    // The text is read back first, so that no baseline is written that is past the limit on size.
    let text = earlier.updated_text(results)?;
    let name = paths::name(&paths::absolute(path));
    let file = File::read(&name, text.as_bytes()).context("no baseline was written")?;
    let baseline = earlier.with_entries_of(&file)?;
    output::write_file(path, &text, &run.project.input_files)?;

    let amount = match baseline.entry_count() {
        1 => "1 entry".to_owned(),
        number => format!("{number} entries"),
    };
    stderr::print(&format!(
        "the baseline {name} now has {amount}; pass it with --baseline, or name it under \
         `baseline` in shiftcheck.yaml"
    ));
    Ok(baseline)
}
