//! `flows` for a spreadsheet or a ticket.

use super::flows::{self, Listing};
use super::markdown_table;
use crate::diagnostic::escape::{cell, markdown};

pub fn csv(all: &[Listing]) -> anyhow::Result<String> {
    let mut sheet = csv::Writer::from_writer(Vec::new());
    sheet.write_record([
        "cluster", "id", "purpose", "from", "to", "protocol", "ports", "need", "route", "verdict",
        "rule", "why",
    ])?;
    for row in all.iter().flat_map(|each| {
        each.flows
            .iter()
            .map(|result| flows::row(each.cluster.id, result))
    }) {
        let [ports, rule, why] =
            [row.ports.as_deref(), row.rule.rule, row.why].map(Option::unwrap_or_default);
        let (need, route, verdict) = (row.need.name(), row.route.name(), row.verdict.name());
        sheet.write_record(
            [
                row.cluster,
                row.id,
                row.purpose,
                &row.from,
                &row.to,
                &row.protocol,
                ports,
                need,
                route,
                verdict,
                rule,
                why,
            ]
            .map(cell),
        )?;
    }
    Ok(String::from_utf8(sheet.into_inner()?)?)
}

pub fn page(all: &[Listing]) -> String {
    let section = |Listing {
                       cluster,
                       flows: all,
                       gaps,
                   }: &Listing| {
        let (matrix, table) = (
            markdown_table(flows::MATRIX, flows::matrix(all)),
            markdown_table(flows::COLUMNS, flows::rows(all)),
        );
        let gaps = String::from_iter(
            gaps.iter()
                .map(|gap| format!("\nSkipped: {}.\n", markdown(&gap.why))),
        );
        format!(
            "# Flows of {}\n\n{matrix}\n{table}\n{}\n{gaps}",
            markdown(cluster.id),
            flows::LEGEND
        )
    };
    Vec::from_iter(all.iter().map(section)).join("\n")
}
