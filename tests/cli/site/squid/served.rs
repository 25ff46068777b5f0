//! The real Squid, on the faulty configurations and on those that `fix` has cured.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

use super::{MIRROR, SQUID_CONF, cluster_with, curable_squid_confs, paste_fix};
use crate::rig::{Rig, SETTINGS, items, require_loopback_only, text};
use crate::support::process::{Background, wait_until};

/// The host, the port and the verdict of Squid's rules for each proxied flow.
fn predictions(rig: &Rig) -> BTreeSet<(String, u16, String)> {
    let report = rig.json("flows .");
    let mut predictions = BTreeSet::new();
    for flow in items(&report["flows"]) {
        if flow["route"] == "proxy" {
            let host = text(&flow["to"]).to_owned();
            let port = text(&flow["ports"]).parse().unwrap();
            predictions.insert((host, port, text(&flow["verdict"]).to_owned()));
        }
    }
    predictions
}

/// The status with which the real Squid answers a CONNECT from a node's address.
fn status_of_connect(host: &str, port: u16) -> String {
    let mut stream = TcpStream::connect("192.168.10.21:3128").unwrap();
    write!(stream, "CONNECT {host}:{port} HTTP/1.1\r\n\r\n").unwrap();
    let mut status_line = String::new();
    BufReader::new(stream).read_line(&mut status_line).unwrap();
    status_line.split(' ').nth(1).unwrap().to_owned()
}

/// Starts the real Squid on the rig's squid.conf, and returns how many flows it denies.
fn compare_with_real_squid(rig: &Rig) -> usize {
    let predictions = predictions(rig);
    let hosts = predictions
        .iter()
        .map(|(host, ..)| format!("127.0.0.2 {host}\n"));
    let server = Rig::new()
        .file("hosts", String::from_iter(hosts))
        .file("cache.log", "");
    let folder = server.path("").display().to_string();
    let surroundings = format!(
        "hosts_file {folder}hosts\ndns_nameservers 127.0.0.1\npinger_enable off\n\
         netdb_filename none\npid_filename none\naccess_log none\ncache_log {folder}cache.log\n"
    );
    let server = server.file(SQUID_CONF, rig.read(SQUID_CONF) + &surroundings);
    // Squid starts as root, and then runs as the user `proxy`.
    server.run_program("chown -R proxy .");
    let _squid = Background::start(&server, &format!("squid -N -n site -f {folder}squid.conf"));
    wait_until("Squid listens", || {
        server.read("cache.log").contains("Accepting HTTP")
    });

    // Squid says 200 once it has a connection, which the kernel accepts for these.
    let _origins = [443, 5000].map(|port| TcpListener::bind(("127.0.0.2", port)).unwrap());
    let mut denied = 0;
    for (host, port, verdict) in predictions {
        let expected = if verdict == "allow" { "200" } else { "403" };
        assert_eq!(status_of_connect(&host, port), expected, "{host}:{port}");
        denied += usize::from(verdict == "deny");
    }
    denied
}

#[test]
#[ignore = "needs squid, and a network with only loopback; ci/e2e runs it"]
fn the_real_squid_denies_what_is_predicted_and_takes_the_printed_lines() {
    require_loopback_only();
    // A connection to a local address also comes from that address.
    Rig::new().run_program("ip address replace 192.168.10.21/32 dev lo");

    for squid_conf in curable_squid_confs() {
        let broken = cluster_with(&squid_conf).file(SETTINGS, MIRROR);
        assert_ne!(compare_with_real_squid(&broken), 0);
        assert_eq!(compare_with_real_squid(&paste_fix(broken)), 0);
    }
}
