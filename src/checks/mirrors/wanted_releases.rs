//! Which releases an ImageSetConfiguration has oc-mirror copy.

use std::ops::RangeInclusive;

use crate::cluster::release::Release;
use crate::diagnostic::prose::quote;
use crate::formats::fleet::image_set::release_in_name;
use crate::formats::mirror::{Channel, ImageSetConfig, Version};

pub type Versions = RangeInclusive<Version>;

/// Whether a mirror has a release, from the least hopeful answer to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    Absent,
    /// It is copied only by chance, as a step of an update or as a channel's newest on that day.
    Unlikely,
    Possible,
}

pub fn all_versions_of(release: Release) -> Versions {
    Version::first_of(release)..=Version::last_of(release)
}

/// Whether the set has oc-mirror copy one of `wanted`.
pub fn presence(set: &ImageSetConfig, wanted: &Versions) -> Presence {
    if !set.is_certain() {
        return Presence::Possible;
    }
    let mut ranges: Vec<Versions> = set.channels.iter().map(versions_of).collect();
    if let Some(image) = &set.release_image {
        match Version::of_image(image) {
            Some(version) => ranges.push(version..=version),
            None => return Presence::Possible,
        }
    }
    if ranges.iter().any(|range| overlap(range, wanted)) {
        return Presence::Possible;
    }

    let has_later = ranges.iter().any(|range| range.start() > wanted.end());
    let has_earlier = ranges.iter().any(|range| range.end() < wanted.start());
    let has_open_start = set.channels.iter().any(Channel::gives_newest_only);
    if has_later && (has_earlier || has_open_start) {
        Presence::Unlikely
    } else {
        Presence::Absent
    }
}

fn overlap(one: &Versions, other: &Versions) -> bool {
    one.start() <= other.end() && other.start() <= one.end()
}

/// A channel's name ends in its newest minor release, and the channel begins in an earlier one.
fn versions_of(channel: &Channel) -> Versions {
    let named = release_in_name(&channel.name);
    if let Some(named) = named
        && channel.gives_newest_only()
    {
        return all_versions_of(named);
    }
    let first = match &channel.min_version {
        Some(version) => version.value,
        None => Version::first_of(Release(0, 0)),
    };
    let last = match &channel.max_version {
        Some(version) => version.value,
        None => Version::last_of(named.unwrap_or(Release(u16::MAX, 0))),
    };
    first..=last
}

/// Each thing that the sets ask for, such as "4.19.2 to 4.19.5".
pub fn describe<'a>(sets: impl IntoIterator<Item = &'a ImageSetConfig>) -> Vec<String> {
    let mut descriptions = Vec::new();
    for set in sets {
        descriptions.extend(set.channels.iter().map(describe_channel));
        descriptions.extend(set.release_image.iter().map(|image| quote(image)));
    }
    descriptions.dedup();
    descriptions
}

fn describe_channel(channel: &Channel) -> String {
    let name = quote(&channel.name);
    match (&channel.min_version, &channel.max_version) {
        (Some(min), Some(max)) if min.value == max.value => min.to_string(),
        (Some(min), Some(max)) => format!("{min} to {max}"),
        (Some(min), None) => format!("{name} from {min}"),
        (None, Some(max)) => format!("{name} up to {max}"),
        (None, None) if channel.is_full => format!("all of {name}"),
        (None, None) => format!("the newest release of {name}"),
    }
}
