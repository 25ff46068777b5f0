use crate::checks::site::SiteTarget;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::net::is_within;

pub const CHECK: Check = Check {
    id: "dnsmasq-routes-searched",
    summary: "DHCP puts the domain of the routes into the nodes' search list",
    explanation: "\
A pod tries each outside name in the search domains of its node first. The wildcard `*.apps` answers every one of those, so the
pod connects to the routers in place of the real host. Take the domain out of the `dhcp-option` line.

It is a warning, as the files do not show whether the nodes get this option.",
    run: Run::Site(run),
};

fn run(target: &SiteTarget) -> Vec<Finding> {
    let Some(routes) = &target.site.needs.routes_domain else {
        return Vec::new();
    };
    let servers = target.site.servers.dns.dnsmasq.iter();
    let mut findings = Vec::new();
    for searched in servers.flat_map(|dnsmasq| &dnsmasq.config.search_domains) {
        let domain = &searched.value;
        if !is_within(domain, routes) {
            continue;
        }
        let message = format!(
            "DHCP tells the nodes to search {}, so pods get the routers' address for outside \
             names: `registry.example` is first tried as {}",
            quote(domain),
            quote(&format!("registry.example.{domain}"))
        );
        let at = searched.place.location(domain);
        findings.push(Finding::warning(&at, message, "remove that domain"));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    const ROUTES: &str = "apps.demo.example.com";

    fn with_option(option: &str) -> Given {
        let text = format!("address=/{ROUTES}/10.0.0.6\ndhcp-option={option}\n");
        CHECK.on("").with_file("dnsmasq.conf", &text)
    }

    #[test]
    fn the_domain_of_the_routes_must_not_be_searched() {
        let path = format!("dhcp-option {ROUTES}");
        for option in ["option:domain-search,example.com", "tag:nodes,119", "15"] {
            with_option(&format!("{option},{ROUTES}")).warns(&path, "outside names");
        }
    }

    #[test]
    fn other_domains_and_other_options_pass() {
        with_option("option:domain-search,demo.example.com,example.com").passes();
        with_option(&format!("66,tftp.{ROUTES}")).passes();
    }
}
