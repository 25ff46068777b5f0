//! Works out how to narrow the proposed rules after the install.
//!
//! Up to 4.16 the bootstrap VM gets no tags from the install-config, so some rules have to be wide
//! just to include it. Once that VM is deleted, they can use tags.

use std::collections::BTreeSet;

use super::proposed_rule::ProposedVpcRule;
use super::scope;
use super::simulation::VpcSimulation;
use crate::cluster::role::Role;
use crate::platform::gcp::network::GcpNetwork;

/// The change to make to a rule after the install. An empty set means no change.
#[derive(Debug, Clone, Default)]
pub struct TagsAfterInstall {
    /// The rule can apply to these tags, instead of to every VM.
    pub target_tags: BTreeSet<String>,
    /// The rule can allow traffic from these tags, instead of from the nodes' range.
    pub source_tags: BTreeSet<String>,
}

#[derive(Clone, Copy)]
enum TagField {
    TargetTags,
    SourceTags,
}

impl TagsAfterInstall {
    pub fn is_empty(&self) -> bool {
        self.target_tags.is_empty() && self.source_tags.is_empty()
    }

    fn set(&mut self, field: TagField, tags: BTreeSet<String>) {
        match field {
            TagField::TargetTags => self.target_tags = tags,
            TagField::SourceTags => self.source_tags = tags,
        }
    }
}

/// Finds, for each permanent rule, the fewest tags that keep the remaining flows open.
pub fn add_advice(rules: &mut [ProposedVpcRule], simulation: &VpcSimulation, network: &GcpNetwork) {
    let control_plane_tags = scope::tags_for_role(network, Role::ControlPlane);
    let compute_tags = scope::tags_for_role(network, Role::Compute);
    let tags_of_both = &control_plane_tags | &compute_tags;
    let mut choices = vec![control_plane_tags, compute_tags, tags_of_both];
    choices.retain(|tags| !tags.is_empty());

    let wanted_verdicts = simulation.verdicts_after_install(rules);
    for index in 0..rules.len() {
        for field in fields_to_narrow(&rules[index]) {
            for tags in &choices {
                rules[index].tags_after_install.set(field, tags.clone());
                if simulation.verdicts_after_install(&rules_after_install(rules)) == wanted_verdicts
                {
                    break;
                }
                rules[index].tags_after_install.set(field, BTreeSet::new());
            }
        }
    }
}

fn fields_to_narrow(rule: &ProposedVpcRule) -> Vec<TagField> {
    let mut fields = Vec::new();
    if rule.is_temporary {
        return fields;
    }
    if rule.target_tags.is_empty() {
        fields.push(TagField::TargetTags);
    }
    // A rule that allows the whole internet gains nothing from losing the nodes' range.
    if !rule.untagged_node_ranges.is_empty() && !rule.has_broad_remote_ranges() {
        fields.push(TagField::SourceTags);
    }
    fields
}

/// The rules once the user has deleted the temporary ones and narrowed the others.
pub fn rules_after_install(rules: &[ProposedVpcRule]) -> Vec<ProposedVpcRule> {
    let permanent_rules = rules.iter().filter(|rule| !rule.is_temporary);
    permanent_rules.map(narrowed).collect()
}

fn narrowed(rule: &ProposedVpcRule) -> ProposedVpcRule {
    let advice = &rule.tags_after_install;
    let mut rule = rule.clone();
    rule.target_tags.extend(advice.target_tags.iter().cloned());
    if !advice.source_tags.is_empty() {
        rule.source_tags.extend(advice.source_tags.iter().cloned());
        rule.remote_ranges = rule.remote_ranges.minus(&rule.untagged_node_ranges);
    }
    rule
}
