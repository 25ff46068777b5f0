//! `check` for a person: each finding with its excerpt, then what was not checked, then the verdict.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::AnsiColor;

use super::{Palette, printable_lines};
use crate::checks::CheckResults;
use crate::diagnostic::prose::{self, printable};
use crate::diagnostic::{Finding, Severity};
use crate::source::Location;

/// Excerpts are already cut, so the renderer must not cut them again.
const NO_LIMIT: usize = 1000;

pub fn render(
    outcome: &CheckResults,
    threshold: crate::checks::Threshold,
    palette: Palette,
) -> String {
    let renderer = if palette.colored {
        Renderer::styled()
    } else {
        Renderer::plain()
    }
    .term_width(NO_LIMIT);
    let mut text = String::new();
    for (cluster, part) in &outcome.parts {
        let counted = |file: &String| {
            let rules = outcome
                .rule_counts
                .get(file)
                .map(|&rules| prose::count(rules, "rule"));
            let age = outcome
                .snapshots
                .get(file)
                .map(|snapshot| format!("taken {} ago", snapshot.age_in_words(outcome.now)));
            let facts = Vec::from_iter(rules.into_iter().chain(age)).join(", ");
            if facts.is_empty() {
                file.clone()
            } else {
                format!("{file} ({facts})")
            }
        };
        if let Some(cluster) = cluster {
            text += &palette.heading(cluster);
            text.extend((!cluster.inputs.is_empty()).then(|| {
                format!(
                    "with {}\n",
                    printable(&prose::and(cluster.inputs.iter().map(counted)))
                )
            }));
            text += "\n";
        } else if !outcome.unassigned_files.is_empty() {
            text += &format!(
                "{}: of no cluster\n\n",
                palette.bold(&printable(&prose::and(
                    outcome.unassigned_files.iter().map(counted)
                )))
            );
        }
        let installer = cluster
            .as_ref()
            .map_or("openshift-install", |cluster| cluster.installer);
        for finding in part.listed_findings().filter(|finding| !finding.is_folded) {
            // Excerpts are cut, so each position is given apart from its snippet, which then renders an empty one.
            let is_filled =
                |line: &&str| anstream::adapter::strip_str(line).to_string().trim() != ":::";
            text.extend(
                renderer
                    .render(&[diagnostic(finding, installer)])
                    .lines()
                    .filter(is_filled)
                    .flat_map(|line| [line, "\n"]),
            );
            text += "\n";
        }
        text.extend(super::folded(part).map(|(rule, said)| format!("note[{rule}]: {said}\n\n")));
        if !part.not_checked.is_empty() {
            text += &palette.bold("Not checked:\n");
            text.extend(
                part.not_checked
                    .iter()
                    .map(|gap| format!("  {}: {}\n", gap.kind.id, printable(&gap.why))),
            );
            text += "\n";
        }
    }
    text.extend(
        super::fleet::rows(outcome, threshold)
            .map(|rows| super::table(super::fleet::HEADER, rows) + "\n"),
    );
    text + &summary(outcome, palette)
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
    group = point(group, &finding.at, AnnotationKind::Primary, None);
    for (at, label) in finding.related.iter().filter(|(at, _)| !at.absent) {
        group = point(group, at, AnnotationKind::Context, Some(label));
    }
    if !details.is_empty() {
        group = group.element(Level::NOTE.no_name().message(printable_lines(details)));
    }
    if finding.installer_rejects {
        group = group.element(Level::NOTE.message(format!("{installer} rejects this")));
    }
    group.element(Level::HELP.message(printable_lines(&finding.help)))
}

fn point<'a>(
    group: Group<'a>,
    at: &Location,
    kind: AnnotationKind,
    label: Option<&str>,
) -> Group<'a> {
    let (line, column) = at.position();
    let group = group.element(
        Origin::path(printable(&at.file.name))
            .line(line)
            .char_column(column),
    );
    let label = if at.absent {
        Some(format!("`{}` is not set", at.path))
    } else {
        label.map(str::to_owned)
    }
    .map(|label| printable(&label));
    // A missing top-level key has no parent to show.
    match at.excerpt().filter(|_| !at.absent || !at.is_at_root()) {
        Some(excerpt) => group.element(
            Snippet::source(excerpt.text)
                .line_start(line)
                .annotation(kind.span(excerpt.underline).label(label)),
        ),
        None if at.path.is_empty() || at.absent => group,
        None => group.element(
            Level::NOTE
                .no_name()
                .message(format!("at `{}`", printable(&at.path))),
        ),
    }
}

fn summary(outcome: &CheckResults, palette: Palette) -> String {
    let color = match (
        outcome.count(Severity::Error),
        outcome.count(Severity::Warning),
    ) {
        (1.., _) => AnsiColor::Red,
        (0, 1..) => AnsiColor::Yellow,
        (0, 0) => AnsiColor::Green,
    };
    let mut text = palette.paint(color.on_default().bold(), &super::totals(outcome));
    text += &format!(". {}\n", super::SCOPE);
    let first = outcome.findings().next();
    text.extend(first.map(|(_, finding)| {
        format!(
            "For more on a rule, run `shiftcheck explain {}`.\n",
            finding.rule
        )
    }));
    text
}
