//! The site's own DNS servers, load balancers and proxies.

mod agent_hosts;
mod bind;
mod dnsmasq;
mod files;
mod fix;
mod haproxy;
mod records;
mod services;
mod squid;
mod stages;

use crate::rig::Rig;

/// A cluster on platform `none` with BIND, HAProxy and Squid, all of which work.
pub fn working_site() -> Rig {
    Rig::new().copy_testdata(".", "site/fixed")
}
