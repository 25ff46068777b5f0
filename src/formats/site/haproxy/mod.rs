//! Reads haproxy.cfg as HAProxy does, as far as it decides where a connection goes.

mod acl;
mod address;
mod bind;
mod blocks;
mod condition;
mod context;
mod health_check;
mod keywords;
mod line;
mod patterns;
mod reader;
mod references;
mod rules;
mod section;
mod server;
mod settings;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

pub use acl::{NameSource, Test};
pub use bind::BindAddress;
pub use condition::{Condition, Operand};
pub use health_check::{CheckKind, HealthCheck};
pub use reader::read;
pub use rules::{BackendChoice, Filter, FilterAction, Phase};
pub use section::Section;
pub use server::Server;

use super::UndecidedLine;

#[derive(Debug, Default)]
pub struct Config {
    /// Each `frontend`, `backend` and `listen`, in the order of the files.
    pub sections: Vec<Section>,
    /// The position in `sections` of each `backend` and `listen`, by its name.
    backends: HashMap<String, usize>,
    /// A `bind` line whose port is not known, so that it may be any port.
    pub unread_bind: Option<UndecidedLine>,
    /// `global` has `ssl-server-verify none`.
    pub skips_verification: bool,
}

impl Config {
    pub fn backend(&self, name: &str) -> Option<&Section> {
        self.sections.get(*self.backends.get(name)?)
    }
}
