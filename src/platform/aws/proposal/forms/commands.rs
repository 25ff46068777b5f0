//! The changes as commands of the aws CLI.

use serde_json::json;

use crate::diagnostic::escape::{comments, shell, shell_or, shell_variable};
use crate::platform::aws::proposal::changes::{Changes, NewDomains, NewEntry, NewGroupRule};

/// The jq program that turns a rule group's description into the request that updates it.
const WITH_NEW_TARGETS: &str = "\
{UpdateToken, RuleGroup} + (.RuleGroupResponse | {RuleGroupArn, Description, EncryptionConfiguration})
    | del(.[] | nulls) | .RuleGroup.RulesSource.RulesSourceList.Targets |= . + ($new - .)";

pub fn script(changes: &Changes, region: &str) -> String {
    let region = format!("--region={}", shell_or(region, "REGION"));
    let mut script = String::new();
    for entry in &changes.entries {
        script += &create_entry(entry, &region);
    }
    for rule in &changes.group_rules {
        script += &authorize_ingress(rule, &region);
    }
    for list in &changes.domains {
        script += &add_domains(list, &region);
    }
    script
}

fn create_entry(entry: &NewEntry, region: &str) -> String {
    let service = entry.opening.service;
    let mut traffic = format!("--protocol={}", service.protocol.0);
    if service.has_ports() {
        traffic = format!(
            "--protocol={} --port-range=From={},To={}",
            service.protocol, service.first_port, service.last_port
        );
    }
    let acl_id = match &entry.acl_variable {
        Some(name) => shell_variable(name),
        None => shell(&entry.acl_id),
    };
    format!(
        "\n{}aws ec2 create-network-acl-entry {region} --network-acl-id={acl_id} \\\n  \
         --{} --rule-number={} --rule-action=allow --cidr-block={} {traffic}\n",
        comments([entry.purpose()]),
        entry.direction,
        entry.number,
        entry.opening.range,
    )
}

fn authorize_ingress(rule: &NewGroupRule, region: &str) -> String {
    let service = rule.opening.service;
    format!(
        "\n{}aws ec2 authorize-security-group-ingress {region} --group-id={} \\\n  \
         --protocol={} --port={}-{} --cidr={}\n",
        comments([format!("{}, at a VPC endpoint", rule.opening.purpose())]),
        shell(&rule.group_id),
        service.protocol,
        service.first_port,
        service.last_port,
        rule.opening.range,
    )
}

/// An update replaces the whole group, so the group is read first. The export may be out of date.
fn add_domains(list: &NewDomains, region: &str) -> String {
    let comment = "Adds domains to the allow list as it is now. It needs jq, and enough free \
                   capacity in the rule group.";
    format!(
        "\n{}aws network-firewall update-rule-group {region} --cli-input-json \"$(\n  \
         aws network-firewall describe-rule-group {region} --output=json \\\n    \
         --rule-group-arn={} |\n  \
         jq --argjson new {} \\\n    '{WITH_NEW_TARGETS}'\n)\"\n",
        comments([comment.to_owned()]),
        shell(&list.group_arn),
        shell(&json!(list.domains).to_string()),
    )
}
