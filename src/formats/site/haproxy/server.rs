//! Reads `server` and `default-server` lines.

use super::address::{self, parse_port};
use super::context::Context;
use super::keywords;
use super::line::Line;
use super::section::{invalid_name, is_valid_name};
use crate::formats::site::Refusal;
use crate::net::Host;
use crate::source::{Field, Location};

#[derive(Debug, Clone)]
pub struct Server {
    /// It is only a label.
    pub name: String,
    /// `None` for a socket that is not TCP.
    pub host: Option<Host>,
    port: ServerPort,
    /// The address.
    pub at: Location,
    pub options: ServerOptions,
}

#[derive(Debug, Clone, Copy)]
enum ServerPort {
    Fixed(u16),
    /// The port to which the client connected, plus this much.
    Offset(i16),
}

#[derive(Debug, Clone, Default)]
pub struct ServerOptions {
    pub has_check: bool,
    /// `track` gives it the state of another server.
    pub is_tracking: bool,
    pub check_port: Option<Field<u16>>,
    /// `addr` sends the check to another host.
    pub has_check_address: bool,
    /// `check-ssl` or `no-check-ssl`.
    pub check_ssl: Option<bool>,
    pub check_send_proxy: Option<Location>,
    pub ssl: Option<Location>,
    /// `verify required` or `verify none`.
    pub verifies: Option<bool>,
    pub has_ca_file: bool,
    pub send_proxy: Option<Location>,
    pub is_backup: bool,
    pub is_disabled: bool,
    pub has_no_weight: bool,
    pub(super) resolvers: Option<Field<String>>,
    /// Whether `init-addr` has a way out for a name that does not resolve.
    has_fallback_address: Option<bool>,
}

impl Server {
    /// The port to which a connection goes that came in on `client_port`.
    pub fn port(&self, client_port: u16) -> u16 {
        match self.port {
            ServerPort::Fixed(port) => port,
            ServerPort::Offset(offset) => client_port.wrapping_add_signed(offset),
        }
    }

    pub(super) fn has_own_port(&self) -> bool {
        matches!(self.port, ServerPort::Fixed(_))
    }

    /// Whether HAProxy stops at its start if the name does not resolve.
    pub fn must_resolve(&self) -> bool {
        match self.options.has_fallback_address {
            Some(has_fallback) => !has_fallback,
            None => self.options.resolvers.is_none(),
        }
    }

    /// Whether HAProxy notices that it is down.
    pub fn is_watched(&self) -> bool {
        self.options.has_check || self.options.is_tracking
    }
}

pub fn read(defaults: &ServerOptions, line: &Line, context: &mut Context) -> Option<Server> {
    if line.len() < 3 || (line.word(1).contains(':') && keywords::SERVER.has(line.word(2))) {
        let cause = "`server` needs a name and then an address";
        let help = "write both, as in `server master-0 192.168.10.21:6443`";
        context.refuse_word(line, 0, cause, help);
        return None;
    }
    if !is_valid_name(line.word(1)) {
        context.refuse(line, invalid_name(line, "server"));
        return None;
    }
    let mut server = Server {
        name: line.word(1).to_owned(),
        host: None,
        port: ServerPort::Fixed(0),
        at: line.at(2),
        options: defaults.clone(),
    };
    server.options.read(line, 3, context);
    let Some(address) = address::split(line.word(2)) else {
        return Some(server);
    };
    let (Some(host), Some(port)) = (address.host, parse_server_port(address.port)) else {
        let invalid = Refusal::new(
            &line.at(1),
            "the server's address or port is not valid",
            "write a name or an address with a port, as in `192.168.10.21:6443`",
        );
        context.refuse(line, keywords::stray_text(line, 2).unwrap_or(invalid));
        return None;
    };
    server.host = Some(host);
    server.port = port;
    Some(server)
}

fn parse_server_port(text: &str) -> Option<ServerPort> {
    if text.is_empty() || text == "0" {
        Some(ServerPort::Offset(0))
    } else if text.starts_with(['+', '-']) {
        text.parse().ok().map(ServerPort::Offset)
    } else {
        parse_port(text).map(ServerPort::Fixed)
    }
}

impl ServerOptions {
    /// Reads the words of `line` from `start` on.
    pub(super) fn read(&mut self, line: &Line, start: usize, context: &mut Context) {
        let mut index = start;
        while index < line.len() {
            let word = line.word(index);
            if !keywords::SERVER.has(word) {
                return context.refuse(line, keywords::SERVER.refusal(line, index));
            }
            let takes_value = keywords::SERVER.takes_value(word);
            if takes_value && index + 1 == line.len() {
                let cause = "the last option of the line lacks its value";
                return context.refuse_word(line, index, cause, "add it, or remove the option");
            }
            self.set(line, index);
            index += 1 + usize::from(takes_value);
        }
    }

    fn set(&mut self, line: &Line, index: usize) {
        let value = line.word(index + 1);
        match line.word(index) {
            "addr" => self.has_check_address = true,
            "backup" => self.is_backup = true,
            "no-backup" => self.is_backup = false,
            "ca-file" => self.has_ca_file = true,
            "check" => self.has_check = true,
            "no-check" => self.has_check = false,
            "check-send-proxy" => self.check_send_proxy = Some(line.at(index)),
            "no-check-send-proxy" => self.check_send_proxy = None,
            "check-ssl" => self.check_ssl = Some(true),
            "no-check-ssl" => self.check_ssl = Some(false),
            "disabled" => self.is_disabled = true,
            "enabled" => self.is_disabled = false,
            "init-addr" => {
                let mut methods = value.split(',');
                let has_fallback = methods.any(|method| !["last", "libc"].contains(&method));
                self.has_fallback_address = Some(has_fallback);
            }
            "port" => {
                let at = line.at(index + 1);
                self.check_port = parse_port(value).map(|port| Field::new(port, at));
            }
            "resolvers" => self.resolvers = Some(line.field(index + 1)),
            "ssl" => self.ssl = Some(line.at(index)),
            "no-ssl" => self.ssl = None,
            "track" => self.is_tracking = true,
            "verify" => self.verifies = Some(value != "none"),
            "weight" => self.has_no_weight = value.parse() == Ok(0_u16),
            word if word.starts_with("send-proxy") => self.send_proxy = Some(line.at(index)),
            word if word.starts_with("no-send-proxy") => self.send_proxy = None,
            _ => {}
        }
    }
}
