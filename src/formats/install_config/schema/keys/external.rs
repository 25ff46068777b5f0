//! The keys of `platform.external`.

use crate::formats::install_config::schema::ValueType::*;
use crate::formats::install_config::schema::{Key, key};

pub const PLATFORM: &[Key] = &[
    key("cloudControllerManager", Text),
    key("platformName", Text),
];
