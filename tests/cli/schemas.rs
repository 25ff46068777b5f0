//! The files in `schemas/` are current, and true of what is written.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use serde_json::Value;

use crate::rig::{Rig, files_below, repository, run_in, testdata, working};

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
fn the_documented_settings_satisfy_the_schema_and_the_reader() {
    let page = std::fs::read_to_string(repository("docs/usage.md")).unwrap();
    let (_, from_example) = page.split_once("```yaml\n").unwrap();
    let (example, _) = from_example.split_once("```").unwrap();
    let rig = Rig::new()
        .file("prod/install-config.yaml", working("none"))
        .file("prod/shiftcheck.yaml", example)
        .file("network/firewall.json", testdata("gcp/fixed/firewall.json"));

    validate("config", &rig.yaml("prod/shiftcheck.yaml"));

    // A shiftcheck.yaml that the reader refuses ends the run with exit code 2.
    let run = rig.run("check prod");
    assert_ne!(run.code, 2, "{}", run.stderr);
}

#[test]
fn the_schema_and_the_reader_know_the_same_settings() {
    let rig = Rig::of(working("none")).file("shiftcheck.yaml", "zzz: 1\n");
    let schema: Value = serde_json::from_str(&rig.run("schema config").stdout).unwrap();
    let properties = schema["properties"].as_object().unwrap();
    let schema_keys: BTreeSet<_> = properties.keys().map(String::as_str).collect();

    // The reader lists its keys when it meets one that it does not know.
    let run = rig.run("check");
    assert_eq!(run.code, 2);
    let (_, from_keys) = run.stderr.split_once("the keys here are ").unwrap();
    let listed = from_keys.lines().next().unwrap().replace(" and ", ", ");
    let reader_keys: BTreeSet<_> = listed.split(", ").collect();

    assert_eq!(reader_keys, schema_keys);
}
