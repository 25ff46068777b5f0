//! How Squid decides a request.

use std::sync::Arc;

use crate::formats::site::{Includes, NotLoaded, Remarks};
use crate::source::File;

#[derive(Debug, Default)]
pub struct Squid {
    pub remarks: Remarks,
}

impl Squid {
    pub fn load(_file: &Arc<File>, _includes: &mut Includes) -> Result<Self, NotLoaded> {
        Ok(Self::default())
    }
}
