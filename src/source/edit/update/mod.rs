//! Makes a YAML document hold other data, by changing only the values that differ.

mod comments;
mod lists;
mod matching;

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::lines::{self, BLANKS};
use super::{Edit, Replacement};
use crate::source::yaml::{self, Node, NodeStyle};
use crate::source::{File, Notation};
use comments::Comments;

impl Edit {
    /// `document` must be the only one in `file` that is not empty. It returns `None` if the data
    /// cannot be reached in this way, as when a value that differs has an anchor.
    pub fn update_document(file: &Arc<File>, document: &Node, wanted: &Value) -> Option<Self> {
        let comments = Comments::of(file);
        let mut updater = Updater {
            file,
            comments: &comments,
            replacements: Vec::new(),
        };
        updater.update(document, wanted, None)?;
        let mut replacements = updater.replacements;
        replacements.sort_by_key(|replacement| replacement.range.start);
        let edit = Self {
            file: Arc::clone(file),
            description: "updated the document".to_owned(),
            replacements,
            shown: Vec::new(),
        };

        let edited = yaml::parse(&File::read(&file.name, edit.apply().as_bytes()).ok()?);
        let holds_wanted = edited.documents.iter().any(|it| it.to_json() == *wanted);
        if edited.fault.is_some() || !holds_wanted {
            return None;
        }
        Some(edit)
    }
}

struct Updater<'a> {
    file: &'a Arc<File>,
    comments: &'a Comments<'a>,
    /// What is added to an inner block comes before what is added to the block around it.
    replacements: Vec<Replacement>,
}

/// The `key:` or the `-` that stands before a value.
#[derive(Clone, Copy)]
struct Label {
    start: usize,
    end: usize,
    is_dash: bool,
}

impl Label {
    /// The text that follows such a label in the first column, if its value is `value`.
    fn render_value(self, value: &Value) -> Option<String> {
        let (wrapped, label) = if self.is_dash {
            (json!([value]), "-")
        } else {
            (json!({"key": value}), "key:")
        };
        let rendered = yaml::render(&wrapped).ok()?;
        Some(rendered.strip_prefix(label)?.to_owned())
    }
}

impl Updater<'_> {
    fn update(&mut self, node: &Node, wanted: &Value, label: Option<Label>) -> Option<()> {
        if node.to_json() == *wanted {
            return Some(());
        }
        if node.notation == Notation::Uneditable {
            return None;
        }
        let earlier_replacements = self.replacements.len();
        let updated = match wanted {
            Value::Object(entries) if can_update_entries(node, entries) => {
                self.update_entries(node, entries)
            }
            Value::Array(items) if !items.is_empty() && !node.items().is_empty() => {
                self.update_items(node, items)
            }
            _ => return self.replace(node, wanted, label),
        };
        if updated.is_some() {
            return updated;
        }
        // A block may be replaced as a whole if that loses no anchor.
        self.replacements.truncate(earlier_replacements);
        let end_of_last_line = lines::end(self.file, node.end);
        if self
            .file
            .text
            .get(label?.end..end_of_last_line)?
            .contains('&')
        {
            return None;
        }
        self.replace(node, wanted, label)
    }

    fn update_entries(&mut self, mapping: &Node, wanted: &Map<String, Value>) -> Option<()> {
        let mut last_label = None;
        for (key, value) in mapping.entries() {
            let label = self.label_of_key(key)?;
            match wanted.get(key.text()?) {
                Some(wanted) => self.update(value, wanted, Some(label))?,
                None => self.remove_lines(label, value)?,
            }
            last_label = Some(label);
        }

        let label = last_label?;
        let (_, last_value) = mapping.entries().last()?;
        let end = last_value.end.max(label.end);
        for (name, value) in wanted {
            if mapping.get(name).is_some() {
                continue;
            }
            if mapping.has_brackets() {
                self.insert(end, format!(", {}: {value}", json!(name)));
            } else {
                self.add_lines(end, label, &json!({name: value}))?;
            }
        }
        Some(())
    }

    fn replace(&mut self, node: &Node, wanted: &Value, label: Option<Label>) -> Option<()> {
        if let Some(edit) = self.change_of_string(node, wanted) {
            self.replacements.extend(edit.replacements);
            return Some(());
        }
        let stays_in_brackets = node.notation == Notation::YamlFlow
            || (node.has_brackets() && node.entries().len() + node.items().len() > 0);
        if stays_in_brackets {
            let replacement = Replacement::new(node.span.start..node.end, wanted.to_string());
            self.replacements.push(replacement);
            return Some(());
        }

        // The new value's first line goes before a comment on the old one, and the rest after it.
        let label = label?;
        let rendered = label.render_value(wanted)?;
        let mut new_lines = rendered.lines();
        let end = node.end.max(label.end);
        let first_line = new_lines.next()?;
        let comments_before = self.comments.within(label.end..node.span.start.min(end));
        if let (Some(first), Some(last)) = (comments_before.first(), comments_before.last()) {
            let header = self.file.text.get(label.end..first.start)?;
            let header_end = label.end + header.trim_end().len();
            self.replacements
                .push(Replacement::new(label.end..header_end, first_line));
            self.replacements.push(Replacement::removal(last.end..end));
        } else {
            self.replacements
                .push(Replacement::new(label.end..end, first_line));
        }
        self.insert_lines(end, label, new_lines);
        Some(())
    }

    /// A string on one line keeps its kind of quotes.
    fn change_of_string(&self, node: &Node, wanted: &Value) -> Option<Edit> {
        let wanted = wanted.as_str()?;
        if wanted.contains('\n') {
            return None;
        }
        Edit::change_value(&node.location(self.file), node.string()?, wanted)
    }

    /// Adds `value` in the column of `label`, below the value that ends at `offset` and its comments.
    fn add_lines(&mut self, offset: usize, label: Label, value: &Value) -> Option<()> {
        let rendered = yaml::render(value).ok()?;
        let end = self.comments.end_of_those_below(offset, label.start);
        self.insert_lines(end, label, rendered.lines());
        Some(())
    }

    fn insert_lines(&mut self, offset: usize, label: Label, new_lines: std::str::Lines) {
        let line_end = lines::end(self.file, offset);
        let line_break = lines::break_and_indent(self.file, label.start);
        for line in new_lines {
            self.insert(line_end, format!("{line_break}{line}"));
        }
    }

    fn insert(&mut self, offset: usize, text: String) {
        self.replacements.push(Replacement::insertion(offset, text));
    }

    /// It takes the line break before the lines, as new lines may be added at their end.
    fn remove_lines(&mut self, label: Label, value: &Node) -> Option<()> {
        let before = self.file.text.get(..label.start)?;
        let previous_lines = before.trim_end_matches(' ').strip_suffix('\n')?;
        let start = previous_lines.trim_end_matches('\r').len();
        let end = lines::end(self.file, value.end.max(label.end));
        self.replacements.push(Replacement::removal(start..end));
        Some(())
    }

    fn label_of_key(&self, key: &Node) -> Option<Label> {
        let rest = self.file.text.get(key.span.end..)?;
        let after_colon = rest.trim_start_matches(BLANKS).strip_prefix(':')?;
        Some(Label {
            start: key.span.start,
            end: self.file.text.len() - after_colon.len(),
            is_dash: false,
        })
    }
}

/// A mapping that is empty, or loses an entry between braces, is replaced as a whole.
fn can_update_entries(node: &Node, wanted: &Map<String, Value>) -> bool {
    if node.form != NodeStyle::Map || node.entries().is_empty() || wanted.is_empty() {
        return false;
    }
    let mut names = node.entries().iter().filter_map(|(key, _)| key.text());
    !node.has_brackets() || names.all(|name| wanted.contains_key(name))
}
