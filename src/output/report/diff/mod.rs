//! The reports of `diff`. They show only what changed.

mod flow_lines;
pub mod json;
mod statements;

use anstyle::AnsiColor;
use statements::Statement;

use super::fleet::{ClusterNames, FleetFindings, shared_gaps};
use super::{Palette, check_markdown, check_summary, check_text, github};
use crate::changes::diff::Changes;
use crate::checks::Threshold;
use crate::diagnostic::prose::{self, count, printable};
use crate::diagnostic::{Finding, Severity, escape};

const NEW_GAPS_TITLE: &str = "Newly not checked";
/// In bytes. GitHub refuses a comment of more than 65,536 characters.
const LONGEST_COMMENT: usize = 60_000;

pub fn text(changes: &Changes, threshold: Threshold, palette: Palette) -> String {
    let names = ClusterNames::of(&changes.new);
    let mut text = String::new();
    for statement in statements::about_clusters_and_flows(changes, &names) {
        text += &format!("{}\n", palette.bold(&printable(&statement.headline)));
        for item in &statement.items {
            text += &format!("  {}\n", printable(item));
        }
    }
    if !text.is_empty() {
        text += "\n";
    }
    text += &check_text::shared_findings(&changes.new, &names, threshold, palette);
    for Statement { headline, items } in further_lists(changes, &names) {
        text += &check_text::list(&headline, &items, palette);
    }

    let color = if changes.fails(threshold) {
        AnsiColor::Red
    } else {
        AnsiColor::Green
    };
    text += &palette.paint(color.on_default().bold(), &totals(changes));
    for line in closing_lines(changes) {
        text += &format!("\n{}", printable(&line));
    }
    text + "\n"
}

/// A comment for a pull request.
pub fn markdown(changes: &Changes, threshold: Threshold) -> String {
    let names = ClusterNames::of(&changes.new);
    let mut page = format!("### shiftcheck: {}\n\n", verdict(changes, threshold));
    let mut lines = closing_lines(changes);
    lines.insert(0, totals(changes));
    page += &format!("{}\n", plain_markdown(&lines.join(" ")));

    let statements = statements::about_clusters_and_flows(changes, &names);
    if !statements.is_empty() {
        page += "\n";
    }
    for statement in statements {
        page += &format!("- {}\n", plain_markdown(&statement.headline));
        for item in &statement.items {
            page += &format!("  - {}\n", plain_markdown(item));
        }
    }
    let findings = FleetFindings::of(&changes.new, &names, threshold);
    let table = check_markdown::shared_findings(&findings, describe_briefly);
    if !table.is_empty() {
        page += &format!("\n#### New findings\n{table}");
    }
    for Statement { headline, items } in further_lists(changes, &names) {
        page += &format!("\n#### {headline}\n\n");
        for item in items {
            page += &format!("- {}\n", plain_markdown(&item));
        }
    }
    cut_to_comment(page)
}

/// The flows that a finding lists stand at the top of the comment, and would make its table hard
/// to read.
fn describe_briefly(finding: &Finding) -> String {
    let mut items = finding.tracked_items.iter();
    if !items.any(|item| item.flow.is_some()) {
        return finding.full_message();
    }
    let flows = count(finding.tracked_items.len(), "flow");
    format!("{} {flows}", finding.title())
}

pub fn github(changes: &Changes, threshold: Threshold) -> String {
    let names = ClusterNames::of(&changes.new);
    let mut text = github::failure_commands(&changes.new);
    text += &github::fleet_commands(&changes.new, threshold);

    // GitHub shows only the first few annotations of a step, so these share one.
    let mut lines = Vec::new();
    let mut all = statements::about_clusters_and_flows(changes, &names);
    all.extend(statements::about_resolved_findings(changes, &names));
    for Statement { headline, items } in all {
        lines.push(printable(&headline));
        lines.extend(items.iter().map(|item| format!("- {}", printable(item))));
    }
    if !lines.is_empty() {
        text += &github::notice(None, "what this change does", &lines.join("\n"));
    }
    text += &totals(changes);
    for line in closing_lines(changes) {
        text += &format!("\n{}", printable(&line));
    }
    text + "\n"
}

/// The lists that follow the new findings. None of them is empty.
fn further_lists(changes: &Changes, names: &ClusterNames) -> Vec<Statement> {
    let mut gaps = Vec::new();
    for gap in shared_gaps(&changes.new, names) {
        gaps.push(format!("{}: {}", gap.label(), gap.why));
    }
    let mut lists = Vec::new();
    if !gaps.is_empty() {
        lists.push(Statement {
            headline: NEW_GAPS_TITLE.to_owned(),
            items: gaps,
        });
    }
    lists.extend(statements::about_resolved_findings(changes, names));
    lists
}

fn verdict(changes: &Changes, threshold: Threshold) -> &'static str {
    if changes.fails(threshold) {
        "this change fails"
    } else if !changes.new.is_complete() {
        "incomplete, as some input could not be read"
    } else if changes.is_empty() {
        "nothing changed"
    } else {
        "this change passes"
    }
}

/// For example, `1 new error, 0 new warnings, 0 new notes, 2 resolved.`
fn totals(changes: &Changes) -> String {
    if changes.is_empty() {
        let clusters = count(changes.new.cluster_count(), "cluster");
        return format!("No finding and no verdict changed in {clusters}.");
    }
    let mut totals = Vec::new();
    for severity in Severity::ALL {
        let noun = format!("new {}", severity.name());
        totals.push(count(changes.new.count(severity), &noun));
    }
    totals.push(format!("{} resolved", changes.resolved_count()));
    totals.join(", ") + "."
}

/// That nothing changed must not read as a pass, so these say what stays broken or unjudged.
fn closing_lines(changes: &Changes) -> Vec<String> {
    let mut lines = Vec::new();
    match changes.unchanged_faults {
        0 => {}
        1 => lines.push("1 error or warning was there before, and still is.".to_owned()),
        number => lines.push(format!(
            "{number} errors and warnings were there before, and still are."
        )),
    }
    lines.extend(check_summary::flows(&changes.new));
    if !changes.new.unread_clusters.is_empty() {
        let clusters = prose::and(&changes.new.unread_clusters);
        lines.push(format!("Not read, and so not compared: {clusters}."));
    }
    if !changes.files_outside_git.is_empty() {
        let files = prose::and(&changes.files_outside_git);
        lines.push(format!(
            "Not in git, and so the same on both sides: {files}."
        ));
    }
    if !changes.new.failures.is_empty() {
        lines.push("The result is incomplete, as some input could not be read.".to_owned());
    }
    lines
}

fn plain_markdown(text: &str) -> String {
    escape::markdown(&text.replace('`', ""))
}

/// Each row of a table is one line, so the cut leaves valid Markdown.
fn cut_to_comment(page: String) -> String {
    if page.len() <= LONGEST_COMMENT {
        return page;
    }
    let mut kept = String::new();
    for line in page.split_inclusive('\n') {
        if kept.len() + line.len() > LONGEST_COMMENT {
            break;
        }
        kept += line;
    }
    kept + "\nThe rest is too long for a comment. `shiftcheck diff` prints all of it as text.\n"
}
