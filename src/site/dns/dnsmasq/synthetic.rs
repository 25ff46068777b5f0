//! The names that `synth-domain` makes up, such as `ip-192-168-10-21.corp.example`.

use std::net::IpAddr;

use crate::formats::site::dnsmasq::SynthDomain;

pub fn address_of(synth: &SynthDomain, name: &str) -> Option<IpAddr> {
    let label = name.strip_suffix(&synth.domain)?.strip_suffix('.')?;
    let written = label.strip_prefix(&synth.prefix)?;
    if synth.is_numbered {
        return synth.range.address_at(written.parse().ok()?);
    }
    if written.contains('.') {
        return None;
    }
    let as_ipv4 = written.replace('-', ".").parse();
    let address = as_ipv4
        .or_else(|_| written.replace('-', ":").parse())
        .ok()?;
    synth.range.contains(address).then_some(address)
}

pub fn name_of(synth: &SynthDomain, address: IpAddr) -> Option<String> {
    let position = synth.range.position_of(address)?;
    let written = if synth.is_numbered {
        position.to_string()
    } else {
        address.to_string().replace(['.', ':'], "-")
    };
    Some(format!("{}{written}.{}", synth.prefix, synth.domain))
}
