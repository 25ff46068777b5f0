//! The real BIND, dnsmasq and HAProxy, in a namespace that has only loopback.

use std::net::{IpAddr, TcpStream};

use crate::rig::{Rig, require_loopback_only};
use crate::support::process::{Background, wait_until};

pub const NAME_SERVER: &str = "192.168.10.2";

/// Addresses on the loopback interface, which are removed when this value is dropped.
pub struct LocalAddresses {
    rig: Rig,
    addresses: Vec<String>,
}

impl LocalAddresses {
    pub fn add(addresses: impl IntoIterator<Item = impl ToString>) -> Self {
        require_loopback_only();
        let rig = Rig::new();
        let addresses = Vec::from_iter(addresses.into_iter().map(|each| each.to_string()));
        for address in &addresses {
            // An IPv6 address is otherwise unusable for a moment.
            let flag = if address.contains(':') { "nodad" } else { "" };
            rig.run_program(&format!("ip address replace {address} dev lo {flag}"));
        }
        Self { rig, addresses }
    }
}

impl Drop for LocalAddresses {
    fn drop(&mut self) {
        for address in &self.addresses {
            let length = if address.contains(':') { 128 } else { 32 };
            let line = format!("ip address delete {address}/{length} dev lo");
            _ = self.rig.command(&line).output();
        }
    }
}

/// Serves the rig's named.conf, which must have no `options`, at [`NAME_SERVER`].
pub fn start_bind(rig: &Rig) -> Background {
    require_loopback_only();
    let options = format!(
        "options {{ listen-on {{ {NAME_SERVER}; }}; listen-on-v6 {{ none; }}; recursion no;
            dnssec-validation no; notify no; pid-file none; session-keyfile none; }};
         controls {{ }};
         include \"named.conf\";\n"
    );
    // The search for inputs passes over a hidden file.
    std::fs::write(rig.path(".options"), options).unwrap();
    rig.run_program("named-checkconf -z .options");

    let process = Background::start(rig, "named -f -n 1 -L .log -c .options");
    wait_until("BIND has loaded its zones", || {
        rig.exists(".log") && rig.read(".log").contains("all zones loaded")
    });
    wait_for_port(NAME_SERVER, 53);
    process
}

/// Serves one file at [`NAME_SERVER`], with no upstream server and no other hosts.
pub fn start_dnsmasq(rig: &Rig, file: &str) -> Background {
    require_loopback_only();
    rig.run_program(&format!("dnsmasq --test --conf-file={file}"));
    let line = format!(
        "dnsmasq --no-daemon --conf-file={file} --no-resolv --no-hosts --bind-interfaces
         --listen-address={NAME_SERVER}"
    );
    let process = Background::start(rig, &line);
    wait_for_port(NAME_SERVER, 53);
    process
}

/// Serves the rig's haproxy.cfg, which must load without a warning.
pub fn start_haproxy(rig: &Rig) -> Background {
    require_loopback_only();
    rig.run_program("haproxy -c -dW -f haproxy.cfg");
    Background::start(rig, "haproxy -db -f haproxy.cfg")
}

pub fn wait_for_port(address: &str, port: u16) {
    let address: IpAddr = address.parse().unwrap();
    wait_until(&format!("{address} listens on {port}"), || {
        TcpStream::connect((address, port)).is_ok()
    });
}

/// The sorted answers of [`NAME_SERVER`] to a query such as `NAME A` or `-x ADDRESS`.
pub fn dig(rig: &Rig, query: &str) -> Vec<String> {
    let output = rig.run_program(&format!("dig +short @{NAME_SERVER} {query}"));
    let mut answers: Vec<_> = output.lines().map(str::to_owned).collect();
    answers.sort();
    answers
}
