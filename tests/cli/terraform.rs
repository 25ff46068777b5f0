//! What shiftcheck reads and what `fix` prints, against the real Terraform and its providers.
//!
//! No provider is ever configured, so none calls its cloud.

use serde_json::{Value, json};

use crate::rig::{
    NONE, Rig, Run, SETTINGS, assert_has, items, parse_json, require_loopback_only, testdata,
    testdata_json, text,
};
use crate::support::azure::{cluster_with_closed_nsg, cluster_without_exports};
use crate::support::gcp::blocked_clusters;

const PROVIDERS: &str = r#"terraform {
  required_providers {
    google  = { source = "hashicorp/google" }
    azurerm = { source = "hashicorp/azurerm" }
  }
}

variable "firewall_policy_id" {
  type = string
}

variable "nsg_prod" {
  type = string
}

variable "nsg_prod_resource_group" {
  type = string
}

variable "resource_group_name" {
  type = string
}
"#;

/// A folder in which Terraform has been initialised from the local mirror of providers.
struct Terraform {
    rig: Rig,
}

impl Terraform {
    fn init() -> Self {
        require_loopback_only();
        let mirror = std::env::var("TERRAFORM_PLUGINS")
            .expect("TERRAFORM_PLUGINS names the providers' folder");
        let settings = format!(
            "\
disable_checkpoint = true
provider_installation {{
  filesystem_mirror {{ path = {mirror:?} }}
}}
"
        );
        let rig = Rig::new()
            .file("settings.tfrc", settings)
            .file("providers.tf", PROVIDERS);

        let terraform = Self { rig };
        terraform.run("init");
        terraform
    }

    /// Runs a command that must succeed, and returns its standard output.
    #[track_caller]
    fn run(&self, arguments: &str) -> String {
        let mut command = self.rig.isolated_command(&format!("terraform {arguments}"));
        command
            .env("CHECKPOINT_DISABLE", "1")
            .env("TF_CLI_CONFIG_FILE", self.rig.path("settings.tfrc"));

        let run = Run::from(command.output().unwrap());
        assert_eq!(run.code, 0, "terraform {arguments}: {}", run.output());
        run.stdout
    }

    #[track_caller]
    fn assert_valid_and_formatted(&self, configuration: &str) {
        std::fs::write(self.rig.path("fix.tf"), configuration).unwrap();
        self.run("validate -no-color");
        self.run("fmt -check -diff fix.tf");
    }
}

/// The schema of the attribute or the nested block `key`.
fn schema_of_member<'a>(schema: &'a Value, key: &str) -> Option<&'a Value> {
    let attribute = schema["block"]["attributes"].get(key);
    let nested_block = schema["block"]["block_types"].get(key);
    // The type of an attribute that holds objects is `["list", ["object", {KEY: TYPE}]]`.
    let field_of_object = schema["type"][1][1].get(key);
    attribute.or(nested_block).or(field_of_object)
}

/// The attributes in `values` that `schema` does not have, each with `path` in front.
fn unknown_attributes(values: &Value, schema: &Value, path: &str) -> Vec<String> {
    let mut unknown = Vec::new();
    match values {
        Value::Array(elements) => {
            for element in elements {
                unknown.extend(unknown_attributes(element, schema, path));
            }
        }
        Value::Object(members) => {
            for (key, value) in members {
                let path = format!("{path}.{key}");
                match schema_of_member(schema, key) {
                    Some(schema) => unknown.extend(unknown_attributes(value, schema, &path)),
                    None => unknown.push(path),
                }
            }
        }
        _ => {}
    }
    unknown
}

#[test]
#[ignore = "needs Terraform and its providers, in a network namespace; run ci/e2e"]
fn every_attribute_that_is_read_is_in_the_providers_schema() {
    let schemas = parse_json(&Terraform::init().run("providers schema -json"));

    for provider in ["google", "azurerm"] {
        let address = format!("registry.terraform.io/hashicorp/{provider}");
        let resource_schemas = &schemas["provider_schemas"][address]["resource_schemas"];
        // This state has every attribute that shiftcheck reads.
        let state = testdata_json(&format!("terraform/{provider}.json"));

        for resource in items(&state["values"]["root_module"]["resources"]) {
            let resource_type = text(&resource["type"]);
            let schema = &resource_schemas[resource_type];
            let unknown = unknown_attributes(&resource["values"], schema, resource_type);
            assert_eq!(unknown, NONE);

            // This shows that the comparison above can fail.
            let made_up = json!({"made_up": 1});
            assert_eq!(unknown_attributes(&made_up, schema, ""), [".made_up"]);
        }
    }
}

#[test]
#[ignore = "needs Terraform and its providers, in a network namespace; run ci/e2e"]
fn the_gcp_rules_of_fix_are_valid() {
    let terraform = Terraform::init();

    for rig in blocked_clusters() {
        let configuration = rig.run("fix --as terraform").stdout;

        assert_has(&configuration, &["google_compute_firewall"]);
        terraform.assert_valid_and_formatted(&configuration);
    }
}

/// What `fix` proposes for an Azure cluster that has this one export.
fn azure_proposal(file: &str, export: &str) -> String {
    // An endpoint that is an address takes a network rule, and the others take application rules.
    let rig = Rig::with_config(testdata("azure/broken/install-config.yaml"))
        .file(SETTINGS, "site: {endpoints: ['https://203.0.114.9']}")
        .file(file, export);
    rig.run("fix --as terraform").stdout
}

#[test]
#[ignore = "needs Terraform and its providers, in a network namespace; run ci/e2e"]
fn the_azure_rules_of_fix_are_valid_in_a_further_group() {
    let configuration = azure_proposal("groups.json", &testdata("azure/broken/groups.json"));

    assert_has(
        &configuration,
        &["network_rule_collection {", "application_rule_collection {"],
    );
    Terraform::init().assert_valid_and_formatted(&configuration);
}

#[test]
#[ignore = "needs Terraform and its providers, in a network namespace; run ci/e2e"]
fn the_azure_rules_of_fix_are_valid_in_a_policys_first_group() {
    let configuration = azure_proposal("groups.json", "[]");

    assert_has(&configuration, &["var.firewall_policy_id"]);
    Terraform::init().assert_valid_and_formatted(&configuration);
}

#[test]
#[ignore = "needs Terraform and its providers, in a network namespace; run ci/e2e"]
fn the_azure_rules_of_fix_are_valid_as_classic_rules() {
    let firewall = json!({
        "type": "Microsoft.Network/azureFirewalls",
        "name": "hub",
        "applicationRuleCollections": [{
            "name": "other",
            "priority": 200,
            "action": {"type": "Allow"},
            "rules": [{
                "name": "other",
                "sourceAddresses": ["*"],
                "protocols": [{"protocolType": "Http", "port": 80}],
                "targetFqdns": ["a.example"],
            }],
        }],
    });

    let configuration = azure_proposal("firewall.json", &firewall.to_string());

    let resource_types = [
        "azurerm_firewall_network_rule_collection",
        "azurerm_firewall_application_rule_collection",
    ];
    assert_has(&configuration, &resource_types);
    Terraform::init().assert_valid_and_formatted(&configuration);
}

#[test]
#[ignore = "needs Terraform and its providers, in a network namespace; run ci/e2e"]
fn the_nsg_rules_of_fix_are_valid_with_and_without_an_export() {
    let terraform = Terraform::init();

    for rig in [cluster_with_closed_nsg(), cluster_without_exports()] {
        let configuration = rig.run("fix --as terraform").stdout;

        assert_has(&configuration, &["azurerm_network_security_rule"]);
        terraform.assert_valid_and_formatted(&configuration);
    }
}
