//! A table that can be written for a terminal, as Markdown, or on the HTML page.

use comfy_table::presets;

use super::terminal::printable_lines;
use crate::diagnostic::escape;

pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

pub struct Cell {
    /// It may have several lines.
    pub text: String,
    /// The cell tells of a denied flow or a failed cluster, so the HTML page highlights it.
    pub is_failure: bool,
    /// On the HTML page, the cell links to the element that has this id.
    pub anchor: Option<String>,
}

impl Cell {
    pub fn plain(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            is_failure: false,
            anchor: None,
        }
    }

    pub fn failure(text: impl Into<String>) -> Self {
        Self {
            is_failure: true,
            ..Self::plain(text)
        }
    }

    pub fn linked_to(self, anchor: &str) -> Self {
        Self {
            anchor: Some(anchor.to_owned()),
            ..self
        }
    }
}

impl Table {
    /// A table without rows.
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            header: header.into_iter().map(Into::into).collect(),
            rows: Vec::new(),
        }
    }

    /// Aligned columns without borders.
    pub fn into_text(self) -> String {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING);
        table.set_header(self.header.iter().map(|title| title.to_uppercase()));
        for row in self.rows {
            table.add_row(row.iter().map(|cell| printable_lines(&cell.text)));
        }
        table.trim_fmt() + "\n"
    }

    pub fn into_markdown(self) -> String {
        let mut text = markdown_row(self.header.iter());
        text += &"|---".repeat(self.header.len());
        text += "|\n";
        for row in self.rows {
            text += &markdown_row(row.iter().map(|cell| &cell.text));
        }
        text
    }
}

fn markdown_row<'a>(cells: impl Iterator<Item = &'a String>) -> String {
    let cells: Vec<_> = cells.map(|text| markdown_cell(text)).collect();
    format!("| {} |\n", cells.join(" | "))
}

fn markdown_cell(text: &str) -> String {
    let text = text.replace('`', "");
    let lines: Vec<_> = text.lines().map(escape::markdown).collect();
    lines.join("<br>")
}
