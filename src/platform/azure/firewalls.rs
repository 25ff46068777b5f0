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
            lists.push(policy.unread.clone());
        }
        let of_nsgs = self
            .security_rules
            .iter()
            .filter(|rule| !rule.doubts.is_empty());
        lists.push(
            of_nsgs
                .map(|rule| format!("{}: {}", quote(rule.id.name()), rule.doubts))
                .collect(),
        );
        lists
    }

    fn gaps_without_cluster(&self) -> Vec<Gap> {
        let reasons = self
            .effective_policies
            .iter()
            .filter_map(|policy| policy.missing.as_ref());
        reasons
            .map(|why| gap_kinds::FIREWALL.because(why))
            .collect()
    }

    /// A deny that never matches leaves something open, and a rule by node label is a cluster's own.
    fn rule_matters_without_cluster(&self, rule: &Rule) -> bool {
        rule.action == Action::Deny || rule.selects_senders()
    }

    fn understands(&self, request: &TraceRequest) -> bool {
        !request.describes_vm()
    }

    fn trace(&self, request: &TraceRequest, connection: Connection) -> Result<Vec<Step>> {
        if request.describes_vm() {
            bail!("tags and service accounts are GCP's, and no GCP firewall rules were read");
        }
        Ok(path::through_estate(self, &connection))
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
