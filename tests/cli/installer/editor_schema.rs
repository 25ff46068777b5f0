//! `shiftcheck schema install-config`.

use jsonschema::Validator;
use serde_json::{Value, json};

use crate::rig::{assert_has, parse_json, run_in_repository, testdata_json};
use crate::support::install_config::apply_patch;

fn validator(arguments: &str) -> Validator {
    let run = run_in_repository(&format!("schema install-config {arguments}"));
    jsonschema::validator_for(&parse_json(&run.stdout)).unwrap()
}

fn config(platform: &str, patch: &Value) -> Value {
    let mut config = testdata_json("cases/install-config/bases.json")[platform].clone();
    apply_patch(&mut config, patch);
    config
}

#[test]
fn accepts_a_working_config_of_each_platform() {
    let validator = validator("");
    let bases = testdata_json("cases/install-config/bases.json");
    for (platform, config) in bases.as_object().unwrap() {
        assert!(validator.is_valid(config), "{platform}");
    }
}

#[test]
fn accepts_what_the_documentation_writes() {
    let validator = validator("");
    let disk = json!({"controlPlane": {"platform": {"gcp": {"osDisk": {"diskSizeGB": 128}}}}});
    let zones = json!({"controlPlane": {"platform": {"azure": {"zones": [1, "2"]}}}});

    assert!(validator.is_valid(&config("gcp", &disk)));
    assert!(validator.is_valid(&config("azure", &zones)));
}

#[test]
fn refuses_unknown_keys_and_wrong_types_at_any_depth() {
    let validator = validator("");
    for patch in [
        json!({"platform": {"aws": {"regoin": "eu-west-1"}}}),
        json!({"controlPlane": {"platform": {"aws": {"rootVolume": {"size": "120"}}}}}),
        json!({"networking": {"serviceNetwork": ["172.30.0.0"]}}),
    ] {
        assert!(!validator.is_valid(&config("aws", &patch)), "{patch}");
    }
}

#[test]
fn has_only_the_keys_of_its_release() {
    let with_mirrors = config("none", &json!({"imageDigestSources": []}));

    assert!(!validator("--release 4.13").is_valid(&with_mirrors));
    assert!(validator("--release 4.14").is_valid(&with_mirrors));
}

#[test]
fn says_when_it_prints_another_releases_keys() {
    let run = run_in_repository("schema install-config --release 5.0");

    run.assert_code(0);
    assert_has(&run.stderr, &["5.0", "the schema of 4.22"]);
}
