//! The files in `schemas/` are current, and true of what is written.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde_json::Value;

use crate::rig::{Rig, files_below, repository, run_in};

static VALIDATORS: LazyLock<HashMap<String, jsonschema::Validator>> = LazyLock::new(|| {
    let compile = |(file, text): (String, String)| {
        Some((
            file.strip_suffix(".schema.json")?.to_owned(),
            jsonschema::validator_for(&serde_json::from_str(&text).unwrap()).unwrap(),
        ))
    };
    files_below(&repository("schemas"))
        .into_iter()
        .filter_map(compile)
        .collect()
});

#[track_caller]
pub fn validate(name: &str, document: &Value) {
    let faults = Vec::from_iter(
        VALIDATORS[name]
            .iter_errors(document)
            .map(|fault| format!("{}: {fault}", fault.instance_path())),
    );
    assert_eq!(faults, [""; 0], "against the schema of {name}");
}

#[test]
#[cfg_attr(not(feature = "live"), ignore = "two of them are of live commands")]
fn the_stored_schemas_are_current() {
    for (file, stored) in files_below(&repository("schemas")) {
        let name = file.split('.').next().unwrap();
        assert!(
            stored == run_in(&repository(""), &format!("schema {name}"), &[]).stdout,
            "run `cargo run -- schema {name} -o schemas/{file}`"
        );
    }
}

#[test]
fn the_outputs_without_a_format_flag_are_valid_too() {
    for (name, arguments) in [
        ("fix", "fix testdata/gcp/broken --as json"),
        ("inventory", "inventory testdata/working/hosts"),
    ] {
        validate(
            name,
            &serde_json::from_str(&run_in(&repository(""), arguments, &[]).stdout).unwrap(),
        );
    }
    assert!(!VALIDATORS["check"].is_valid(&serde_json::json!({"version": 1})));
}

#[test]
fn the_schema_and_the_reader_agree_on_the_settings() {
    let page = std::fs::read_to_string(repository("docs/usage.md")).unwrap();
    let example = page
        .split("```yaml\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let rig = Rig::of("").file("shiftcheck.yaml", example);
    validate("config", &rig.yaml("shiftcheck.yaml"));
    assert!(!rig.run("check").stderr.contains("unknown key"));

    // The reader lists its keys when it meets one that it does not know.
    let schema: Value = serde_json::from_str(&rig.run("schema config").stdout).unwrap();
    let said = Rig::of(crate::rig::working("none"))
        .file("shiftcheck.yaml", "zzz: 1\n")
        .run("check")
        .stderr;
    let mut keys = Vec::from_iter(
        said.split("the keys here are ")
            .nth(1)
            .unwrap()
            .lines()
            .next()
            .unwrap()
            .split([',', ' '])
            .filter(|word| !["", "and"].contains(word)),
    );
    keys.sort();
    assert_eq!(
        keys,
        Vec::from_iter(std::collections::BTreeSet::from_iter(
            schema["properties"].as_object().unwrap().keys()
        ))
    );
}
