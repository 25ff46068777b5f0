//! What the exports do not show about a policy.

use super::EffectivePolicy;
use crate::diagnostic::prose::quote;
use crate::diagnostic::{Gap, gap};
use crate::platform::azure::egress_rules::NodeLabel;
use crate::platform::azure::{AzureResources, gap_kinds};

impl EffectivePolicy {
    /// These qualify every verdict that is drawn from the policy's rules.
    pub fn gaps(&self, resources: &AzureResources) -> Vec<Gap> {
        let mut gaps = Vec::new();
        if controller_replaces_a_group(resources) {
            gaps.push(gap_kinds::REPLACED_GROUP.because(
                "the exported group with the controller's group name was left out, because the \
                 controller overwrites it",
            ));
        }
        if let Some(compiled) = &resources.compiled_rules
            && compiled.labels().any(NodeLabel::may_crash_controller)
        {
            gaps.push(gap_kinds::CONTROLLER_CRASH.because(
                "a selector's key contains `/`, which is likely to crash the controller; the \
                 verdicts assume that it does not, and that no node has that label unless \
                 `--from-labels` says so",
            ));
        }
        if let Some(gap) = self.unseen_groups(resources) {
            gaps.push(gap);
        }
        gaps.extend(self.unlisted_groups(resources));
        if resources.has_linked_template() {
            let why = "a template deploys a linked template, which was not read";
            gaps.push(gap_kinds::LINKED_TEMPLATE.because(why));
        }
        if let Some(compiled) = &resources.compiled_rules
            && compiled.stored_objects.len() < compiled.objects.len()
        {
            gaps.push(gap_kinds::REFUSED_OBJECTS.because(
                "AzureFirewallRules that the cluster would refuse or replace were left out; \
                 `shiftcheck check` lists them",
            ));
        }
        if self.features.blocks_threats {
            gaps.push(gap_kinds::THREAT_FILTERS.because(
                "threat intelligence or intrusion detection is set to deny, and may drop what the \
                 rules allow",
            ));
        }
        gaps
    }

    /// The policy's export may be the stale one, so the groups that were left out are named.
    fn unlisted_groups(&self, resources: &AzureResources) -> Vec<Gap> {
        let mut gaps = Vec::new();
        for group in &resources.unlisted_groups {
            let is_of_other_policy = self.generation == 0 && !group.id.may_be_child_of(&self.id);
            if is_of_other_policy {
                continue;
            }
            let file = &group.at.file.name;
            let why = format!(
                "the group {} in {file} was left out, because its policy's export does not list \
                 it; delete the file if it is stale, or else export the policy again",
                quote(group.id.name())
            );
            gaps.push(gap::UNREAD_FILE.because(why).about_file(file));
        }
        gaps
    }

    /// Why the policy may have more groups than were read.
    fn unseen_groups(&self, resources: &AzureResources) -> Option<Gap> {
        if !self.has_group_exports {
            return Some(gap_kinds::OTHER_GROUPS.because(
                "only AzureFirewallRules were read, and not the policy's other groups, so `trace` \
                 treats traffic that no rule matches as denied",
            ));
        }
        if !self.has_policy_exports {
            return Some(gap_kinds::POLICY.because(
                "the policy itself or its parent was not supplied, so there may be other groups; \
                 add `az network firewall policy show -g GROUP -n POLICY > policy.json` for each",
            ));
        }
        if are_groups_only_in_partial_exports(resources) {
            return Some(gap_kinds::OTHER_GROUPS.because(
                "a template or a Terraform configuration shows only the groups that it manages; \
                 the default values of a template's parameters were used",
            ));
        }
        None
    }
}

fn controller_replaces_a_group(resources: &AzureResources) -> bool {
    let mut groups = resources.merged.groups.iter();
    resources.compiled_rules.is_some()
        && groups.any(|group| resources.settings.is_controller_group(&group.id))
}

fn are_groups_only_in_partial_exports(resources: &AzureResources) -> bool {
    let with_groups: Vec<_> = resources
        .exports
        .iter()
        .filter(|export| !export.resources.groups.is_empty() && !export.is_proposal)
        .collect();
    !with_groups.is_empty() && with_groups.iter().all(|export| export.is_partial)
}
