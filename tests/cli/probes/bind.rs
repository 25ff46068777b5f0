//! `probe` against the real BIND, which serves the zones of the working site.

use std::net::TcpListener;

use serde_json::Value;

use super::site::dns_findings;
use crate::rig::{
    CONFIG, NONE, Rig, SETTINGS, column, item_with, items, require_loopback_only, testdata,
};
use crate::site::working_site;
use crate::support::process::{Background, wait_until};

const ZONE: &str = "corp.example.zone";
const REVERSE_ZONE: &str = "192.168.10.zone";

/// The addresses of the name server and of the balancer.
const SITE_ADDRESSES: [&str; 3] = ["192.168.10.2", "192.168.10.5", "192.168.10.6"];
const BALANCER_PORTS: [&str; 4] = [
    "192.168.10.5:6443",
    "192.168.10.5:22623",
    "192.168.10.6:443",
    "192.168.10.6:80",
];

const HOSTS: &str = "\
site:
  hosts:
    master-0: {ip: 192.168.10.21}
    master-1: {ip: 192.168.10.22}
";

/// The loopback interface has the site's addresses until this value is dropped.
struct SiteAddresses;

impl SiteAddresses {
    fn add() -> Self {
        require_loopback_only();
        for address in SITE_ADDRESSES {
            Rig::new().run_program(&format!("ip address replace {address}/32 dev lo"));
        }
        Self
    }
}

impl Drop for SiteAddresses {
    fn drop(&mut self) {
        for address in SITE_ADDRESSES {
            let mut command = Rig::new().command(&format!("ip address del {address}/32 dev lo"));
            _ = command.current_dir("/").status();
        }
    }
}

/// Has BIND serve the files of `site`, and probes it with the install-config and the hosts alone.
fn probe(site: Rig) -> Value {
    let _addresses = SiteAddresses::add();
    let _balancer = BALANCER_PORTS.map(|address| TcpListener::bind(address).unwrap());
    // BIND then writes nothing outside its folder.
    let site = site
        .edit(
            "named.conf",
            "notify no;",
            "notify no; pid-file none; session-keyfile none;",
        )
        .append("named.conf", "controls { };\n")
        .file("named.log", "");
    let _named = Background::start(&site, "named -f -4 -c named.conf -L named.log");
    wait_until("BIND runs", || {
        site.read("named.log").contains(" running\n")
    });

    let cluster = Rig::new()
        .file(CONFIG, testdata("site/fixed/install-config.yaml"))
        .file(SETTINGS, HOSTS);
    cluster.json("probe --direct --resolver 192.168.10.2 --timeout 2")
}

#[test]
#[ignore = "needs BIND, in a network namespace; run ci/e2e"]
fn the_working_site_passes_every_test() {
    let report = probe(working_site());

    assert_eq!(column(&report["findings"], "message"), NONE);
    for test in items(&report["site"]) {
        assert_eq!(test["outcome"], "passed", "{test}");
    }
    let pointer = item_with(&report["site"], "subject", "192.168.10.21");
    assert_eq!(pointer["why"], "master-0.prod.corp.example");
}

#[test]
#[ignore = "needs BIND, in a network namespace; run ci/e2e"]
fn each_planted_fault_is_found() {
    let api_int = "api-int         IN A     192.168.10.5";
    let whole_name = "api-int.prod.corp.example IN A 192.168.10.5";
    let alias = "api-int IN CNAME api.prod.corp.example";
    let cases = [
        (
            working_site().edit(ZONE, api_int, ""),
            "error dns-record-missing",
        ),
        (
            working_site().edit(ZONE, api_int, whole_name),
            "error dns-missing-dot",
        ),
        (
            working_site().edit(ZONE, api_int, alias),
            "error dns-missing-dot",
        ),
        (
            working_site().append(ZONE, "* IN A 192.168.10.6\n"),
            "warning dns-wildcard",
        ),
        (
            working_site().edit(REVERSE_ZONE, "master-1", "master-0"),
            "error dns-wrong-ptr",
        ),
        (
            working_site().edit(ZONE, "10.32", "10.320"),
            "error dns-server-error",
        ),
    ];

    for (site, finding) in cases {
        assert_eq!(dns_findings(&probe(site)), [finding]);
    }
}
