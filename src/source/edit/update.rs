//! Makes a YAML document hold other data, by changing only the values that differ.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::lines::{self, BLANKS};
use super::{Edit, Replacement};
use crate::source::yaml::{self, Node, NodeStyle};
use crate::source::{File, Notation};

impl Edit {
    /// `document` must be the only one in `file` that is not empty. It returns `None` if the data
    /// cannot be reached in this way, as when a value that differs has an anchor.
    pub fn update_document(file: &Arc<File>, document: &Node, wanted: &Value) -> Option<Self> {
        let mut updater = Updater {
            file,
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
        (edited.fault.is_none() && holds_wanted).then_some(edit)
    }
}

struct Updater<'a> {
    file: &'a Arc<File>,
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
            Value::Array(items) if can_update_items(node, items) => self.update_items(node, items),
            _ => return self.replace(node, wanted, label),
        };
        if updated.is_some() {
            return updated;
        }
        // A block may be replaced as a whole if that loses no comment and no anchor.
        self.replacements.truncate(earlier_replacements);
        let end_of_last_line = lines::end(self.file, node.end);
        if self
            .file
            .text
            .get(label?.end..end_of_last_line)?
            .contains(['#', '&'])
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

    /// The items that both lists end with stay as they are, and so keep their comments. Those
    /// before them are compared in pairs.
    fn update_items(&mut self, list: &Node, wanted: &[Value]) -> Option<()> {
        let items = list.items();
        let from_end = items.iter().rev().zip(wanted.iter().rev());
        let common_end = from_end
            .take_while(|(item, wanted)| item.to_json() == **wanted)
            .count();
        let old_items = &items[..items.len() - common_end];
        let new_items = &wanted[..wanted.len() - common_end];

        for (index, item) in old_items.iter().enumerate() {
            let label = self.label_of_item(item);
            match new_items.get(index) {
                Some(wanted) => self.update(item, wanted, label)?,
                None => self.remove_lines(label?, item)?,
            }
        }
        for added in new_items.iter().skip(old_items.len()) {
            match old_items.last() {
                Some(previous) => self.add_item_after(previous, added)?,
                None => self.add_item_before(items.first()?, added)?,
            }
        }
        Some(())
    }

    fn add_item_after(&mut self, previous: &Node, value: &Value) -> Option<()> {
        if previous.notation == Notation::YamlFlow {
            self.insert(previous.end, format!(", {value}"));
            return Some(());
        }
        let label = self.label_of_item(previous)?;
        self.add_lines(previous.end, label, &json!([value]))
    }

    fn add_item_before(&mut self, next: &Node, value: &Value) -> Option<()> {
        if next.notation == Notation::YamlFlow {
            self.insert(next.span.start, format!("{value}, "));
            return Some(());
        }
        let label = self.label_of_item(next)?;
        let line_break = lines::break_and_indent(self.file, label.start);
        for line in yaml::render(&json!([value])).ok()?.lines() {
            self.insert(label.start, format!("{line}{line_break}"));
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
        let first_line = Replacement::new(label.end..end, new_lines.next()?);
        self.replacements.push(first_line);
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

    /// Adds `value` below the line that holds `offset`, in the column of `label`.
    fn add_lines(&mut self, offset: usize, label: Label, value: &Value) -> Option<()> {
        let rendered = yaml::render(value).ok()?;
        self.insert_lines(offset, label, rendered.lines());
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

    fn label_of_item(&self, item: &Node) -> Option<Label> {
        let item_start = match item.notation {
            Notation::YamlBlockScalar => lines::block_header_start(self.file, item.span.start)?,
            _ => item.span.start,
        };
        let before = self.file.text.get(..item_start)?;
        let start = before.trim_end().strip_suffix('-')?.len();
        let end = start + "-".len();
        Some(Label {
            start,
            end,
            is_dash: true,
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

/// The same holds for a list.
fn can_update_items(node: &Node, wanted: &[Value]) -> bool {
    if node.items().is_empty() || wanted.is_empty() {
        return false;
    }
    !node.has_brackets() || wanted.len() >= node.items().len()
}
