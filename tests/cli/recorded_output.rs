//! The whole output of every command and format on `testdata/`, so that no change to it goes unseen.
//!
//! After a change that is meant, run `INSTA_UPDATE=always cargo test recorded_output` and read the diff.

use crate::rig::{Rig, Run, files_below, repository, run_in_repository};

/// Runs each command in the repository's root, and writes down what it printed and its exit code.
fn transcript(commands: &[&str]) -> String {
    let mut text = String::new();
    for command in commands {
        let run = run_in_repository(command);
        text += &record(command, &run);
    }
    text
}

fn record(command: &str, run: &Run) -> String {
    let mut text = format!("$ shiftcheck {command}\n{}", run.stdout);
    for line in run.stderr.lines() {
        text += &format!("[stderr] {line}\n");
    }
    text + &format!("[exit {}]\n\n", run.code)
}

/// Replaces what changes with the clock or the version.
fn assert_recorded(name: &str, text: &str) {
    let filters = vec![
        (r"\d+ (minute|hour|day)s? ago", "[AGE] ago"),
        (
            concat!(r#""version": ""#, env!("CARGO_PKG_VERSION"), r#"""#),
            r#""version": "[VERSION]""#,
        ),
        (r"\$2[aby]\$\d\d\$[./A-Za-z0-9]{53}", "[HASH]"),
        (r"(?m)^(\s+htpasswd: )\S+$", "$1[HASHES]"),
    ];

    let mut settings = insta::Settings::clone_current();
    settings.set_filters(filters);
    settings.set_snapshot_path("recorded");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}

#[test]
fn check_as_text() {
    let commands = [
        "check testdata/proxy",
        "check testdata/gcp",
        "check testdata/azure",
        "check testdata/inventory",
        "check testdata/day1",
        "check testdata/working --release 4.19 --fail-on unchecked",
        "check testdata/terraform testdata/snapshots",
        "check testdata/certificates/ca.pem",
    ];
    assert_recorded("check-text", &transcript(&commands));
}

#[test]
fn check_in_the_other_formats() {
    let commands = [
        "check testdata/gcp/broken --format json",
        "check testdata/proxy/broken --format sarif",
        "check testdata/inventory/broken --format junit",
        "check testdata/proxy/broken --format github",
        "check testdata/azure --format markdown",
    ];
    assert_recorded("check-formats", &transcript(&commands));
}

#[test]
fn check_as_html() {
    let page = transcript(&["check testdata/gcp/broken --format html"]);
    // The page is one long line, which no diff could show.
    let page = page
        .replace("<tr>", "\n<tr>")
        .replace("<h", "\n<h")
        .replace("<p", "\n<p")
        .replace("<g", "\n<g");
    assert_recorded("check-html", &page);
}

#[test]
fn flows_in_every_format() {
    let commands = [
        "flows testdata/gcp/broken",
        "flows testdata/azure/broken --format markdown",
        "flows testdata/inventory/fixed",
        "flows testdata/inventory/fixed --format csv",
    ];
    // Every flow has the same fields, and the whole list has thousands of lines.
    let json = transcript(&["flows testdata/gcp/broken --format json"]);
    let first_flows: Vec<_> = json.lines().take(60).collect();
    assert_recorded("flows", &(transcript(&commands) + &first_flows.join("\n")));
}

#[test]
fn trace_with_and_without_a_cluster() {
    let commands = [
        "trace testdata/gcp/broken --from compute --to control-plane --protocol tcp --port 22623",
        "trace testdata/gcp/broken --from compute --to control-plane --protocol tcp --port 22623 --format json",
        "trace testdata/gcp/broken/firewall.json --from 10.0.0.5 --to 10.0.0.6 --to-tags web --protocol https",
        "trace testdata/azure/broken --from compute --to cdn01.quay.io --protocol https",
        "trace testdata/azure/egress-rules --from-labels pool=build --to deb.debian.org --protocol http",
        "trace testdata/proxy/fixed --from compute --to quay.io --protocol https",
    ];
    assert_recorded("trace", &transcript(&commands));
}

#[test]
fn no_proxy_for_both_generations_and_a_bare_list() {
    let commands = [
        "no-proxy testdata/proxy/fixed --url https://quay.io",
        "no-proxy testdata/inventory/broken",
        "no-proxy --value 10.0.0.0/8,*.corp.example --url https://10.1.2.3",
        "no-proxy --value .corp.example --url https://a.corp.example --format json",
    ];
    assert_recorded("no-proxy", &transcript(&commands));
}

#[test]
fn fix_in_every_form() {
    let commands = [
        "fix testdata/gcp/broken --as gcloud",
        "fix testdata/gcp/broken --as terraform",
        "fix testdata/gcp/broken --as json",
        "fix testdata/gcp/broken --as markdown",
        "fix testdata/gcp/broken --as az",
        "fix testdata/azure/broken --as az",
        "fix testdata/azure/broken --as terraform",
        "fix testdata/azure/broken --as json",
        "fix testdata/azure/broken --as markdown",
        "fix testdata/proxy/fixed --as squid",
    ];
    assert_recorded("fix", &transcript(&commands));
}

#[test]
#[cfg_attr(not(feature = "live"), ignore = "the help lists the live commands")]
fn compile_inventory_and_explain() {
    let commands = [
        "compile testdata/azure/egress-rules",
        "inventory testdata/working/hosts",
        "explain proxy-url",
        "explain proxy-urls",
        "--help",
    ];
    assert_recorded("other-commands", &transcript(&commands));
}

#[test]
fn manifests_and_htpasswd_with_the_files_that_they_write() {
    let rig = Rig::new().copy_testdata("day1", "day1");
    let commands = [
        "manifests day1/users.yaml --dir day1/install --admin admin --dry-run --format json",
        "manifests day1/users.yaml --dir day1/install --admin admin",
        "htpasswd generate day1/users.yaml --file htpasswd --cost 5",
        "htpasswd verify day1/users.yaml --file htpasswd",
    ];
    let mut text = String::new();
    for command in commands {
        text += &record(command, &rig.run(command));
    }
    let before = files_below(&repository("testdata/day1"));
    for (name, content) in files_below(&rig.path("day1")) {
        if before.get(&name) != Some(&content) {
            text += &format!("[file {name}]\n{content}\n");
        }
    }
    assert_recorded("manifests-htpasswd", &text);
}
