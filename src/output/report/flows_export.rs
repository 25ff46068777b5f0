//! `flows` for a spreadsheet or a ticket.

use super::flows::json::FlowRow;
use super::flows::{FlowListing, list, matrix};
use crate::diagnostic::escape;

const CSV_HEADER: [&str; 12] = [
    "cluster", "id", "purpose", "from", "to", "protocol", "ports", "need", "route", "verdict",
    "rule", "why",
];

pub fn csv(listings: &[FlowListing]) -> anyhow::Result<String> {
    let mut sheet = csv::Writer::from_writer(Vec::new());
    sheet.write_record(CSV_HEADER)?;
    for listing in listings {
        for result in &listing.flows {
            let row = FlowRow::new(listing.cluster.id, result);
            sheet.write_record(csv_record(&row).map(escape::cell))?;
        }
    }
    Ok(String::from_utf8(sheet.into_inner()?)?)
}

fn csv_record<'a>(row: &'a FlowRow) -> [&'a str; CSV_HEADER.len()] {
    [
        row.cluster,
        row.id,
        row.purpose,
        &row.from,
        &row.to,
        &row.protocol,
        row.ports.as_deref().unwrap_or_default(),
        row.need.name(),
        row.route.name(),
        row.verdict.name(),
        row.decided_by
            .rule
            .or(row.line.as_deref())
            .unwrap_or_default(),
        row.why.unwrap_or_default(),
    ]
}

/// A Markdown page with a section for each cluster.
pub fn page(listings: &[FlowListing]) -> String {
    let sections: Vec<_> = listings.iter().map(section).collect();
    sections.join("\n")
}

fn section(listing: &FlowListing) -> String {
    let cluster = escape::markdown(listing.cluster.id);
    let matrix = matrix::table(&listing.flows).into_markdown();
    let all_flows = list::table(&listing.flows).into_markdown();
    let legend = list::legend(&listing.flows);
    let mut text = format!("# Flows of {cluster}\n\n{matrix}\n{all_flows}\n{legend}\n");
    for gap in &listing.gaps {
        text += &format!("\nSkipped: {}.\n", escape::markdown(&gap.why));
    }
    text
}
