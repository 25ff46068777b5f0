//! The keys of `platform.libvirt`.

use crate::formats::install_config::schema::ValueType::*;
use crate::formats::install_config::schema::{Key, key};

pub const PLATFORM: &[Key] = &[
    key("URI", Text),
    key("defaultMachinePlatform", Block(&[])),
    key("network", Block(NETWORK)),
];

const NETWORK: &[Key] = &[
    key("dnsmasqOptions", List(&Block(DNSMASQ_OPTION))),
    key("if", Text),
];

const DNSMASQ_OPTION: &[Key] = &[key("name", Text), key("value", Text)];
