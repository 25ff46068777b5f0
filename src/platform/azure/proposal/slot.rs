//! Finds a group and a priority at which a new collection wins.

use std::sync::Arc;

use crate::firewall::Rule;
use crate::flows::proposal::{Taken, plain_name};
use crate::platform::azure::controller::PRIORITIES;
use crate::platform::azure::{AzureResources, EffectivePolicy, RuleType};

pub struct CollectionSlot {
    pub group: Placement,
    pub name: String,
    pub priority: i64,
}

pub enum Placement {
    /// A group of its own, so that deploying it overwrites nothing.
    New {
        name: String,
        priority: i64,
    },
    /// No free group priority comes first.
    Existing {
        name: String,
        priority: i64,
    },
    Classic,
}

impl CollectionSlot {
    /// As late as it can be, so that it overrides no more than `denies`.
    pub fn find(
        resources: &AzureResources,
        book: &EffectivePolicy,
        cluster: &str,
        kind: RuleType,
        denies: &[&Arc<Rule>],
        taken: &mut Taken,
    ) -> Option<Self> {
        let own = || {
            book.groups
                .iter()
                .filter(|(layer, _)| *layer == book.depth)
                .map(|(_, group)| group)
        };
        let origins = denies
            .iter()
            .filter(|rule| RuleType::of(rule) == kind)
            .filter_map(|rule| book.origin(rule));
        let first = origins
            .min_by_key(|(_, group, collection)| (group.priority, collection.priority))
            .map(|(_, group, collection)| (group, collection));
        let stem = format!(
            "openshift-{}{}",
            plain_name(cluster),
            if kind == RuleType::Network {
                "-network"
            } else {
                ""
            }
        );
        taken.names.extend(
            own()
                .flat_map(|group| {
                    group
                        .collections
                        .iter()
                        .map(|each| each.name.as_str())
                        .chain([group.id.name()])
                })
                .map(str::to_lowercase),
        );
        let name = taken.name(&stem);

        if !book.is_classic {
            let used = own().filter_map(|group| group.priority).chain(
                resources
                    .compiled
                    .as_ref()
                    .map(|_| resources.settings.group_priority),
            );
            if let Some(priority) = free(
                first.and_then(|(group, _)| group.priority),
                used.collect(),
                taken,
                "",
            ) {
                return Some(Self {
                    group: Placement::New {
                        name: name.clone(),
                        priority,
                    },
                    name,
                    priority: 100,
                });
            }
        }
        // The controller overwrites its group.
        let group = first
            .map(|(group, _)| group)
            .or(own().next().map(Arc::as_ref))
            .filter(|group| {
                !group
                    .id
                    .name()
                    .eq_ignore_ascii_case(&resources.settings.group_name)
            })?;
        let rivals = group
            .collections
            .iter()
            .filter(|each| !book.is_classic || each.kind() == Some(kind));
        let priority = free(
            first.and_then(|(_, collection)| collection.priority),
            rivals.filter_map(|each| each.priority).collect(),
            taken,
            group.id.name(),
        )?;
        let group = if book.is_classic {
            Placement::Classic
        } else {
            Placement::Existing {
                name: group.id.name().to_owned(),
                priority: group.priority?,
            }
        };
        Some(Self {
            group,
            name,
            priority,
        })
    }
}

/// A number before `bound`, or with no bound after all that are `used`; a round one if there is room.
fn free(bound: Option<i64>, used: Vec<i64>, taken: &mut Taken, within: &str) -> Option<i64> {
    let last = bound
        .map_or(
            used.iter()
                .max()
                .map_or(1000, |last| last.saturating_add(100)),
            |bound| bound.saturating_sub(1),
        )
        .min(*PRIORITIES.end());
    let candidates = || (*PRIORITIES.start()..=last).rev();
    let mut ordered = candidates()
        .filter(|number| number % 10 == 0)
        .take(1)
        .chain(candidates());
    ordered.find(|&number| {
        !used.contains(&number) && taken.priorities.insert((within.to_owned(), number))
    })
}
