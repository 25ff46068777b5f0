//! Validation against the files in `schemas/`.

use std::collections::HashMap;
use std::sync::LazyLock;

use jsonschema::Validator;
use serde_json::Value;

use crate::rig::{NONE, files_below, parse_json, repository};

/// Each schema by its name, compiled once for all tests.
static VALIDATORS: LazyLock<HashMap<String, Validator>> = LazyLock::new(compile_schemas);

fn compile_schemas() -> HashMap<String, Validator> {
    let mut validators = HashMap::new();
    for (file, schema) in files_below(&repository("schemas")) {
        if let Some(name) = file.strip_suffix(".schema.json") {
            let validator = jsonschema::validator_for(&parse_json(&schema)).unwrap();
            validators.insert(name.to_owned(), validator);
        }
    }
    validators
}

/// Each way in which `document` breaks the schema of that name.
pub fn violations(schema: &str, document: &Value) -> Vec<String> {
    VALIDATORS[schema]
        .iter_errors(document)
        .map(|error| format!("{}: {error}", error.instance_path()))
        .collect()
}

#[track_caller]
pub fn validate(schema: &str, document: &Value) {
    let violations = violations(schema, document);
    assert_eq!(violations, NONE, "against the schema of {schema}");
}
