//! `manifests`: what was written.

use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostic::prose::{count, printable};
use crate::output::manifests::{FileAction, ManifestPlan};
use crate::source::paths;

#[derive(Serialize, JsonSchema)]
pub struct Report<'a> {
    dry_run: bool,
    files: Vec<Row<'a>>,
    remarks: &'a [String],
}

#[derive(Serialize, JsonSchema)]
struct Row<'a> {
    file: String,
    action: FileAction,
    holds: &'a str,
}

fn rows<'a>(plan: &'a ManifestPlan) -> impl Iterator<Item = Row<'a>> {
    plan.changes.iter().map(|(path, change)| Row {
        file: paths::name(path),
        action: change.action,
        holds: &change.holds,
    })
}

pub fn json(plan: &ManifestPlan, dry_run: bool) -> anyhow::Result<String> {
    super::json(Report {
        dry_run,
        files: rows(plan).collect(),
        remarks: &plan.remarks,
    })
}

pub fn text(plan: &ManifestPlan, dry_run: bool) -> String {
    let line = |row: Row| {
        format!(
            "{:9}  {}: {}\n",
            format!("{:?}", row.action).to_lowercase(),
            printable(&row.file),
            printable(row.holds)
        )
    };
    let changed = count(
        rows(plan)
            .filter(|row| row.action != FileAction::Unchanged)
            .count(),
        "file",
    );
    String::from_iter(rows(plan).map(line))
        + &if dry_run {
            format!("A dry run: {changed} would be written.\n")
        } else {
            format!("{changed} written.\n")
        }
}
