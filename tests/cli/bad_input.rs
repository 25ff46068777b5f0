//! Broken files get a clear answer, and no output ever holds a secret.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::rig::{Rig, assert_has, testdata, user, working};

const SECRET: &str = "Zq9hunter2";

#[test]
fn a_file_that_cannot_be_read_is_a_finding_with_its_place() {
    for (bytes, place, cause) in [
        (&b""[..], "1:1", "empty"),
        (b"# only a comment\n", "1:1", "empty"),
        (b"\x7fELF\x02\x01\0", "1:1", "binary"),
        (b"- a\n", "1:1", "not a mapping"),
        (b"apiVersion: v1\n# Z\xfcrich\n", "2:4", "not UTF-8"),
        (b"proxy:\n  noProxy: *\n", "2:12", "quotes"),
        (b"proxy:\n\thttpProxy: a\n", "2:2", "tabs"),
    ] {
        let run = Rig::of(bytes).run("check");
        assert_eq!(run.code, 1);
        assert_has(
            &run.stdout,
            &[
                "malformed-file",
                &format!("install-config.yaml:{place}"),
                cause,
            ],
        );
        assert_eq!(Rig::of(bytes).run("flows").code, 2);
    }
}

#[test]
fn a_limit_is_a_refusal_that_names_it() {
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    let doubled = String::from_iter(
        (0..30).map(|level| format!("a{}: &a{0} [*a{level}, *a{level}]\n", level + 1)),
    );
    let rule = r#"{"name": "a", "network": "n", "direction": "INGRESS", "allowed": [{"IPProtocol": "all"}]}"#;
    for (name, text, limit) in [
        (
            "install-config.yaml",
            format!("a: {}", nested(100)),
            "64 levels",
        ),
        (
            "install-config.yaml",
            format!("a0: &a0 x\n{doubled}"),
            "1000000 values",
        ),
        ("install-config.yaml", "#".repeat(65 << 20), "64 MB"),
        (
            "hosts",
            format!("[OSEv3:children]\nnodes\n[nodes]\nn{}\n", "[a:z]".repeat(9)),
            "200000",
        ),
        (
            "hosts",
            format!(
                "[OSEv3:children]\nnodes\n[nodes]\nn[1:9999] a=[{}]\n",
                "1,".repeat(200)
            ),
            "1000000 values",
        ),
        ("firewall.json", nested(200), "128 levels"),
        (
            "firewall.json",
            format!("[{}]", vec![rule; 100_001].join(",")),
            "100000 rules",
        ),
        (
            "hosts",
            "[OSEv3:children]\nnodes\n[nodes]\nn[0:999]-[0:999]\n".to_owned(),
            "200000",
        ),
    ] {
        let run = Rig::new().file(name, text).run(&format!("check {name}"));
        assert_eq!(run.code, 2, "{limit}");
        assert_has(&run.stderr, &[name, &format!("limit of {limit}")]);
    }
}

#[track_caller]
fn assert_kept(config: &str, commands: &[&str]) {
    let rig = Rig::of(config);
    for command in commands {
        let run = rig.run(command);
        assert!(run.code <= 2, "{config}\n{}", run.stderr);
        assert!(
            !(run.stdout.clone() + &run.stderr)
                .to_lowercase()
                .contains("hunter"),
            "{config}\n{}{}",
            run.stdout,
            run.stderr
        );
    }
}

#[test]
fn a_broken_secret_is_not_shown() {
    let json = format!(r#"{{"auths":{{"quay.io":{{"auth":"{SECRET}"}}}}}}"#);
    let base = working("none").replace("pullSecret", "#");
    for line in [
        format!("pullSecret: {json}"),
        format!("pullSecret: '{json}"),
        format!("pullSecret: '{json}}}'"),
        format!("pullSecret: {SECRET}"),
        format!("pullSecret: '{json}'\npullSecret: '{json}'"),
        format!("pull_secret: '{json}'"),
        format!("pullSecret '{json}': x"),
        format!("pasword: {SECRET}"),
        format!("sshKey: '{json}'"),
        format!("publish: |\n  External\n  pullSecret: '{json}'"),
        format!("proxy: http://me:{SECRET}@p:1"),
        format!("proxy: {{http_proxy: 'http://me:{SECRET}@p', fips: 1}}"),
        format!("proxy:\n  httpProxy: http://me:{SECRET} #x@p:1"),
        format!("proxy:\n  httpProxy: me:{SECRET}"),
        format!("proxy:\n  httpsProxy: http://me:1/{SECRET}@p:1"),
        format!("proxy:\n  httpsProxy: http://p:1\n  noProxy: a,http://me:x,{SECRET}@p"),
        format!("proxy:\n  httpProxy: ['http://me:{SECRET}@p']"),
    ] {
        assert_kept(
            &format!("{base}{line}\n"),
            &[
                "check",
                "check --format json",
                "no-proxy",
                "flows",
                "fix --as squid",
            ],
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damage_neither_crashes_nor_leaks(edits in prop::collection::vec((any::<prop::sample::Index>(), 0..3usize, "[ \n:'\"#,{}\\[*&é-]?"), 1..4)) {
        let url = format!("http://me:{SECRET}@proxy.corp.example:3128");
        let config = working("vsphere").replace("password: example", &format!("password: {SECRET}")).replace("ZXhhbXBsZTpleGFtcGxl", SECRET);
        let mut chars: Vec<char> = format!("{config}proxy:\n  httpProxy: {url}\n  httpsProxy: {url}\n  noProxy: a,b\n").chars().collect();
        for (place, removed, inserted) in edits {
            let start = place.index(chars.len() - removed);
            chars.splice(start..start + removed, inserted.chars());
        }
        assert_kept(&String::from_iter(chars), &["check", "no-proxy"]);
    }
}

#[test]
fn an_inventorys_files_share_one_limit() {
    let doubled = String::from_iter(
        (0..17).map(|level| format!("a{}: &a{0} [*a{level}, *a{level}]\n", level + 1)),
    );
    let hosts = Rig::new().file("hosts", "[OSEv3:children]\nnodes\n[nodes]\nn[1:3]\n");
    let rig = (1..=3).fold(hosts, |rig, host| {
        rig.file(
            &format!("host_vars/n{host}"),
            format!("a0: &a0 x\n{doubled}"),
        )
    });
    assert_has(
        &rig.run("check").stderr,
        &["cannot read host_vars/n2", "the inventory holds more"],
    );
}

#[test]
fn slow_hashes_are_left_to_verify() {
    let hash = format!("admin:$2y$17${}\n", "e".repeat(53));
    let rig = Rig::new()
        .file("a.htpasswd", &hash)
        .file("b.htpasswd", &hash)
        .file("users.yaml", user("admin", "value: x"));
    assert_has(
        &rig.run("check").stdout,
        &["passwords: ", "htpasswd verify"],
    );
}

#[test]
fn broken_settings_are_one_error() {
    let rig = Rig::new()
        .folder(".", "gcp/fixed")
        .file("shiftcheck.yaml", "site: {addresses: 1}\n");
    let run = rig.run("check");
    assert_eq!(
        (run.code, run.stderr.matches("shiftcheck.yaml:").count()),
        (2, 1),
        "{}",
        run.stderr
    );
}

#[test]
fn a_template_is_shown_as_it_was_written() {
    let run =
        Rig::of(working("gcp").replace("metadata:\n  name: ", "metadata:\n  name: {{ env }}-"))
            .run("check");
    assert_has(&run.stdout, &["name: {{ env }}-", "cluster `{{ env }}-"]);
}

#[test]
#[ignore = "needs root, to run as a user whose processes can be limited; run ci/e2e"]
fn no_command_panics_where_no_thread_can_be_started() {
    let rig = Rig::new()
        .folder("gcp", "gcp")
        .folder("azure", "azure")
        .file("users.yaml", testdata("day1/users.yaml"));
    // The limit does not bind root, and the other user may not be able to reach the build folder.
    std::fs::copy(crate::rig::BINARY, rig.path(".binary")).unwrap();
    rig.tool("chmod -R a+rwX .");
    let limited = |arguments: &str| {
        let line = format!(
            "setpriv --reuid=65534 --regid=65534 --clear-groups prlimit --nproc=1 ./.binary {arguments}"
        );
        let output = rig.command(&line).output().unwrap();
        (
            output.status.code(),
            String::from_utf8(output.stdout).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        )
    };
    for command in [
        "check gcp azure",
        "check azure/broken",
        "htpasswd generate users.yaml --cost 4",
        "htpasswd verify",
    ] {
        let (code, stdout, stderr) = limited(command);
        let unlimited = rig.run(command);
        assert_eq!(
            (code, stdout),
            (Some(unlimited.code), unlimited.stdout),
            "{command}: {stderr}"
        );
    }
    if cfg!(feature = "live") {
        let (code, _, stderr) = limited("htpasswd watch --kubeconfig absent");
        assert_eq!(code, Some(2));
        assert_has(&stderr, &["cannot start a thread"]);
    }
}
