//! The firewalls in a set of Azure's exports, whether or not a cluster uses them.

use anyhow::{Result, bail};

use super::{AzureResources, gap_kinds, path, stages};
use crate::diagnostic::Gap;
use crate::diagnostic::prose::quote;
use crate::firewall::{Action, Rule};
use crate::flows::{Connection, FirewallAtStage, Firewalls, Step, TraceRequest};

impl Firewalls for AzureResources {
    fn all(&self) -> Vec<FirewallAtStage<'_>> {
        self.effective_policies
            .iter()
            .map(|policy| FirewallAtStage {
                stage: &stages::FIREWALL,
                firewall: &policy.firewall,
            })
            .collect()
    }

    fn unread_rules(&self) -> Vec<Vec<String>> {
        let mut lists = Vec::new();
        for policy in &self.effective_policies {
            lists.push(policy.unread_rules.clone());
        }

        let mut nsg_rules = Vec::new();
        for rule in &self.merged.security_rules {
            if !rule.doubts.is_empty() {
                nsg_rules.push(format!("{}: {}", quote(rule.id.name()), rule.doubts));
            }
        }
        lists.push(nsg_rules);
        lists
    }

    fn gaps_without_cluster(&self) -> Vec<Gap> {
        let mut gaps = Vec::new();
        for policy in &self.effective_policies {
            if let Some(why) = &policy.why_unusable {
                gaps.push(gap_kinds::FIREWALL.because(why));
            }
        }
        gaps
    }

    /// A deny that never matches leaves something open. A rule that chooses nodes by label is from
    /// AzureFirewallRules, which always belong to a cluster.
    fn rule_matters_without_cluster(&self, rule: &Rule) -> bool {
        rule.action == Action::Deny || rule.selects_senders()
    }

    fn understands(&self, request: &TraceRequest) -> bool {
        !request.describes_vm()
    }

    fn trace(&self, request: &TraceRequest, connection: Connection) -> Result<Vec<Step>> {
        if request.describes_vm() {
            bail!(
                "tags and service accounts apply only to GCP, and no GCP firewall rules were read"
            );
        }
        Ok(path::without_cluster(self, &connection))
    }

    fn trace_caveats(&self, steps: &[&Step]) -> Result<Vec<String>> {
        let mut caveats = Vec::new();
        for policy in &self.effective_policies {
            if steps
                .iter()
                .any(|step| step.was_decided_by(&policy.firewall))
            {
                caveats.extend(policy.gaps(self).into_iter().map(|gap| gap.why));
            }
        }
        Ok(caveats)
    }
}
