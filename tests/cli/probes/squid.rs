//! A real Squid, whose only user is `alice` with the password `p@ss`.

use super::origin::{INTERCEPTING_CA, ORIGIN, ORIGIN_CA};
use crate::rig::Rig;
use crate::support::process::{Background, wait_until};

pub const PLAIN_PORT: u16 = 3128;
/// Here Squid opens each TLS connection, and shows a certificate from `INTERCEPTING_CA`.
pub const INTERCEPTING_PORT: u16 = 3129;
/// Here Squid itself speaks TLS, with a certificate from `ORIGIN_CA`.
pub const TLS_PORT: u16 = 3130;

pub const ALLOW_ALL: &str = "http_access allow all";

/// Squid ends when this value is dropped.
pub struct Squid {
    _process: Background,
    rig: Rig,
}

impl Squid {
    /// `access_rules` are lines of squid.conf. They apply to a client that has logged in.
    pub fn start(access_rules: &str) -> Self {
        Self::start_with_hosts_file(access_rules, &hosts_file())
    }

    /// Squid cannot resolve a name that is not in `hosts_file`.
    pub fn start_with_hosts_file(access_rules: &str, hosts_file: &str) -> Self {
        let mut rig = Rig::new().file("hosts", hosts_file).file("cache.log", "");
        for name in [
            ORIGIN_CA,
            INTERCEPTING_CA,
            "bump.key",
            "origin.crt",
            "origin.key",
        ] {
            rig = rig.file(name, ORIGIN.certificates.read(name));
        }
        let folder = rig.path("").display().to_string();
        let rig = rig.file("squid.conf", configuration(&folder, access_rules));
        rig.run_program("htpasswd -cbB users alice p@ss");
        // Squid starts as root, and then runs as the user `proxy`.
        rig.run_program("chown -R proxy .");

        let process = Background::start(&rig, &format!("squid -N -n test -f {folder}squid.conf"));
        wait_until("Squid listens", || {
            rig.read("cache.log").contains("Accepting HTTPS")
        });
        Self {
            _process: process,
            rig,
        }
    }

    pub fn access_log(&self) -> String {
        self.rig.read("access.log")
    }
}

/// A line `127.0.0.1 HOST` for each host of the origin server.
pub fn hosts_file() -> String {
    let mut file = String::new();
    for host in &ORIGIN.hosts {
        file += &format!("127.0.0.1 {host}\n");
    }
    file
}

/// `folder` ends in a slash.
fn configuration(folder: &str, access_rules: &str) -> String {
    format!(
        "\
http_port 127.0.0.1:{PLAIN_PORT}
http_port 127.0.0.1:{INTERCEPTING_PORT} ssl-bump tls-cert={folder}{INTERCEPTING_CA} \
    tls-key={folder}bump.key generate-host-certificates=on
https_port 127.0.0.1:{TLS_PORT} tls-cert={folder}origin.crt tls-key={folder}origin.key
sslcrtd_program /usr/lib/squid/security_file_certgen
tls_outgoing_options cafile={folder}{ORIGIN_CA}
acl step1 at_step SslBump1
ssl_bump peek step1

visible_hostname localhost
hosts_file {folder}hosts
dns_nameservers 127.0.0.1
dns_timeout 1 second
dns_retransmit_interval 1 second

pinger_enable off
cache deny all
netdb_filename none
pid_filename none
cache_log {folder}cache.log
access_log stdio:{folder}access.log

auth_param basic program /usr/lib/squid/basic_ncsa_auth {folder}users
acl known proxy_auth REQUIRED
http_access deny !known
{access_rules}
ssl_bump bump all
http_access deny all
"
    )
}
