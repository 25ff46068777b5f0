//! The CustomResourceDefinition of HtpasswdUser.

use serde_json::{Value, json};

use super::{GROUP, KIND};

pub fn definition() -> Value {
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("htpasswdusers.{GROUP}")},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": {"kind": KIND, "plural": "htpasswdusers", "singular": "htpasswduser"},
            "versions": [{
                "name": "v1",
                "served": true,
                "storage": true,
                "subresources": {"status": {}},
                "additionalPrinterColumns": printer_columns(),
                "schema": {"openAPIV3Schema": user_schema()},
            }],
        },
    })
}

/// The columns that `oc get htpasswdusers` shows.
fn printer_columns() -> Value {
    json!([
        {"name": "Configured", "type": "string", "jsonPath": ".status.conditions[0].status"},
        {"name": "Status", "type": "string", "jsonPath": ".status.conditions[0].message"},
        {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"},
    ])
}

fn user_schema() -> Value {
    json!({
        "description": "One line of an htpasswd file.",
        "type": "object",
        "required": ["spec"],
        "properties": {
            "spec": {
                "type": "object",
                "required": ["username", "password"],
                "properties": {
                    "username": value_source_schema(),
                    "password": value_source_schema(),
                },
            },
            "status": {
                "type": "object",
                "properties": {
                    "observedGeneration": {"type": "integer", "format": "int64"},
                    "conditions": {"type": "array", "items": condition_schema()},
                },
            },
        },
    })
}

fn value_source_schema() -> Value {
    json!({
        "type": "object",
        "oneOf": [
            {"required": ["value"]},
            {"required": ["secretKeyRef"]},
            {"required": ["configMapKeyRef"]},
        ],
        "properties": {
            "value": {"type": "string"},
            "secretKeyRef": key_reference_schema("Secret"),
            "configMapKeyRef": key_reference_schema("ConfigMap"),
        },
    })
}

fn key_reference_schema(kind: &str) -> Value {
    json!({
        "description": format!("A key of a {kind} in this resource's namespace."),
        "type": "object",
        "required": ["name", "key"],
        "properties": {
            "name": {"type": "string"},
            "key": {"type": "string"},
            "optional": {
                "type": "boolean",
                "description": "Leave the user out, with no error, while the key does not exist.",
            },
        },
    })
}

fn condition_schema() -> Value {
    json!({
        "type": "object",
        "required": ["type", "status"],
        "properties": {
            "type": {"type": "string"},
            "status": {"type": "string"},
            "reason": {"type": "string"},
            "message": {"type": "string"},
            "lastUpdateTime": {"type": "string", "format": "date-time"},
            "lastTransitionTime": {"type": "string", "format": "date-time"},
        },
    })
}
