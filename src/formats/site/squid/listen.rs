//! `http_port` and `https_port`.

use super::lines::Word;
use super::reader::Reader;
use crate::net::Host;
use crate::source::Location;

#[derive(Debug, Clone)]
pub struct ListenPort {
    pub at: Location,
    /// `None` if Squid listens on all of its host's addresses.
    pub host: Option<Host>,
    pub number: u16,
    /// The client speaks TLS to the proxy itself.
    pub is_tls: bool,
    pub mode: PortMode,
    /// The `ssl_bump` lines apply here.
    pub may_bump: bool,
    pub has_certificate: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PortMode {
    /// For clients that know that they use a proxy.
    Forward,
    /// For connections that a router diverts to Squid.
    Intercept,
    /// For a reverse proxy in front of a web server.
    Accelerator,
}

impl Reader<'_, '_> {
    pub fn read_port(&mut self, directive: &Word, words: &[Word]) {
        self.has_port_line = true;
        let at = directive.location(&directive.text);
        let address = words.first().map_or("", |word| word.text.as_str());
        let (host, number) = address.rsplit_once(':').unwrap_or(("", address));
        let Some(number) = number.parse().ok().filter(|&number: &u16| number > 0) else {
            if number.contains("${") {
                return self.leave_undecided(&at, "this port depends on the process");
            }
            let help = "write a port such as `3128`, or an address and a port";
            return self.refuse(&at, "this line names no valid port", help);
        };

        let path = format!("{} {number}", directive.text);
        let mut port = ListenPort {
            at: directive.place.through(&words[0].place).location(&path),
            host: bound_host(host),
            number,
            is_tls: directive.text == "https_port",
            mode: PortMode::Forward,
            may_bump: false,
            has_certificate: false,
        };
        for option in &words[1..] {
            match option.text.split('=').next().unwrap_or_default() {
                "intercept" | "transparent" | "tproxy" => port.mode = PortMode::Intercept,
                "accel" | "vhost" => port.mode = PortMode::Accelerator,
                "ssl-bump" | "sslBump" => port.may_bump = true,
                "cert" | "tls-cert" => port.has_certificate = true,
                _ => {}
            }
        }
        if port.is_tls && !port.has_certificate {
            let cause = "this `https_port` has no certificate";
            let help = "add `tls-cert=FILE`, or remove the line: an `http_port` carries HTTPS too";
            self.refuse(&port.at, cause, help);
        }
        self.config.ports.push(port);
    }
}

fn bound_host(text: &str) -> Option<Host> {
    match Host::parse(text.trim_matches(['[', ']']))? {
        Host::Address(address) if address.is_unspecified() => None,
        host => Some(host),
    }
}
