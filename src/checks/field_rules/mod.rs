//! The small rules that the fields of several platforms share.

mod credentials;
mod lists;
mod mac_addresses;
mod pools;
mod presence;
mod required_keys;
mod values;

pub use credentials::no_minted_credentials;
pub use lists::{Repeat, at_most, repeats, unique, unique_even_if_empty};
pub use mac_addresses::{MAC_COLONS_REQUIRED_SINCE, has_six_pairs, mac_repeats_across_hosts};
pub use pools::{certain_pools, knows_pool_setting, once_per_setting, zones_in_region};
pub use presence::{all_required, required, required_one_of};
pub use required_keys::RequiredKeys;
pub use values::{
    clear_host_bits, host_name_or_address, https_endpoint, ip_address, is_uuid, lower_case_name,
    mac_address_fault, one_of, positive, spelling_fault,
};
