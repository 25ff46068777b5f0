//! `probe`, through a real Squid. The names are real, so each test first makes sure that there is no network.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, LazyLock};

use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use tokio_rustls::rustls::{ServerConfig, ServerConnection, StreamOwned, crypto::aws_lc_rs};

use crate::rig::{PROXY, Rig, assert_has, column, require_loopback_only, text, working};
use crate::server::{Running, eventually, spawn};

const LOGIN: &str = "alice:p%40ss@127.0.0.1";
const ALLOW_ALL: &str = "http_access allow all";

/// Certificates for every name that a cluster needs, and one server on port 443 for all of them.
static ORIGIN: LazyLock<(Rig, Vec<String>)> = LazyLock::new(|| {
    require_loopback_only();
    let flows = Rig::of(working("none") + PROXY).json("flows");
    let proxied = flows["flows"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|flow| flow["route"] == "proxy");
    let hosts = Vec::from_iter(BTreeSet::from_iter(
        proxied.map(|flow| text(&flow["to"]).to_owned()),
    ));

    let (rig, request) = (
        Rig::new(),
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2",
    );
    let names = String::from_iter(hosts.iter().map(|host| format!("DNS:{host},")));
    rig.tool(&format!(
        "{request} -subj /CN=Origin-CA -keyout ca.key -out ca.crt"
    ));
    rig.tool(&format!(
        "{request} -subj /CN=Intercepting-CA -keyout bump.key -out bump.crt"
    ));
    rig.tool(&format!("{request} -subj /CN=origin -CA ca.crt -CAkey ca.key -keyout origin.key -out origin.crt -addext basicConstraints=CA:FALSE -addext subjectAltName={names}IP:127.0.0.1"));
    let (chain, key) = (
        CertificateDer::from_pem_file(rig.path("origin.crt")).unwrap(),
        PrivateKeyDer::from_pem_file(rig.path("origin.key")).unwrap(),
    );
    let builder = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap();
    let (config, listener) = (
        Arc::new(
            builder
                .with_no_client_auth()
                .with_single_cert(vec![chain], key)
                .unwrap(),
        ),
        TcpListener::bind("127.0.0.1:443").unwrap(),
    );
    std::thread::spawn(move || {
        for (stream, status) in listener
            .incoming()
            .zip([200, 401, 403, 404].into_iter().cycle())
        {
            let mut stream = BufReader::new(StreamOwned::new(
                ServerConnection::new(Arc::clone(&config)).unwrap(),
                stream.unwrap(),
            ));
            std::thread::spawn(move || {
                (&mut stream)
                    .lines()
                    .map_while(Result::ok)
                    .find(String::is_empty);
                _ = write!(
                    stream.get_mut(),
                    "HTTP/1.1 {status} Own\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
                );
            });
        }
    });
    (rig, hosts)
});

/// Port 3128 is plain, 3129 intercepts, and 3130 speaks TLS. Nothing listens where `down` resolves, and `unmapped` does not.
fn squid(access: &str, down: &str, unmapped: &str) -> (Running, Rig) {
    let (origin, hosts) = &*ORIGIN;
    let mapped = hosts
        .iter()
        .filter(|host| *host != unmapped)
        .map(|host| format!("127.0.0.{} {host}\n", 1 + u8::from(host == down)));
    let files = ["ca.crt", "bump.crt", "bump.key", "origin.crt", "origin.key"];
    let rig = files
        .into_iter()
        .fold(Rig::new(), |rig, name| rig.file(name, origin.read(name)))
        .file("hosts", String::from_iter(mapped));
    let folder = rig.path("").display().to_string();
    let settings = format!(
        "http_port 127.0.0.1:3128
http_port 127.0.0.1:3129 ssl-bump tls-cert={folder}bump.crt tls-key={folder}bump.key generate-host-certificates=on
https_port 127.0.0.1:3130 tls-cert={folder}origin.crt tls-key={folder}origin.key
sslcrtd_program /usr/lib/squid/security_file_certgen
tls_outgoing_options cafile={folder}ca.crt
acl step1 at_step SslBump1\nssl_bump peek step1
visible_hostname localhost\nhosts_file {folder}hosts\ndns_nameservers 127.0.0.1\ndns_timeout 1 second\ndns_retransmit_interval 1 second
pinger_enable off\ncache deny all\nnetdb_filename none\npid_filename none\ncache_log {folder}cache.log\naccess_log stdio:{folder}access.log
auth_param basic program /usr/lib/squid/basic_ncsa_auth {folder}users
acl known proxy_auth REQUIRED\nhttp_access deny !known\n{access}\nssl_bump bump all\nhttp_access deny all\n"
    );
    let rig = rig.file("squid.conf", settings).file("cache.log", "");
    rig.tool("htpasswd -cbB users alice p@ss");
    rig.tool("chown -R proxy .");
    let running = spawn(&rig, &format!("squid -N -n test -f {folder}squid.conf"));
    eventually("Squid listens", || {
        rig.read("cache.log").contains("Accepting HTTPS")
    });
    (running, rig)
}

fn cluster(proxy: &str, trusted: &[&str]) -> Rig {
    let bundle =
        String::from_iter(trusted.iter().map(|name| ORIGIN.0.read(name))).replace('\n', "\n  ");
    let config = format!(
        "{}proxy: {{httpProxy: '{proxy}', httpsProxy: '{proxy}'}}\nadditionalTrustBundle: |\n  {bundle}\n",
        working("none")
    );
    Rig::of(config)
        .variable("HTTPS_PROXY", "http://127.0.0.1:1")
        .variable("NO_PROXY", "*")
}

/// Each endpoint that was not reached, with its outcome.
fn failures(rig: &Rig, arguments: &str) -> Vec<String> {
    let report = rig.json(&format!("probe {arguments}"));
    let all = column(&report["flows"], "to")
        .into_iter()
        .zip(column(&report["flows"], "outcome"));
    Vec::from_iter(BTreeSet::from_iter(
        all.filter(|(_, outcome)| *outcome != "reachable")
            .map(|(to, outcome)| format!("{to} {outcome}")),
    ))
}

#[test]
#[ignore = "needs Squid, in a network namespace; run ci/e2e"]
fn a_squid_with_our_allow_list_passes_every_probe() {
    let _squid = squid(
        &Rig::of(working("none") + PROXY)
            .run("fix --as squid")
            .stdout,
        "",
        "",
    );
    for (proxy, ca) in [
        (format!("http://{LOGIN}:3128"), "ca.crt"),
        (format!("http://{LOGIN}:3129"), "bump.crt"),
        (format!("https://{LOGIN}:3130"), "ca.crt"),
    ] {
        let run = cluster(&proxy, &[ca]).run("probe");
        assert_eq!(run.code, 0, "{}", run.stdout);
        assert_has(
            &run.stdout,
            &["quay.io:443", " 0 failed", "not from a node"],
        );
    }
}

#[test]
#[ignore = "needs Squid, in a network namespace; run ci/e2e"]
fn a_denial_is_told_from_a_host_that_is_down() {
    let access =
        format!("acl banned dstdomain -n cdn01.quay.io\nhttp_access deny banned\n{ALLOW_ALL}");
    let _squid = squid(&access, "cdn02.quay.io", "cdn03.quay.io");
    for (port, ca, denied) in [
        (3128, "ca.crt", "denied"),
        (3129, "bump.crt", "denied-in-tunnel"),
    ] {
        let rig = cluster(&format!("http://{LOGIN}:{port}"), &[ca]);
        assert_eq!(
            failures(&rig, ""),
            [
                &format!("cdn01.quay.io {denied}"),
                "cdn02.quay.io upstream-down",
                "cdn03.quay.io upstream-down"
            ]
        );
        assert_eq!(rig.run("probe").code, 1);
    }
}

#[test]
#[ignore = "needs Squid, in a network namespace; run ci/e2e"]
fn each_fault_of_the_proxy_is_named() {
    let (_squid, files) = squid(ALLOW_ALL, "", "");
    let wrong = cluster("http://alice:mistaken@127.0.0.1:3128", &[])
        .run("probe")
        .stdout;
    assert!(
        wrong.contains("407") && !wrong.contains("mistaken"),
        "{wrong}"
    );
    eventually("Squid has logged it", || {
        files.read("access.log").contains("/407")
    });
    assert_eq!(
        files.read("access.log").lines().count(),
        1,
        "a wrong password is sent once"
    );

    let cases = [
        (
            "http://127.0.0.1:3129".to_owned(),
            "bump.crt",
            "authentication-required",
            "407",
        ),
        (
            format!("http://{LOGIN}:3131"),
            "ca.crt",
            "proxy-unreachable",
            "refused",
        ),
        (
            format!("https://{LOGIN}:3128"),
            "ca.crt",
            "wrong-proxy-scheme",
            "`http://`",
        ),
        (
            format!("http://{LOGIN}:3130"),
            "ca.crt",
            "wrong-proxy-scheme",
            "`https://`",
        ),
        (
            format!("https://{LOGIN}:3130"),
            "bump.crt",
            "proxy-untrusted",
            "CN=Origin-CA",
        ),
        (
            format!("http://{LOGIN}:3129"),
            "ca.crt",
            "intercepted",
            "CN=Intercepting-CA",
        ),
    ];
    for (proxy, ca, outcome, gist) in cases {
        let report = cluster(&proxy, &[ca]).json("probe");
        assert_eq!(
            BTreeSet::from_iter(column(&report["flows"], "outcome")),
            [outcome].into(),
            "{proxy}"
        );
        assert_has(text(&report["flows"][0]["why"]), &[gist]);
    }
}

#[test]
#[ignore = "needs Squid, in a network namespace; run ci/e2e"]
fn a_direct_endpoint_is_tried_only_when_asked() {
    let _squid = squid(ALLOW_ALL, "", "");
    let rig = cluster(&format!("http://{LOGIN}:3128"), &["ca.crt"]);
    let rig = rig.file(
        "shiftcheck.yaml",
        "site: {endpoints: ['https://127.0.0.1', 'https://127.0.0.1:444']}\n",
    );
    assert_eq!(failures(&rig, ""), [""; 0]);
    assert_eq!(failures(&rig, "--direct"), ["127.0.0.1 upstream-down"]);
}

#[test]
#[ignore = "needs Squid, in a network namespace; run ci/e2e"]
fn a_dropped_handshake_and_a_silent_proxy_are_not_blamed_on_the_origin() {
    let access = format!("acl own ssl::server_name quay.io\nssl_bump terminate own\n{ALLOW_ALL}");
    let _squid = squid(&access, "", "");
    let rig = cluster(&format!("http://{LOGIN}:3129"), &["bump.crt"]);
    assert!(failures(&rig, "").contains(&"quay.io denied".to_owned()));

    let _silent = TcpListener::bind("127.0.0.1:3132").unwrap();
    assert!(
        failures(&cluster("http://127.0.0.1:3132", &[]), "--timeout 0.2")
            .iter()
            .all(|line| line.ends_with("no-answer"))
    );
}
