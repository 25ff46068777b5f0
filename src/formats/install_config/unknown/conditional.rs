//! Finds the settings that a template's statements decide: those inside a branch or a loop, and the
//! blocks to which an inserted line may add.
//!
//! ```yaml
//! networking:
//!   machineNetwork:
//!   - cidr: 10.0.0.0/16        # Certain, and so is checked.
//! {% if dual_stack %}
//!   - cidr: fd00::/64          # Conditional, because the item is inside a branch.
//! {% endif %}
//! proxy:                       # Conditional, because none of its entries is certain.
//! {% if proxied %}
//!   httpProxy: http://proxy:3128
//! {% endif %}
//! controlPlane:                # Conditional, because the inserted line may add any key to it.
//!   name: master
//! {{ more_keys | indent(2, true) }}
//! ```
//!
//! Every key and item is listed as a `Place`. `mark_branches` then marks the first two cases, and
//! `mark_insertion` the last.

use std::ops::Range;

use super::secrets::SecretKind;
use super::{Reason, Template, UnknownValue, absent_settings};
use crate::formats::install_config::schema::Schema;
use crate::formats::template::Insertion;
use crate::source::{Cursor, Location};

/// The index of the whole install-config among the places.
const ROOT: usize = 0;

/// A key with its value, or an item of a list.
struct Place {
    at: Location,
    parent: usize,
    /// From the key to the last character of a scalar. A block's entries are not part of it.
    span: Range<usize>,
    shape: Shape,
    reason: Option<Reason>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// Nothing is written after the key yet, or only `|`.
    Empty,
    Scalar,
    /// A block of text whose last line got the spaces of a blanked statement.
    PaddedText,
    /// The number is the indentation of the entries, or of the dashes.
    Block(usize),
}

/// Returns `None` if no setting at all is certain.
pub fn conditional_settings(
    root: &Cursor,
    schema: Schema,
    template: &Template,
) -> Option<Vec<UnknownValue>> {
    let text = &template.file.text;
    let mut places = Vec::new();
    list_places(root, ROOT, text, &mut places);
    let first_start = places.get(ROOT + 1)?.span.start;
    let last_start = places.iter().map(|place| place.span.start).max()?;

    mark_branches(&mut places, template, first_start..last_start);
    if places[ROOT].reason.is_some() {
        return None;
    }
    let extent = extent_with_blank_lines(&places, text)?;
    for insertion in template.insertions_in(&extent) {
        mark_insertion(&mut places, insertion);
    }

    let mut found = Vec::new();
    for place in &places[ROOT + 1..] {
        if let Some(reason) = place.reason {
            // The text of a branch may have moved, so an excerpt could show the wrong part of it.
            let at = place.at.clone().without_excerpt();
            found.push(UnknownValue::new(at, reason));
        }
    }
    if places[ROOT].reason.is_some() {
        found.extend(absent_settings(root, schema));
    }
    Some(found)
}

/// Lists `cursor` and all below it, in the order of the file.
fn list_places(cursor: &Cursor, parent: usize, text: &str, places: &mut Vec<Place>) {
    let children = cursor.children();
    let span = cursor.written_span();
    let written = text.get(span.clone()).unwrap_or_default().trim_end();
    let index = places.len();
    places.push(Place {
        at: cursor.at.clone(),
        parent,
        span: span.start..span.start + written.len(),
        shape: shape_of(cursor, children.first(), written),
        reason: None,
    });
    for child in &children {
        list_places(child, index, text, places);
    }
}

fn shape_of(cursor: &Cursor, first_child: Option<&Cursor>, written: &str) -> Shape {
    if let Some(child) = first_child {
        let start = child.written_span().start;
        let (_, column) = Location::new(&child.at.file, start..start).position();
        let dash = if cursor.is_mapping() { "" } else { "- " };
        return Shape::Block((column - 1).saturating_sub(dash.len()));
    }
    if !cursor.exists() {
        return Shape::Empty;
    }
    let Some(value) = cursor.written() else {
        return Shape::Scalar;
    };
    if written.ends_with(['"', '\'']) {
        return Shape::Scalar;
    }
    if value.trim().is_empty() {
        return Shape::Empty;
    }
    // Keys and certificates may end in spaces.
    if value.trim_end_matches('\n').ends_with(' ') && SecretKind::at(cursor).is_none() {
        return Shape::PaddedText;
    }
    Shape::Scalar
}

/// `starts` runs from the first key of the install-config to the last.
fn mark_branches(places: &mut [Place], template: &Template, starts: Range<usize>) {
    // A branch that holds the whole install-config decides only whether there is one.
    let is_conditional = |offset: usize| {
        let branch = template.branch_at(offset);
        branch.is_some_and(|branch| branch.start > starts.start || branch.end <= starts.end)
    };
    // Children come after their parent, so going backwards settles them first.
    let mut has_certain_child = vec![false; places.len()];
    for (index, place) in places.iter_mut().enumerate().rev() {
        let last_byte = place.span.end.saturating_sub(1).max(place.span.start);
        let is_key_conditional = index != ROOT && is_conditional(place.span.start);
        let is_value_conditional = match place.shape {
            Shape::Block(_) => !has_certain_child[index],
            Shape::PaddedText => true,
            Shape::Scalar => template.has_branch_starting_in(&(place.span.start..last_byte)),
            Shape::Empty => false,
        };
        if is_key_conditional || is_value_conditional {
            place.reason = Some(Reason::Conditional);
        }
        if !is_key_conditional {
            has_certain_child[place.parent] = true;
        }
    }
}

/// The install-config's part of the file, with the blank lines on both sides of it.
fn extent_with_blank_lines(places: &[Place], text: &str) -> Option<Range<usize>> {
    let first_start = places.get(ROOT + 1)?.span.start;
    let last_end = places.iter().map(|place| place.span.end).max()?;
    let before = text.get(..first_start)?.trim_end();
    let mut lines_after = text.get(last_end..)?.split_inclusive('\n');
    let mut end = last_end + lines_after.next().unwrap_or_default().len();
    for line in lines_after {
        let content = line.trim();
        if !content.is_empty() && !content.starts_with('#') {
            break;
        }
        end += line.len();
    }
    Some(before.len()..end)
}

/// Marks what the inserted lines become part of, going by their indentation.
fn mark_insertion(places: &mut [Place], insertion: &Insertion) {
    let started = places[ROOT + 1..].partition_point(|it| it.span.start < insertion.range.start);
    let previous = ROOT + started;
    let next = places.get(previous + 1);
    // What is inserted cannot be indented less than the entry that follows it.
    let next_indent = next.and_then(|next| indent_of_entries(&places[next.parent]));
    let indent = insertion.indent.max(next_indent.unwrap_or(0));

    let place = &places[previous];
    if matches!(place.shape, Shape::Block(_)) {
        places[previous].reason = Some(Reason::Conditional);
        return;
    }
    let is_deeper = indent_of_entries(&places[place.parent]).is_some_and(|own| own < indent);
    if place.shape == Shape::Empty || is_deeper {
        places[previous].reason.get_or_insert(Reason::Placeholder);
        return;
    }

    // A list's dashes may be in line with the keys of the mapping around it, so both may grow.
    let mut index = previous;
    let mut is_inside_block = false;
    while index != ROOT {
        index = places[index].parent;
        let block_indent = indent_of_entries(&places[index]).unwrap_or(0);
        if block_indent == indent || (block_indent < indent && !is_inside_block) {
            places[index].reason = Some(Reason::Conditional);
            is_inside_block = true;
        }
    }
}

fn indent_of_entries(place: &Place) -> Option<usize> {
    match place.shape {
        Shape::Block(indent) => Some(indent),
        _ => None,
    }
}
