//! A working DNS for demo.example.com, which each test spoils in one place.

use crate::diagnostic::Severity;
use crate::testing::Given;

pub const NONE: &str = "networking: {machineNetwork: [{cidr: 10.0.0.0/24}]}\n";
pub const VIPS: &str = "\
networking: {machineNetwork: [{cidr: 10.0.0.0/24}]}
platform: {vsphere: {apiVIPs: [10.0.0.5], ingressVIPs: [10.0.0.6]}}
";
pub const SINGLE_NODE: &str = "\
networking: {machineNetwork: [{cidr: 10.0.0.0/24}]}
controlPlane: {name: master, replicas: 1}
compute: [{name: worker, replicas: 0}]
";

/// shiftcheck.yaml, which states the roles that the names in `RECORDS` only suggest.
pub const HOSTS: &str = "\
site:
  hosts:
    bootstrap: {ip: 10.0.0.20, role: bootstrap}
    master-0: {ip: 10.0.0.21, role: control-plane}
    master-1: {ip: 10.0.0.22, role: control-plane}
    worker-0: {ip: 10.0.0.31, role: compute}
";

pub const API: &str = "api.demo A 10.0.0.5\n";
pub const API_INT: &str = "api-int.demo A 10.0.0.5\n";
pub const APPS: &str = "*.apps.demo A 10.0.0.6\n";

/// The records of the zone example.com.
pub const RECORDS: &str = "\
api.demo A 10.0.0.5
api-int.demo A 10.0.0.5
*.apps.demo A 10.0.0.6
bootstrap.demo A 10.0.0.20
master-0.demo A 10.0.0.21
master-1.demo A 10.0.0.22
worker-0.demo A 10.0.0.31
";

/// The records of the reverse zone of 10.0.0.0/24.
pub const POINTERS: &str = "\
5 PTR api.demo.example.com.
5 PTR api-int.demo.example.com.
5 PTR lb.example.com.
20 PTR bootstrap.demo.example.com.
21 PTR master-0.demo.example.com.
22 PTR master-1.demo.example.com.
31 PTR worker-0.demo.example.com.
";

const NAMED_CONF: &str = r#"
options { recursion no; };
zone "example.com" { type master; file "forward.zone"; };
zone "0.0.10.in-addr.arpa" { type master; file "reverse.zone"; };
"#;

const ZONE_START: &str = "\
$TTL 1h
@ SOA ns.other.example. admin.other.example. 1 1h 1h 1w 1h
@ NS ns.other.example.
";

impl Given {
    pub(super) fn with_zones(self, records: &str, pointers: &str) -> Self {
        self.with_file("named.conf", NAMED_CONF)
            .with_file("forward.zone", &format!("{ZONE_START}{records}"))
            .with_file("reverse.zone", &format!("{ZONE_START}{pointers}"))
    }

    pub(super) fn with_records(self, records: &str) -> Self {
        self.with_zones(records, POINTERS)
    }

    /// Adds the working zones, with `new` in place of `old` in one of them.
    #[track_caller]
    pub(super) fn with_change(self, old: &str, new: &str) -> Self {
        assert!(RECORDS.contains(old) || POINTERS.contains(old), "{old}");
        self.with_zones(&RECORDS.replace(old, new), &POINTERS.replace(old, new))
    }

    /// Asserts that there is exactly one finding, at a line that holds `line`.
    #[track_caller]
    pub(super) fn reports(&self, severity: Severity, line: &str, expected_text: &str) {
        let findings = self.findings();
        let messages = Vec::from_iter(findings.iter().map(|finding| &finding.message));
        let [finding] = findings.as_slice() else {
            panic!("expected one finding, got {messages:#?}")
        };
        let text = format!("{} / {}", finding.message, finding.help);
        assert!(text.contains(expected_text), "{text}");
        assert_eq!(finding.severity, severity, "{text}");
        let (number, _) = finding.at.position();
        let written = finding.at.file.text.lines().nth(number - 1).unwrap();
        assert!(written.contains(line), "it points at {written}");
    }
}
