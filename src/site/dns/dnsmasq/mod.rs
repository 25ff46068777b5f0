//! What dnsmasq answers.

use std::net::IpAddr;
use std::sync::Arc;

use super::{Answer, HostRecord, Lookup, NameService};
use crate::formats::site::{Includes, NotLoaded, Remarks};
use crate::net::Addresses;
use crate::source::File;

#[derive(Debug, Default)]
pub struct Dnsmasq {
    pub remarks: Remarks,
}

impl Dnsmasq {
    pub fn load(_files: &[Arc<File>], _includes: &mut Includes) -> Result<Self, NotLoaded> {
        Ok(Self::default())
    }
}

impl NameService for Dnsmasq {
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
