//! HAProxy's configuration: the cases recorded from the real program, and a cluster behind it.

use serde_json::Value;

use super::working_site;
use crate::rig::{NONE, Rig, assert_has, assert_lacks, cases, item_with, items, text};

const BALANCER: &str = "haproxy.cfg";

/// In these rows a member was down, as it was a worker on the API's port. No file shows that.
const WITH_A_DEAD_MEMBER: [&str; 2] = [
    "allbackups",
    "backup is never used if the dead server has no check",
];

/// HAProxy 1.8 starts with the first two, and a real API server does listen on port 6080.
const UNDECIDED: [&str; 3] = [
    "no final newline",
    "removed keyword",
    "check on a closed port",
];

fn rig_of(row: &Value) -> Rig {
    let mut rig = Rig::new();
    for (name, content) in row["files"].as_object().unwrap() {
        rig = rig.file(name, text(content));
    }
    rig
}

fn balancer_step(rig: &Rig, arguments: &str) -> Value {
    let report = rig.json(&format!("trace . {arguments}"));
    item_with(&report["steps"], "stage", "balancer").clone()
}

fn trace_arguments(row: &Value) -> String {
    let (address, port) = text(&row["to"]).rsplit_once(':').unwrap();
    let address = address.trim_matches(['[', ']']);
    let from = if address.contains(':') {
        "fd00:10::100"
    } else {
        "192.168.10.100"
    };
    match row["sni"].as_str() {
        Some(name) => {
            format!("--from {from} --to {name} --to-ip {address} --protocol https --port {port}")
        }
        None => format!("--from {from} --to {address} --protocol tcp --port {port}"),
    }
}

/// The verdicts at the balancer of the flows with this id.
fn verdicts(rig: &Rig, id: &str) -> Vec<String> {
    let report = rig.json("flows .");
    let mut verdicts = Vec::new();
    for flow in items(&report["clusters"][0]["flows"]) {
        if flow["id"] == id {
            verdicts.push(format!("{} {}", text(&flow["to"]), text(&flow["verdict"])));
        }
    }
    verdicts.sort();
    verdicts.dedup();
    verdicts
}

#[test]
fn each_recorded_connection_goes_where_haproxy_sent_it() {
    let mut wrong = Vec::new();
    for row in cases("site/haproxy-cases.json") {
        let name = text(&row["name"]);
        let step = balancer_step(&rig_of(&row), &trace_arguments(&row));
        let is_right = if WITH_A_DEAD_MEMBER.contains(&name) {
            step["verdict"] == "allow"
        } else if UNDECIDED.contains(&name) {
            step["verdict"] == "unknown"
        } else if row["members"].is_array() {
            step["verdict"] == "allow" && step["members"] == row["members"]
        } else {
            step["verdict"] == "deny"
        };
        if !is_right {
            wrong.push(format!("{name}: {step}"));
        }
    }
    assert_eq!(wrong, NONE);
}

#[test]
fn check_refuses_the_files_that_haproxy_refused_and_no_others() {
    for row in cases("site/haproxy-cases.json") {
        let rules = rig_of(&row).fault_rules(".");
        let is_refused = rules.iter().any(|rule| rule == "haproxy-refused");
        assert_eq!(
            is_refused,
            row["members"] == "config-refused",
            "{}",
            row["name"]
        );
    }
}

#[test]
fn the_working_site_gets_not_even_a_note() {
    for finding in working_site().findings(".") {
        assert_lacks(text(&finding["rule"]), &["haproxy"]);
    }
}

#[test]
fn a_fault_is_one_finding_and_denies_its_flows() {
    let rig = working_site().edit(BALANCER, "mode tcp", "mode http");
    assert_eq!(rig.faults("."), ["haproxy-http-mode@5"]);
    assert_eq!(
        verdicts(&rig, "ignition"),
        ["bootstrap deny", "control-plane deny"]
    );
}

#[test]
fn without_bootstrap_only_the_flows_to_it_are_denied() {
    let rig = working_site().edit(BALANCER, "server bootstrap", "# server bootstrap");
    assert_eq!(rig.fault_rules("."), ["haproxy-no-bootstrap"]);
    let verdicts = verdicts(&rig, "ignition");
    assert_eq!(verdicts[0], "bootstrap deny");
    assert_lacks(&verdicts[1], &["deny"]);
}

#[test]
fn a_line_that_cannot_be_followed_is_named() {
    let rig = working_site().edit(BALANCER, "192.168.10.31:443", "\"${WORKER}:443\"");
    assert_eq!(rig.faults("."), NONE);
    assert_has(&rig.run("check .").stdout, &["haproxy.cfg:38", "variable"]);
}

#[test]
fn no_password_reaches_the_output() {
    let lines = [
        "stats auth admin:hunter2",
        "stats auth admin:\"hunter2",
        "stat auth admin:hunter2",
        "hunter2",
        "admin:hunter2",
        "server a 192.168.10.9:80 check stats auth admin:hunter2",
        "server a 192.168.10.9:80 agent-send hunter2 chek",
        "server a admin:hunter2@192.168.10.9:x",
        "bind *:8443 ca-sign-pass hunter2 ssl",
        "use_backend routers-http if { hdr(x-token) } hunter2",
        "use_backend routers-http if {hdr(x-token) hunter2 }",
        "http-request deny unless { hdr(x-token) hunter2",
        "option httpchk GET /?token=hunter2",
        "mode tcp hunter2",
    ];
    for line in lines {
        let below_bind = format!("bind 192.168.10.5:22623\n    {line}");
        let rig = working_site().edit(BALANCER, "bind 192.168.10.5:22623", &below_bind);
        for command in ["check .", "check . --format json", "flows ."] {
            assert_lacks(&rig.run(command).output(), &["hunter2"]);
        }
    }
}
