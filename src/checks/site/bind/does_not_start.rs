use crate::checks::site::refusal_finding;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::site::SiteServers;

pub const CHECK: Check = Check {
    id: "bind-does-not-start",
    summary: "named does not start with this named.conf",
    explanation: "\
named stops on a missing `;`, brace or quote, an unknown option, a setting or a zone that is given twice, an `acl` that is not
defined, and a zone outside the views when there are any. No name then resolves. It is a warning if only some versions refuse the
line. The values of the options that decide no answer are not checked, so run `named-checkconf` as well.",
    run: Run::Servers(run),
};

fn run(servers: &SiteServers) -> Vec<Finding> {
    let mut findings = Vec::new();
    for bind in &servers.dns.bind {
        for refusal in &bind.remarks.refusals {
            findings.push(refusal_finding(refusal, "named does not start"));
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{ZONE, with_conf};
    use super::CHECK;

    #[test]
    fn broken_syntax_stops_named() {
        for (lines, expected) in [
            ("options { recursion no }; ", "`;` is missing"),
            ("options { recursion no notify no; };", "`;` is missing"),
            (
                "options { forwarders { 10.0.0.1, 10.0.0.2; }; };",
                "`;` is missing",
            ),
            ("options { }", "`;` is missing after this `}`"),
            ("options {", "never closed"),
            ("};", "closes nothing"),
            ("; a comment", "starts with `//` or `#`"),
            ("/* a comment", "end it with `*/`"),
            ("options { directory \"/var/named; };", "quote"),
            ("options { alow-query { any; }; };", "write `allow-query`"),
            ("options {\u{a0}recursion no; };", "U+00A0"),
        ] {
            with_conf(&CHECK, lines).errs("syntax", expected);
        }
        with_conf(&CHECK, "\u{feff}").errs("encoding", "byte order mark");
        with_conf(&CHECK, "include \"named.conf\";").errs("include", "leads back");
    }

    #[test]
    fn a_setting_must_be_whole_and_in_its_place() {
        let twice = "options { allow-query { none; }; allow-query { any; }; };";
        with_conf(&CHECK, twice).errs("allow-query", "given twice");
        with_conf(&CHECK, "allow-query { any; };").errs("allow-query", "outside `options`");
        with_conf(&CHECK, ZONE).errs("zone example.com", "defined twice");
        with_conf(&CHECK, "view a { };").errs("zone example.com", "outside the views");
        with_conf(&CHECK, "zone a { type master; };").errs("zone a", "no `file`");
        with_conf(&CHECK, "zone a { type mastr; };").errs("zone a", "not a type of zone");
    }

    #[test]
    fn a_list_names_only_what_exists() {
        let list = |entries| format!("options {{ allow-recursion {{ {entries} }}; }};");
        let path = "options allow-recursion";
        with_conf(&CHECK, &list("site;")).errs(path, "`site` is neither");
        with_conf(&CHECK, &list("10.0.0.256;")).errs(path, "neither an address");
        with_conf(&CHECK, &list("10.0.0.1/8;")).warns(path, "write `10.0.0.0/8`");
        with_conf(&CHECK, &(list("site;") + "acl Site { 10/8; };")).passes();
        with_conf(&CHECK, &(list("site;") + "include \"acls.conf\";")).passes();
        with_conf(&CHECK, &(list("a;") + "acl a { a; };")).errs("acl a", "includes itself");
    }

    #[test]
    fn an_option_that_may_be_of_another_version_is_a_warning() {
        with_conf(&CHECK, "options { answer-politely yes; };").warns("syntax", "some versions");
    }

    #[test]
    fn options_that_are_not_modelled_pass() {
        let lines = r#"
            OPTIONS { query-source address * port 53; rate-limit { window 5; }; # a comment
                      response-policy { zone "rpz"; } recursive-only no break-dnssec yes; };
            logging { channel a { file "a.log" versions 3 size 5m suffix timestamp; };
                      category notify { a; }; };
            controls { inet 127.0.0.1 allow { localhost; } keys { "rndc-key"; }; };
            trust-anchors { . initial-key 257 3 8 "AwEAAaz/
                tAm8yTn4"; };"#;
        with_conf(&CHECK, &lines.replace('\n', "\r\n")).passes();
    }
}
