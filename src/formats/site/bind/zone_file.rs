//! What a zone's file, with the files that it includes, holds.

use std::sync::Arc;

use super::record::Record;
use crate::formats::site::{Refusal, UndecidedLine};
use crate::source::{Field, File, Location};

#[derive(Debug, Default)]
pub struct ZoneFile {
    /// In the order of their lines, with those outside the zone.
    pub records: Vec<Record>,
    /// The lines that named cannot read.
    pub faults: Vec<Refusal>,
    /// The lines that named refuses unless `check-names` is relaxed.
    pub bad_host_names: Vec<Refusal>,
    /// The lines that may stand for further records, such as an include that was not supplied.
    pub undecided: Vec<UndecidedLine>,
    /// The last `$ORIGIN` before the first record.
    pub first_origin: Option<Field<String>>,
    pub(super) files: Vec<Arc<File>>,
}

impl ZoneFile {
    pub fn location(&self, record: &Record) -> Location {
        Location::new(&self.files[record.file], record.span.clone()).named(&record.owner)
    }
}
