//! Reads the options that give names and addresses.

use std::net::{IpAddr, Ipv4Addr};

use super::lines::Line;
use super::{
    AddressRange, Alias, Config, DomainAction, DomainRule, HostLine, Lease, OptionLine, Pointer,
    SynthDomain, canonical,
};
use crate::formats::site::Refusal;

/// The fields of a `dhcp-host` that start with one of these are neither a name nor an address.
const LEASE_LABELS: [&str; 5] = ["id:", "ID:", "set:", "tag:", "net:"];

impl Config {
    pub(super) fn add_address(&mut self, line: &Line) -> Result<(), Box<Refusal>> {
        let action = match after_domains(line) {
            "" => DomainAction::KeepLocal,
            "#" => DomainAction::AnswerNull,
            text => DomainAction::Answer(text.parse().map_err(|_| {
                let help = "write `address=/DOMAIN/ADDRESS`, with both slashes and one IP address";
                line.refusal("does not end in a valid IP address", help)
            })?),
        };
        self.add_domain_rules(line, action);
        Ok(())
    }

    /// `local` is another name for `server`.
    pub(super) fn add_server(&mut self, line: &Line) -> Result<(), Box<Refusal>> {
        let server = after_domains(line);
        if server.is_empty() {
            self.add_domain_rules(line, DomainAction::KeepLocal);
            return Ok(());
        }
        self.add_domain_rules(line, DomainAction::Forward);

        // A port follows `#`, a source follows `@`, and an IPv6 scope follows `%`.
        let host = server.split(['#', '@', '%']).next().unwrap_or_default();
        if host.is_empty() || host.trim_ascii().parse::<IpAddr>().is_ok() {
            return Ok(());
        }
        let help = "write `server=ADDRESS` or `server=/DOMAIN/ADDRESS` for each server, with a port \
                    after `#`; `local=/DOMAIN/` needs both slashes";
        let refusal = line.refusal("has something other than one server's IP address", help);
        if host.contains([',', ' ', ':']) {
            return Err(refusal);
        }
        // Newer versions look a name up when they start.
        Err(refusal.by_some_versions().into())
    }

    fn add_domain_rules(&mut self, line: &Line, action: DomainAction) {
        if line.value.is_empty() {
            return;
        }
        let between_slashes = line.value.strip_prefix('/');
        let domains = match between_slashes.and_then(|rest| rest.rsplit_once('/')) {
            Some((domains, _)) => domains,
            None => "#",
        };
        // An empty domain stands for the names without a dot, and a cluster needs none of those.
        for domain in domains.split('/').filter(|domain| !domain.is_empty()) {
            let domain = match domain {
                "#" => String::new(),
                _ => canonical(domain.trim_start_matches('.')),
            };
            self.domain_rules.push(DomainRule {
                domain,
                action,
                place: line.place.clone(),
            });
        }
    }

    /// Whatever is no address and no TTL is a name, even `192.168.10.256`.
    pub(super) fn add_host_record(&mut self, line: &Line) -> Result<(), Box<Refusal>> {
        let fields = line.fields();
        if fields.len() < 2 {
            let help = "write `host-record=NAME,ADDRESS`";
            return Err(line.refusal("has no comma between a name and an address", help));
        }
        let mut host = HostLine {
            names: Vec::new(),
            addresses: Vec::new(),
            dropped: Vec::new(),
            place: line.place.clone(),
        };
        for field in fields {
            if let Ok(address) = field.parse() {
                host.set_address(address);
            } else if !is_number(field) {
                host.names.push(canonical(field));
            }
        }
        self.hosts.push(host);
        Ok(())
    }

    pub(super) fn add_cname(&mut self, line: &Line) -> Result<(), Box<Refusal>> {
        let mut fields = line.fields();
        let has_ttl = fields.len() > 2 && fields.last().is_some_and(|last| is_number(last));
        if has_ttl {
            fields.pop();
        }
        let target = canonical(fields.pop().unwrap_or_default());
        if fields.is_empty() {
            return Err(line.refusal("has no target", "write `cname=ALIAS,TARGET`"));
        }
        if target.len() > super::MAX_NAME_LENGTH {
            return Err(line.refusal("has a target that is too long", "correct the name"));
        }
        for name in fields {
            self.aliases.push(Alias {
                name: canonical(name),
                target: target.clone(),
                place: line.place.clone(),
            });
        }
        Ok(())
    }

    pub(super) fn add_ptr_record(&mut self, line: &Line) {
        if let Some((owner, target)) = line.value.split_once(',') {
            self.pointers.push(Pointer {
                owner: canonical(owner),
                target: canonical(target),
                place: line.place.clone(),
            });
        }
    }

    pub(super) fn add_synth_domain(&mut self, line: &Line) -> Result<(), Box<Refusal>> {
        let fields = line.fields();
        let mut rest = fields.as_slice();
        let domain = canonical(rest.split_off_first().unwrap_or(&""));
        let Some(range) = AddressRange::take(&mut rest) else {
            let help = "write `synth-domain=DOMAIN,CIDR,PREFIX`";
            return Err(line.refusal("has no valid range of addresses", help));
        };
        let prefix = rest.last().copied().unwrap_or_default();
        self.synth_domains.push(SynthDomain {
            domain,
            range,
            prefix: prefix.trim_end_matches('*').to_ascii_lowercase(),
            is_numbered: prefix.ends_with('*'),
            place: line.place.clone(),
        });
        Ok(())
    }

    pub(super) fn add_dhcp_host(&mut self, line: &Line) -> Result<(), Box<Refusal>> {
        self.add_lease(&line.value, &line.place);
        if line.fields().into_iter().any(is_bad_hardware_address) {
            let help = "write six pairs of the digits 0-9 and a-f, with colons between them";
            return Err(line.refusal("has a MAC address that is not valid", help));
        }
        Ok(())
    }

    /// The fields of a `dhcp-host` may be in any order, and are told apart by their form.
    pub(super) fn add_lease(&mut self, value: &str, place: &OptionLine) {
        let mut lease = Lease {
            name: None,
            addresses: Vec::new(),
            place: place.clone(),
        };
        for field in value.split(',').map(str::trim_ascii) {
            if let Ok(address) = field.parse::<Ipv4Addr>() {
                lease.addresses.push(address.into());
            } else if let Some(bracketed) = field.strip_prefix('[') {
                // With a prefix of zeros, as in `[::21]`, the address depends on the network.
                if !bracketed.starts_with("::") {
                    let address = bracketed.trim_end_matches(']').parse::<IpAddr>();
                    lease.addresses.extend(address);
                }
            } else if field == "ignore" {
                return;
            } else if !field.contains(':') && !is_lease_time(field) {
                lease.name = Some(canonical(field));
            }
        }
        self.leases.push(lease);
    }
}

impl HostLine {
    fn set_address(&mut self, address: IpAddr) {
        let mut earlier = self.addresses.iter_mut();
        match earlier.find(|other| other.is_ipv4() == address.is_ipv4()) {
            Some(other) => self.dropped.push(std::mem::replace(other, address)),
            None => self.addresses.push(address),
        }
    }
}

/// What follows the domains in `/one/two/rest`.
fn after_domains(line: &Line) -> &str {
    match line.value.rsplit_once('/') {
        Some((_, rest)) if line.value.starts_with('/') => rest.trim_ascii(),
        _ => &line.value,
    }
}

/// dnsmasq also reads an empty field as a number.
fn is_number(field: &str) -> bool {
    field.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_lease_time(field: &str) -> bool {
    let is_unit = |c: char| "smhdw".contains(c.to_ascii_lowercase());
    let has_unit = field.len() > 1 && field.strip_suffix(is_unit).is_some_and(is_number);
    field == "infinite" || has_unit || is_number(field)
}

fn is_bad_hardware_address(field: &str) -> bool {
    let is_labelled = LEASE_LABELS.iter().any(|label| field.starts_with(label));
    let is_in_address = |c: char| c.is_ascii_hexdigit() || ":-* ".contains(c);
    let looks_like_one = field.matches(':').count() == 5 && !field.starts_with('[');
    looks_like_one && !is_labelled && !field.chars().all(is_in_address)
}
