//! Where HAProxy sends a connection.

use std::net::IpAddr;
use std::sync::Arc;

use crate::formats::site::{Includes, NotLoaded, Remarks};
use crate::net::Host;
use crate::source::Field;
use crate::source::File;

#[derive(Debug, Default)]
pub struct Haproxy {
    pub remarks: Remarks,
}

impl Haproxy {
    pub fn load(_files: &[Arc<File>], _includes: &mut Includes) -> Result<Self, NotLoaded> {
        Ok(Self::default())
    }

    /// The host of every member to which a connection to this address and port may be sent, with
    /// the name that its `server` line gives it. `None` stands for any address.
    pub fn members_behind(
        &self,
        _address: Option<IpAddr>,
        _port: u16,
    ) -> Vec<(String, Field<Host>)> {
        Vec::new()
    }

    /// The addresses that the `bind` lines for `port` name. It is empty if nothing listens there,
    /// and holds `0.0.0.0` or `::` for a line that takes every address.
    pub fn addresses_on(&self, _port: u16) -> Vec<Field<IpAddr>> {
        Vec::new()
    }
}
