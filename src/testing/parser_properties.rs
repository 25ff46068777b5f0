//! The parsers that are our own take any text, and every position that comes of it is in its file.

use proptest::prelude::*;
use proptest::{collection::vec, sample::select};

use crate::source::{Location, Unreadable};
use crate::testing::{Given, check_property, given, given_inventory};

/// Texts made of the pieces that mean something to a parser, and of characters that break careless slicing.
fn made_of(pieces: &'static str) -> impl Strategy<Value = String> {
    let pieces = Vec::from_iter(pieces.split(' ').chain([
        " ",
        "é",
        "✓",
        "\t",
        "0",
        "99999999999999999999",
        "a",
    ]));
    vec(select(pieces), 0..14).prop_map(|parts| parts.concat())
}

/// Looks at a place as a report would.
fn assert_is_in_its_file(at: &Location) {
    let (line, column) = at.position();
    let length = at
        .file
        .text
        .split('\n')
        .nth(line - 1)
        .map(|text| text.chars().count());
    assert!(
        length.is_some_and(|length| (1..=length + 1).contains(&column)),
        "{at} is not in its file"
    );
    assert!(
        at.excerpt()
            .is_none_or(|excerpt| excerpt.text.get(excerpt.underline).is_some())
    );
}

fn judge(given: Given) {
    let faults = given.inventory_faults();
    if faults.is_empty() {
        for finding in given.findings() {
            finding
                .related
                .iter()
                .map(|(at, _)| at)
                .chain([&finding.at])
                .for_each(assert_is_in_its_file);
        }
    }
    for fault in faults {
        if let Unreadable::Malformed(fault) = fault {
            assert_is_in_its_file(&fault.at);
        }
    }
}

#[test]
fn proxy_urls_and_no_proxy_lists() {
    let texts = (
        made_of("http:// https:// : @ / % %4 [ ] ::1 . # ? proxy 3128"),
        made_of(", . * *. / /8 10.0.0.1 : ::1 [ ] - corp"),
    );
    check_property(200, texts, |(url, list)| {
        let [url, list] = [url, list].map(serde_json::Value::from);
        judge(given(&format!(
            "proxy: {{httpProxy: {url}, httpsProxy: {url}, noProxy: {list}}}"
        )));
    });
}

#[test]
fn ini_lines_and_host_ranges() {
    let texts = (
        made_of("= ' \" \\ # ; [ ] { } ( ) , : \n True :vars :children nodes"),
        made_of("[ ] : - . z 01 3 ::"),
    );
    check_property(200, texts, |(lines, host)| {
        judge(given_inventory(&format!(
            "openshift_no_proxy={lines}\n[nodes]\nn{host} x={lines}"
        )));
    });
}

#[test]
fn template_expressions() {
    let text = made_of(
        "{{ }} {% | ( ) [ ] ' \" , . + ~ groups 'nodes' join default bool inventory_hostname openshift_no_proxy",
    );
    check_property(200, text, |text| {
        judge(given_inventory(&format!(
            "openshift_http_proxy={{{{ {text} }}}}\nopenshift_no_proxy={text}"
        )))
    });
}
