//! The checks of `platform.baremetal`.

mod bmc;
mod bootstrap;
mod dhcp_range;
mod host;
mod host_count;
mod ntp_server;
mod os_image;
mod provisioning_ip;
mod provisioning_network;
mod scope;

pub use host::check_root_device;

pub const CHECKS: &[crate::checks::Check] = &[
    host_count::CHECK,
    host::CHECK,
    bmc::CHECK,
    provisioning_network::CHECK,
    provisioning_ip::CHECK,
    dhcp_range::CHECK,
    ntp_server::CHECK,
    bootstrap::CHECK,
    os_image::CHECK,
];
