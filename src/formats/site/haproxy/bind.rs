//! Reads a `bind` line.

use std::ops::RangeInclusive;

use super::address::{self, parse_port};
use super::context::Context;
use super::keywords;
use super::line::Line;
use crate::formats::site::Refusal;
use crate::net::Host;
use crate::source::Location;

/// One address of a `bind` line.
#[derive(Debug, Clone)]
pub struct BindAddress {
    /// `0.0.0.0` or `::` for every address.
    pub host: Host,
    pub ports: RangeInclusive<u16>,
    pub at: Location,
    pub options: BindOptions,
}

#[derive(Debug, Clone, Default)]
pub struct BindOptions {
    pub is_ipv6_only: bool,
    pub interface: Option<String>,
    pub ssl: Option<Location>,
    pub accept_proxy: Option<Location>,
}

/// Returns `None` if an address cannot be read.
pub fn read(line: &Line, context: &mut Context) -> Option<Vec<BindAddress>> {
    let options = read_options(line, context);
    let at = line.at(1);
    let mut binds = Vec::new();
    for written in line.word(1).split(',') {
        let Some(address) = address::split(written) else {
            continue;
        };
        let (Some(host), Some(ports)) = (address.host, parse_ports(address.port)) else {
            let invalid = Refusal::new(
                &at,
                "`bind` lacks a valid address and port",
                "write both, as in `bind *:6443` or `bind 192.168.10.5:6443`",
            );
            context.refuse(line, keywords::stray_text(line, 1).unwrap_or(invalid));
            return None;
        };
        binds.push(BindAddress {
            host,
            ports,
            at: at.clone(),
            options: options.clone(),
        });
    }
    Some(binds)
}

fn parse_ports(text: &str) -> Option<RangeInclusive<u16>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Some(parse_port(first)?..=parse_port(last)?)
}

fn read_options(line: &Line, context: &mut Context) -> BindOptions {
    let mut options = BindOptions::default();
    let mut index = 2;
    while index < line.len() {
        let word = line.word(index);
        match word {
            "v6only" => options.is_ipv6_only = true,
            "interface" => options.interface = Some(line.word(index + 1).to_owned()),
            "ssl" if options.ssl.is_none() => options.ssl = Some(line.at(index)),
            "accept-proxy" if options.accept_proxy.is_none() => {
                options.accept_proxy = Some(line.at(index));
            }
            _ if keywords::BIND.has(word) => {}
            _ => {
                context.refuse(line, keywords::BIND.refusal(line, index));
                return options;
            }
        }
        index += 1 + usize::from(keywords::BIND.takes_value(word));
    }

    let certificate_options = ["crt", "crt-list", "default-crt", "generate-certificates"];
    if let Some(ssl) = &options.ssl
        && line.find(2, &certificate_options).is_none()
    {
        // From 3.2, the certificate may be on a line of its own.
        let help = "remove `ssl` to pass TLS through, or add `crt FILE`";
        let refusal = Refusal::new(ssl, "`ssl` has no certificate", help);
        context.refuse(line, refusal.by_some_versions());
    }
    options
}
