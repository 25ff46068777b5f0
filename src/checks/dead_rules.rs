//! Gathers the firewall rules that can never match, and decides which of them matter.

use crate::firewall::DeadRule;
use crate::flows::{Firewalls, FlowResults};

/// A rule that can never match, and whether anyone would notice.
pub struct DeadRuleInUse<'a> {
    pub dead: &'a DeadRule,
    /// It would apply to the cluster's traffic, or is a deny that someone relies on.
    pub matters: bool,
}

/// The dead rules in a cluster's networks.
pub fn of_cluster<'a>(results: &FlowResults<'a>) -> Vec<DeadRuleInUse<'a>> {
    let mut dead_rules = Vec::new();
    for network in results.networks {
        for at_stage in network.firewalls().all() {
            for dead in &at_stage.firewall.dead_rules().dead {
                let matters = network.rule_affects_cluster(results, &at_stage, &dead.rule);
                dead_rules.push(DeadRuleInUse { dead, matters });
            }
        }
    }
    dead_rules
}

/// For when no cluster's flows show which rules are in use.
pub fn without_flows<'a>(all: &[&'a dyn Firewalls]) -> Vec<DeadRuleInUse<'a>> {
    let mut dead_rules = Vec::new();
    for firewalls in all {
        for at_stage in firewalls.all() {
            for dead in &at_stage.firewall.dead_rules().dead {
                let matters = firewalls.rule_matters_without_cluster(&dead.rule);
                dead_rules.push(DeadRuleInUse { dead, matters });
            }
        }
    }
    dead_rules
}
