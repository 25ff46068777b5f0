//! Renderers. Each turns results into one string; none prints.

pub mod check_json;
pub mod check_text;
pub mod flows;
pub mod inventory;
pub mod manifests;
pub mod no_proxy;
#[cfg(feature = "live")]
pub mod probe;
pub mod rules;
pub mod trace;

use anstyle::{AnsiColor, Style};
use comfy_table::{Table, presets};
use serde::Serialize;

use crate::finding::NotChecked;
use crate::firewall::Verdict;
use crate::identity::Identity;
use crate::prose::printable;

/// The version of every JSON document. Fields are added under it, and never renamed or removed.
const VERSION: u32 = 1;

#[derive(Clone, Copy)]
pub struct Palette {
    pub colored: bool,
}

impl Palette {
    fn paint(self, style: Style, text: &str) -> String {
        if self.colored { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }

    fn bold(self, text: &str) -> String {
        self.paint(Style::new().bold(), text)
    }

    fn verdict(self, verdict: Verdict) -> String {
        let color = match verdict {
            Verdict::Allow => AnsiColor::Green,
            Verdict::Deny => AnsiColor::Red,
            Verdict::Unknown | Verdict::Unchecked => AnsiColor::Yellow,
        };
        self.paint(color.on_default().bold(), verdict.name())
    }

    /// Which cluster the following lines are about, and as which release.
    fn heading(self, cluster: &Identity) -> String {
        let name = if cluster.name.is_empty() {
            String::new()
        } else {
            format!("cluster {}, ", crate::prose::quote(cluster.name))
        };
        format!(
            "{}: {name}as OpenShift {} ({}){}\n",
            self.bold(&printable(cluster.id)),
            cluster.release,
            cluster.origin,
            if cluster.is_what_if { "; a what-if, with a proposal taken as deployed" } else { "" }
        )
    }
}

#[derive(Serialize)]
struct Gap<'a> {
    cluster: Option<&'a str>,
    what: &'a str,
    why: &'a str,
}

impl<'a> Gap<'a> {
    fn new(cluster: Option<&'a str>, gap: &'a NotChecked) -> Self {
        Self { cluster, what: &gap.what, why: &gap.why }
    }
}

/// `fix --as json`.
pub fn proposal<'a>(
    resources: impl Iterator<Item = serde_json::Value>,
    uncured: &[String],
    caveats: impl Iterator<Item = &'a String>,
) -> anyhow::Result<String> {
    json(
        serde_json::json!({"kind": "proposal", "resources": Vec::from_iter(resources), "uncured": uncured, "not_checked": Vec::from_iter(caveats)}),
    )
}

/// `body` with the version in front.
fn json(body: impl Serialize) -> anyhow::Result<String> {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u32,
        #[serde(flatten)]
        body: T,
    }
    Ok(serde_json::to_string_pretty(&Versioned { version: VERSION, body })? + "\n")
}

fn table(
    header: impl IntoIterator<Item = impl AsRef<str>>,
    rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header.into_iter().map(|title| title.as_ref().to_uppercase()));
    table.add_rows(rows.into_iter().map(|row| Vec::from_iter(row.into_iter().map(|cell| printable_lines(&cell)))));
    table.trim_fmt() + "\n"
}

/// Keeps our own line breaks, and disarms everything else.
fn printable_lines(text: &str) -> String {
    text.split('\n').map(printable).collect::<Vec<_>>().join("\n")
}
