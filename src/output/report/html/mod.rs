//! `check --format html`: one page, with no script and no outside request, for whoever must open the ports.

mod picture;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::flows::{self, Listing};
use super::{fleet, printable_lines};
use crate::checks::{CheckResults, ClusterReport, Threshold};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::printable;
use crate::flows::Route;
use crate::flows::proposal::Proposal;
use crate::source::Location;

/// What the page shows of a cluster besides its findings.
pub struct FlowDetails<'a> {
    pub listing: Listing<'a>,
    pub proposal: Option<Box<dyn Proposal>>,
}

pub fn render(
    outcome: &CheckResults,
    flow_details: &[FlowDetails],
    threshold: Threshold,
) -> String {
    let flow_details = std::collections::HashMap::<_, _>::from_iter(
        flow_details
            .iter()
            .map(|details| (details.listing.cluster.id, details)),
    );
    let (verdict, fails) = (
        super::verdict(outcome, threshold),
        outcome.fails(threshold) || !outcome.is_complete(),
    );
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:";
                link rel="icon" href="data:,";
                title { "shiftcheck: " (verdict) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header class=(if fails { "deny" } else { "allow" }) {
                    h1 { (if fails { "✕" } else { "✓" }) " OpenShift install check: " (verdict) }
                    p { (super::totals(outcome)) ". " (super::SCOPE) }
                }
                @if let Some(rows) = fleet::rows(outcome, threshold) { (table(fleet::HEADER, rows)) }
                @for (cluster, part) in &outcome.parts {
                    @if let Some(cluster) = cluster {
                        section {
                            h2 { (printable(if cluster.name.is_empty() { cluster.id } else { &cluster.name })) }
                            p { (super::Palette { colored: false }.heading(cluster)) }
                            @if let Some(details) = flow_details.get(cluster.id) { (paths(details)) }
                            (report(part))
                            @if let Some(details) = flow_details.get(cluster.id) { (appendix(details)) }
                        }
                    } @else if !part.is_empty() {
                        section { h2 { "Other files" } (report(part)) }
                    }
                }
            }
        }
    };
    page.into_string() + "\n"
}

fn paths(details: &FlowDetails) -> Markup {
    html! {
        h3 { "Paths" }
        (picture::draw(&details.listing.flows))
        h3 { "Flow matrix" }
        p { "Senders down, receivers across. Required and degraded flows only." }
        (table(flows::MATRIX, flows::matrix(&details.listing.flows)))
        @if let Some(proposal) = details.proposal.as_ref().filter(|proposal| !proposal.is_empty()) {
            h3 { "Rules to add" }
            (request(&proposal.markdown()))
            pre { (proposal.commands()) }
        }
    }
}

fn appendix(details: &FlowDetails) -> Markup {
    let all = Vec::from_iter(
        details
            .listing
            .flows
            .iter()
            .map(|result| result.flow.clone()),
    );
    html! {
        @if all.iter().any(|flow| flow.route == Route::Proxy) {
            h3 { "What the proxy must allow" }
            pre { (crate::output::squid::allow_list(&all, &[])) }
        }
        h3 { "All flows" }
        p { (flows::LEGEND) }
        (table(flows::COLUMNS, flows::rows(&details.listing.flows)))
    }
}

fn report(part: &ClusterReport) -> Markup {
    html! {
        h3 { "Findings" }
        @if part.findings.is_empty() { p { "None." } }
        @for each in part.listed_findings().filter(|finding| !finding.is_folded) { (finding(each)) }
        @for (rule, text) in super::folded(part) { p { "Note " code { (rule) } ": " (text) "." } }
        @if !part.not_checked.is_empty() {
            h3 { "Skipped, and so not passed" }
            ul { @for gap in &part.not_checked { li { b { (gap.kind.id) } ": " (prose(&gap.why)) } } }
        }
    }
}

fn finding(finding: &Finding) -> Markup {
    html! {
        article class=(finding.severity.name()) {
            h4 { (finding.severity.name().to_uppercase()) " " code { (finding.rule) } }
            p { (prose(&finding.full_message())) }
            (excerpt(&finding.at, ""))
            @for (at, label) in finding.related.iter().filter(|(at, _)| !at.absent) { (excerpt(at, label)) }
            p { b { "To do: " } (prose(&finding.help)) }
        }
    }
}

fn excerpt(at: &Location, label: &str) -> Markup {
    html! {
        pre {
            span.place { (printable(&format!("{at} {label}"))) }
            @if at.absent { "\n" (printable(&at.path)) " is not set" }
            @else if let Some(excerpt) = at.excerpt() {
                @let (text, marked) = (&excerpt.text, &excerpt.underline);
                @let part = |range| printable(text.get(range).unwrap_or_default());
                "\n" (part(0..marked.start)) mark { (part(marked.clone())) } (part(marked.end..text.len()))
            }
        }
    }
}

/// Our messages put names between backticks.
fn prose(text: &str) -> Markup {
    html! { @for (number, part) in printable_lines(text).split('`').enumerate() { @if number % 2 == 1 { code { (part) } } @else { (part) } } }
}

fn table<const N: usize>(header: [&str; N], rows: Vec<[String; N]>) -> Markup {
    let is_bad = |cell: &str| {
        ["deny", "FAILED", "NOT READ"].contains(&cell)
            || cell.lines().any(|line| line.starts_with("DENY"))
    };
    html! {
        div.wide { table {
            thead { tr { @for title in header { th { (title) } } } }
            tbody { @for row in rows { tr { @for cell in row { td.deny[is_bad(&cell)] { (printable_lines(&cell)) } } } } }
        } }
    }
}

/// The request that `fix --as markdown` prints. Its names are escaped already; what could load or link is dropped besides.
fn request(markdown: &str) -> Markup {
    let events =
        Parser::new_ext(markdown, Options::ENABLE_TABLES).filter_map(|event| match event {
            Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
            Event::Start(Tag::Link { .. } | Tag::Image { .. })
            | Event::End(TagEnd::Link | TagEnd::Image) => None,
            Event::Start(Tag::Heading { .. }) => Some(Event::Start(Tag::Heading {
                level: HeadingLevel::H4,
                id: None,
                classes: Vec::new(),
                attrs: Vec::new(),
            })),
            Event::End(TagEnd::Heading(_)) => Some(Event::End(TagEnd::Heading(HeadingLevel::H4))),
            other => Some(other),
        });
    let mut text = String::new();
    pulldown_cmark::html::push_html(&mut text, events);
    html! { div.wide.request { (PreEscaped(text)) } }
}
