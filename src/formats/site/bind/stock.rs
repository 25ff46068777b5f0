//! The files that come with the BIND packages of RHEL and Debian. Few people keep them in a
//! repository, and they say nothing about a site's names.

use crate::source::File;

const STOCK_INCLUDES: [&str; 9] = [
    "bind.config",
    "bind.keys",
    "named.conf.default-zones",
    "named.conf.options",
    "named.conf.root-hints",
    "named.rfc1912.zones",
    "named.root.hints",
    "rndc.conf",
    "zones.rfc1918",
];

const STOCK_ZONE_FILES: [&str; 9] = [
    "db.0",
    "db.127",
    "db.255",
    "db.empty",
    "db.local",
    "named.empty",
    "named.local",
    "named.localhost",
    "named.loopback",
];

/// A file of keys counts too, because it is a secret and changes no answer.
pub(super) fn is_stock_include(path: &str) -> bool {
    let name = base_name(path);
    let mut words = name.split(['.', '-', '_']);
    STOCK_INCLUDES.contains(&name) || words.any(|word| ["key", "keys", "tsig"].contains(&word))
}

/// Whether this zone, with the file at `path`, is one that the package defines.
pub fn is_stock_zone(zone: &str, path: &str) -> bool {
    let has_stock_name = zone.starts_with("local") || zone.ends_with(".arpa");
    has_stock_name && STOCK_ZONE_FILES.contains(&base_name(path))
}

/// People start their own zones from a copy of these, so the content counts as well as the name.
pub fn is_stock_zone_file(file: &File) -> bool {
    STOCK_ZONE_FILES.contains(&base_name(&file.name))
        && file.contains_any(&["root.localhost.", "rname.invalid."])
}

fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
