//! A balancer that works for the tests' default cluster, which each test changes in one place.

use crate::checks::Check;
use crate::testing::Given;

pub const WORKING: &str = "\
defaults
  mode tcp
listen api
  bind *:6443
  server bootstrap 10.0.0.20:6443 check
  server master-0 10.0.0.21:6443 check
  server master-1 10.0.0.22:6443 check
  server master-2 10.0.0.23:6443 check
listen ignition
  bind *:22623
  server bootstrap 10.0.0.20:22623 check
  server master-0 10.0.0.21:22623 check
  server master-1 10.0.0.22:22623 check
  server master-2 10.0.0.23:22623 check
listen https
  bind *:443
  server worker-0 10.0.0.31:443 check
  server worker-1 10.0.0.32:443 check
listen http
  bind *:80
  server worker-0 10.0.0.31:80 check
  server worker-1 10.0.0.32:80 check
";

/// Settings that state the role of each machine in [`WORKING`].
pub const HOSTS: &str = "\
site:
  hosts:
    b: {ip: 10.0.0.20, role: bootstrap}
    m0: {ip: 10.0.0.21, role: control-plane}
    m1: {ip: 10.0.0.22, role: control-plane}
    m2: {ip: 10.0.0.23, role: control-plane}
    w0: {ip: 10.0.0.31, role: compute}
    w1: {ip: 10.0.0.32, role: compute}
";

#[track_caller]
pub fn edited(old: &str, new: &str) -> String {
    assert!(WORKING.contains(old), "{old:?} is not in the file");
    WORKING.replace(old, new)
}

/// [`WORKING`] with `lines` below the `bind` line of `port`.
pub fn with_lines(port: u16, lines: &str) -> String {
    let bind = format!("bind *:{port}\n");
    edited(&bind, &format!("{bind}{lines}\n"))
}

/// [`WORKING`] without the lines that hold `text`.
pub fn without(text: &str) -> String {
    let lines = WORKING.split_inclusive('\n');
    lines.filter(|line| !line.contains(text)).collect()
}

/// Settings that give the addresses of the API's names and of the routes.
pub fn addresses(api: &str, routes: &str) -> String {
    format!(
        "site:\n  addresses:\n    api.demo.example.com: ['{api}']\n    \
         api-int.demo.example.com: ['{api}']\n    '*.apps.demo.example.com': ['{routes}']\n"
    )
}

impl Check {
    pub(super) fn on_balancer(&self, text: &str) -> Given {
        self.on("").with_file("haproxy.cfg", text)
    }
}
