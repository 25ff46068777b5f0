//! Exit codes, flags and the shapes that pipelines depend on.

use serde_json::json;

use crate::rig::{CONFIG, PROXY, Rig, assert_has, column, working};

#[test]
fn each_fail_on_level_includes_those_before_it() {
    let codes = |config: String| {
        ["error", "warning", "unchecked"].map(|level| {
            Rig::of(&config)
                .run(&format!("check --fail-on {level}"))
                .code
        })
    };
    assert_eq!(codes(working("none")), [0, 0, 0]);
    assert_eq!(codes(working("vsphere")), [0, 0, 1]);
    assert_eq!(codes(working("none") + "colour: blue"), [0, 1, 1]);
    assert_eq!(codes(working("none") + "publish: internal"), [1, 1, 1]);
}

#[test]
fn json_gives_both_places_of_an_overlap() {
    let report = Rig::of(working("none").replace(
        "networking:\n",
        "networking:\n  serviceNetwork: [192.168.0.0/16]\n",
    ))
    .json("check");
    let finding = &report["findings"][0];
    assert_eq!(
        (
            &report["version"],
            &finding["cluster"],
            &finding["installer_rejects"]
        ),
        (&json!(1), &json!(CONFIG), &json!(true))
    );
    assert_eq!(
        finding["location"],
        json!({"file": CONFIG, "line": 12, "column": 20, "path": "networking.serviceNetwork[0]"})
    );
    assert_eq!(
        (
            &finding["related"][0]["line"],
            &finding["related"][0]["path"]
        ),
        (&json!(14), &json!("networking.machineNetwork[0]"))
    );
    assert_eq!(
        report["summary"],
        json!({"errors": 1, "warnings": 0, "notes": 0, "ignored": 0})
    );
}

#[test]
fn ignore_entries_are_counted_and_reported_when_stale() {
    let entries = "ignore:
- {rule: unknown-key, path: colour, reason: ours}
- {rule: unknown-key, path: col, reason: not a whole segment}
- {what: platform-vsphere, reason: checked elsewhere}";
    let rig = Rig::of(working("vsphere") + "colour: blue").file("shiftcheck.yaml", entries);
    let report = rig.json("check");
    assert_eq!(
        (
            column(&report["findings"], "rule"),
            &report["summary"]["ignored"]
        ),
        (vec!["stale-ignore"], &json!(2))
    );
    assert_eq!(rig.run("check --fail-on unchecked").code, 0);
}

#[test]
fn no_proxy_names_the_matching_entry_for_each_consumer() {
    let rig = Rig::of(format!(
        "{}{PROXY}  noProxy: z.example,.a.example\n",
        working("gcp")
    ));
    let report = rig.json("no-proxy --url https://x.a.example --url http://192.168.10.9");
    assert_eq!(
        column(&report["lists"], "consumer"),
        ["first-boot", "bootstrap", "cluster"]
    );
    assert_eq!(report["lists"][0]["value"], "z.example,.a.example");
    assert_eq!(
        column(&report["urls"], "entry"),
        [
            ".a.example",
            ".a.example",
            ".a.example",
            "null",
            "192.168.10.0/24",
            "192.168.10.0/24"
        ]
    );
    assert_eq!(report["urls"][3]["direct"]["go-1.25"], json!(false));
}

#[test]
fn no_proxy_shows_a_password_only_when_asked() {
    let rig = Rig::of(working("none") + "proxy: {httpProxy: 'http://me:hunter2@p:1'}");
    assert_has(
        &rig.run("no-proxy --url quay.io").stdout,
        &["http://me:***@p:1", "httpsProxy is not set"],
    );
    assert_has(&rig.run("no-proxy --show-secrets").stdout, &["hunter2"]);
}

#[test]
fn flows_are_unchecked_without_rules() {
    let report = Rig::of(working("none") + PROXY).json("flows");
    assert!(
        column(&report["flows"], "verdict")
            .iter()
            .all(|verdict| *verdict == "unchecked")
    );
    let quay = report["flows"]
        .as_array()
        .unwrap()
        .iter()
        .find(|flow| flow["to"] == "quay.io")
        .unwrap();
    assert_eq!(
        [&quay["route"], &quay["ports"], &quay["need"]],
        ["proxy", "443", "required"]
    );
}

#[test]
fn output_goes_to_a_file_but_never_over_an_input() {
    let rig = Rig::of(working("none"));
    assert_eq!(rig.run("check --output report.txt").stdout, "");
    assert_has(
        &std::fs::read_to_string(rig.path("report.txt")).unwrap(),
        &["0 errors"],
    );
    assert_eq!(rig.run("check --output ./install-config.yaml").code, 2);
    assert_eq!(
        std::fs::read_to_string(rig.path(CONFIG)).unwrap(),
        working("none")
    );
}

#[test]
fn an_escape_in_the_input_does_not_reach_the_terminal() {
    let rig = Rig::of(working("none").replace("name: prod", r#"name: "a\e[2J""#) + PROXY);
    for command in ["check", "no-proxy", "flows", "fix --as squid"] {
        assert!(!rig.run(command).stdout.contains('\x1b'), "{command}");
    }
    assert!(rig.run("check --color always").stdout.contains("\x1b[0m"));
}

#[test]
fn explain_knows_each_rule_and_its_near_misses() {
    assert_has(
        &Rig::new().run("explain proxy-url").stdout,
        &["proxy-url: ", "httpsProxy"],
    );
    let run = Rig::new().run("explain proxy_url");
    assert_eq!(run.code, 2);
    assert_has(&run.stderr, &["did you mean `proxy-url`?"]);
}
