//! What BIND answers.

use std::net::IpAddr;
use std::sync::Arc;

use super::{Answer, HostRecord, Lookup, NameService};
use crate::formats::site::{Includes, NotLoaded, Remarks};
use crate::net::Addresses;
use crate::source::File;

#[derive(Debug, Default)]
pub struct Bind {
    pub remarks: Remarks,
}

impl Bind {
    pub fn load(_named_conf: &Arc<File>, _includes: &mut Includes) -> Result<Self, NotLoaded> {
        Ok(Self::default())
    }

    /// For a zone file that no named.conf names.
    pub fn load_lone_zone(_zone: &Arc<File>, _includes: &mut Includes) -> Result<Self, NotLoaded> {
        Ok(Self::default())
    }
}

impl NameService for Bind {
    fn addresses(&self, _name: &str, _client: &Addresses) -> Lookup<IpAddr> {
        Lookup::without_line(Answer::NotCovered)
    }

    fn names(&self, _address: IpAddr, _client: &Addresses) -> Lookup<String> {
        Lookup::without_line(Answer::NotCovered)
    }

    fn hosts_in(&self, _domain: &str) -> Vec<HostRecord> {
        Vec::new()
    }
}
