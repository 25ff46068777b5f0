//! Renderers. Each turns results into one string; none prints.

pub mod check_json;
pub mod check_text;
pub mod flows;
pub mod no_proxy;
pub mod rules;
pub mod trace;

use anstyle::{AnsiColor, Style};
use comfy_table::{Table, presets};
use serde::Serialize;

use crate::cluster::Cluster;
use crate::finding::NotChecked;
use crate::firewall::Verdict;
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
    fn heading(self, cluster: &Cluster) -> String {
        let name = cluster
            .config
            .name
            .given()
            .map(|name| format!("cluster {}, ", crate::prose::quote(name)))
            .unwrap_or_default();
        format!(
            "{}: {name}as OpenShift {} ({}){}\n",
            self.bold(&printable(&cluster.id)),
            cluster.release(),
            cluster.target.provenance(),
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

fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header.map(str::to_uppercase));
    table.add_rows(rows.into_iter().map(|row| row.map(|cell| printable_lines(&cell))));
    table.trim_fmt() + "\n"
}

/// Keeps our own line breaks, and disarms everything else.
fn printable_lines(text: &str) -> String {
    text.split('\n').map(printable).collect::<Vec<_>>().join("\n")
}
