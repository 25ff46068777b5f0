use std::collections::HashSet;

use super::cluster_names;
use super::severity_of_dead_line;
use crate::checks::site::SiteTarget;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::formats::site::dnsmasq::HostLine;
use crate::site::dns::Answer;

pub const CHECK: Check = Check {
    id: "dnsmasq-host-record-address",
    summary: "A `host-record` has an address that dnsmasq does not use",
    explanation: "\
A `host-record` keeps one IPv4 and one IPv6 address. Of several, the last is kept, so write a line for each. A malformed
address, such as `192.168.10.256`, is taken for one more name. dnsmasq starts in both cases, and logs nothing.",
    run: Run::Site(run),
};

fn run(target: &SiteTarget) -> Vec<Finding> {
    let names = cluster_names::of(target);
    let mut findings = Vec::new();
    let mut reported = HashSet::new();
    for dnsmasq in &target.site.servers.dns.dnsmasq {
        for host in &dnsmasq.config.hosts {
            if host.dropped.is_empty() && !host.addresses.is_empty() {
                continue;
            }
            if let Some(name) = host.names.iter().find(|name| names.contains_key(*name))
                && reported.insert(name)
            {
                findings.extend(judge(host, name, target));
            }
        }
    }
    findings
}

fn judge(host: &HostLine, name: &str, target: &SiteTarget) -> Option<Finding> {
    let at = host.place.location(name);
    let lookup = target.site.look_up(name);
    if host.addresses.is_empty() {
        return Some(Finding::new(
            severity_of_dead_line(&lookup, &host.place)?,
            &at,
            format!(
                "this `host-record` has no valid address, so {} gets none from it",
                quote(name)
            ),
            "write `host-record=NAME,ADDRESS`, with an IP address; for an alias, use `cname`",
        ));
    }

    // A server that does not answer has a finding of its own.
    if matches!(lookup.answer, Answer::Broken(_)) {
        return None;
    }
    let mut lost = host.dropped.clone();
    lost.retain(|address| !lookup.found().contains(address));
    let first_lost = lost.first()?;
    Some(Finding::warning(
        &at,
        format!(
            "a `host-record` keeps only its last address of each family, so {} never gives {}",
            quote(name),
            prose::or(&lost)
        ),
        format!(
            "write a line for each address, such as {}",
            quote(&format!("host-record={name},{first_lost}"))
        ),
    ))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    const PATH: &str = "host-record api.demo.example.com";

    fn with_addresses(rest: &str) -> Given {
        let text = format!("host-record=api.demo.example.com,{rest}");
        CHECK.on("").with_file("dnsmasq.conf", &text)
    }

    #[test]
    fn a_line_keeps_one_address_of_each_family() {
        with_addresses("10.0.0.5,10.0.0.7").warns(PATH, "never gives 10.0.0.5");
        with_addresses("10.0.0.5,fd00::5,60").passes();
    }

    #[test]
    fn a_malformed_address_is_taken_for_a_name() {
        with_addresses("10.0.0.256").warns(PATH, "no valid address");
        with_addresses("10.0.0\nlocal=/example.com/").errs(PATH, "no valid address");
    }

    #[test]
    fn another_hosts_line_is_left_alone() {
        with_addresses("10.0.0.5\nhost-record=www.example.com,10.0.0.8,10.0.0.9").passes();
    }
}
