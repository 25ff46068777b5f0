//! A secret is planted in each kind of input that can hold one, and no damage brings it into a report.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use proptest::{collection::vec, sample::select};

use crate::rig::{Rig, testdata, user, working};

const SECRET: &str = "Zq7Zq7Zq7Zq7";
const URL: &str = "http://me:Zq7Zq7Zq7Zq7@proxy.corp.example:3128";
const REPORTS: &str = "check --report json=.1 --report sarif=.2 --report junit=.3 --report github=.4 --report markdown=.5 --report html=.6";

/// Each file's name, the part that stays whole, the part that is damaged, and what else reads it.
fn inputs() -> Vec<(&'static str, String, String, &'static [&'static str])> {
    let config =
        format!("proxy:\n  httpProxy: {URL}\npullSecret: '{{\"auths\":{{\"quay.io\":{{\"auth\":\"{SECRET}\"}}}}}}'\n");
    let plain = String::from_iter(
        working("gcp").lines().filter(|line| !line.starts_with("pullSecret")).map(|line| format!("{line}\n")),
    );
    let secret = format!(
        "apiVersion: v1\nkind: Secret\nmetadata: {{name: s, namespace: openshift-config}}\nstringData:\n  htpasswd: admin:{SECRET}\n"
    );
    let terraform = format!(
        r#"{{"format_version": "1.0", "values": {{"root_module": {{"resources": [{{"mode": "managed", "type": "google_sql_user", "values": {{"password": "{SECRET}"}}}}]}}}}}}"#
    );
    vec![
        ("install-config.yaml", plain, config, &["flows", "no-proxy", "manifests --dir out --dry-run"]),
        (
            "hosts",
            testdata("working/hosts"),
            format!("openshift_http_proxy={URL}\noreg_auth_password={SECRET}\n"),
            &["inventory hosts", "no-proxy"],
        ),
        (
            "users.yaml",
            String::new(),
            user("admin", &format!("value: {SECRET}")),
            &["htpasswd generate --cost 4 --file .out"],
        ),
        (
            "users.htpasswd",
            String::new(),
            format!("admin:{SECRET}\nother:$2b$04${SECRET}\n"),
            &["htpasswd verify users.htpasswd"],
        ),
        ("install/openshift/secret.yaml", String::new(), secret, &[]),
        (
            "asb.yaml",
            String::new(),
            testdata("inventory/broken/asb.yaml").replace("http://proxy.corp.example:3128", URL),
            &[],
        ),
        ("firewall.json", String::new(), terraform, &[]),
    ]
}

#[test]
fn no_damage_brings_a_secret_out() {
    let edits = vec(
        (any::<prop::sample::Index>(), select(vec!["", "\n", "\t", " ", "'", "\"", "[", "{", "#", ": ", "é", "\0"])),
        1..3,
    );
    for (name, whole, part, commands) in inputs() {
        let config = Config { cases: 25, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
        let result = TestRunner::new(config).run(&edits, |edits| {
            // What says that a value is a secret must survive, or no reader could know. So only punctuation is hit.
            let mut text = part.replace(URL, "\u{1}");
            for (index, piece) in edits {
                let places =
                    Vec::from_iter(text.match_indices(['\n', ' ', '"', '\'', '{', '}', ',']).map(|(at, _)| at));
                let Some(&at) = places.get(index.index(places.len().max(1))) else { break };
                text.replace_range(at..=at, piece);
            }
            let rig = Rig::new().file(name, format!("{whole}{}", text.replace('\u{1}', URL)));
            let rig = if name.starts_with("install/") { rig.folder("install", "day1/install") } else { rig };
            for command in commands.iter().chain([&REPORTS]) {
                let run = rig.run(command);
                let files = String::from_iter(
                    (1..=6).filter_map(|number| std::fs::read_to_string(rig.path(&format!(".{number}"))).ok()),
                );
                prop_assert!(run.code <= 2, "{command}: {}", run.stderr);
                prop_assert!(!(run.stdout + &run.stderr + &files).contains("Zq7"), "`{command}` shows it, in {text:?}");
            }
            Ok(())
        });
        result.unwrap_or_else(|failure| panic!("{name}: {failure}"));
    }
}
