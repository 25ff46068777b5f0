//! Finds the name of a zone in its file, for when no named.conf gives it.

use super::name;
use super::zone_lines::Lines;
use crate::source::File;

/// The owner of the first record, which is the SOA, if a final dot or an `$ORIGIN` settles it. An
/// `$ORIGIN` further down says nothing, because it usually opens a subdomain.
pub fn name_of_lone_zone(file: &File) -> Option<String> {
    let mut origin = None;
    for line in Lines::of(&file.text) {
        match line.words.as_slice() {
            [directive, name, ..] if directive.is("$ORIGIN") && origin.is_none() => {
                origin = name::absolute(name.text, "").ok();
            }
            [owner, rest @ ..] if rest.iter().take(3).any(|word| word.is("SOA")) => {
                let owner = if line.is_indented { "@" } else { owner.text };
                return zone_of_owner(owner, origin);
            }
            _ => {}
        }
    }
    origin
}

fn zone_of_owner(owner: &str, origin: Option<String>) -> Option<String> {
    if owner.ends_with('.') {
        return name::absolute(owner, "").ok();
    }
    let origin = origin?;
    // The zone's name without its final dot is a mistake, which reading the zone will show.
    if owner.eq_ignore_ascii_case(&origin) {
        return Some(origin);
    }
    name::absolute(owner, &origin).ok()
}
