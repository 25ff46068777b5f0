//! The configuration of a site's own load balancer, proxy and DNS servers.

use super::Unusable;
use crate::source::File;

const TRY_THE_PROXY: &str =
    "compare it with what `shiftcheck fix --as squid` prints, or run `shiftcheck probe`";
const COMPARE_PORTS: &str = "make sure that it forwards ports 6443, 22623, 443 and 80";
const COMPARE_RECORDS: &str = "make sure that `api`, `api-int` and `*.apps` resolve";

const DNSMASQ_OPTIONS: [&str; 4] = ["address=/", "host-record=", "dhcp-host=", "ptr-record="];

struct Server {
    description: &'static str,
    /// A file whose name starts with this counts even if it is broken.
    usual_name: Option<&'static str>,
    /// A file without any of these is not looked at line by line.
    keywords: &'static [&'static str],
    /// Whether a line, without its indentation, is one that only this kind of file has.
    is_typical_line: fn(&str) -> bool,
    next_step: &'static str,
}

const SERVERS: [Server; 5] = [
    Server {
        description: "HAProxy's configuration",
        usual_name: Some("haproxy.cfg"),
        keywords: &["bind", "default_backend"],
        is_typical_line: is_haproxy_line,
        next_step: COMPARE_PORTS,
    },
    Server {
        description: "Squid's configuration",
        usual_name: Some("squid.conf"),
        keywords: &["http_access"],
        is_typical_line: is_squid_line,
        next_step: TRY_THE_PROXY,
    },
    Server {
        description: "dnsmasq's configuration",
        usual_name: Some("dnsmasq.conf"),
        keywords: &DNSMASQ_OPTIONS,
        is_typical_line: is_dnsmasq_line,
        next_step: COMPARE_RECORDS,
    },
    Server {
        description: "BIND's configuration",
        usual_name: Some("named.conf"),
        keywords: &["zone \""],
        is_typical_line: is_bind_line,
        next_step: COMPARE_RECORDS,
    },
    Server {
        description: "a DNS zone",
        usual_name: None,
        keywords: &["SOA"],
        is_typical_line: is_start_of_authority,
        next_step: COMPARE_RECORDS,
    },
];

pub fn recognise(file: &File) -> Option<Unusable> {
    let server = SERVERS
        .iter()
        .find(|server| server.is_configured_by(file))?;
    let reason = format!("is {}, which shiftcheck does not read", server.description);
    Some(Unusable::new(reason, server.next_step))
}

impl Server {
    fn is_configured_by(&self, file: &File) -> bool {
        let name = file.base_name();
        if self.usual_name.is_some_and(|usual| name.starts_with(usual)) {
            return true;
        }
        let mut lines = file.text.lines().map(str::trim_start);
        file.contains_any(self.keywords) && lines.any(self.is_typical_line)
    }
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
    DNSMASQ_OPTIONS
        .iter()
        .any(|option| line.starts_with(option))
}

fn is_bind_line(line: &str) -> bool {
    line.starts_with("zone \"")
}

fn is_start_of_authority(line: &str) -> bool {
    let words: Vec<_> = line.split_whitespace().collect();
    words
        .windows(2)
        .any(|pair| matches!(pair, ["IN" | "@", "SOA"]))
}
