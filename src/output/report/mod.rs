//! Renderers. Each turns results into one string; none prints.

pub mod check_json;
pub mod check_markdown;
pub mod check_text;
mod fleet;
pub mod flows;
pub mod flows_export;
pub mod github;
pub mod html;
pub mod inventory;
pub mod junit;
pub mod manifests;
pub mod no_proxy;
#[cfg(feature = "live")]
pub mod probe;
pub mod rules;
pub mod sarif;
pub mod trace;

use anstyle::{AnsiColor, Style};
use comfy_table::{Table, presets};
use serde::Serialize;

use crate::checks::{CheckResults, ClusterReport, Threshold};
use crate::cluster::identity::Identity;
use crate::diagnostic::prose::{self, count, printable};
use crate::diagnostic::{Finding, Gap, Severity};
use crate::firewall::Verdict;
use crate::flows::stage;
use crate::platform::PLATFORMS;

/// The version of every JSON document. Fields are added under it, and never renamed or removed.
const VERSION: u32 = 1;

const SCOPE: &str = "Only files were read: DNS, the proxy and the registries were not tried.";

#[derive(Clone, Copy)]
pub struct Palette {
    pub colored: bool,
}

impl Palette {
    fn paint(self, style: Style, text: &str) -> String {
        if self.colored {
            format!("{style}{text}{style:#}")
        } else {
            text.to_owned()
        }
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
            format!(
                "cluster {}, ",
                crate::diagnostic::prose::quote(&cluster.name)
            )
        };
        format!(
            "{}: {name}as OpenShift {} ({}){}\n",
            self.bold(&printable(cluster.id)),
            cluster.release,
            cluster.origin,
            if cluster.is_what_if {
                "; a what-if, with a proposal taken as deployed"
            } else {
                ""
            }
        )
    }
}

#[derive(Serialize, schemars::JsonSchema)]
#[schemars(rename = "Gap")]
struct GapRow<'a> {
    cluster: Option<&'a str>,
    what: &'a str,
    why: &'a str,
}

impl<'a> GapRow<'a> {
    fn new(cluster: Option<&'a str>, gap: &'a Gap) -> Self {
        Self {
            cluster,
            what: gap.kind.id,
            why: &gap.why,
        }
    }
}

/// A stage as JSON reports name it. The schema lists the stages of every platform.
#[derive(Clone, Copy, Serialize)]
struct StageId(&'static str);

impl schemars::JsonSchema for StageId {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Stage".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let of_platforms = PLATFORMS.iter().flat_map(|platform| platform.stages());
        let mut ids = vec![stage::PROXY.id];
        ids.extend(of_platforms.map(|stage| stage.id));
        schemars::json_schema!({"type": "string", "enum": ids})
    }
}

/// `fix --as json`.
#[derive(Serialize, schemars::JsonSchema)]
pub struct Proposal<'a> {
    kind: &'static str,
    resources: Vec<serde_json::Value>,
    uncured: &'a [String],
    not_checked: Vec<&'a String>,
}

pub fn proposal<'a>(
    resources: impl Iterator<Item = serde_json::Value>,
    uncured: &'a [String],
    caveats: impl Iterator<Item = &'a String>,
) -> anyhow::Result<String> {
    json(Proposal {
        kind: "proposal",
        resources: resources.collect(),
        uncured,
        not_checked: caveats.collect(),
    })
}

#[derive(Serialize, schemars::JsonSchema)]
#[schemars(title = "A report of shiftcheck")]
struct Versioned<T> {
    #[schemars(extend("const" = VERSION))]
    version: u32,
    #[serde(flatten)]
    body: T,
}

fn json(body: impl Serialize) -> anyhow::Result<String> {
    Ok(serde_json::to_string_pretty(&Versioned {
        version: VERSION,
        body,
    })? + "\n")
}

pub fn schema_of<T: schemars::JsonSchema>() -> serde_json::Value {
    schemars::generate::SchemaSettings::draft07()
        .for_serialize()
        .into_generator()
        .into_root_schema_for::<Versioned<T>>()
        .to_value()
}

fn verdict(outcome: &CheckResults, threshold: Threshold) -> &'static str {
    match (
        outcome.fails(threshold),
        !outcome.is_complete(),
        outcome.not_checked().next(),
    ) {
        (true, ..) => "failed",
        (_, true, _) => "incomplete, as some input could not be read",
        (.., Some(_)) => "passed, as far as it could be checked",
        (.., None) => "passed",
    }
}

fn totals(outcome: &CheckResults) -> String {
    let others = [
        (outcome.ignored, "ignored"),
        (outcome.not_checked().count(), "not checked"),
    ];
    let others = others
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, what)| format!("{number} {what}"));
    Vec::from_iter(
        Severity::ALL
            .map(|severity| count(outcome.count(severity), severity.name()))
            .into_iter()
            .chain(others),
    )
    .join(", ")
}

fn with_help(finding: &Finding) -> String {
    format!("{}\nhelp: {}", finding.full_message(), finding.help)
}

/// For each rule whose notes are only counted, what to say of them.
fn folded(part: &ClusterReport) -> impl Iterator<Item = (&'static str, String)> {
    let notes = part
        .findings
        .iter()
        .filter(|finding| finding.is_folded)
        .map(|finding| (finding.rule, ()));
    prose::gather(notes).into_iter().map(|(rule, notes)| {
        let summary = crate::checks::all()
            .find(|check| check.id == rule)
            .map_or("", |check| check.summary);
        (
            rule,
            format!(
                "{summary}: {}, which `--format json` lists",
                count(notes.len(), "case")
            ),
        )
    })
}

fn markdown_table<const N: usize>(header: [&str; N], rows: Vec<[String; N]>) -> String {
    let cell = |text: String| {
        Vec::from_iter(
            text.replace('`', "")
                .lines()
                .map(crate::diagnostic::escape::markdown),
        )
        .join("<br>")
    };
    let line = |cells: [String; N]| format!("| {} |\n", cells.map(cell).join(" | "));
    line(header.map(str::to_owned))
        + &"|---".repeat(N)
        + "|\n"
        + &String::from_iter(rows.into_iter().map(line))
}

fn table(
    header: impl IntoIterator<Item = impl AsRef<str>>,
    rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(
        header
            .into_iter()
            .map(|title| title.as_ref().to_uppercase()),
    );
    table.add_rows(
        rows.into_iter()
            .map(|row| Vec::from_iter(row.into_iter().map(|cell| printable_lines(&cell)))),
    );
    table.trim_fmt() + "\n"
}

/// Keeps our own line breaks, and disarms everything else.
fn printable_lines(text: &str) -> String {
    text.split('\n')
        .map(printable)
        .collect::<Vec<_>>()
        .join("\n")
}
