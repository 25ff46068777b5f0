//! The files in `schemas/` are current, and true of what is written.

use std::collections::BTreeSet;

use serde_json::json;

use crate::rig::{
    NONE, Rig, files_below, parse_json, repository, repository_file, run_in_repository, testdata,
    working_config,
};
use crate::support::schemas::{validate, violations};

#[test]
#[cfg_attr(not(feature = "live"), ignore = "two of them are of live commands")]
fn the_stored_schemas_are_current() {
    for (file, stored) in files_below(&repository("schemas")) {
        let (name, _) = file.split_once('.').unwrap();

        let generated = run_in_repository(&format!("schema {name}")).stdout;

        assert!(
            stored == generated,
            "run `cargo run -- schema {name} -o schemas/{file}`"
        );
    }
}

// `Rig::json` validates the output of each command that has a `--format` flag. These two have none.

#[test]
fn the_json_of_fix_satisfies_its_schema() {
    let run = run_in_repository("fix testdata/gcp/broken --as json");

    validate("fix", &parse_json(&run.stdout));
}

#[test]
fn the_output_of_inventory_satisfies_its_schema() {
    let run = run_in_repository("inventory testdata/working/hosts");

    validate("inventory", &parse_json(&run.stdout));
}

#[test]
fn an_incomplete_report_does_not_satisfy_the_schema() {
    assert_ne!(violations("check", &json!({"version": 1})), NONE);
}

#[test]
fn the_documented_settings_satisfy_the_schema_and_the_reader() {
    let page = repository_file("docs/usage.md");
    let (_, from_example) = page.split_once("```yaml\n").unwrap();
    let (example, _) = from_example.split_once("```").unwrap();
    let rig = Rig::new()
        .file("prod/install-config.yaml", working_config("none"))
        .file("prod/shiftcheck.yaml", example)
        .file("network/firewall.json", testdata("gcp/fixed/firewall.json"));

    validate("config", &rig.yaml("prod/shiftcheck.yaml"));

    // A shiftcheck.yaml that the reader refuses ends the run with exit code 2.
    rig.run("check prod --write-baseline prod/baseline.json")
        .assert_code(0);
    let run = rig.run("check prod");
    assert_ne!(run.code, 2, "{}", run.stderr);
}

#[test]
fn the_schema_and_the_reader_know_the_same_settings() {
    let rig = Rig::with_config(working_config("none")).file("shiftcheck.yaml", "zzz: 1\n");
    let schema = parse_json(&rig.run("schema config").stdout);
    let properties = schema["properties"].as_object().unwrap();
    let schema_keys: BTreeSet<_> = properties.keys().map(String::as_str).collect();

    // The reader lists its keys when it meets one that it does not know.
    let run = rig.run("check");
    run.assert_code(2);
    let (_, from_keys) = run.stderr.split_once("the keys here are ").unwrap();
    let listed = from_keys.lines().next().unwrap().replace(" and ", ", ");
    let reader_keys: BTreeSet<_> = listed.split(", ").collect();

    assert_eq!(reader_keys, schema_keys);
}
