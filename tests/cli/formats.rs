//! The formats for other programs, in which users' text stays text.

use serde_json::Value;

use crate::rig::{Rig, assert_has, column, testdata, text};

/// Each part would do something in one format or another.
pub const HOSTILE: &str = "=1+1<script>a|b::error::[x](y)\u{1b}[31m";

/// A blocked, proxied cluster, whose folder and whose denying rule have that name.
pub fn hostile() -> Rig {
    let mut firewall: Value = serde_json::from_str(&testdata("gcp/broken/firewall.json")).unwrap();
    let rules = if firewall.is_array() {
        &mut firewall
    } else {
        &mut firewall["firewalls"]
    };
    let denial = serde_json::json!({"name": HOSTILE, "network": rules[0]["network"], "priority": 500, "sourceRanges": ["0.0.0.0/0"], "denied": [{"IPProtocol": "tcp", "ports": ["10250"]}]});
    rules.as_array_mut().unwrap().push(denial);
    let proxy = "proxy: {httpProxy: 'me:hunter2@proxy.corp.example:3128', httpsProxy: 'http://me:hunter2@proxy.corp.example:3128'}\n";
    let folder = format!("::error::{HOSTILE}");
    Rig::new()
        .file(
            &format!("{folder}/install-config.yaml"),
            testdata("gcp/broken/install-config.yaml") + proxy,
        )
        .file(&format!("{folder}/firewall.json"), firewall.to_string())
        .file("shiftcheck.yaml", testdata("gcp/shiftcheck.yaml"))
}

#[test]
fn no_format_has_a_secret_an_escape_or_a_stray_command() {
    let rig = hostile();
    let checks = [
        "text", "json", "sarif", "junit", "github", "markdown", "html",
    ]
    .map(|format| format!("check --format {format}"));
    for command in checks
        .into_iter()
        .chain(["text", "csv", "markdown"].map(|format| format!("flows --format {format}")))
    {
        let said = rig.run(&command).stdout;
        assert!(said.contains("1+1"), "{command}: {said}");
        assert!(
            ["hunter2", "ZXhhbXBsZT", "\u{1b}"]
                .iter()
                .all(|part| !said.contains(part)),
            "{command}: {said}"
        );
        assert!(
            said.lines()
                .all(|line| !line.trim_start().starts_with("::error::")),
            "{command}: {said}"
        );
        assert!(
            !said.contains("<script")
                || !["junit", "markdown", "html"]
                    .iter()
                    .any(|format| command.ends_with(format)),
            "{command}"
        );
    }
    assert_has(
        &rig.run("check --format markdown").stdout,
        &[r"a\|b", r"\[x\]"],
    );
    let sheet = rig.run("flows --format csv").stdout;
    let rows = Vec::from_iter(
        csv::Reader::from_reader(sheet.as_bytes())
            .into_records()
            .map(Result::unwrap),
    );
    assert!(
        rows.iter().flatten().all(|cell| !cell.starts_with('='))
            && rows.iter().any(|row| row[10].starts_with("'=1+1"))
    );
}

#[test]
fn one_run_writes_several_and_none_passes_what_was_skipped() {
    let rig = Rig::new().folder("a,b", "proxy/broken");
    let command = "check --report sarif=r.sarif --report junit=r.xml --report github=r.txt --report markdown=r.md --report json=r.json --report html=r.html";
    let run = rig.run(command);
    assert_eq!(
        (run.code, &run.stdout),
        (1, &rig.run(command).stdout),
        "its own reports are no inputs"
    );
    assert_has(&run.stdout, &["error[proxy-url]"]);
    assert_has(
        &rig.read("r.txt"),
        &[
            "::error file=a%2Cb/install-config.yaml,line=25,col=15,title=proxy-url::",
            "%0Ahelp: ",
        ],
    );

    let rig = Rig::of(crate::rig::working("gcp"));
    assert_eq!(rig.run(command).code, 0);
    let log: Value = serde_json::from_str(&rig.read("r.sarif")).unwrap();
    assert_has(
        text(&log["runs"][0]["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]),
        &["Skipped"],
    );
    assert!(!column(&log["runs"][0]["results"], "level").contains(&"error"));
    for (file, word) in [
        ("r.xml", "<skipped"),
        ("r.txt", "title=skipped"),
        ("r.md", "Skipped"),
        ("r.html", "Skipped"),
    ] {
        assert_has(&rig.read(file), &[word]);
    }
    assert_eq!(rig.run("check --report json=install-config.yaml").code, 2);
    assert_eq!(rig.run("check --report json=r --report sarif=./r").code, 2);
}

#[test]
fn colour_yields_to_no_color_and_each_shell_has_completions() {
    let rig = Rig::new()
        .folder(".", "proxy/broken")
        .variable("CLICOLOR_FORCE", "1");
    assert!(rig.run("check").stdout.contains('\u{1b}'));
    for shell in ["bash", "zsh", "fish"] {
        assert_has(
            &rig.run(&format!("completions {shell}")).stdout,
            &["no-proxy", "fail-on"],
        );
    }
    assert!(
        !rig.variable("NO_COLOR", "1")
            .run("check")
            .stdout
            .contains('\u{1b}')
    );
}

#[test]
fn junit_names_are_unique_and_its_characters_are_ones_that_xml_allows() {
    let report = with_two_denials().run("check --format junit").stdout;
    let names = Vec::from_iter(
        report
            .split("<testcase name=\"")
            .skip(1)
            .filter_map(|rest| rest.split('"').next()),
    );
    assert!(
        names
            .iter()
            .any(|name| name.starts_with("error[blocked-flow]") && name.ends_with(" (2)")),
        "{names:?}"
    );
    assert_eq!(
        std::collections::BTreeSet::from_iter(&names).len(),
        names.len(),
        "{names:?}"
    );
    assert_has(&report, &[r"deny-\u{ffff}", r"deny-\u{fffe}"]);
}

/// Two rules stop flows of the same pool, so their findings point at one line. Their names are not valid in XML.
pub fn with_two_denials() -> Rig {
    let network = "projects/network-host/global/networks/shared";
    let denial = |name: &str, port: &str| serde_json::json!({"name": name, "network": network, "priority": 1, "denied": [{"IPProtocol": "tcp", "ports": [port]}]});
    let rules = Value::from_iter([
        denial("deny-\u{ffff}", "22623"),
        denial("deny-\u{fffe}", "2379"),
    ]);
    Rig::new()
        .folder(".", "gcp/fixed")
        .file("more.json", rules.to_string())
        .file("shiftcheck.yaml", testdata("gcp/shiftcheck.yaml"))
}
