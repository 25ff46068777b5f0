//! Reads BIND's named.conf and zone files, as named does.
//!
//! | File | Is split up by | Gets its meaning in |
//! |---|---|---|
//! | named.conf | `conf_tokens`, `statements`, `grammar` | `named_conf`, `options`, `zone_statement`, `address_list` |
//! | A zone file | `zone_lines`, `record_fields` | `zone_reader`, `record`, `check_names`, `generate` |
//!
//! named.conf may hold TSIG keys, and a zone may hold tokens in TXT records. So a word is shown
//! only once it is known to be a keyword, a name or an address.

mod address_list;
mod check_names;
mod conf_tokens;
mod generate;
mod grammar;
mod lone_zone;
pub mod name;
mod named_conf;
mod options;
mod record;
mod record_fields;
mod shut_out;
mod statements;
mod stock;
mod zone_file;
mod zone_lines;
mod zone_reader;
mod zone_statement;

pub use address_list::{AddressList, Element, Member};
pub use lone_zone::name_of_lone_zone;
pub use named_conf::{NamedConf, ViewStatement};
pub use options::{CheckNames, ListenOn, Options};
pub use record::{Record, RecordData};
pub use shut_out::ShutOut;
pub use stock::{is_stock_zone, is_stock_zone_file};
pub use zone_file::ZoneFile;
pub use zone_reader::{MAX_FAULTS, ZoneReader};
pub use zone_statement::{ZoneSource, ZoneStatement};

use super::NotLoaded;

/// How deep includes, braces and `acl` names may nest.
pub const MAX_DEPTH: usize = 32;

pub fn too_deep(what: &str) -> NotLoaded {
    NotLoaded::Limit(format!("its {what} pass the limit of {MAX_DEPTH} levels"))
}
