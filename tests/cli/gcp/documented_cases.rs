//! The verdicts that Google's documentation gives for its own examples.

use super::*;

/// The flags of `trace` for one end of a case's flow. `flag` is `--from` or `--to`.
fn flags_for_end(flag: &str, end: &Value) -> String {
    let mut flags = format!(" {flag} {}", text(&end["ip"]));
    if let Some(tags) = end["tags"].as_array() {
        let tags: Vec<&str> = tags.iter().map(text).collect();
        flags += &format!(" {flag}-tags={}", tags.join(","));
    }
    if let Some(account) = end["service_account"].as_str() {
        flags += &format!(" {flag}-account {account}");
    }
    flags
}

/// Traces the case's flow, and returns the step at the VM that the case is about.
fn step_at_vm(case: &Value) -> Value {
    let flow = &case["flow"];
    let (stage, source, destination) = if flow["direction"] == "INGRESS" {
        ("gcp-ingress", &flow["peer"], &flow["vm"])
    } else {
        ("gcp-egress", &flow["vm"], &flow["peer"])
    };

    let mut arguments = format!("trace rules.json --protocol {}", text(&flow["protocol"]));
    if let Some(port) = flow["port"].as_u64() {
        arguments += &format!(" --port {port}");
    }
    arguments += &flags_for_end("--from", source);
    arguments += &flags_for_end("--to", destination);

    let rig = Rig::new().file("rules.json", case["rules"].to_string());
    let report = rig.json(&arguments);
    let mut steps = report["steps"].as_array().unwrap().iter();
    steps.find(|step| step["stage"] == stage).unwrap().clone()
}

#[test]
fn each_case_gets_its_verdict_from_its_rule() {
    for case in cases("gcp/cases.json") {
        let name = &case["name"];
        let step = step_at_vm(&case);
        let rule = step["rule"].as_str().unwrap_or("implied");
        assert_eq!(text(&step["verdict"]), text(&case["verdict"]), "{name}");
        assert_eq!(rule, text(&case["rule"]), "{name}");
    }
}
