//! A proposed collection as a request to the firewall's owners.

use crate::diagnostic::escape::markdown;
use crate::platform::azure::proposal::AllowCollection;
use crate::platform::azure::proposal::allow_rule::AllowRule;
use crate::platform::azure::proposal::slot::GroupPlacement;

const TABLE_HEADER: &str = "| Rule | From | To | Allows | Purpose |\n|---|---|---|---|---|\n";

pub fn request(collection: &AllowCollection) -> String {
    let mut text = format!(
        "\nPlease create the {} rule collection {}, action Allow, priority {}, {}.\n\n",
        collection.rule_type.name(),
        bold(&collection.slot.name),
        collection.slot.priority,
        describe_placement(collection)
    );
    text += TABLE_HEADER;
    for rule in &collection.rules {
        text += &table_row(rule);
    }
    text
}

fn describe_placement(collection: &AllowCollection) -> String {
    let mut text = match &collection.slot.placement {
        GroupPlacement::New(group) => format!(
            "in a new group {} at priority {}, of the firewall policy",
            bold(&group.name),
            group.priority
        ),
        GroupPlacement::Existing(group) => {
            format!(
                "in the existing group {} of the firewall policy",
                bold(&group.name)
            )
        }
        GroupPlacement::Classic => "on the firewall".to_owned(),
    };
    let owner_name = collection.owner.name();
    if !owner_name.is_empty() {
        text += &format!(" {}", bold(owner_name));
    }
    text
}

fn table_row(rule: &AllowRule) -> String {
    let protocol = rule.service.protocol_name();
    let ports = rule.service.port_texts().join(",");
    let cells = [
        markdown(&rule.name),
        markdown(&rule.source_cidrs().join(", ")),
        markdown(&rule.destinations.join(", ")),
        markdown(&format!("{protocol} {ports}")),
        markdown(rule.purpose),
    ];
    format!("| {} |\n", cells.join(" | "))
}

fn bold(text: &str) -> String {
    format!("**{}**", markdown(text))
}
