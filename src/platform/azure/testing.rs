//! A private cluster behind Azure Firewall, and a short way to write its policy and its AzureFirewallRules.

use serde_json::{Value, json};

use crate::diagnostic::prose::gather;
use crate::testing::Given;

pub const PRIVATE: &str = "publish: Internal
platform: {azure: {region: r, outboundType: UserDefinedRouting, networkResourceGroupName: net, virtualNetwork: vnet, controlPlaneSubnet: a, computeSubnet: b}}
";
pub const NETWORK: &str = "/subscriptions/s/resourceGroups/net/providers/Microsoft.Network";
/// With this, every flow through the firewall passes.
pub const OPEN: &str = "900/900 open allow https *";

/// Each rule is `GROUP/COLLECTION NAME allow|deny https|PROTOCOL:PORT DESTINATIONS`, by priority, and perhaps `from=`.
pub fn groups(rules: &[&str]) -> Value {
    let collections = rules.iter().map(|text| {
        let words: Vec<_> = text.split_whitespace().collect();
        let ((group, priority), destinations) = (words[0].split_once('/').unwrap(), Vec::from_iter(words[4].split(',')));
        let mut rule = match words[3].split_once(':') {
            None => json!({"ruleType": "ApplicationRule", "protocols": [{"protocolType": words[3], "port": 443}], "targetFqdns": destinations}),
            Some((protocol, port)) => {
                let key = if words[4].ends_with(".io") { "destinationFqdns" } else { "destinationAddresses" };
                json!({"ruleType": "NetworkRule", "ipProtocols": [protocol], "destinationPorts": [port], key: destinations})
            }
        };
        (rule["name"], rule["sourceAddresses"]) = (json!(words[1]), json!([words.get(5).map_or("*", |from| &from[5..])]));
        (group, json!({"name": words[1], "priority": priority, "action": {"type": words[2]}, "rules": [rule]}))
    });
    let group = |(priority, collections): (&str, Vec<Value>)| {
        let id = format!("{NETWORK}/firewallPolicies/p/ruleCollectionGroups/g{priority}");
        json!({"id": id, "name": format!("g{priority}"), "priority": priority.trim_end_matches('b'), "ruleCollections": collections})
    };
    gather(collections).into_iter().map(group).collect()
}

/// One AzureFirewallRules object with one rule, in which `fields` replace their namesakes, and `null` removes one.
pub fn object(name: &str, selector: &str, fields: Value) -> String {
    let mut rule = json!({"ruleName": name, "ruleCollectionName": "c", "priority": 200, "action": "Allow",
        "ruleType": "Application", "protocol": ["HTTPS:443"], "targetFqdns": ["quay.io"]});
    if fields["ruleType"] == "Network" {
        (
            rule["targetFqdns"],
            rule["protocol"],
            rule["destinationPorts"],
            rule["destinationAddresses"],
        ) = (Value::Null, json!(["TCP"]), json!(["443"]), json!(["*"]));
    }
    fields
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(key, value)| rule[key] = value.clone());
    format!(
        "---\napiVersion: egress.azure-firewall-egress-controller.io/v1\nkind: AzureFirewallRules\nmetadata: {{name: {name}}}\n\
         spec: {{egressRules: [{{name: {name}, nodeSelector: {selector}, rules: [{rule}]}}]}}\n"
    )
}

pub const RULE: &str = "spec.egressRules[0].rules[0]";

impl Given {
    pub fn policy(self, rules: &[&str]) -> Self {
        self.beside("groups.json", &groups(rules).to_string())
    }

    pub fn resources(self, resources: Value) -> Self {
        self.beside("resources.json", &resources.to_string())
    }

    pub fn egress_rule(self, fields: Value) -> Self {
        self.beside("rules.yaml", &object("a", "[{app: web}]", fields))
    }
}

pub fn resource(path: &str, properties: Value) -> Value {
    json!({"id": format!("{NETWORK}/{path}"), "name": path.rsplit('/').next(), "properties": properties})
}
