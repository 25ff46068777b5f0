//! The changes as resources of Terraform's AWS provider.

use crate::diagnostic::escape::{comments, hcl, hcl_body};
use crate::platform::aws::proposal::changes::{Changes, NewDomains, NewEntry, NewGroupRule};
use crate::platform::aws::resources::acl::Direction;

const INLINE_RULES: &str = "\
# If Terraform manages the ACL or the security group with `ingress` and `egress` blocks, write these
# rules as such blocks. Otherwise each apply would undo the one before.
";

pub fn configuration(changes: &Changes) -> String {
    let mut text = String::new();
    if !changes.entries.is_empty() || !changes.group_rules.is_empty() {
        text += INLINE_RULES;
    }
    text.extend(changes.entries.iter().map(acl_rule));
    text.extend(changes.group_rules.iter().map(ingress_rule));
    text.extend(changes.domains.iter().map(targets));
    text
}

fn acl_rule(entry: &NewEntry) -> String {
    let service = entry.opening.service;
    let acl_id = match &entry.acl_variable {
        Some(name) => format!("var.{name}"),
        None => hcl(&entry.acl_id),
    };
    let mut arguments = vec![
        ("network_acl_id", acl_id),
        ("egress", (entry.direction == Direction::Egress).to_string()),
        ("rule_number", entry.number.to_string()),
        ("rule_action", hcl("allow")),
        ("cidr_block", hcl(&entry.opening.range.to_string())),
    ];
    if service.has_ports() {
        arguments.push(("protocol", hcl(&service.protocol.to_string())));
        arguments.push(("from_port", service.first_port.to_string()));
        arguments.push(("to_port", service.last_port.to_string()));
    } else {
        arguments.push(("protocol", hcl(&service.protocol.0.to_string())));
    }
    let name = format!("{} {} {}", entry.acl_id, entry.direction, entry.number);
    resource("aws_network_acl_rule", &name, entry.purpose(), &arguments)
}

fn ingress_rule(rule: &NewGroupRule) -> String {
    let opening = &rule.opening;
    let service = opening.service;
    let arguments = [
        ("security_group_id", hcl(&rule.group_id)),
        ("cidr_ipv4", hcl(&opening.range.to_string())),
        ("ip_protocol", hcl(&service.protocol.to_string())),
        ("from_port", service.first_port.to_string()),
        ("to_port", service.last_port.to_string()),
    ];
    resource(
        "aws_vpc_security_group_ingress_rule",
        &format!("{} {} {}", rule.group_id, service.services(), opening.range),
        format!("{}, at a VPC endpoint", opening.purpose()),
        &arguments,
    )
}

fn resource(kind: &str, name: &str, purpose: String, arguments: &[(&str, String)]) -> String {
    let label = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    format!(
        "\n{}resource \"{kind}\" \"openshift_{label}\" {{\n{}}}\n",
        comments([purpose]),
        hcl_body(2, arguments)
    )
}

/// The provider has no resource for one domain.
fn targets(list: &NewDomains) -> String {
    let mut lines = vec![format!(
        "Add these by hand to `rules_source_list.targets` in the aws_networkfirewall_rule_group {}:",
        list.group_arn
    )];
    for domain in &list.domains {
        lines.push(format!("  {},", hcl(domain)));
    }
    format!("\n{}", comments(lines))
}
