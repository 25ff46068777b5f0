//! For tests: a cluster in a shared VPC, and a short way to write that network's rules.

use serde_json::{Value, json};

use crate::testing::Given;

/// A cluster in a shared VPC, with no network tags.
pub const SHARED: &str = "\
credentialsMode: Manual
platform: {gcp: {projectID: p, region: r, networkProjectID: host, network: vpc, \
                 controlPlaneSubnet: a, computeSubnet: b}}
";

/// The same cluster, with the tag `cp` on the control plane and `worker` on the compute nodes.
pub const TAGGED: &str = "\
credentialsMode: Manual
platform: {gcp: {projectID: p, region: r, networkProjectID: host, network: vpc, \
                 controlPlaneSubnet: a, computeSubnet: b}}
controlPlane: {platform: {gcp: {tags: [cp]}}}
compute: [{name: worker, platform: {gcp: {tags: [worker]}}}]
";

/// The network that both clusters use.
pub const NETWORK: &str = "projects/host/global/networks/vpc";

/// A rule that lets every flow pass.
pub const OPEN: &str = "open allow all priority=2000";

/// Builds a VPC rule as the API returns it. `text` is `NAME allow|deny PROTOCOL[:PORTS]`, and then
/// any of `egress`, `priority=NUMBER`, `from=RANGES_OR_TAGS`, `to=TAGS` and `dest=RANGES`.
pub fn rule(text: &str) -> Value {
    let words: Vec<&str> = text.split_whitespace().collect();
    let [name, action, service, options @ ..] = words.as_slice() else {
        panic!("`{text}` needs a name, an action and a protocol");
    };
    let action_key = match *action {
        "allow" => "allowed",
        "deny" => "denied",
        _ => panic!("`{action}` is not an action"),
    };
    let (protocol, ports) = service.split_once(':').unwrap_or((service, ""));
    let ports: Vec<&str> = ports.split_terminator(',').collect();

    let mut rule = json!({
        "name": name,
        "network": NETWORK,
        action_key: [{"IPProtocol": protocol, "ports": ports}],
    });
    for option in options {
        set_option(&mut rule, option);
    }
    rule
}

fn set_option(rule: &mut Value, option: &str) {
    let (key, value) = option.split_once('=').unwrap_or((option, ""));
    let list: Value = value.split(',').collect();
    match key {
        "egress" => rule["direction"] = "EGRESS".into(),
        "priority" => rule["priority"] = value.parse::<u16>().unwrap().into(),
        "from" if value.contains('/') => rule["sourceRanges"] = list,
        "from" => rule["sourceTags"] = list,
        "to" => rule["targetTags"] = list,
        "dest" => rule["destinationRanges"] = list,
        _ => panic!("`{key}` is not an option"),
    }
}

impl Given {
    /// Adds an export of these VPC rules, each written as for [`rule`].
    pub fn rules(self, rules: &[&str]) -> Self {
        let export: Value = rules.iter().map(|text| rule(text)).collect();
        self.with_file("firewall.json", &export.to_string())
    }
}
