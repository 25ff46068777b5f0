//! What each type of ACL compares.

use super::matcher::{Match, Matcher, Phase};
use super::request::{Destination, Unseen};
use crate::formats::site::UndecidedLine;
use crate::formats::site::squid::{Acl, Domains, Pattern, Subject, Values};
use crate::net::{Addresses, Host};

/// A pattern that matches with each of these in place of a name's `*` is taken to match any.
const RANDOM_LABELS: [&str; 2] = ["q", "z7x-k4w9v0j"];

impl<'a> Matcher<'a> {
    pub(super) fn test_values(&mut self, acl: &'a Acl) -> Match {
        let target = &self.request.target;
        match &acl.values {
            Values::Sources(networks) => self.test_source(acl, networks.addresses()),
            Values::Destinations(networks) => self.test_destination(acl, networks.addresses()),
            Values::Domains(domains) => self.test_domains(acl, domains),
            Values::Patterns(subject, patterns) => self.test_patterns(acl, *subject, patterns),
            Values::Ports(ranges) => {
                Match::of(ranges.iter().any(|range| range.contains(&target.port)))
            }
            Values::LocalPorts(ranges) => match self.port {
                Some(port) => Match::of(ranges.iter().any(|range| range.contains(&port.number))),
                None => unknown(acl, "depends on the proxy's port, which is not known"),
            },
            Values::Methods(methods) if self.is_connect() => Match::of(methods.contains("CONNECT")),
            Values::Methods(methods) => Match::of(methods.contains("GET")),
            Values::Schemes(_) if self.is_connect() => Match::of(false),
            Values::Schemes(schemes) if target.tls => Match::of(schemes.contains("HTTPS")),
            Values::Schemes(schemes) => Match::of(schemes.contains("HTTP")),
            Values::Users(users) => Match::of(users.has(&self.user_name())),
            Values::BumpSteps(steps) => match self.phase {
                Phase::BumpStep(step) => Match::of(steps.contains(&step)),
                _ if self.port.is_some_and(|port| !port.may_bump) => Match::of(false),
                _ => unknown(acl, "is followed only in `ssl_bump` lines"),
            },
            Values::Group(alternatives) => self.test_group(acl, alternatives),
            Values::Always => Match::of(true),
            Values::Unknown => Match::of(false),
        }
    }

    fn test_source(&mut self, acl: &Acl, listed: &'a Addresses) -> Match {
        if let Some(matches) = holds(listed, &self.request.source) {
            return Match::of(matches);
        }
        self.dividing_sources.get_or_insert(listed);
        let hint = self.request.source_hint;
        unknown(
            acl,
            &format!("holds only some of the possible senders; {hint}"),
        )
    }

    fn test_destination(&self, acl: &Acl, listed: &Addresses) -> Match {
        if acl.skips_lookups && matches!(self.request.target.host, Host::Name(_)) {
            return Match::of(false);
        }
        let matches = match &self.request.destination {
            Destination::Each(addresses) => Some(listed.intersects(addresses)),
            Destination::Among(addresses) => holds(listed, addresses),
        };
        let why = "depends on the host's address; put it under `site.addresses` in shiftcheck.yaml, \
                   or give `trace` a `--to-ip`";
        matches.map_or_else(|| unknown(acl, why), Match::of)
    }

    fn test_domains<T: Clone>(&self, acl: &Acl, domains: &Domains<T>) -> Match {
        let host = &self.request.target.host;
        if domains.matching(&self.request.host_text()).is_some() {
            return Match::of(true);
        }
        match (host, host.wildcard_domain()) {
            (_, Some(domain)) if domains.has_name_below(domain) => self.by_random_name(acl),
            (Host::Address(_), _) if domains.has_any_name() => {
                self.by_reverse_name(acl, |name| domains.matching(name).is_some())
            }
            _ => Match::of(false),
        }
    }

    fn test_patterns(&self, acl: &Acl, subject: Subject, patterns: &[Pattern]) -> Match {
        let request = self.request;
        match subject {
            Subject::User => Match::of(any_matches(patterns, &self.user_name())),
            Subject::Host => {
                let result = self.test_text_with_host(acl, patterns, &request.host_text());
                if result.may_match || matches!(request.target.host, Host::Name(_)) {
                    return result;
                }
                self.by_reverse_name(acl, |name| any_matches(patterns, name))
            }
            Subject::Url if self.is_connect() => {
                self.test_text_with_host(acl, patterns, &request.authority())
            }
            Subject::Path if self.is_connect() => Match::of(false),
            Subject::Url => test_start_of_url(acl, patterns, &request.origin()),
            Subject::Path if patterns.is_empty() => Match::of(false),
            Subject::Path => unknown(acl, DEPENDS_ON_PATH),
        }
    }

    fn test_text_with_host(&self, acl: &Acl, patterns: &[Pattern], text: &str) -> Match {
        let Some(domain) = self.request.target.host.wildcard_domain() else {
            return Match::of(any_matches(patterns, text));
        };
        let results = RANDOM_LABELS.map(|label| any_matches(patterns, &text.replace('*', label)));
        if results.iter().all(|&matches| matches) {
            return Match::of(true);
        }
        // A pattern that names the domain's owner, such as `amazonaws`, may fit the real name.
        let owner = domain.rsplit('.').nth(1).unwrap_or(domain);
        if results.contains(&true) || patterns.iter().any(|pattern| pattern.mentions(owner)) {
            return self.by_random_name(acl);
        }
        Match::of(false)
    }

    fn by_random_name(&self, acl: &Acl) -> Match {
        let why = "holds only some names of a domain in which the cluster's name is partly random; \
                   list the whole domain";
        self.by_unseen(acl, why)
    }

    fn by_reverse_name(&self, acl: &Acl, matches: impl Fn(&str) -> bool) -> Match {
        if acl.skips_lookups {
            return Match::of(false);
        }
        let why = "is compared with the PTR record of this address; supply its reverse zone, or \
                   give the ACL the flag `-n`";
        match &self.request.reverse_name {
            Some(name) => Match::of(matches(name)),
            None => self.by_unseen(acl, why),
        }
    }

    fn by_unseen(&self, acl: &Acl, why: &str) -> Match {
        match self.request.unseen {
            Unseen::MayDecide => unknown(acl, why),
            Unseen::DoesNotCount => Match::of(false),
        }
    }

    fn user_name(&self) -> String {
        let user = self.request.user.as_ref().map_or("", |user| user.expose());
        if self.config.logins.is_case_sensitive {
            user.to_owned()
        } else {
            user.to_ascii_lowercase()
        }
    }
}

const DEPENDS_ON_PATH: &str = "depends on the path of each URL, which is not known";

fn test_start_of_url(acl: &Acl, patterns: &[Pattern], origin: &str) -> Match {
    let mut result = Match::of(false);
    for pattern in patterns {
        match pattern.matches_all_below(origin) {
            Some(true) => return Match::of(true),
            None if !result.may_match => result = unknown(acl, DEPENDS_ON_PATH),
            _ => {}
        }
    }
    result
}

/// Returns `None` if `listed` holds only some of `possible`.
fn holds(listed: &Addresses, possible: &Addresses) -> Option<bool> {
    if listed.covers(possible) {
        Some(true)
    } else if listed.intersects(possible) {
        None
    } else {
        Some(false)
    }
}

fn any_matches(patterns: &[Pattern], text: &str) -> bool {
    patterns.iter().any(|pattern| pattern.matches(text))
}

/// `predicate` follows the ACL's name in a sentence.
fn unknown(acl: &Acl, predicate: &str) -> Match {
    let why = format!("{} {predicate}", acl.label());
    Match::unknown(UndecidedLine::new(&acl.at, why))
}
