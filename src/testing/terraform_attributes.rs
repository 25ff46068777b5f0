//! The states in `testdata/terraform` hold the attributes that the readers use. This shows that each of them is read,
//! and `ci/e2e` shows that each is in its provider's schema.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::platform::{azure, gcp};
use crate::source::File;
use crate::source::json::Json;

/// The JSON pointer of every attribute below `value`, which is at `pointer`.
fn attributes(value: &Value, pointer: &str) -> Vec<String> {
    let mut found = Vec::new();
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        found.extend(attributes(item, &format!("{pointer}/{index}")));
    }
    for (key, child) in value.as_object().into_iter().flatten() {
        let own = format!("{pointer}/{key}");
        found.extend(attributes(child, &own));
        found.push(own);
    }
    found
}

/// All that the readers make of `state`.
fn read(state: &Value) -> String {
    let file = File::of("state.json", "");
    let documents = [Json::from(state.clone())];
    format!(
        "{:?} {:?}",
        gcp::GcpExport::read(&file, &documents, true),
        azure::AzureExport::read(&file, &documents)
    )
}

/// An attribute counts as read if removing it from some resource of its type changes the result.
fn assert_every_attribute_is_read(text: &str) {
    let state: Value = serde_json::from_str(text).unwrap();
    let whole = read(&state);
    let mut is_read = BTreeMap::<_, bool>::new();
    for (index, resource) in state["values"]["root_module"]["resources"]
        .as_array()
        .unwrap()
        .iter()
        .enumerate()
    {
        for attribute in attributes(&resource["values"], "") {
            let mut damaged = state.clone();
            *damaged
                .pointer_mut(&format!(
                    "/values/root_module/resources/{index}/values{attribute}"
                ))
                .unwrap() = Value::Null;
            let keys = Vec::from_iter(
                attribute
                    .split('/')
                    .filter(|step| step.parse::<usize>().is_err()),
            );
            let name = format!("{}{}", resource["type"].as_str().unwrap(), keys.join("."));
            *is_read.entry(name).or_default() |= read(&damaged) != whole;
        }
    }
    assert!(!is_read.is_empty());
    is_read.retain(|_, is_read| !*is_read);
    assert!(
        is_read.is_empty(),
        "these make no difference: {:#?}",
        is_read.keys()
    );
}

#[test]
fn every_attribute_of_the_google_state_is_read() {
    assert_every_attribute_is_read(include_str!("../../testdata/terraform/google.json"));
}

#[test]
fn every_attribute_of_the_azurerm_state_is_read() {
    assert_every_attribute_is_read(include_str!("../../testdata/terraform/azurerm.json"));
}
