//! Files about a cloud's network that are no export, or an export in a form that is not read.

use super::{Content, Unusable};
use crate::formats::export::Tool;
use crate::formats::install_config::PlatformKind;
use crate::platform::PLATFORMS;
use crate::source::File;

/// Parts of the names that people give to exports.
const EXPORT_WORDS: [&str; 14] = [
    "export", "firewall", "group", "network", "nsg", "plan", "polic", "route", "rule", "snapshot",
    "subnet", "tfstate", "vnet", "vpc",
];
/// A network that works may have none of these, and then their export is `[]`.
const MAY_BE_EMPTY: [&str; 4] = ["nsg", "ip-group", "ip_group", "ipgroup"];
/// A shell empties the file that it sends our output to before we start, so these are no exports.
const REPORT_WORDS: [&str; 9] = [
    "check",
    "flows",
    "out",
    "output",
    "report",
    "result",
    "results",
    "shiftcheck",
    "trace",
];

/// The aws CLI wraps each reply in one of these keys.
const AWS_REPLY_KEYS: [&str; 13] = [
    "AvailabilityZones",
    "DhcpOptions",
    "Firewall",
    "FirewallPolicyResponse",
    "Firewalls",
    "NatGateways",
    "NetworkAcls",
    "RouteTables",
    "RuleGroupResponse",
    "SecurityGroups",
    "Subnets",
    "VpcEndpoints",
    "Vpcs",
];
const AWS_TERRAFORM_TYPES: [&str; 6] = [
    "aws_network_acl",
    "aws_networkfirewall_",
    "aws_route_table",
    "aws_security_group",
    "aws_subnet",
    "aws_vpc",
];

/// Whether the name of a file, in lower case, suggests that it is an export.
pub fn is_named_like_export(name: &str) -> bool {
    let mut words = name.split(['.', '-', '_']);
    EXPORT_WORDS.iter().any(|word| name.contains(word)) || words.any(|word| word == "fw")
}

/// Recognises Terraform's and Bicep's source files.
pub fn source_code(file: &File) -> Option<Unusable> {
    let name = file.base_name();
    if name.ends_with(".tf") || name.ends_with(".tofu") {
        return terraform_source(file);
    }
    if name.ends_with(".bicep") {
        return bicep_source(file);
    }
    None
}

/// Recognises what `terraform plan -out` writes: a ZIP archive with an entry named `tfplan`.
pub fn binary_plan(file: &File) -> Option<Unusable> {
    if !file.text.starts_with("PK\x03\x04") || !file.text.contains("tfplan") {
        return None;
    }
    let unusable = Unusable::new(
        "is a Terraform plan in its binary form",
        "export it with `terraform show -json FILE > plan.json`",
    );
    Some(unusable.holding(Content::Source(Tool::Terraform, None)))
}

fn terraform_source(file: &File) -> Option<Unusable> {
    let declares = |types: &[&str]| {
        let mut quoted_types = types.iter().map(|name| format!("\"{name}"));
        quoted_types.any(|quoted| file.text.contains(&quoted))
    };
    let mut platforms = PLATFORMS.iter();
    if let Some(platform) = platforms.find(|platform| declares(platform.terraform_names())) {
        let unusable = Unusable::new(
            "is Terraform source, whose values are known only to a plan",
            "export one with `terraform plan -out tfplan && terraform show -json tfplan > plan.json`",
        );
        return Some(unusable.holding(Content::Source(Tool::Terraform, Some(platform.kind()))));
    }
    declares(&AWS_TERRAFORM_TYPES).then(aws_network)
}

fn bicep_source(file: &File) -> Option<Unusable> {
    // A resource's type stands in single quotes, and so does the path of a published module.
    let is_about_network =
        file.text.contains("'Microsoft.Network/") || file.text.contains(":avm/res/network/");
    if !is_about_network {
        return None;
    }
    let unusable = Unusable::new(
        "is Bicep source",
        "compile it to an ARM template with `az bicep build --file FILE`",
    );
    let content = Content::Source(Tool::ArmTemplate, Some(PlatformKind::Azure));
    Some(unusable.holding(content))
}

/// Recognises the exports for which there is no reader.
pub fn unread_form(file: &File) -> Option<Unusable> {
    if file.base_name().ends_with(".tf.json") {
        return terraform_source(file);
    }
    if is_gcloud_table(file) {
        return Some(Unusable::new(
            "is gcloud's table of firewall rules, which leaves out their sources and targets",
            "export them again with `--format=json`",
        ));
    }
    is_terraform_output_for_aws(file).then(aws_network)
}

/// Recognises the aws CLI's output by its first key.
pub fn aws_reply(file: &File) -> Option<Unusable> {
    let text = file.text.trim_start().strip_prefix('{')?;
    let (first_key, _) = text.trim_start().strip_prefix('"')?.split_once('"')?;
    AWS_REPLY_KEYS.contains(&first_key).then(aws_network)
}

fn aws_network() -> Unusable {
    Unusable::new(
        "describes an AWS network, and those are not checked",
        "compare it by hand with the list that `shiftcheck flows` prints",
    )
}

fn is_gcloud_table(file: &File) -> bool {
    let first_line = file.text.trim_start().lines().next().unwrap_or_default();
    let headings = first_line.split_whitespace().take(3);
    headings.eq(["NAME", "NETWORK", "DIRECTION"])
}

fn is_terraform_output_for_aws(file: &File) -> bool {
    let text = file.text.trim_start();
    let is_from_terraform = text.starts_with('{') && text.contains("\"terraform_version\"");
    is_from_terraform && AWS_TERRAFORM_TYPES.iter().any(|name| text.contains(name))
}

/// Recognises what a command leaves behind if it fails, or finds nothing, while it writes an export.
pub fn failed_export(file: &File) -> Option<Unusable> {
    let name = file.base_name();
    let is_json = name.ends_with(".json");
    let is_data = is_json || name.ends_with(".yaml") || name.ends_with(".yml");
    let is_named_like_one = is_data && is_named_like_export(&name);

    let text = file.text.trim();
    if text == "[]" && MAY_BE_EMPTY.iter().any(|word| name.contains(word)) {
        let unusable = Unusable::new("lists nothing", "there is nothing to do");
        return Some(unusable.holding(Content::EmptyList));
    }

    let unusable = match text {
        "" if is_named_like_one || (is_json && !is_named_like_report(&name)) => Unusable::new(
            "is empty, as a failed export leaves it",
            "export it again, or delete it",
        ),
        "[]" | "{}" | "null" if is_named_like_one => Unusable::new(
            "lists nothing, and its name does not say which list is empty",
            "look at the scope of the command that wrote it, and delete it if there is nothing to list",
        ),
        _ if is_json && is_named_like_one && !text.starts_with(['{', '[']) => Unusable::new(
            "is not JSON, and may be the error message of a failed export",
            "export it again, or delete it",
        ),
        _ => return None,
    };
    Some(unusable.holding(Content::PossibleExport))
}

fn is_named_like_report(name: &str) -> bool {
    let mut words = name.split(['.', '-', '_']);
    words.any(|word| REPORT_WORDS.contains(&word))
}
