//! The parsed YAML of one install-config, which is kept so that another release can read it.

use std::sync::Arc;

use crate::source::yaml::Node;
use crate::source::{Decoder, File, KeyCase};

#[derive(Debug, Clone)]
pub struct ConfigDocument {
    pub file: Arc<File>,
    pub root: Node,
    /// It is false if the install-config was encoded inside the file, as with base64.
    pub has_exact_positions: bool,
}

impl ConfigDocument {
    pub fn decoder(&self) -> Decoder {
        let decoder = Decoder::new(&self.file, KeyCase::Any);
        if self.has_exact_positions {
            decoder
        } else {
            decoder.without_excerpts()
        }
    }
}
