use super::cluster_names::{self, Use};
use super::severity_of_dead_line;
use crate::checks::site::SiteTarget;
use crate::checks::{Check, Run};
use crate::diagnostic::prose::quote;
use crate::diagnostic::{Finding, Severity};
use crate::formats::site::dnsmasq::{DomainAction, OptionLine};
use crate::net::is_within;
use crate::site::ClusterSite;
use crate::site::dns::Dnsmasq;

pub const CHECK: Check = Check {
    id: "dnsmasq-star-name",
    summary: "A `*` that dnsmasq does not take for a wildcard",
    explanation: "\
In `host-record`, in a hosts file, and in a `cname` outside an `auth-zone`, `*` is an ordinary character. The line loads, and no
route gets an address from it. Write `address=/apps.prod.corp.example/ADDRESS`, which answers for every name below that domain.

It is a warning if an upstream server may have the names. `address=/*.DOMAIN/` gets a note, as older versions may not understand it.",
    run: Run::Site(run),
};

/// A name such as `*.apps.example`.
struct StarName<'a> {
    domain: &'a str,
    /// What the line was meant to answer, as text for the help.
    address: String,
    place: &'a OptionLine,
}

fn run(target: &SiteTarget) -> Vec<Finding> {
    let site = target.site;
    let mut names = Vec::from_iter(cluster_names::of(target));
    names.sort_by_key(|(_, used_as)| *used_as);
    // Records for single routes may get the install through, and still leave out the later routes.
    if let Some(domain) = &site.needs.routes_domain {
        names.push((format!("a-later-route.{domain}"), Use::Host));
    }

    let mut findings = Vec::new();
    for dnsmasq in &site.servers.dns.dnsmasq {
        for star in literal_stars(dnsmasq) {
            let mut covered = names
                .iter()
                .filter(|(name, _)| is_within(name, star.domain));
            findings.extend(covered.find_map(|(name, used_as)| judge(&star, name, *used_as, site)));
        }
        findings.extend(star_in_address(dnsmasq, target));
    }
    findings
}

fn literal_stars(dnsmasq: &Dnsmasq) -> Vec<StarName<'_>> {
    let mut stars = Vec::new();
    for host in &dnsmasq.config.hosts {
        for domain in host.names.iter().filter_map(|name| name.strip_prefix("*.")) {
            stars.extend(host.addresses.first().map(|address| StarName {
                domain,
                address: address.to_string(),
                place: &host.place,
            }));
        }
    }
    for alias in &dnsmasq.config.aliases {
        if let Some(domain) = alias.name.strip_prefix("*.")
            && dnsmasq.auth_zone_of(domain).is_none()
        {
            let address = match dnsmasq.sources(&alias.target).first() {
                Some(source) => source.address.to_string(),
                None => "ADDRESS".to_owned(),
            };
            let place = &alias.place;
            stars.push(StarName {
                domain,
                address,
                place,
            });
        }
    }
    stars
}

fn judge(star: &StarName, name: &str, used_as: Use, site: &ClusterSite) -> Option<Finding> {
    let place = star.place;
    let mut severity = severity_of_dead_line(&site.look_up(name), place)?;
    if used_as == Use::Host {
        severity = Severity::Warning;
    }
    let kind_of_line = if place.is_in_hosts_file() {
        "a hosts file".to_owned()
    } else {
        format!("`{}`", place.option)
    };
    // A wildcard over any other domain of the cluster would do harm.
    let routes_domain = site.needs.routes_domain.as_ref();
    let line = match routes_domain.filter(|domain| is_within(name, domain)) {
        Some(domain) => format!("address=/{domain}/{}", star.address),
        None => format!("host-record={name},{}", star.address),
    };
    Some(Finding::new(
        severity,
        &place.location(&format!("*.{}", star.domain)),
        format!(
            "`*` is not a wildcard in {kind_of_line}, so {} gets no address from this line",
            quote(name)
        ),
        format!("write {} in dnsmasq's configuration", quote(&line)),
    ))
}

fn star_in_address(dnsmasq: &Dnsmasq, target: &SiteTarget) -> Option<Finding> {
    let domain = target.site.needs.routes_domain.as_ref()?;
    let written = format!("*.{domain}");
    let mut rules = dnsmasq.config.domain_rules.iter();
    let rule = rules
        .find(|rule| rule.domain == written && matches!(rule.action, DomainAction::Answer(_)))?;
    Some(Finding::note(
        &rule.place.location(&written),
        "an older dnsmasq may not take `*` for a wildcard in `address`, and would then answer no route",
        format!("write `address=/{domain}/…`, which every version takes"),
    ))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    const STAR: &str = "*.apps.demo.example.com";
    const CURE: &str = "`address=/apps.demo.example.com/10.0.0.6`";

    fn on(text: &str) -> Given {
        CHECK.on("").with_file("dnsmasq.conf", text)
    }

    #[test]
    fn a_star_is_an_error_where_no_other_server_is_asked() {
        let record = format!("host-record={STAR},10.0.0.6");
        let path = format!("host-record {STAR}");
        on(&format!("{record}\nlocal=/example.com/")).errs(&path, CURE);
        on(&record).warns(&path, CURE);
    }

    #[test]
    fn finds_a_star_in_a_hosts_file_and_in_an_alias() {
        on("addn-hosts=/etc/hosts.demo")
            .with_file("hosts.demo", &format!("10.0.0.6 {STAR}"))
            .warns(&format!("hosts {STAR}"), CURE);
        let alias = format!("host-record=lb.example.com,10.0.0.6\ncname={STAR},lb.example.com");
        on(&alias).warns(&format!("cname {STAR}"), CURE);
        on(&format!("{alias}\nauth-zone=example.com\nauth-server=ns")).passes();
    }

    #[test]
    fn a_star_that_the_cluster_does_not_depend_on_is_left_alone() {
        on("host-record=*.apps.other.example.com,10.0.0.6").passes();
        let cure = CURE.trim_matches('`');
        on(&format!("host-record={STAR},10.0.0.6\n{cure}")).passes();
    }

    #[test]
    fn a_star_in_an_address_line_gets_a_note() {
        on(&format!("address=/{STAR}/10.0.0.6")).notes(&format!("address {STAR}"), "older");
    }
}
