//! Text for a terminal: colours, a cluster's heading, and the escaping of control characters.

use anstyle::{AnsiColor, Style};

use crate::cluster::identity::Identity;
use crate::diagnostic::prose::{printable, quote};
use crate::firewall::Verdict;

/// Styles text, or leaves it plain if colours are off.
#[derive(Clone, Copy)]
pub struct Palette {
    pub colored: bool,
}

impl Palette {
    pub(super) fn paint(self, style: Style, text: &str) -> String {
        if self.colored {
            format!("{style}{text}{style:#}")
        } else {
            text.to_owned()
        }
    }

    pub(super) fn bold(self, text: &str) -> String {
        self.paint(Style::new().bold(), text)
    }

    pub(super) fn verdict(self, verdict: Verdict) -> String {
        let color = match verdict {
            Verdict::Allow => AnsiColor::Green,
            Verdict::Deny => AnsiColor::Red,
            Verdict::Unknown | Verdict::Unchecked => AnsiColor::Yellow,
        };
        self.paint(color.on_default().bold(), verdict.name())
    }

    /// Says which cluster the following lines are about, and as which release it was checked.
    pub(super) fn heading(self, cluster: &Identity) -> String {
        let mut heading = self.bold(&printable(cluster.id)) + ": ";
        if !cluster.name.is_empty() {
            heading += &format!("cluster {}, ", quote(&cluster.name));
        }
        heading += &format!("as OpenShift {} ({})", cluster.release, cluster.origin);
        if cluster.is_what_if {
            heading += "; a what-if, with a proposal taken as deployed";
        }
        heading + "\n"
    }
}

/// Keeps the line breaks of `text`, and escapes every other control character.
pub(super) fn printable_lines(text: &str) -> String {
    let lines: Vec<_> = text.split('\n').map(printable).collect();
    lines.join("\n")
}

/// The line that tells of one thing that was not checked.
pub(super) fn not_checked_line(why: &str) -> String {
    format!("Not checked: {}.\n", printable(why))
}
