//! Builds bare-metal install-configs for the tests.

/// An install-config whose `platform.baremetal` has these comma-separated fields. Its machine
/// network is the default, 10.0.0.0/16.
pub fn platform(fields: &str) -> String {
    format!("platform: {{baremetal: {{{fields}}}}}")
}

/// An install-config with one host, which has these comma-separated fields.
pub fn with_host(fields: &str) -> String {
    platform(&format!("hosts: [{{{fields}}}]"))
}

/// The `bmc` field of a host, with a user and a password.
pub fn bmc(address: &str) -> String {
    format!("bmc: {{address: '{address}', username: admin, password: example}}")
}

/// The whole path of a key under `platform.baremetal`.
pub fn path(key: &str) -> String {
    format!("platform.baremetal.{key}")
}
