//! The site's own DNS servers, load balancers and proxies.

mod bind;
mod dnsmasq;
mod fix;
mod haproxy;
mod records;
mod squid;

use crate::rig::Rig;

/// A cluster on platform `none` with BIND, HAProxy and Squid, all of which work.
pub fn working_site() -> Rig {
    Rig::new().copy_testdata(".", "site/fixed")
}
