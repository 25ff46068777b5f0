use proptest::prelude::*;
use serde_json::Value;

use super::*;
use crate::formats::site::SuppliedFiles;
use crate::source::paths;
use crate::testing::check_property;

const API: &str = "api.prod.example";
const API_RECORD: &str = "host-record=api.prod.example,10.0.0.5\n";

/// The first `direct` files are handed to `load`, and the others are there to be included.
fn load_files(texts: &[(&str, &str)], direct: usize) -> Result<Dnsmasq, NotLoaded> {
    let files: Vec<_> = texts.iter().map(|(n, text)| File::of(n, text)).collect();
    let mut supplied = SuppliedFiles::of(&files);
    let main_path = paths::absolute(files[0].name.as_ref());
    let mut includes = Includes::new(&mut supplied, &main_path);
    Dnsmasq::load(&files[..direct], &mut includes)
}

fn load(text: &str) -> Dnsmasq {
    load_files(&[("dnsmasq.conf", text)], 1).unwrap()
}

fn node() -> Addresses {
    Addresses::listed("192.168.10.21")
}

fn in_short<T: ToString>(lookup: Lookup<T>) -> String {
    match lookup.answer {
        Answer::Found(records) => Vec::from_iter(records.iter().map(T::to_string)).join(" "),
        Answer::Absent => "absent".into(),
        Answer::Broken(_) => "broken".into(),
        Answer::Unknown(_) => "unknown".into(),
        Answer::NotCovered => "upstream".into(),
    }
}

/// `query` is a name, or an address whose PTR record is wanted.
fn ask(server: &Dnsmasq, query: &str) -> String {
    match query.parse() {
        Ok(address) => in_short(server.names(address, &node())),
        Err(_) => in_short(server.addresses(query, &node())),
    }
}

#[track_caller]
fn assert_answers(rows: &[(&str, &str, &str)]) {
    for (text, query, expected) in rows {
        assert_eq!(ask(&load(text), query), *expected, "{query} in {text}");
    }
}

/// Returns `None` if the row is not decided, and otherwise whether the answer is the recorded one.
fn agrees_with(row: &Value) -> Option<bool> {
    let files = row["files"].as_object().unwrap().iter();
    let mut texts: Vec<_> = files
        .map(|(name, text)| (name.as_str(), text.as_str().unwrap()))
        .collect();
    texts.sort_by_key(|(name, _)| *name != "dnsmasq.conf");
    let server = load_files(&texts, 1).unwrap();
    let is_refused = server.remarks.certain_refusal().is_some();
    let Some(recorded) = row["answer"].as_array() else {
        return Some(is_refused);
    };

    let answer = ask(&server, &row["query"].as_str().unwrap().to_lowercase());
    let mut records: Vec<_> = match answer.as_str() {
        "unknown" | "upstream" => return None,
        "absent" | "broken" => Vec::new(),
        _ => answer.split(' ').collect(),
    };
    records.retain(|record| record.contains(':') == (row["type"] == "AAAA"));
    Some(!is_refused && records == *recorded)
}

#[test]
fn gives_the_answers_of_the_real_program() {
    let path = "/testdata/cases/site/dns-cases.json";
    let text = std::fs::read_to_string(env!("CARGO_MANIFEST_DIR").to_owned() + path).unwrap();
    let rows: Vec<Value> = serde_json::from_str(&text).unwrap();

    let mut undecided = Vec::new();
    let mut opposite = Vec::new();
    for row in rows.iter().filter(|row| row["server"] == "dnsmasq") {
        match agrees_with(row) {
            None => undecided.push(&row["name"]),
            Some(false) => opposite.push(&row["name"]),
            Some(true) => {}
        }
    }
    // An upstream server or a DHCP lease may give each of these names an answer.
    assert_eq!(undecided.len(), 11, "{undecided:#?}");
    // A file that was not supplied may well be on the server.
    assert_eq!(opposite, ["dnsmasq: conf-file is missing"]);
}

#[test]
fn the_longest_domain_decides_for_each_family() {
    assert_answers(&[
        ("address=/a.x/::9\naddress=/x/1.2.3.4", "a.x", "1.2.3.4 ::9"),
        (
            "address=/a.x/::9\nlocal=/a.x/\naddress=/x/1.2.3.4",
            "a.x",
            "::9",
        ),
        ("address=/x/1.2.3.4\nserver=/a.x/#", "a.x", "upstream"),
        ("local=/a.x/\nserver=/a.x/10.0.0.2", "a.x", "upstream"),
        (
            "address=/a.x/1.2.3.4\nserver=/a.x/10.0.0.2",
            "a.x",
            "1.2.3.4",
        ),
        (
            "address=/*.a.x/1.2.3.4\naddress=/a.x/1.2.3.5",
            "b.a.x",
            "1.2.3.4",
        ),
        ("address=/a.x/1.2.3.4", "ba.x", "upstream"),
        ("address=//1.2.3.4", "a.x", "upstream"),
        ("no-hosts\ndomain=a.x,10.0.0.0/24,local", "b.a.x", "absent"),
    ]);
}

#[test]
fn an_answer_names_its_line_its_wildcard_and_its_target() {
    let server = load(&format!(
        "{API_RECORD}address=/.apps.example/10.0.0.6\ncname=lb.example,{API}\naddress=/#/10.0.0.9"
    ));
    let look_up = |name| server.addresses(name, &node());

    assert_eq!(look_up(API).wildcard_over, None);
    assert_eq!(look_up(API).at.unwrap().path, format!("host-record {API}"));
    for name in ["apps.example", "a.b.apps.example"] {
        assert_eq!(look_up(name).wildcard_over.unwrap(), "apps.example");
        assert_eq!(look_up(name).at.unwrap().file_and_line(), "dnsmasq.conf:2");
    }
    assert_eq!(look_up("lb.example").alias_of.unwrap(), API);
    assert_eq!(look_up("other.example").wildcard_over.unwrap(), "");
}

#[test]
fn an_alias_needs_an_exact_target() {
    let wildcard = "cname=*.a.x,a.x\nhost-record=a.x,1.2.3.4";
    assert_answers(&[
        (
            "cname=a.x,b.x,60\ncname=b.x,c.x\nhost-record=c.x,::9",
            "a.x",
            "::9",
        ),
        ("cname=a.x,b.x\naddress=/x/1.2.3.4", "a.x", "broken"),
        ("cname=a.x,b.x\nlocal=/x/\nno-hosts", "a.x", "absent"),
        ("cname=a.x,b.y", "a.x", "unknown"),
        (wildcard, "b.a.x", "upstream"),
        (
            &format!("{wildcard}\nauth-zone=x\nauth-server=ns.x"),
            "c.b.a.x",
            "1.2.3.4",
        ),
        (
            &format!("{wildcard}\nauth-zone=x\nauth-server=ns.x"),
            "z.x",
            "unknown",
        ),
    ]);
}

#[test]
fn synthetic_names_work_both_ways() {
    let numbered = "synth-domain=x,1.2.3.4,1.2.3.9,ip-*";
    assert_answers(&[
        (numbered, "ip-5.x", "1.2.3.9"),
        (numbered, "ip-6.x", "upstream"),
        (numbered, "1.2.3.5", "ip-1.x"),
        ("synth-domain=x,fd00::/64", "fd00--5.x", "fd00::5"),
        ("synth-domain=x,fd00::/64", "fd00::5", "fd00--5.x"),
    ]);
}

#[test]
fn a_pointer_is_absent_only_where_no_other_server_is_asked() {
    let forwarded = "no-hosts\nbogus-priv\nrev-server=10.0.0.0/8,10.0.0.2";
    assert_answers(&[
        ("no-hosts", "10.0.0.21", "upstream"),
        (
            "no-hosts\nbogus-priv\nserver=10.0.0.2",
            "10.0.0.21",
            "absent",
        ),
        ("no-hosts\nlocal=/10.in-addr.arpa/", "10.0.0.21", "absent"),
        (
            "no-hosts\nbogus-priv\ndhcp-host=52:54:00:00:00:21,m",
            "10.0.0.21",
            "unknown",
        ),
        (forwarded, "10.0.0.21", "upstream"),
    ]);
}

#[test]
fn a_lease_is_not_answered_yet_but_names_its_node() {
    let server = load(
        "domain=prod.example\nlocal=/prod.example/\nno-hosts\n\
         dhcp-host=52:54:00:00:00:21,set:ocp,10.0.0.21,[fd00::21],master-0,infinite\n\
         dhcp-host=52:54:00:00:00:22,10.0.0.22,ignore,gone\n\
         address=/worker-0.prod.example/10.0.0.31\naddress=/*.prod.example/10.0.0.9\n\
         host-record=a.b.prod.example,10.0.0.40",
    );
    assert_eq!(ask(&server, "master-0.prod.example"), "unknown");
    assert_eq!(ask(&server, "fd00::21"), "unknown");

    let hosts = server.hosts_in("prod.example").into_iter();
    let hosts = hosts.map(|host| format!("{} {}", host.name, host.address));
    let expected = [
        "worker-0.prod.example 10.0.0.31",
        "master-0.prod.example 10.0.0.21",
        "master-0.prod.example fd00::21",
    ];
    assert_eq!(Vec::from_iter(hosts), expected);
}

#[test]
fn a_file_that_was_not_supplied_leaves_only_an_absent_name_unknown() {
    for (line, gaps) in [
        ("conf-dir=/etc/dnsmasq.d,.rpmnew", 0),
        ("expand-hosts", 0),
        ("conf-file=/etc/more.conf", 1),
        ("addn-hosts=/etc/hosts.ocp", 1),
    ] {
        let server = load(&format!("{API_RECORD}local=/prod.example/\n{line}"));
        assert_eq!(ask(&server, API), "10.0.0.5");
        assert_eq!(ask(&server, "api-int.prod.example"), "unknown", "{line}");
        assert_eq!(ask(&server, "images.example"), "upstream");
        assert_eq!(server.remarks.undecided.len(), gaps, "{line}");
    }
}

#[test]
fn reads_the_hosts_files_of_a_folder_and_of_the_system() {
    let options = "hostsdir=/etc/hosts.d\nexpand-hosts\ndomain=a.x,10.0.1.0/24\ndomain=b.x";
    let texts = [
        ("dnsmasq.conf", options),
        ("hosts.d/one", "10.0.1.5 m\r\n10.0.2.5\tn#comment"),
        ("etc/hosts", "10.0.3.5 o"),
    ];
    let server = load_files(&texts, 1).unwrap();

    assert_eq!(ask(&server, "10.0.1.5"), "m.a.x");
    assert_eq!(ask(&server, "n.b.x"), "10.0.2.5");
    assert_eq!(ask(&server, "o.b.x"), "10.0.3.5");
}

#[test]
fn a_hosts_file_that_no_line_names_is_left_to_other_readers() {
    let options = format!("{API_RECORD}local=/prod.example/");
    let server = load_files(&[("dnsmasq.conf", &options), ("hosts", "[nodes")], 1).unwrap();

    assert_eq!(ask(&server, "api-int.prod.example"), "unknown");
    assert_eq!(ask(&load(&options), "api-int.prod.example"), "absent");
}

#[test]
fn a_file_counts_once_however_it_is_reached() {
    let texts = [
        ("dnsmasq.conf", "conf-dir=/etc/dnsmasq.d,*.conf"),
        (
            "dnsmasq.d/a.conf",
            "cname=a.x,b.x\nconf-file=/etc/dnsmasq.conf",
        ),
        ("dnsmasq.d/a.conf.off", "cname=a.x,c.x"),
        ("dnsmasq.conf.old", "cname=a.x,d.x"),
    ];
    let server = load_files(&texts, texts.len()).unwrap();

    assert_eq!(server.config.aliases.len(), 1);
    assert!(server.remarks.refusals.is_empty());
}

#[test]
fn files_side_by_side_may_be_for_two_servers() {
    let texts = [
        ("dnsmasq.conf", &*format!("port=53\n{API_RECORD}")),
        ("pxe.conf", "port=0\ndhcp-host=m,10.0.0.21"),
    ];
    assert_eq!(ask(&load_files(&texts, 2).unwrap(), API), "10.0.0.5");
}

#[test]
fn another_programs_settings_are_not_judged() {
    let texts = [("site.properties", "cname=www\ntitle=Home\ntheme=dark")];
    assert!(matches!(load_files(&texts, 1), Err(NotLoaded::Unusable(_))));
}

#[test]
fn only_a_record_that_cannot_be_reached_is_broken() {
    for (lines, expected) in [
        ("port=0", "broken"),
        ("port=5353", "unknown"),
        ("interface=lo", "broken"),
        ("local-service=host", "broken"),
        ("listen-address=::1,127.0.0.1", "broken"),
        (
            "listen-address=127.0.0.1\nconf-dir=/etc/dnsmasq.d",
            "unknown",
        ),
    ] {
        let server = load(&format!("{API_RECORD}local=/prod.example/\n{lines}"));
        assert_eq!(ask(&server, API), expected, "{lines}");
        assert_eq!(ask(&server, "api-int.prod.example"), "upstream", "{lines}");
    }
    for lines in [
        "listen-address=127.0.0.1\ninterface=eth0",
        "local-service=host\nlisten-address=10.0.0.2",
    ] {
        assert_eq!(ask(&load(&format!("{API_RECORD}{lines}")), API), "10.0.0.5");
    }
}

#[test]
fn no_text_makes_it_panic() {
    let option = "(address|local|server|cname|host-record|ptr-record|dhcp-host|synth-domain|domain\
                  |conf-dir|conf-file|addn-hosts|auth-zone|port|rev-server|é)";
    let value = r#"(/|,|\.|\*|#|"|\\| |a|x|é|9|::|\[|\]|1\.2\.3\.4|/0|dnsmasq\.conf){0,9}"#;
    let text = proptest::string::string_regex(&format!("({option}=?{value}\n){{1,6}}")).unwrap();
    check_property(500, (text, "[ax9é.-]{0,6}").boxed(), |(text, name)| {
        let server = load(&text);
        server.addresses(&name, &node());
        server.addresses_in_files(&name);
        server.names_in_files("1.2.3.4".parse().unwrap());
        server.hosts_in("x");
        for refusal in &server.remarks.refusals {
            refusal.at.excerpt();
        }
    });
}
