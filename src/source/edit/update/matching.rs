//! Decides which old item of a list each wanted item comes from.

use serde_json::Value;

use crate::source::yaml::Node;

/// For each of `wanted`, its index in `items`, or `None` if it is new. Equal items are matched first.
pub fn find_origins(items: &[Node], wanted: &[Value]) -> Vec<Option<usize>> {
    let mut unmatched: Vec<Option<Value>> = items.iter().map(|it| Some(it.to_json())).collect();
    let mut origins = Vec::new();
    for value in wanted {
        origins.push(take_first(&mut unmatched, |old| old == value));
    }
    for (origin, value) in origins.iter_mut().zip(wanted) {
        if origin.is_none() {
            *origin = take_first(&mut unmatched, |old| is_changed_item(old, value));
        }
    }
    origins
}

fn take_first(unmatched: &mut [Option<Value>], matches: impl Fn(&Value) -> bool) -> Option<usize> {
    let mut items = unmatched.iter();
    let index = items.position(|old| old.as_ref().is_some_and(&matches))?;
    unmatched[index] = None;
    Some(index)
}

/// Another string, or a mapping with another name, is another item. The old comment would be wrong.
fn is_changed_item(old: &Value, new: &Value) -> bool {
    old.is_object() && new.is_object() && old.get("name") == new.get("name")
}
