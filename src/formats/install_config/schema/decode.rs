//! Compares a file's keys and types with those of one release, as the installer's decoder does.

use super::{Key, Schema, ValueType, keys_in, scalars};
use crate::cluster::release::{Release, Releases};
use crate::net::parse_cidr;
use crate::source::{Cursor, Location};

/// What the comparison found, besides the issues that it logged with the decoder.
#[derive(Debug)]
pub struct Decoded {
    pub dropped_keys: Vec<DroppedKey>,
    /// The releases that would decode the file in just the same way.
    pub same_in: Releases,
}

/// A key that other releases have, and that this one drops.
#[derive(Debug, Clone)]
pub struct DroppedKey {
    /// Its path is spelt as the installer spells it.
    pub at: Location,
    /// The releases that have the key.
    pub releases: Releases,
}

impl Schema {
    /// Logs every unknown key and wrong type. From then on, the decoder's cursors do not see the keys
    /// that `release` drops.
    pub fn decode(self, root: &Cursor, release: Release) -> Decoded {
        let mut comparison = Comparison::new(release);
        comparison.block(root, self.keys());
        comparison.decoded
    }
}

struct Comparison {
    release: Release,
    decoded: Decoded,
}

impl Comparison {
    fn new(release: Release) -> Self {
        Self {
            release,
            decoded: Decoded {
                dropped_keys: Vec::new(),
                same_in: Releases::ALL,
            },
        }
    }

    fn block(&mut self, block: &Cursor, keys: &'static [Key]) {
        if !block.is_mapping() {
            block.expect_mapping();
            return;
        }
        for key in keys.iter().filter(|key| block.has_key(key.name)) {
            let value = block.get(key.name);
            if key.releases.contains(self.release) {
                self.narrow_to(key.releases);
                self.value(&value, key.value_type);
            } else {
                self.drop_key(&value, key);
            }
        }

        if block.has_other_keys() {
            // What the user may have meant depends on the release.
            self.narrow_to(Releases::only(self.release));
            let names: Vec<_> = keys_in(keys, self.release).map(|key| key.name).collect();
            block.log_other_keys(&names, &|value, name| self.try_as_key(value, keys, name));
        }
    }

    /// Reads `value` as that of the key `name`, and keeps nothing of what that finds.
    fn try_as_key(&self, value: &Cursor, keys: &'static [Key], name: &str) {
        if let Some(key) = keys_in(keys, self.release).find(|key| key.name == name) {
            Self::new(self.release).value(value, key.value_type);
        }
    }

    /// Reading a value as its type is what logs a wrong one.
    fn value(&mut self, value: &Cursor, value_type: ValueType) {
        match value_type {
            ValueType::Text => value.expect_text(),
            ValueType::Boolean => {
                value.flag();
            }
            ValueType::Int32 => value.expect_int(i32::MIN.into()..=i32::MAX.into()),
            ValueType::Int64 => value.expect_int(i64::MIN..=i64::MAX),
            ValueType::Uint32 => value.expect_int(0..=u32::MAX.into()),
            ValueType::IntOrText if value.is_string() => {}
            ValueType::IntOrText => self.value(value, ValueType::Int32),
            ValueType::Cidr => {
                value.parsed(scalars::CIDR, parse_cidr);
            }
            ValueType::Quantity => {
                value.parsed(scalars::QUANTITY, scalars::parse_quantity);
            }
            ValueType::Time => {
                value.parsed(scalars::TIME, scalars::parse_time);
            }
            ValueType::TextMap => {
                for (_, entry) in value.entries() {
                    entry.expect_text();
                }
            }
            ValueType::Any => {}
            ValueType::Block(keys) => self.block(value, keys),
            ValueType::List(item_type) => {
                for item in value.items() {
                    self.value(&item, *item_type);
                }
            }
        }
    }

    fn drop_key(&mut self, value: &Cursor, key: &Key) {
        self.narrow_to(Releases::only(self.release));
        self.decoded.dropped_keys.push(DroppedKey {
            at: value.key_at(),
            releases: key.releases,
        });
        value.hide_from_readers();
    }

    fn narrow_to(&mut self, releases: Releases) {
        self.decoded.same_in = self.decoded.same_in.intersection(releases);
    }
}
