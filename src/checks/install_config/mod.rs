//! Checks of an install-config that hold on every platform.

pub mod addresses;
pub mod identity;
pub mod machines;
pub mod network;
pub mod proxy;
pub mod reading;
pub mod trust;
pub mod unknown_values;
