//! `diff` for a person.

use anstyle::AnsiColor;

use super::{statements, summary};
use crate::changes::diff::Changes;
use crate::checks::Threshold;
use crate::diagnostic::prose::printable;
use crate::output::report::fleet::ClusterNames;
use crate::output::report::{Palette, check_text};

pub fn render(changes: &Changes, threshold: Threshold, palette: Palette) -> String {
    let names = ClusterNames::of(&changes.new);
    let mut text = String::new();
    for statement in statements::about_flows_and_clusters(changes, &names) {
        text += &format!("{}\n", palette.bold(&printable(&statement.headline)));
        for item in &statement.items {
            text += &format!("  {}\n", printable(item));
        }
    }
    if !text.is_empty() {
        text += "\n";
    }
    text += &check_text::shared_findings(&changes.new, &names, threshold, palette);

    let mut lists = Vec::from_iter(statements::about_new_gaps(changes, &names));
    lists.extend(statements::about_changed_findings(changes, &names));
    for list in lists {
        text += &check_text::list(&list.headline, &list.items, palette);
    }

    let color = if changes.fails(threshold) {
        AnsiColor::Red
    } else {
        AnsiColor::Green
    };
    text += &palette.paint(color.on_default().bold(), &summary::totals(changes));
    for line in summary::closing_lines(changes) {
        text += &format!("\n{}", printable(&line));
    }
    text + "\n"
}
