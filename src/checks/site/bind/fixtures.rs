//! A name server for the tests of these checks.

use crate::checks::Check;
use crate::testing::Given;

pub const ZONE: &str = "zone \"example.com\" { type master; file \"db\"; };\n";
pub const RECORDS: &str = "\
$TTL 1h
@ IN SOA ns admin ( 1 3h 30m 2w 1h )
  IN NS ns
ns IN A 192.168.10.2
api.demo IN A 192.168.10.5
";

/// The file of `ZONE` is `db`, and the machine network is 192.168.10.0/24.
pub fn with_files(check: &Check, named_conf: &str, db: &str) -> Given {
    check
        .on("networking: {machineNetwork: [{cidr: 192.168.10.0/24}]}")
        .with_file("named.conf", named_conf)
        .with_file("db", db)
}

/// `lines` come before the zone in named.conf.
pub fn with_conf(check: &Check, lines: &str) -> Given {
    with_files(check, &format!("{lines}\n{ZONE}"), RECORDS)
}

/// `lines` come at the end of the zone's file.
pub fn with_records(check: &Check, lines: &str) -> Given {
    with_files(check, ZONE, &format!("{RECORDS}{lines}\n"))
}
