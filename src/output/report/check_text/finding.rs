//! One finding as text, in the style of rustc's messages.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::diagnostic::prose::printable;
use crate::diagnostic::{Finding, Severity};
use crate::output::report::terminal::{Palette, printable_lines};
use crate::source::Location;

/// Excerpts are already cut, so the renderer must not cut them again.
const UNLIMITED_WIDTH: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Excerpts {
    Shown,
    /// Only the positions are given.
    Omitted,
}

/// `installer` is that of the finding's cluster, and `remarks` are further lines above the help.
pub fn render(
    finding: &Finding,
    installer: Option<&str>,
    remarks: &[String],
    excerpts: Excerpts,
    palette: Palette,
) -> String {
    let renderer = if palette.colored {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    let rendered = renderer
        .term_width(UNLIMITED_WIDTH)
        .render(&[diagnostic(finding, installer, remarks, excerpts)]);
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

fn diagnostic<'a>(
    finding: &'a Finding,
    installer: Option<&str>,
    remarks: &[String],
    excerpts: Excerpts,
) -> Group<'a> {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let message = finding.full_message();
    let (title, details) = message.split_once('\n').unwrap_or((&message, ""));
    let mut group = Group::with_title(level.primary_title(printable(title)).id(finding.rule));
    group = add_location(group, &finding.at, AnnotationKind::Primary, None, excerpts);
    for (at, label) in finding.related.iter().filter(|(at, _)| !at.absent) {
        group = add_location(group, at, AnnotationKind::Context, Some(label), excerpts);
    }
    if !details.is_empty() {
        group = group.element(Level::NOTE.no_name().message(printable_lines(details)));
    }
    for remark in remarks {
        group = group.element(Level::NOTE.no_name().message(printable_lines(remark)));
    }
    if finding.installer_rejects {
        let installer = installer.unwrap_or("openshift-install");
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
    excerpts: Excerpts,
) -> Group<'a> {
    let (line, column) = at.position();
    let origin = Origin::path(printable(&at.file.name));
    let group = group.element(origin.line(line).char_column(column));
    if excerpts == Excerpts::Omitted {
        return group;
    }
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
