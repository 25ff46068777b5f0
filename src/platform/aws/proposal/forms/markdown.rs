//! The changes as a request to the VPC's owners.

use super::ProposedChanges;
use crate::diagnostic::escape::markdown;
use crate::platform::aws::proposal::changes::{NewDomains, NewEntry, NewGroupRule};

pub fn request(proposed: &ProposedChanges) -> String {
    let changes = &proposed.changes;
    let vpc = match &proposed.vpc_id {
        Some(id) => format!("the VPC **{}**", markdown(id)),
        None => "the cluster's VPC".to_owned(),
    };
    let mut text = format!(
        "\nThese changes are for {vpc} in {}.\n",
        markdown(&proposed.region)
    );
    for entries in changes.entries.chunk_by(|a, b| a.acl_id == b.acl_id) {
        text += &acl_table(entries);
    }
    if !changes.group_rules.is_empty() {
        text += &group_table(&changes.group_rules);
    }
    text.extend(changes.domains.iter().map(domain_list));
    text
}

/// The entries must all be for one ACL.
fn acl_table(entries: &[NewEntry]) -> String {
    let Some(first) = entries.first() else {
        return String::new();
    };
    let acl = match first.acl_variable {
        Some(_) => "of the cluster's subnets, whose id no file gives".to_owned(),
        None => format!("**{}**", markdown(&first.acl_id)),
    };
    let mut text = format!(
        "\nPlease add these allow entries to the network ACL {acl}.\n\n\
         | Direction | Number | From or to | Allows | Purpose |\n|---|---|---|---|---|\n"
    );
    for entry in entries {
        text += &format!(
            "| {} | {} | {} | {} | {} |\n",
            entry.direction,
            entry.number,
            entry.opening.range,
            entry.opening.service.services(),
            markdown(&entry.purpose())
        );
    }
    text
}

fn group_table(rules: &[NewGroupRule]) -> String {
    let mut text = "\nPlease add these inbound rules to the security groups of the VPC's \
                    endpoints.\n\n| Group | From | Allows | Purpose |\n|---|---|---|---|\n"
        .to_owned();
    for rule in rules {
        text += &format!(
            "| {} | {} | {} | {} |\n",
            markdown(&rule.group_id),
            rule.opening.range,
            rule.opening.service.services(),
            markdown(&rule.opening.purpose())
        );
    }
    text
}

fn domain_list(list: &NewDomains) -> String {
    let mut text = format!(
        "\nPlease add these domains to the Network Firewall's allow list **{}**.\n\n",
        markdown(&list.group_arn)
    );
    for domain in &list.domains {
        text += &format!("- {}\n", markdown(domain));
    }
    text
}
