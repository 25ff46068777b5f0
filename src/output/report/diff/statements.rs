//! Says in sentences what a change does. What holds for several clusters is said once.

use super::flow_lines;
use crate::changes::diff::{Changes, ClusterChange, ClusterChangeKind, FlowChangeKind};
use crate::diagnostic::prose::{self, count, group_by_key};
use crate::output::report::fleet::ClusterNames;

/// A list shows this many lines, and counts the rest.
const MOST_LINES: usize = 30;
/// A missing export takes the verdict from every flow, and a few of them are enough to show that.
const MOST_UNDECIDED_LINES: usize = 5;

/// A sentence, or the start of one with the list that completes it.
pub struct Statement {
    pub headline: String,
    pub items: Vec<String>,
}

impl Statement {
    /// A single item stands on the headline's own line.
    fn new(start: &str, mut items: Vec<String>) -> Self {
        if items.len() == 1 {
            let headline = format!("{start}: {}", items.remove(0));
            return Self { headline, items };
        }
        let headline = format!("{start}:");
        Self { headline, items }
    }
}

pub fn about_clusters_and_flows(changes: &Changes, names: &ClusterNames) -> Vec<Statement> {
    let mut statements = about_flows(changes, names);
    let by_kind = changes.clusters.iter().map(|change| (change.kind, change));
    for (kind, clusters) in group_by_key(by_kind) {
        let amount = count(clusters.len(), "cluster");
        let start = match kind {
            ClusterChangeKind::Unreadable => format!("makes {amount} unreadable"),
            ClusterChangeKind::Removed => format!("removes {amount}"),
            ClusterChangeKind::Added => format!("adds {amount}"),
            ClusterChangeKind::Readable => format!("makes {amount} readable"),
            ClusterChangeKind::Moved => format!("moves {amount}"),
        };
        let lines = clusters.into_iter().map(describe_cluster).collect();
        statements.push(Statement::new(&start, at_most(lines, MOST_LINES)));
    }
    statements
}

fn describe_cluster(change: &ClusterChange) -> String {
    let place = match &change.old_id {
        Some(old_id) => format!("from {old_id} to {}", change.id),
        None => format!("in {}", change.id),
    };
    if change.name.is_empty() {
        return format!("the one {place}");
    }
    format!("{} {place}", change.name)
}

/// One statement for each kind of change and each set of clusters that have it in common.
fn about_flows(changes: &Changes, names: &ClusterNames) -> Vec<Statement> {
    let by_cluster = changes.flows.iter();
    let by_cluster = by_cluster.map(|(part, change)| ((change.kind, *part), change));
    let mut clusters_by_line = Vec::new();
    for ((kind, part), flows) in group_by_key(by_cluster) {
        for line in flow_lines::describe(&flows) {
            clusters_by_line.push(((kind, line), part));
        }
    }
    let lines_by_clusters = group_by_key(clusters_by_line.into_iter())
        .into_iter()
        .map(|((kind, line), parts)| ((kind, parts), line));
    let mut groups = group_by_key(lines_by_clusters);
    groups.sort_by_key(|((kind, _), _)| *kind);

    let left_out = groups.len().saturating_sub(MOST_LINES);
    let mut statements = Vec::new();
    for ((kind, parts), lines) in groups.into_iter().take(MOST_LINES) {
        let clusters = names.list(parts).unwrap_or_default();
        let (start, most) = match kind {
            FlowChangeKind::Broken => (format!("breaks {clusters}"), MOST_LINES),
            FlowChangeKind::LostVerdict => (
                format!("leaves undecided in {clusters}"),
                MOST_UNDECIDED_LINES,
            ),
            FlowChangeKind::NewlyNeeded => (format!("needs more for {clusters}"), MOST_LINES),
            FlowChangeKind::Mended => (format!("mends {clusters}"), MOST_LINES),
        };
        statements.push(Statement::new(&start, at_most(lines, most)));
    }
    if left_out > 0 {
        statements.push(Statement {
            headline: format!("changes flows in {left_out} more ways, which `--format json` lists"),
            items: Vec::new(),
        });
    }
    statements
}

/// The findings that are now ignored, and those that are gone. A list without lines is left out.
pub fn about_resolved_findings(changes: &Changes, names: &ClusterNames) -> Vec<Statement> {
    let mut pairs = Vec::new();
    for (part, resolved) in &changes.resolved {
        let finding = &resolved.finding;
        let key = (
            finding.severity,
            finding.rule,
            finding.title(),
            &resolved.ignored_because,
        );
        pairs.push((key, (*part, finding)));
    }
    let mut groups = group_by_key(pairs.into_iter());
    groups.sort_by_key(|((severity, ..), _)| *severity);

    let mut ignored = Vec::new();
    let mut gone = Vec::new();
    for ((severity, rule, title, reason), members) in groups {
        let whereabouts = names.describe(members.iter().map(|(part, _)| *part));
        let files = members.iter().map(|(_, finding)| &finding.at.file.name);
        let whereabouts = whereabouts.unwrap_or_else(|| prose::and(files));
        let start = format!("{}[{rule}] in {whereabouts}", severity.name());
        // A title that introduces a list ends with a colon.
        let title = title.trim_end_matches(':');
        match reason {
            Some(reason) => ignored.push(format!("{start}: {title}; the reason: {reason}")),
            None => gone.push(format!("{start}: {title}")),
        }
    }

    let mut statements = Vec::new();
    for (title, lines) in [
        ("Newly ignored, and not mended", ignored),
        ("Resolved", gone),
    ] {
        if !lines.is_empty() {
            statements.push(Statement {
                headline: title.to_owned(),
                items: at_most(lines, MOST_LINES),
            });
        }
    }
    statements
}

fn at_most(mut lines: Vec<String>, most: usize) -> Vec<String> {
    if lines.len() > most {
        let rest = lines.len() - most;
        lines.truncate(most);
        lines.push(format!("and {rest} more, which `--format json` lists"));
    }
    lines
}
