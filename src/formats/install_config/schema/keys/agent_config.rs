//! The keys of agent-config.yaml, which shares some blocks with the install-config.

use super::baremetal::{BMC, ROOT_DEVICE_HINTS};
use super::metadata::METADATA;
use crate::cluster::release::Release;
use crate::formats::install_config::schema::ValueType::*;
use crate::formats::install_config::schema::{Key, key};

pub const AGENT_CONFIG: &[Key] = &[
    key("additionalNTPSources", List(&Text)),
    key("apiVersion", Text),
    key("bootArtifactsBaseURL", Text).since(Release(4, 14)),
    key("hosts", List(&Block(HOST))),
    key("kind", Text),
    key("metadata", Block(METADATA)),
    key("minimalISO", Boolean).since(Release(4, 18)),
    key("rendezvousIP", Text),
];

const HOST: &[Key] = &[
    key("bmc", Block(BMC)),
    key("hostname", Text),
    key("interfaces", List(&Block(INTERFACE))),
    key("networkConfig", Any),
    key("role", Text),
    key("rootDeviceHints", Block(ROOT_DEVICE_HINTS)),
];

const INTERFACE: &[Key] = &[key("macAddress", Text), key("name", Text)];
