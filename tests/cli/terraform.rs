//! What we read and what `fix` prints, against the real Terraform and its providers. No provider is ever configured.

use serde_json::{Value, json};

use crate::rig::{Rig, assert_has, require_loopback_only, testdata, text};

const PROVIDERS: &str = r#"terraform {
  required_providers {
    google  = { source = "hashicorp/google" }
    azurerm = { source = "hashicorp/azurerm" }
  }
}

variable "firewall_policy_id" {
  type = string
}

variable "resource_group_name" {
  type = string
}
"#;

/// A folder in which Terraform has been initialised from the local mirror of providers.
struct Terraform(Rig);

impl Terraform {
    fn init() -> Self {
        require_loopback_only();
        let mirror = std::env::var("TERRAFORM_PLUGINS")
            .expect("TERRAFORM_PLUGINS names the providers' folder");
        let settings = format!(
            "disable_checkpoint = true\nprovider_installation {{\n  filesystem_mirror {{ path = {mirror:?} }}\n}}\n"
        );
        let terraform = Self(
            Rig::new()
                .file("settings.tfrc", settings)
                .file("providers.tf", PROVIDERS),
        );
        terraform.run("init");
        terraform
    }

    #[track_caller]
    fn run(&self, arguments: &str) -> String {
        let mut command = self.0.bare_command(&format!("terraform {arguments}"));
        command
            .env("CHECKPOINT_DISABLE", "1")
            .env("TF_CLI_CONFIG_FILE", self.0.path("settings.tfrc"));
        let output = command.output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        assert!(
            output.status.success(),
            "terraform {arguments}: {stdout}{}",
            String::from_utf8_lossy(&output.stderr)
        );
        stdout
    }

    #[track_caller]
    fn accepts(&self, configuration: &str) {
        std::fs::write(self.0.path("fix.tf"), configuration).unwrap();
        self.run("validate -no-color");
        self.run("fmt -check -diff fix.tf");
    }
}

/// The schema of the attribute or nested block `key`. An attribute that holds objects has them in its type.
fn child<'a>(schema: &'a Value, key: &str) -> Option<&'a Value> {
    let in_block = schema["block"]["attributes"]
        .get(key)
        .or(schema["block"]["block_types"].get(key));
    in_block.or(schema["type"][1][1].get(key))
}

/// The attributes in `values` that `schema` does not have, each with `path` in front.
fn unknown_attributes(values: &Value, schema: &Value, path: &str) -> Vec<String> {
    let mut unknown = Vec::new();
    for item in values.as_array().into_iter().flatten() {
        unknown.extend(unknown_attributes(item, schema, path));
    }
    for (key, value) in values.as_object().into_iter().flatten() {
        let path = format!("{path}.{key}");
        match child(schema, key) {
            Some(schema) => unknown.extend(unknown_attributes(value, schema, &path)),
            None => unknown.push(path),
        }
    }
    unknown
}

#[test]
#[ignore = "needs Terraform and its providers, in a network namespace; run ci/e2e"]
fn every_attribute_that_is_read_is_in_the_providers_schema() {
    let schemas: Value =
        serde_json::from_str(&Terraform::init().run("providers schema -json")).unwrap();
    for provider in ["google", "azurerm"] {
        let types = &schemas["provider_schemas"]
            [format!("registry.terraform.io/hashicorp/{provider}")]["resource_schemas"];
        let state: Value =
            serde_json::from_str(&testdata(&format!("terraform/{provider}.json"))).unwrap();
        for resource in state["values"]["root_module"]["resources"]
            .as_array()
            .unwrap()
        {
            let kind = text(&resource["type"]);
            assert_eq!(
                unknown_attributes(&resource["values"], &types[kind], kind),
                [""; 0]
            );
            assert_eq!(
                unknown_attributes(&json!({"made_up": 1}), &types[kind], ""),
                [".made_up"]
            );
        }
    }
}

#[test]
#[ignore = "needs Terraform and its providers, in a network namespace; run ci/e2e"]
fn the_gcp_rules_of_fix_are_valid() {
    let terraform = Terraform::init();
    for rig in crate::gcloud::blocked_clusters() {
        let configuration = rig.run("fix --as terraform").stdout;
        assert_has(&configuration, &["google_compute_firewall"]);
        terraform.accepts(&configuration);
    }
}

#[test]
#[ignore = "needs Terraform and its providers, in a network namespace; run ci/e2e"]
fn the_azure_rules_of_fix_are_valid_wherever_they_are_placed() {
    let terraform = Terraform::init();
    // An endpoint that is an address takes a network rule, and the others take application rules.
    let fix = |file: &str, export: String| {
        let rig = Rig::of(testdata("azure/broken/install-config.yaml"))
            .file(
                "shiftcheck.yaml",
                "site: {endpoints: ['https://203.0.114.9']}",
            )
            .file(file, export);
        rig.run("fix --as terraform").stdout
    };

    let in_new_group = fix("groups.json", testdata("azure/broken/groups.json"));
    assert_has(
        &in_new_group,
        &["network_rule_collection {", "application_rule_collection {"],
    );
    terraform.accepts(&in_new_group);

    let in_first_group = fix("groups.json", "[]".to_owned());
    assert_has(&in_first_group, &["var.firewall_policy_id"]);
    terraform.accepts(&in_first_group);

    let other = json!({"name": "other", "sourceAddresses": ["*"], "protocols": [{"protocolType": "Http", "port": 80}], "targetFqdns": ["a.example"]});
    let collection =
        json!({"name": "other", "priority": 200, "action": {"type": "Allow"}, "rules": [other]});
    let firewall = json!({"type": "Microsoft.Network/azureFirewalls", "name": "hub", "applicationRuleCollections": [collection]});
    let classic = fix("firewall.json", firewall.to_string());
    assert_has(
        &classic,
        &[
            "azurerm_firewall_network_rule_collection",
            "azurerm_firewall_application_rule_collection",
        ],
    );
    terraform.accepts(&classic);
}
