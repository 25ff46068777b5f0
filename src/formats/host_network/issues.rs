//! Compares an NMState block with the keys in `keys.rs`, and lists what nmstate would refuse to read.

use std::collections::HashSet;
use std::net::IpAddr;

use ipnet::IpNet;

use super::interface::{InterfaceKind, bond_settings};
use super::keys::{self, Block, Shape};
use super::value::{Value, find, is_template_text};
use super::{parse_destination, parse_name_server};
use crate::diagnostic::Safety;
use crate::net::IpFamily;
use crate::source::spelling::IntendedWord;
use crate::source::{Cursor, Location, Shown};

/// The names of the mode in which a bond speaks LACP.
const LACP_MODES: [&str; 3] = ["802.3ad", "lacp", "4"];

#[derive(Debug, Clone)]
pub enum NmstateIssue {
    UnknownKey {
        at: Location,
        key: String,
        valid_keys: Vec<&'static str>,
        /// The valid key that it can be renamed to.
        intended: Option<IntendedWord<'static>>,
        /// The key stands directly in an entry of `interfaces`.
        is_in_interface: bool,
    },
    MissingKey {
        /// Where the block is that lacks it.
        at: Location,
        key: &'static str,
    },
    InvalidValue {
        at: Location,
        /// The masked text of a scalar that is no secret.
        written: Option<String>,
        expected: &'static Shape,
    },
    Conflict {
        at: Location,
        conflict: Conflict,
    },
}

/// Settings that are valid alone, and that nmstate refuses together.
#[derive(Debug, Clone, Copy)]
pub enum Conflict {
    AutoconfWithoutDhcp,
    TwoLinkMonitors,
    LacpOptionInOtherMode,
}

/// `entries` are those of the block at `state`.
pub(super) fn of_state(state: &Cursor, entries: &[Value]) -> Vec<NmstateIssue> {
    let mut issues = Issues::default();
    if state.is_mapping() {
        issues.check_block(&state.at, entries, &[&keys::STATE], Place::Other);
    } else if state.exists() && !state.written().is_some_and(is_template_text) {
        issues.found.push(NmstateIssue::InvalidValue {
            at: state.at.clone(),
            written: None,
            expected: &Shape::Mapping(&keys::STATE),
        });
    }
    issues.found
}

/// Renaming a key is a decision if its value does not have the shape that the new key takes.
fn require_fitting_value(
    mut intended: IntendedWord<'static>,
    value: &Value,
    blocks: &[&'static Block],
) -> IntendedWord<'static> {
    for (key, shape) in blocks.iter().flat_map(|block| block.checked) {
        if *key == intended.word && value.cursor.exists() && !has_shape(value, shape) {
            intended.safety = Safety::Unsafe;
        }
    }
    intended
}

/// What a mapping is.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Interface,
    Other,
}

#[derive(Default)]
struct Issues {
    found: Vec<NmstateIssue>,
}

impl Issues {
    fn check_value(&mut self, value: &Value, shape: &'static Shape) {
        // Some tools drop a key with no value before nmstate sees it.
        if !value.cursor.exists() || value.is_placeholder() {
            return;
        }
        if !has_shape(value, shape) {
            if !value.holds_placeholder() {
                self.log_invalid(value, shape);
            }
            return;
        }
        match shape {
            Shape::List(Shape::Interface) => self.check_interfaces(&value.children),
            Shape::List(item_shape) => {
                for item in &value.children {
                    self.check_value(item, item_shape);
                }
            }
            Shape::Mapping(block) => {
                self.check_block(&value.cursor.at, &value.children, &[block], Place::Other)
            }
            Shape::Interface => self.check_interface(value),
            _ => {}
        }
    }

    fn log_invalid(&mut self, value: &Value, expected: &'static Shape) {
        let mut written = None;
        if let Some(text) = value.cursor.written()
            && !value.cursor.is_secret()
        {
            written = Some(Shown::new(text).into());
        }
        self.found.push(NmstateIssue::InvalidValue {
            at: value.cursor.at.clone(),
            written,
            expected,
        });
    }

    /// The mapping at `at` may have the keys of any of `blocks`.
    fn check_block(
        &mut self,
        at: &Location,
        entries: &[Value],
        blocks: &[&'static Block],
        place: Place,
    ) {
        let valid_keys = || blocks.iter().flat_map(|block| block.keys());
        let has_secret = entries.iter().any(|entry| entry.cursor.is_secret());
        let written_keys: Vec<_> = entries.iter().map(Value::key).collect();
        let mut has_other_keys = false;
        for entry in entries {
            if valid_keys().any(|key| key == entry.key()) {
                continue;
            }
            has_other_keys = true;
            // Between braces, what follows a comma in a password is read as a key with no value.
            let may_be_secret = has_secret && !entry.cursor.exists();
            if may_be_secret || is_template_text(entry.key()) {
                continue;
            }
            let key_at = entry.cursor.key_at();
            let key = key_at.path.strip_prefix(&at.path).unwrap_or(key_at.key());
            let valid_keys: Vec<_> = valid_keys().collect();
            let intended = IntendedWord::of_key(entry.key(), &valid_keys, &written_keys);
            self.found.push(NmstateIssue::UnknownKey {
                key: key.trim_start_matches('.').to_owned(),
                at: key_at,
                intended: intended.map(|word| require_fitting_value(word, entry, blocks)),
                valid_keys,
                is_in_interface: place == Place::Interface,
            });
        }
        let issues_before = self.found.len();
        for block in blocks {
            self.check_values(entries, block);
        }
        // A misspelt key, or `ip: ADDRESS/24`, is the cause of what is missing.
        if has_other_keys || self.found.len() > issues_before {
            return;
        }
        for &key in blocks.iter().flat_map(|block| block.required) {
            if find(entries, key).is_none() && !entries.iter().any(Value::is_placeholder) {
                let at = at.clone();
                self.found.push(NmstateIssue::MissingKey { at, key });
            }
        }
    }

    fn check_values(&mut self, entries: &[Value], block: &'static Block) {
        for (key, shape) in block.checked {
            if let Some(value) = find(entries, key) {
                self.check_value(value, shape);
            }
        }
    }

    /// An entry that a later one of the same name replaces may hold what nmstate would else refuse.
    fn check_interfaces(&mut self, entries: &[Value]) {
        let mut later_names = HashSet::new();
        for entry in entries.iter().rev() {
            let is_ovs_bridge = InterfaceKind::of(entry) == InterfaceKind::OvsBridge;
            let name = entry.written_at("name");
            if name.is_none() || later_names.insert((name, is_ovs_bridge)) {
                self.check_value(entry, &Shape::Interface);
            }
        }
    }

    fn check_interface(&mut self, interface: &Value) {
        // nmstate discards the settings of an interface that is to be removed.
        if interface.written_at("state") == Some("absent") {
            return;
        }
        let kind = InterfaceKind::of(interface);
        let own_keys = match kind {
            InterfaceKind::Ethernet => &keys::OF_ETHERNET,
            InterfaceKind::Bond => &keys::OF_BOND,
            InterfaceKind::Vlan => &keys::OF_VLAN,
            InterfaceKind::LinuxBridge | InterfaceKind::OvsBridge => &keys::OF_BRIDGE,
            InterfaceKind::Other => {
                return self.check_values(&interface.children, &keys::INTERFACE);
            }
        };
        let issues_before = self.found.len();
        let at = &interface.cursor.at;
        let blocks = [&keys::INTERFACE, own_keys];
        self.check_block(at, &interface.children, &blocks, Place::Interface);
        if self.found.len() > issues_before || interface.holds_placeholder() {
            return;
        }
        if let Some(ipv6) = interface.get("ipv6") {
            self.check_autoconf(ipv6);
        }
        if kind == InterfaceKind::Bond {
            self.check_bond(interface);
        }
    }

    fn check_autoconf(&mut self, ipv6: &Value) {
        if ipv6.is_true("enabled") && ipv6.is_true("autoconf") && !ipv6.is_true("dhcp") {
            self.log_conflict(ipv6.get("autoconf"), Conflict::AutoconfWithoutDhcp);
        }
    }

    fn check_bond(&mut self, interface: &Value) {
        let Some(bond) = bond_settings(interface) else {
            self.found.push(NmstateIssue::MissingKey {
                at: interface.cursor.at.clone(),
                key: "link-aggregation",
            });
            return;
        };
        let Some(options) = bond.get("options") else {
            return;
        };
        let is_on = |key| options.get(key).and_then(Value::number).unwrap_or(0) > 0;
        if is_on("miimon") && is_on("arp_interval") {
            self.log_conflict(options.get("arp_interval"), Conflict::TwoLinkMonitors);
        }
        if !LACP_MODES.contains(&bond.written_at("mode").unwrap_or_default()) {
            for key in ["lacp_rate", "lacp_active"] {
                self.log_conflict(options.get(key), Conflict::LacpOptionInOtherMode);
            }
        }
    }

    /// Logs nothing if the setting is absent.
    fn log_conflict(&mut self, setting: Option<&Value>, conflict: Conflict) {
        if let Some(setting) = setting {
            let at = setting.cursor.at.clone();
            self.found.push(NmstateIssue::Conflict { at, conflict });
        }
    }
}

/// What a list or a mapping holds is not looked at.
fn has_shape(value: &Value, shape: &Shape) -> bool {
    let text = value.written();
    match shape {
        Shape::Any => true,
        Shape::Text => value.cursor.is_string(),
        Shape::Boolean => value.boolean().is_some(),
        Shape::Number(largest) => value.number().is_some_and(|number| number <= *largest),
        Shape::SignedNumber => value.number().is_some() || text.parse::<i64>().is_ok(),
        Shape::Word(words) => words.contains(&text),
        Shape::Address => text.parse::<IpAddr>().is_ok(),
        Shape::AddressIn(family) => text
            .parse::<IpAddr>()
            .is_ok_and(|address| IpFamily::of(&address.into()) == *family),
        Shape::NameServer => parse_name_server(text).is_some(),
        Shape::Destination => parse_destination(text).is_some_and(is_routable),
        Shape::List(_) => value.is_list(),
        Shape::Mapping(_) | Shape::Interface => value.cursor.is_mapping(),
    }
}

/// nmstate refuses all that lies in 0.0.0.0/8, which is usually a mistyped default route.
fn is_routable(destination: IpNet) -> bool {
    match destination {
        IpNet::V4(network) => network.addr().octets()[0] != 0 || network.prefix_len() < 8,
        IpNet::V6(_) => true,
    }
}
