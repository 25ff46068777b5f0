//! The settings of a host that only the installer's own validation looks at. An agent-config and bare
//! metal's `hosts` have them under the same keys.

use crate::net::parse_range;
use crate::source::{Cursor, Field};

/// The keys of `rootDeviceHints` that the assisted service cannot match.
const WWN_EXTENSION_KEYS: [&str; 2] = ["wwnWithExtension", "wwnVendorExtension"];

#[derive(Debug, Clone)]
pub struct HostDetails {
    /// `rootDeviceHints.deviceName`. It is empty if it is not set.
    pub root_device: Field<String>,
    /// Those of `wwnWithExtension` and `wwnVendorExtension` that are set.
    pub wwn_extensions: Vec<Field<String>>,
    pub has_network_config: bool,
    /// The interfaces' addresses. The installer reads them whether or not they take effect.
    pub own_addresses: Vec<Field<String>>,
    /// The other addresses in `networkConfig`, such as those of gateways and name servers.
    pub other_addresses: Vec<Field<String>>,
}

impl HostDetails {
    pub fn read(host: &Cursor) -> Self {
        let hints = host.get("rootDeviceHints");
        let nmstate = host.get("networkConfig");
        let mut details = Self {
            root_device: hints.get("deviceName").text(),
            wwn_extensions: Vec::new(),
            has_network_config: nmstate.exists(),
            own_addresses: Vec::new(),
            other_addresses: Vec::new(),
        };
        for key in WWN_EXTENSION_KEYS {
            let hint = hints.get(key).text();
            details.wwn_extensions.extend(hint.if_set().cloned());
        }
        nmstate.walk(&mut |value| details.add_if_address(value));
        details
    }

    fn add_if_address(&mut self, value: &Cursor) {
        let Some(written) = value.written() else {
            return;
        };
        if value.written_key() == Some("ip") {
            self.own_addresses.push(value.text());
        } else if parse_range(written).is_some() && !value.is_secret() {
            self.other_addresses.push(value.text());
        }
    }
}
