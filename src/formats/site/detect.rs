//! Tells the site's files from the other files of a project, without parsing them.

use std::path::Path;

use super::SiteFileKind;
use crate::formats::is_named_as_yaml_or_json;
use crate::formats::template::is_placeholder;
use crate::source::File;

/// A file with one of these options is dnsmasq's, whatever its name.
const DNSMASQ_OPTIONS: [&str; 8] = [
    "address=/",
    "addn-hosts=",
    "cname=",
    "dhcp-host=",
    "host-record=",
    "local=/",
    "ptr-record=",
    "synth-domain=",
];

struct Signature {
    kind: SiteFileKind,
    /// A file without any of these is not looked at line by line.
    keywords: &'static [&'static str],
    /// Whether a line, without its indentation, is one that only this kind of file has.
    is_typical_line: fn(&str) -> bool,
}

const SIGNATURES: [Signature; 5] = [
    Signature {
        kind: SiteFileKind::Haproxy,
        keywords: &["bind", "backend"],
        is_typical_line: is_haproxy_line,
    },
    Signature {
        kind: SiteFileKind::Squid,
        keywords: &["http_access"],
        is_typical_line: is_squid_line,
    },
    Signature {
        kind: SiteFileKind::Dnsmasq,
        keywords: &DNSMASQ_OPTIONS,
        is_typical_line: is_dnsmasq_line,
    },
    Signature {
        kind: SiteFileKind::NamedConf,
        keywords: &["zone \""],
        is_typical_line: is_named_conf_line,
    },
    Signature {
        kind: SiteFileKind::Zone,
        keywords: &["SOA", "soa"],
        is_typical_line: is_start_of_authority,
    },
];

pub fn kind_of(file: &File) -> Option<SiteFileKind> {
    // A playbook, a manifest or a script may quote a server's configuration.
    let is_other_text =
        is_named_as_yaml_or_json(Path::new(&file.name)) || file.text.starts_with("#!");
    if is_other_text || file.text.contains('\0') {
        return None;
    }
    // NetworkManager's `dns=dnsmasq` is often kept in an INI file that is named after dnsmasq.
    if starts_with_ini_section(file) {
        return None;
    }
    // A file with the program's own name counts even if it is broken.
    let name = file.base_name();
    for Signature { kind, .. } in &SIGNATURES {
        if kind
            .usual_name()
            .is_some_and(|usual| name.starts_with(usual))
        {
            return Some(*kind);
        }
    }
    let signature = SIGNATURES.iter().find(|each| each.fits(file))?;
    Some(signature.kind)
}

fn starts_with_ini_section(file: &File) -> bool {
    let mut lines = file.text.lines().map(str::trim);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with('#'));
    first.is_some_and(|line| line.starts_with('[') && line.ends_with(']'))
}

/// Whether the file is named as notes are, which may quote a configuration between their sentences.
pub fn is_named_as_notes(file: &File, kind: SiteFileKind) -> bool {
    let name = file.base_name();
    let has_usual_start = kind.usual_name().is_some_and(|it| name.starts_with(it));
    let is_plain_text = name.ends_with(".txt") && !has_usual_start && kind != SiteFileKind::Zone;
    is_plain_text || name.starts_with("readme") || name.starts_with("notes")
}

/// Whether a line other than a comment holds a tag of Jinja, Go, ERB or envsubst, or a marker for
/// `sed` such as `%%DOMAIN%%`.
pub fn is_template(file: &File, kind: SiteFileKind) -> bool {
    let lines = file.text.lines().map(str::trim_start);
    let mut settings = lines.filter(|line| !line.starts_with(['#', ';', '/']));
    settings.any(|line| {
        if !line.contains(['{', '<', '%', '@', '_']) {
            return false;
        }
        let has_tag = ["{{", "{%", "<%"].iter().any(|tag| line.contains(tag));
        // HAProxy fills in variables itself.
        has_tag || has_marker(line) || (kind != SiteFileKind::Haproxy && has_variable(line))
    })
}

/// Only a whole word counts, as a log format or an error page is full of `%` and `<`.
fn has_marker(line: &str) -> bool {
    let setting = line.split(['#', ';']).next().unwrap_or_default();
    let mut words = setting.split([' ', '\t', ',', '=', '/', ':', '.']);
    words.any(|word| {
        let unquoted = word.trim_matches('"');
        let is_fenced = unquoted.starts_with("%%") || unquoted.starts_with(['@', '_']);
        (is_fenced || word.starts_with('<')) && is_placeholder(unquoted)
    })
}

/// `$GENERATE` has `${21}`, and Squid has `${process_number}` and two more like it.
fn has_variable(line: &str) -> bool {
    let squids_own = ["process_name}", "process_number}", "service_name}"];
    let mut after_braces = line.split("${").skip(1);
    after_braces.any(|rest| {
        rest.starts_with(char::is_alphabetic) && !squids_own.iter().any(|own| rest.starts_with(own))
    })
}

impl Signature {
    fn fits(&self, file: &File) -> bool {
        let mut lines = file.text.lines().map(str::trim_start);
        file.contains_any(self.keywords) && lines.any(self.is_typical_line)
    }
}

fn is_haproxy_line(line: &str) -> bool {
    let mut words = line.split_whitespace();
    match words.next() {
        Some("default_backend") => true,
        // Redis has `bind 127.0.0.1 ::1`, with no port.
        Some("bind") => words.next().is_some_and(ends_with_port),
        // nginx has `server 10.0.0.1:80;`, with no name before the address.
        Some("server") => words.nth(1).is_some_and(ends_with_port),
        _ => false,
    }
}

fn ends_with_port(address: &str) -> bool {
    let Some((host, port)) = address.rsplit_once(':') else {
        return false;
    };
    port.parse::<u16>().is_ok() && host != ":"
}

fn is_squid_line(line: &str) -> bool {
    line.split_whitespace().next() == Some("http_access")
}

fn is_dnsmasq_line(line: &str) -> bool {
    DNSMASQ_OPTIONS
        .iter()
        .any(|option| line.starts_with(option))
}

fn is_named_conf_line(line: &str) -> bool {
    line.starts_with("zone \"")
}

/// The type may follow an owner, a TTL and a class, and is followed by the name of a server.
fn is_start_of_authority(line: &str) -> bool {
    if line.starts_with([';', '#']) {
        return false;
    }
    let words: Vec<_> = line.split_whitespace().take(5).collect();
    let Some(position) = words
        .iter()
        .position(|word| word.eq_ignore_ascii_case("SOA"))
    else {
        return false;
    };
    let is_record_start =
        |word: &&str| word.eq_ignore_ascii_case("IN") || *word == "@" || word.ends_with('.');
    let is_upper_case_or_has_class = words[position] == "SOA" || words.contains(&"IN");
    is_upper_case_or_has_class && words[..position].iter().any(is_record_start)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind(name: &str, text: &str) -> Option<SiteFileKind> {
        kind_of(&File::of(name, text))
    }

    #[test]
    fn a_file_of_any_name_is_known_by_a_typical_line() {
        for (text, expected) in [
            ("listen api\n  bind *:6443", SiteFileKind::Haproxy),
            (
                "backend api\n  server a 10.0.0.1:6443",
                SiteFileKind::Haproxy,
            ),
            ("http_access deny all", SiteFileKind::Squid),
            ("address=/apps.example/10.0.0.6", SiteFileKind::Dnsmasq),
            ("zone \"example\" {", SiteFileKind::NamedConf),
            ("@ 1h IN SOA ns admin (", SiteFileKind::Zone),
            ("example. 3600 SOA ns admin (", SiteFileKind::Zone),
        ] {
            assert_eq!(kind("site", text), Some(expected), "{text}");
        }
    }

    #[test]
    fn other_programs_files_and_quotations_do_not_count() {
        assert_eq!(kind("redis.conf", "bind ::1"), None);
        assert_eq!(kind("dnsmasq.conf", "[main]\ndns=dnsmasq"), None);
        assert_eq!(kind("notes.txt", "The SOA record comes first."), None);
        assert_eq!(
            kind("play.yaml", "content: |\n  http_access deny all"),
            None
        );
        assert_eq!(
            kind("setup", "#!/bin/sh\ncat <<E\nhttp_access deny all"),
            None
        );
    }

    #[test]
    fn a_programs_own_variables_make_no_template() {
        let is = |kind, text| is_template(&File::of("site", text), kind);

        assert!(is(SiteFileKind::Zone, "api A {{ api_vip }}"));
        assert!(is(SiteFileKind::Dnsmasq, "address=/api/${API_VIP}"));
        assert!(is(SiteFileKind::Zone, "api.%%DOMAIN%%. A 10.0.0.5"));
        assert!(is(SiteFileKind::NamedConf, "zone \"%%DOMAIN%%\" {"));
        assert!(is(SiteFileKind::Haproxy, "bind <lb_ip>:6443"));
        assert!(is(SiteFileKind::Haproxy, "bind @LB_IP@:6443"));
        assert!(!is(
            SiteFileKind::Zone,
            "_etcd._tcp SRV 0 10 2380 @ ; <old>"
        ));
        assert!(!is(SiteFileKind::Squid, "logformat own %>a %<st %>Hs %<A"));
        assert!(!is(SiteFileKind::Zone, "$GENERATE 0-2 m$ A 10.0.0.${21}"));
        assert!(!is(SiteFileKind::Haproxy, "bind \"${VIP}\":6443"));
        assert!(!is(SiteFileKind::Squid, "# {{ ansible_managed }}"));
    }
}
