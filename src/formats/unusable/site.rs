//! The configuration of a site's own load balancer, proxy and DNS servers.

use super::Unusable;
use crate::source::File;

const TRY_THE_PROXY: &str =
    "compare it with what `shiftcheck fix --as squid` prints, or run `shiftcheck probe`";
const COMPARE_PORTS: &str = "make sure that it forwards ports 6443, 22623, 443 and 80";
const COMPARE_RECORDS: &str = "make sure that `api`, `api-int` and `*.apps` resolve";

struct Server {
    description: &'static str,
    /// A file whose name starts with this counts even if it is broken.
    usual_name: Option<&'static str>,
    /// Whether a line, without its indentation, is one that only this kind of file has.
    is_typical_line: fn(&str) -> bool,
    next_step: &'static str,
}

const SERVERS: [Server; 5] = [
    Server {
        description: "HAProxy's configuration",
        usual_name: Some("haproxy.cfg"),
        is_typical_line: is_haproxy_line,
        next_step: COMPARE_PORTS,
    },
    Server {
        description: "Squid's configuration",
        usual_name: Some("squid.conf"),
        is_typical_line: is_squid_line,
        next_step: TRY_THE_PROXY,
    },
    Server {
        description: "dnsmasq's configuration",
        usual_name: Some("dnsmasq.conf"),
        is_typical_line: is_dnsmasq_line,
        next_step: COMPARE_RECORDS,
    },
    Server {
        description: "BIND's configuration",
        usual_name: Some("named.conf"),
        is_typical_line: is_bind_line,
        next_step: COMPARE_RECORDS,
    },
    Server {
        description: "a DNS zone",
        usual_name: None,
        is_typical_line: is_start_of_authority,
        next_step: COMPARE_RECORDS,
    },
];

pub fn recognise(file: &File) -> Option<Unusable> {
    let name = file.base_name();
    let server = SERVERS.iter().find(|server| {
        let mut lines = file.text.lines().map(str::trim_start);
        server
            .usual_name
            .is_some_and(|usual| name.starts_with(usual))
            || lines.any(server.is_typical_line)
    })?;
    let reason = format!("is {}, which shiftcheck does not read", server.description);
    Some(Unusable::new(reason, server.next_step))
}

fn is_haproxy_line(line: &str) -> bool {
    let mut words = line.split_whitespace();
    match words.next() {
        Some("default_backend") => true,
        Some("bind") => words.next().is_some_and(|address| address.contains(':')),
        _ => false,
    }
}

fn is_squid_line(line: &str) -> bool {
    line.split_whitespace().next() == Some("http_access")
}

fn is_dnsmasq_line(line: &str) -> bool {
    let options = ["address=/", "host-record=", "dhcp-host=", "ptr-record="];
    options.iter().any(|option| line.starts_with(option))
}

fn is_bind_line(line: &str) -> bool {
    line.starts_with("zone \"")
}

fn is_start_of_authority(line: &str) -> bool {
    if !line.contains("SOA") {
        return false;
    }
    let words: Vec<_> = line.split_whitespace().collect();
    words
        .windows(2)
        .any(|pair| matches!(pair, ["IN" | "@", "SOA"]))
}
