//! `check` for a person: each finding with its excerpt, what was not checked, and the totals.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::AnsiColor;

use super::terminal::{Palette, printable_lines};
use super::{check_summary, fleet};
use crate::checks::{CheckResults, FindingsAndGaps, ReportPart, Threshold};
use crate::cluster::identity::Identity;
use crate::diagnostic::prose::{self, printable};
use crate::diagnostic::{Finding, Severity};
use crate::source::Location;

/// Excerpts are already cut, so the renderer must not cut them again.
const UNLIMITED_WIDTH: usize = 1000;

pub fn render(results: &CheckResults, threshold: Threshold, palette: Palette) -> String {
    let mut text = String::new();
    for ReportPart { cluster, report } in &results.parts {
        text += &match cluster {
            Some(cluster) => cluster_heading(cluster, results, palette),
            None => unassigned_files_heading(results, palette),
        };
        let installer = match cluster {
            Some(cluster) => cluster.installer,
            None => "openshift-install",
        };
        for finding in check_summary::unfolded_findings(report) {
            text += &render_finding(finding, installer, palette);
        }
        for notes in check_summary::folded_notes(report) {
            text += &format!("note[{}]: {}\n\n", notes.rule, notes.text);
        }
        text += &not_checked(report, palette);
    }
    if let Some(clusters) = fleet::table(results, threshold) {
        text += &clusters.into_text();
        text += "\n";
    }
    text + &summary(results, palette)
}

fn cluster_heading(cluster: &Identity, results: &CheckResults, palette: Palette) -> String {
    let mut text = palette.heading(cluster);
    if !cluster.inputs.is_empty() {
        text += &format!("with {}\n", describe_files(cluster.inputs, results));
    }
    text + "\n"
}

fn unassigned_files_heading(results: &CheckResults, palette: Palette) -> String {
    if results.unassigned_files.is_empty() {
        return String::new();
    }
    let mut descriptions = Vec::new();
    for file in &results.unassigned_files {
        // One Terraform state may describe a cluster's cloud, and another one too.
        if results.is_used_by_cluster(file) {
            descriptions.push(format!("part of {file}"));
        } else {
            descriptions.push(describe_file(file, results));
        }
    }
    let files = printable(&prose::and(descriptions));
    format!("{}: not linked to any cluster\n\n", palette.bold(&files))
}

fn describe_files(files: &[String], results: &CheckResults) -> String {
    let descriptions = files.iter().map(|file| describe_file(file, results));
    printable(&prose::and(descriptions))
}

/// The file's name, with the number of its firewall rules and its age where those are known.
fn describe_file(file: &str, results: &CheckResults) -> String {
    let mut facts = Vec::new();
    if let Some(&rules) = results.rule_counts.get(file) {
        facts.push(prose::count(rules, "rule"));
    }
    if let Some(snapshot) = results.snapshots.get(file) {
        facts.push(format!("taken {} ago", snapshot.age_in_words(results.now)));
    }
    if facts.is_empty() {
        return file.to_owned();
    }
    format!("{file} ({})", facts.join(", "))
}

fn render_finding(finding: &Finding, installer: &str, palette: Palette) -> String {
    let renderer = if palette.colored {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    let rendered = renderer
        .term_width(UNLIMITED_WIDTH)
        .render(&[diagnostic(finding, installer)]);
    let mut text = String::new();
    for line in rendered.lines().filter(|line| !is_empty_origin(line)) {
        text += line;
        text += "\n";
    }
    text + "\n"
}

/// Excerpts are cut, so each position is given apart from its snippet. The renderer then prints
/// the snippet's own position as a bare `:::`.
fn is_empty_origin(line: &str) -> bool {
    anstream::adapter::strip_str(line).to_string().trim() == ":::"
}

fn diagnostic<'a>(finding: &'a Finding, installer: &str) -> Group<'a> {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let message = finding.full_message();
    let (title, details) = message.split_once('\n').unwrap_or((&message, ""));
    let mut group = Group::with_title(level.primary_title(printable(title)).id(finding.rule));
    group = add_location(group, &finding.at, AnnotationKind::Primary, None);
    for (at, label) in finding.related.iter().filter(|(at, _)| !at.absent) {
        group = add_location(group, at, AnnotationKind::Context, Some(label));
    }
    if !details.is_empty() {
        group = group.element(Level::NOTE.no_name().message(printable_lines(details)));
    }
    if finding.installer_rejects {
        group = group.element(Level::NOTE.message(format!("{installer} rejects this")));
    }
    group.element(Level::HELP.message(printable_lines(&finding.help)))
}

/// Adds the position of `at`, and its excerpt or else its key.
fn add_location<'a>(
    group: Group<'a>,
    at: &Location,
    kind: AnnotationKind,
    label: Option<&str>,
) -> Group<'a> {
    let (line, column) = at.position();
    let origin = Origin::path(printable(&at.file.name));
    let group = group.element(origin.line(line).char_column(column));
    // A missing top-level key has no parent to show.
    if at.absent && at.is_at_root() {
        return group;
    }
    if let Some(excerpt) = at.excerpt() {
        let label = if at.absent {
            Some(printable(&format!("`{}` is not set", at.path)))
        } else {
            label.map(printable)
        };
        let annotation = kind.span(excerpt.underline).label(label);
        let snippet = Snippet::source(excerpt.text).line_start(line);
        return group.element(snippet.annotation(annotation));
    }
    if at.absent || at.path.is_empty() {
        return group;
    }
    let key = format!("at `{}`", printable(&at.path));
    group.element(Level::NOTE.no_name().message(key))
}

fn not_checked(report: &FindingsAndGaps, palette: Palette) -> String {
    if report.not_checked.is_empty() {
        return String::new();
    }
    let mut text = palette.bold("Not checked:\n");
    for gap in &report.not_checked {
        text += &format!("  {}: {}\n", gap.kind.id, printable(&gap.why));
    }
    text + "\n"
}

fn summary(results: &CheckResults, palette: Palette) -> String {
    let color = if results.count(Severity::Error) > 0 {
        AnsiColor::Red
    } else if results.count(Severity::Warning) > 0 {
        AnsiColor::Yellow
    } else {
        AnsiColor::Green
    };
    let totals = palette.paint(color.on_default().bold(), &check_summary::totals(results));
    let mut text = format!("{totals}. {}\n", check_summary::SCOPE);
    if !results.is_complete() {
        text += "The result is incomplete, as some input could not be read.\n";
    }
    if let Some((_, finding)) = results.listed_findings().next() {
        let rule = finding.rule;
        text += &format!("For more on a rule, run `shiftcheck explain {rule}`.\n");
    }
    text
}
