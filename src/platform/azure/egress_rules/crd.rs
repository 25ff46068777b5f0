//! The CustomResourceDefinition of AzureFirewallRules, generated from the types that are read.

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::{EgressRulesSpec, KIND};

const API_GROUP: &str = "egress.azure-firewall-egress-controller.io";

pub fn definition() -> Value {
    let plural = KIND.to_lowercase();
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{API_GROUP}")},
        "spec": {
            "group": API_GROUP,
            "names": {
                "kind": KIND,
                "listKind": format!("{KIND}List"),
                "plural": plural,
                "singular": plural,
            },
            "scope": "Cluster",
            "versions": [{
                "name": "v1",
                "served": true,
                "storage": true,
                "subresources": {"status": {}},
                "schema": {"openAPIV3Schema": object_schema()},
            }],
        },
    })
}

fn object_schema() -> Value {
    // The schema in a CRD may have neither `$ref` nor `$schema`.
    let mut settings = SchemaSettings::openapi3();
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let mut spec = settings
        .into_generator()
        .into_root_schema_for::<EgressRulesSpec>();
    spec.remove("title");

    json!({
        "type": "object",
        "properties": {
            "apiVersion": {"type": "string"},
            "kind": {"type": "string"},
            "metadata": {"type": "object"},
            "spec": spec,
            "status": {"type": "object"},
        },
    })
}
