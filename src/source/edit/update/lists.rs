//! Puts a list together from its old items, each with its comments, and from new ones.

use std::ops::Range;

use serde_json::{Value, json};

use super::matching::find_origins;
use super::{Label, Updater};
use crate::source::edit::{Replacement, lines, replace_in};
use crate::source::yaml::{self, Node};

/// An item between brackets, without its comma.
#[derive(Default)]
struct BracketedItem<'a> {
    comments_above: Vec<&'a str>,
    text: String,
    /// With the white space before it.
    comment_after: Option<&'a str>,
}

impl<'a> Updater<'a> {
    /// Neither `list` nor `wanted` is empty.
    pub(super) fn update_items(&mut self, list: &Node, wanted: &[Value]) -> Option<()> {
        let replacement = if list.has_brackets() {
            self.new_bracketed_items(list, wanted)?
        } else {
            self.new_dashed_items(list.items(), wanted)?
        };
        self.replacements.push(replacement);
        Some(())
    }

    fn new_dashed_items(&self, items: &[Node], wanted: &[Value]) -> Option<Replacement> {
        let dash = self.label_of_item(items.first()?)?.start;
        let break_and_indent = lines::break_and_indent(self.file, dash);
        let line_break = break_and_indent.trim_end_matches(' ');
        let indentation = break_and_indent.trim_start_matches(['\r', '\n']);
        let extents = self.lines_of_items(items)?;

        let mut texts = Vec::new();
        for (origin, value) in find_origins(items, wanted).into_iter().zip(wanted) {
            let Some(index) = origin else {
                let rendered = yaml::render(&json!([value])).ok()?;
                texts.extend(rendered.lines().map(|line| format!("{indentation}{line}")));
                continue;
            };
            let extent = extents.get(index)?.clone();
            let lacks_indentation = extent.start == dash;
            let mut text = self.updated_text(items.get(index)?, value, extent)?;
            if lacks_indentation {
                text.insert_str(0, indentation);
            }
            texts.push(text);
        }

        let range = extents.first()?.start..extents.last()?.end;
        let mut text = texts.join(line_break);
        if range.start == dash {
            text = text.trim_start_matches(' ').to_owned();
        }
        Some(Replacement::new(range, text))
    }

    /// The lines of each item and of its comments, without the last line break. A list that starts
    /// on the line of another dash, as in `- - a`, starts at its own dash.
    fn lines_of_items(&self, items: &[Node]) -> Option<Vec<Range<usize>>> {
        let dash = self.label_of_item(items.first()?)?.start;
        let mut start = dash;
        if lines::before(self.file, dash).trim().is_empty() {
            start = self.comments.start_of_those_above(dash);
        }
        let mut extents = Vec::new();
        for item in items {
            let label = self.label_of_item(item)?;
            let end = self
                .comments
                .end_of_those_below(item.end.max(label.end), label.start);
            extents.push(start..end);
            start = lines::next_start(self.file, end);
        }
        Some(extents)
    }

    fn label_of_item(&self, item: &Node) -> Option<Label> {
        let end = self.comments.end_of_text_before(item.span.start);
        let before = self.file.text.get(..end)?;
        let without_chomping = before.strip_suffix(['-', '+']).unwrap_or(before);
        let through_dash = match without_chomping.strip_suffix(['|', '>']) {
            Some(before_header) => before_header.trim_end(),
            None => before,
        };
        Some(Label {
            start: through_dash.strip_suffix('-')?.len(),
            end: through_dash.len(),
            is_dash: true,
        })
    }

    /// The text in `extent`, once the `item` in it holds `wanted`.
    fn updated_text(&self, item: &Node, wanted: &Value, extent: Range<usize>) -> Option<String> {
        let mut inner = Updater {
            replacements: Vec::new(),
            ..*self
        };
        inner.update(item, wanted, self.label_of_item(item))?;
        inner.replacements.sort_by_key(|it| it.range.start);
        for Replacement { range, .. } in &mut inner.replacements {
            range.start = range.start.checked_sub(extent.start)?;
            range.end -= extent.start;
        }
        Some(replace_in(self.file.text.get(extent)?, &inner.replacements))
    }

    fn new_bracketed_items(&self, list: &Node, wanted: &[Value]) -> Option<Replacement> {
        let items = list.items();
        let start = items.first()?.span.start;
        let last = items.last()?;
        let closing_bracket = list.end - "]".len();
        // A comma may follow the last item.
        let mut end = self.comments.end_of_text_before(closing_bracket);
        let has_final_comma = end > last.end;
        let old_final_comment = self.comment_after(last.end..closing_bracket);
        if let Some(comment) = &old_final_comment {
            end = end.max(comment.end);
        }

        let mut new_items = Vec::new();
        for (origin, value) in find_origins(items, wanted).into_iter().zip(wanted) {
            new_items.push(match origin {
                Some(index) => self.bracketed_item(list, index, value)?,
                None => BracketedItem {
                    text: value.to_string(),
                    ..BracketedItem::default()
                },
            });
        }

        let line_break = lines::break_and_indent(self.file, start);
        let is_one_line = lines::end(self.file, list.span.start) >= last.span.start;
        let mut text = String::new();
        for (index, item) in new_items.iter().enumerate() {
            let is_last = index + 1 == new_items.len();
            for comment in &item.comments_above {
                text += &format!("{comment}{line_break}");
            }
            text += &item.text;
            if !is_last || has_final_comma {
                text += ",";
            }
            text += item.comment_after.unwrap_or_default();

            let line_goes_on = !is_last || !lines::after(self.file, end).trim().is_empty();
            if item.comment_after.is_some() && line_goes_on {
                text += &line_break;
            } else if !is_last {
                text += if is_one_line { " " } else { &line_break };
            }
        }
        Some(Replacement::new(start..end, text))
    }

    /// The old item at `index`, once it holds `wanted`.
    fn bracketed_item(
        &self,
        list: &Node,
        index: usize,
        wanted: &Value,
    ) -> Option<BracketedItem<'a>> {
        let text = &self.file.text;
        let items = list.items();
        let item = items.get(index)?;
        let next_start = items
            .get(index + 1)
            .map_or(list.end, |next| next.span.start);
        let mut bracketed = BracketedItem {
            text: self.updated_text(item, wanted, item.span.start..item.end)?,
            ..BracketedItem::default()
        };
        if let Some(comment) = self.comment_after(item.end..next_start) {
            bracketed.comment_after = text.get(comment);
        }
        // The comments above the first item stay at the opening bracket.
        let previous_end = items
            .get(..index)?
            .last()
            .map_or(item.span.start, |it| it.end);
        for comment in self.comments.within(previous_end..item.span.start) {
            if self.comments.has_own_line(comment) {
                bracketed.comments_above.push(text.get(comment.clone())?);
            }
        }
        Some(bracketed)
    }

    /// The comment on the first line of `gap`, with the white space before it.
    fn comment_after(&self, gap: Range<usize>) -> Option<Range<usize>> {
        let comment = self.comments.within(gap).first()?;
        if self.comments.has_own_line(comment) {
            return None;
        }
        Some(self.comments.end_of_text_before(comment.start)..comment.end)
    }
}
