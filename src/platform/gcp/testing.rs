//! A cluster in a shared VPC, and a short way to write that network's rules.

use serde_json::{Value, json};

use crate::testing::Given;

pub const SHARED: &str = "credentialsMode: Manual
platform: {gcp: {projectID: p, region: r, networkProjectID: host, network: vpc, controlPlaneSubnet: a, computeSubnet: b}}
";
pub const TAGGED: &str = "credentialsMode: Manual
platform: {gcp: {projectID: p, region: r, networkProjectID: host, network: vpc, controlPlaneSubnet: a, computeSubnet: b}}
controlPlane: {platform: {gcp: {tags: [cp]}}}
compute: [{name: worker, platform: {gcp: {tags: [worker]}}}]
";
pub const NETWORK: &str = "projects/host/global/networks/vpc";
/// With this, every flow passes.
pub const OPEN: &str = "open allow all priority=2000";

/// `NAME allow|deny SERVICES`, then any of `egress`, `from=`, `to=`, `dest=` and `priority=`.
pub fn rule(text: &str) -> Value {
    let words: Vec<_> = text.split_whitespace().collect();
    let (protocol, ports) = words[2].split_once(':').unwrap_or((words[2], ""));
    let mut rule = json!({"name": words[0], "network": NETWORK});
    rule[if words[1] == "allow" {
        "allowed"
    } else {
        "denied"
    }] = json!([{"IPProtocol": protocol, "ports": Vec::from_iter(ports.split_terminator(','))}]);
    for (key, value) in words[3..]
        .iter()
        .map(|word| word.split_once('=').unwrap_or((word, "")))
    {
        let list = Value::from_iter(value.split(','));
        match key {
            "egress" => rule["direction"] = "EGRESS".into(),
            "priority" => rule[key] = value.parse::<u16>().unwrap().into(),
            "from" => {
                rule[if value.contains('/') {
                    "sourceRanges"
                } else {
                    "sourceTags"
                }] = list
            }
            "dest" => rule["destinationRanges"] = list,
            _ => rule["targetTags"] = list,
        }
    }
    rule
}

impl Given {
    pub fn rules(self, rules: &[&str]) -> Self {
        self.beside(
            "firewall.json",
            &Value::from_iter(rules.iter().map(|text| rule(text))).to_string(),
        )
    }
}
