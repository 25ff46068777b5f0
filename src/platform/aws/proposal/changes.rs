//! The changes to one VPC that `fix` proposes.

use std::collections::BTreeSet;

use super::entries::AclSide;
use super::needs::Needs;
use super::opening::Opening;
use crate::diagnostic::prose;
use crate::platform::aws::resources::acl::Direction;
use crate::platform::aws::resources::find;
use crate::platform::aws::vpc::Vpc;

#[derive(Debug, Clone, Default)]
pub struct Changes {
    /// In the order of their ACLs, directions and numbers.
    pub entries: Vec<NewEntry>,
    pub group_rules: Vec<NewGroupRule>,
    pub domains: Vec<NewDomains>,
}

/// An entry of a network ACL. Its action is always `allow`.
#[derive(Debug, Clone)]
pub struct NewEntry {
    pub acl_id: String,
    /// The variable that a script takes the id from, if `acl_id` is only a placeholder.
    pub acl_variable: Option<String>,
    pub direction: Direction,
    pub number: u16,
    pub opening: Opening,
    /// The numbers of the user's deny entries from which it takes some traffic.
    pub overridden: Vec<u16>,
}

/// An ingress rule of an endpoint's security group.
#[derive(Debug, Clone)]
pub struct NewGroupRule {
    pub group_id: String,
    pub opening: Opening,
}

/// Further targets for one of a Network Firewall's allow lists.
#[derive(Debug, Clone)]
pub struct NewDomains {
    pub group_arn: String,
    pub domains: Vec<String>,
}

impl Changes {
    /// What meets `needs`, apart from what is in `earlier` already.
    pub fn plan(needs: &Needs, vpc: &Vpc, earlier: &Self) -> Self {
        let mut changes = Self::default();
        for ((acl_id, direction), denied) in &needs.of_acls {
            if let Some(acl) = find(&vpc.resources.acls, acl_id) {
                let side = AclSide {
                    vpc,
                    acl,
                    direction: *direction,
                    earlier,
                };
                changes.entries.extend(side.plan(denied));
            }
        }
        for (group_id, denied) in &needs.of_groups {
            for opening in Opening::all_for(denied) {
                if !earlier.admits(group_id, &opening) {
                    let group_id = group_id.clone();
                    changes.group_rules.push(NewGroupRule { group_id, opening });
                }
            }
        }
        for (group_arn, domains) in &needs.of_allow_lists {
            let mut domains = without_covered_names(domains);
            domains.retain(|domain| !earlier.lists(group_arn, domain));
            if !domains.is_empty() {
                let group_arn = group_arn.clone();
                changes.domains.push(NewDomains { group_arn, domains });
            }
        }
        changes
    }

    fn admits(&self, group_id: &str, opening: &Opening) -> bool {
        let mut rules = self.group_rules.iter();
        rules.any(|rule| rule.group_id == group_id && rule.opening.covers(opening))
    }

    fn lists(&self, group_arn: &str, domain: &String) -> bool {
        let mut lists = self.domains.iter();
        lists.any(|list| list.group_arn == group_arn && list.domains.contains(domain))
    }

    /// These changes, and then `later`.
    pub fn and(&self, later: &Self) -> Self {
        let mut both = self.clone();
        both.entries.extend_from_slice(&later.entries);
        both.group_rules.extend_from_slice(&later.group_rules);
        both.domains.extend_from_slice(&later.domains);
        both
    }

    /// The new domains of one allow list count as one rule.
    pub fn count(&self) -> usize {
        self.entries.len() + self.group_rules.len() + self.domains.len()
    }

    pub fn is_empty(&self) -> bool {
        self.count() == 0
    }
}

impl NewEntry {
    /// What it is for, and which denies it overrides.
    pub fn purpose(&self) -> String {
        let purpose = self.opening.purpose();
        if self.overridden.is_empty() {
            return purpose;
        }
        let numbers = prose::and(&self.overridden);
        format!("{purpose}. It overrides the deny at {numbers}")
    }
}

/// Leaves out each name that is below one of the domains that start with a dot.
fn without_covered_names(domains: &BTreeSet<String>) -> Vec<String> {
    let mut kept = Vec::from_iter(domains.iter().cloned());
    kept.retain(|name| {
        let mut inner_dots = name
            .match_indices('.')
            .filter(|(position, _)| *position > 0);
        !inner_dots.any(|(position, _)| domains.contains(&name[position..]))
    });
    kept
}
