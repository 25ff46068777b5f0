//! The recorded results of Ansible 2.9 and of openshift-ansible.

use serde_json::{Value, json};

use crate::rig::{Rig, cases, text};

#[test]
fn reads_as_ansible_does() {
    let disagrees = |case: &Value| {
        let files = case["files"].as_object().unwrap().iter();
        let rig = files.fold(Rig::new(), |rig, (name, content)| {
            rig.file(name, text(content))
        });
        let (run, expected) = (
            rig.run(&format!(
                "inventory --show-secrets {}",
                text(&case["source"])
            )),
            &case["result"]["2.9.27"],
        );
        let agrees = match expected["exit"] != 0 || expected["parse_failed"] == true {
            true => run.code == 2,
            false => {
                run.code == 0
                    && serde_json::from_str::<Value>(&run.stdout)
                        .is_ok_and(|list| list == expected["list"])
            }
        };
        (!agrees).then(|| {
            format!(
                "{}: {}{} is not {expected}",
                case["name"],
                run.stdout.replace(['\n', ' '], ""),
                run.stderr
            )
        })
    };
    let wrong = Vec::from_iter(
        cases("ansible/inventory-cases.json")
            .iter()
            .filter_map(disagrees),
    );
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn generates_the_lists_byte_for_byte() {
    for case in cases("ansible/no-proxy-cases.json") {
        let settings = json!({"site": {"hosts": case["facts"]}});
        let rig = Rig::new()
            .file("hosts", text(&case["inventory"]))
            .file("shiftcheck.yaml", settings.to_string());
        let report = rig.json(&format!(
            "no-proxy hosts --release {} --host {}",
            text(&case["release"]),
            text(&case["host"])
        ));
        let lists = report["lists"].as_array().unwrap();
        let value = |consumer: &str| {
            lists
                .iter()
                .find(|list| list["consumer"] == consumer)
                .map_or("", |list| text(&list["value"]))
        };
        let (name, expected) = (&case["name"], &case["consumers"]);
        assert!(lists.iter().all(|list| list["exact"] == true), "{name}");
        for (consumer, key) in [
            ("docker", "docker"),
            ("node", "node_sysconfig"),
            ("master", "master_env"),
            ("builds", "builddefaults"),
            ("broker", "broker"),
        ] {
            expected.get(key).iter().for_each(|&expected| {
                assert_eq!(
                    value(consumer),
                    expected.as_str().unwrap_or_default(),
                    "{name}: {consumer}"
                )
            });
        }
        if let Some(is_valid) = expected["broker_manifest_is_valid_yaml"].as_bool() {
            let faults = rig.faults(&format!("hosts --release {}", text(&case["release"])));
            assert_eq!(
                faults
                    .iter()
                    .any(|fault| fault.starts_with("broker-manifest")),
                !is_valid,
                "{name}"
            );
        }
    }
}
