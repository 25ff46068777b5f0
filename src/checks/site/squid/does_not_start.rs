use crate::checks::site::refusal_finding;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::site::SiteServers;

pub const CHECK: Check = Check {
    id: "squid-does-not-start",
    summary: "A line of squid.conf stops Squid",
    explanation: "\
Squid exits at start for an unknown directive, ACL type or flag, an ACL that is used before it is defined or has two types, a value
that is no address or port, a `proxy_auth` ACL above `auth_param`, and a file with no `http_port`. `squid -k parse` shows most of them.

squid.conf does not name its version, so these are warnings:

- Up to version 6, Squid stops if one ACL has both `quay.io` and `.quay.io`, or has `cdn.quay.io` before `.quay.io`. Write
  `.quay.io` alone. The flows through such a proxy show as denied.
- Squid 7 stops for a pattern that is not valid, which Squid 5 drops.",
    run: Run::Servers(run),
};

fn run(servers: &SiteServers) -> Vec<Finding> {
    let mut findings = Vec::new();
    for squid in &servers.proxies {
        for refusal in &squid.remarks.refusals {
            findings.push(refusal_finding(refusal, "Squid does not start"));
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn each_fatal_line_is_named() {
        for (lines, path, expected) in [
            ("http_acces allow all", "directive", "write `http_access`"),
            ("  quay.io", "directive", "backslash"),
            ("http_access\u{a0}allow all", "directive", "no-break space"),
            (
                "http_access allow nodes",
                "http_access",
                "`nodes` is used before",
            ),
            ("cache deny QUERY", "cache", "`QUERY` is used before"),
            ("acl a dstdomains a.example", "acl a", "write `dstdomain`"),
            ("acl a dstdomain -i a.example", "acl a", "no flag `-i`"),
            ("acl a port 80\nacl A src ::1", "acl a", "type `port`"),
            ("acl a src 10.0.0.*", "acl a", "not an address"),
            ("acl a port 80,443", "acl a", "not a port"),
            ("acl a proxy_auth REQUIRED", "acl a", "auth_param"),
            ("include squid.conf", "include", "already being read"),
            ("if 1 = 1", "if", "no `endif`"),
        ] {
            CHECK.on_squid(lines).errs(path, expected);
        }
    }

    #[test]
    fn what_differs_by_version_is_a_warning() {
        let overlap = CHECK.on_squid("acl a dstdomain quay.io .quay.io");
        overlap.warns("acl a", "remove `quay.io`");
        let pattern = CHECK.on_squid("acl a dstdom_regex *.quay.io");
        pattern.warns("acl a", "Squid 7 stops");
    }

    #[test]
    fn an_include_that_was_not_supplied_may_define_what_is_lacking() {
        let squid_conf = "include site.conf\nacl a proxy_auth REQUIRED\nhttp_access allow nodes";
        CHECK.on("").with_file("squid.conf", squid_conf).passes();
    }

    #[test]
    fn only_squid_conf_must_have_a_port() {
        let lines = "http_access allow all";
        let given = CHECK.on("").with_file("squid.conf", lines);
        given.errs("http_port", "no `http_port`");
        CHECK.on("").with_file("openshift.conf", lines).passes();
    }

    #[test]
    fn a_byte_order_mark_is_fatal() {
        let given = CHECK
            .on("")
            .with_file("squid.conf", "\u{feff}http_port 3128");
        given.errs("encoding", "byte order mark");
    }
}
