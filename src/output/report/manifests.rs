//! The report of `manifests`: which files were written.

use schemars::JsonSchema;
use serde::Serialize;

use super::json_document;
use crate::diagnostic::prose::{count, printable};
use crate::output::manifests::{FileAction, ManifestPlan};
use crate::source::paths;

#[derive(Serialize, JsonSchema)]
pub struct ManifestsReport<'a> {
    dry_run: bool,
    files: Vec<FileRow<'a>>,
    remarks: &'a [String],
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Row")]
struct FileRow<'a> {
    file: String,
    action: FileAction,
    holds: &'a str,
}

fn file_rows<'a>(plan: &'a ManifestPlan) -> impl Iterator<Item = FileRow<'a>> {
    plan.changes.iter().map(|(path, change)| FileRow {
        file: paths::name(path),
        action: change.action,
        holds: &change.description,
    })
}

pub fn json(plan: &ManifestPlan, dry_run: bool) -> anyhow::Result<String> {
    json_document::render(ManifestsReport {
        dry_run,
        files: file_rows(plan).collect(),
        remarks: &plan.remarks,
    })
}

pub fn text(plan: &ManifestPlan, dry_run: bool) -> String {
    let mut text = String::new();
    let mut changed = 0;
    for row in file_rows(plan) {
        let action = row.action.name();
        let file = printable(&row.file);
        text += &format!("{action:9}  {file}: {}\n", printable(row.holds));
        if row.action != FileAction::Unchanged {
            changed += 1;
        }
    }
    let files = count(changed, "file");
    if dry_run {
        text + &format!("A dry run: {files} would be written.\n")
    } else {
        text + &format!("{files} written.\n")
    }
}
