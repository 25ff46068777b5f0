//! The JSON Schema of `shiftcheck.yaml`, for editors.

use serde_json::{Value, json};

pub fn schema(rules: &[&str]) -> Value {
    let text = |about: &str| json!({"type": "string", "description": about});
    let list =
        |about: &str| json!({"type": "array", "items": {"type": "string"}, "description": about});
    let map = |about: &str, values: Value| json!({"type": "object", "additionalProperties": values, "description": about});
    let object = |fields: Value| json!({"type": "object", "additionalProperties": false, "properties": fields});
    let rule = json!({"$ref": "#/$defs/rule"});

    let site = object(json!({
        "networks": map("Ranges that are in use, which the cluster's must not overlap", text("A CIDR")),
        "subnets": object(json!({"control-plane": text("A CIDR"), "compute": text("A CIDR")})),
        "clients": list("Where the install host and the users connect from"),
        "addresses": map("What names resolve to", list("Addresses or CIDRs")),
        "hosts": map("Facts about an inventory's hosts", object(json!({"ip": text("Its address"), "fqdn": text("Its own name")}))),
        "endpoints": list("URLs that the cluster needs as well"),
    }));
    let group = object(
        json!({"name": {"type": "string"}, "priority": {"type": "integer", "minimum": 100, "maximum": 65000}}),
    );
    let mut ignore = object(json!({
        "rule": rule,
        "path": text("Only findings at or below this key"),
        "what": text("The name of something that is not checked"),
        "reason": text("Why it is accepted"),
    }));
    ignore["required"] = json!(["reason"]);
    ignore["oneOf"] = json!([{"required": ["rule"]}, {"required": ["what"]}]);
    let mut severity = map(
        "Another severity for a rule",
        json!({"enum": ["error", "warning", "note"]}),
    );
    severity["propertyNames"] = rule;

    let mut schema = object(json!({
        "release": {"type": ["string", "number"], "description": "The OpenShift release, such as \"4.19\""},
        "inputs": list("Further files, relative to this one"),
        "exclude": list("Glob patterns of files that a search passes over"),
        "site": site,
        "readinessEndpoints": list("URLs for the Proxy that `manifests` writes"),
        "snapshot": object(json!({"maxAgeDays": {"type": "integer", "minimum": 0, "maximum": 65535, "default": 7}})),
        "azure": object(json!({"policy": text("The firewall policy's name or id"), "controllerGroup": group})),
        "ignore": {"type": "array", "items": ignore},
        "severity": severity,
    }));
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = super::FILE_NAME.into();
    schema["$defs"] = json!({"rule": {"enum": rules}});
    schema
}
