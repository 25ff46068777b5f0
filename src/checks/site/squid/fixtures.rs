//! What the tests of these checks share.

use crate::checks::Check;
use crate::testing::{Given, PROXY};

/// The install-config of a cluster in 192.168.10.0/24 whose own domain bypasses the proxy.
pub fn config() -> String {
    let network = "networking: {machineNetwork: [{cidr: 192.168.10.0/24}]}";
    format!("{network}\n{PROXY}  noProxy: .example.com\n")
}

/// An ACL that holds every host which that cluster uses.
pub const HOSTS: &str = "acl hosts dstdomain .quay.io .redhat.io .redhat.com .openshift.com \
                             .amazonaws.com .googleapis.com\n";

pub const LOGINS: &str = "auth_param basic program /bin/true\nacl users proxy_auth REQUIRED\n";

impl Check {
    /// `lines` follow `http_port 3128`.
    pub(super) fn on_squid(&self, lines: &str) -> Given {
        self.on_squid_with(&config(), lines)
    }

    pub(super) fn on_squid_with(&self, config: &str, lines: &str) -> Given {
        let squid_conf = format!("http_port 3128\n{lines}\n");
        self.on(config).with_file("squid.conf", &squid_conf)
    }
}
