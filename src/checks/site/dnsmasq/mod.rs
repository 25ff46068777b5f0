//! Checks of dnsmasq: the lines that stop it or shut the nodes out, and those that load and do
//! nothing. Whether the cluster has its records is judged in `records`, for any name server.

mod backup_read;
mod cluster_names;
mod cname_target;
mod host_record_address;
mod not_listening;
mod ptr_not_reversed;
mod refused;
mod star_name;

use crate::checks::Check;

pub const CHECKS: &[Check] = &[
    refused::CHECK,
    not_listening::CHECK,
    star_name::CHECK,
    cname_target::CHECK,
    ptr_not_reversed::CHECK,
    host_record_address::CHECK,
    backup_read::CHECK,
];
