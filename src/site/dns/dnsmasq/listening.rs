//! Whether a client gets an answer at all.

use super::Dnsmasq;
use crate::formats::site::UndecidedLine;
use crate::formats::site::dnsmasq::{Listener, OptionLine, Written};
use crate::net::{Addresses, DNS_PORT};
use crate::site::dns::{Answer, Lookup};

/// These programs run a dnsmasq of their own, for their host alone.
const DESKTOP_PROGRAMS: [&str; 2] = ["NetworkManager", "libvirt"];

impl Dnsmasq {
    /// What `client` receives in place of `lookup`, which is what the files say.
    pub(super) fn as_received<T>(&self, lookup: Lookup<T>, client: &Addresses) -> Lookup<T> {
        let port = self.port_for(&lookup);
        let is_found = matches!(lookup.answer, Answer::Found(_));
        // A server that does not answer is usually there for DHCP or for its own host. So it is
        // taken for the nodes' name server only where it has a record.
        let not_covered = Lookup::without_line(Answer::NotCovered);
        if let Some(port) = port.filter(|port| port.value == 0) {
            if !is_found {
                return not_covered;
            }
            return broken("`port=0` turns dnsmasq's DNS off", &port.place);
        }
        if let Some(refusal) = self.remarks.certain_refusal() {
            let why = format!("{}, so dnsmasq does not start", refusal.cause);
            return Lookup::new(Answer::Broken(why), &refusal.at);
        }

        if let Some(port) = port.filter(|port| port.value != DNS_PORT) {
            if !is_found {
                return not_covered;
            }
            let why = format!(
                "dnsmasq listens on port {}, and the nodes ask port {DNS_PORT}; supply the files of \
                 the server that forwards to it",
                port.value
            );
            return Lookup::undecided(&UndecidedLine::new(&port.place.location(""), why));
        }
        let Some(place) = self.loopback_only_line() else {
            return lookup;
        };
        if Addresses::loopback().covers(client) {
            return lookup;
        }
        let mut programs = DESKTOP_PROGRAMS.iter();
        if !is_found || programs.any(|program| place.file.name.contains(program)) {
            return not_covered;
        }
        if let Some(missing) = self.config.missing_options.first() {
            let why = format!(
                "dnsmasq listens on loopback only, unless the options that {} names say otherwise; \
                 supply them",
                missing.at.file_and_line()
            );
            return Lookup::undecided(&UndecidedLine::new(&place.location(""), why));
        }
        broken("dnsmasq listens on loopback only", place)
    }

    /// The `port` line of the server that gives `lookup`.
    fn port_for<T>(&self, lookup: &Lookup<T>) -> Option<&Written<u16>> {
        let mut ports = self.config.ports.iter();
        match &lookup.at {
            Some(at) => {
                ports.find(|port| self.config.are_read_together(&port.place.file, &at.file))
            }
            None => ports.next(),
        }
    }

    /// The line that keeps dnsmasq to its own host, if no other opens it to the network.
    pub fn loopback_only_line(&self) -> Option<&OptionLine> {
        let config = &self.config;
        let mut listeners = config.listeners.iter();
        if listeners.any(|listener| listener.value == Listener::Network) {
            return None;
        }
        match config.listeners.first() {
            Some(listener) => Some(&listener.place),
            None if config.overrides_local_service => None,
            None => config.host_only_service.as_ref(),
        }
    }
}

fn broken<T>(why: &str, place: &OptionLine) -> Lookup<T> {
    Lookup::new(Answer::Broken(why.to_owned()), &place.location(""))
}
