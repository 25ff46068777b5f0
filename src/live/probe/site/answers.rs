//! A real server's answers, in the form in which the records of the site's files are judged.
//!
//! The judgement cannot wait for a server. So it runs on the answers that are in, the questions that
//! it asks in vain are put to the server, and it runs again.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use futures::{StreamExt, stream};

use super::super::MAX_CONCURRENT_PROBES;
use super::super::resolver::{QueryFailure, Reply, Resolver};
use crate::net::Addresses;
use crate::site::dns::{Answer, HostRecord, Lookup, NameService};

#[derive(Default)]
pub struct RealAnswers {
    pub addresses: BTreeMap<String, Reply<IpAddr>>,
    pub names: BTreeMap<IpAddr, Reply<String>>,
    open_names: RefCell<BTreeSet<String>>,
    open_addresses: RefCell<BTreeSet<IpAddr>>,
}

impl RealAnswers {
    pub fn has_open_questions(&self) -> bool {
        !self.open_names.borrow().is_empty() || !self.open_addresses.borrow().is_empty()
    }

    pub async fn ask_open_questions(&mut self, resolver: &Resolver) {
        let names = Vec::from_iter(self.open_names.take());
        for batch in names.chunks(MAX_CONCURRENT_PROBES) {
            let replies = match self.silence() {
                Some(failure) => vec![failed(failure); batch.len()],
                None => all_of(batch.iter().map(|name| resolver.addresses(name))).await,
            };
            self.addresses.extend(batch.iter().cloned().zip(replies));
        }
        let addresses = Vec::from_iter(self.open_addresses.take());
        for batch in addresses.chunks(MAX_CONCURRENT_PROBES) {
            let replies = match self.silence() {
                Some(failure) => vec![failed(failure); batch.len()],
                None => all_of(batch.iter().map(|&address| resolver.names(address))).await,
            };
            self.names.extend(batch.iter().copied().zip(replies));
        }
    }

    /// Set if the server has been asked and has never answered. It is then not asked again.
    fn silence(&self) -> Option<QueryFailure> {
        let mut silence = None;
        for reply in self.addresses.values() {
            match &reply.records {
                Err(failure @ QueryFailure::NoAnswer(_)) => silence = Some(failure),
                _ => return None,
            }
        }
        silence.cloned()
    }
}

impl NameService for RealAnswers {
    fn addresses(&self, name: &str, _client: &Addresses) -> Lookup<IpAddr> {
        let reply = self.addresses.get(name);
        if reply.is_none() {
            self.open_names.borrow_mut().insert(name.to_owned());
        }
        as_lookup(reply)
    }

    fn names(&self, address: IpAddr, _client: &Addresses) -> Lookup<String> {
        let reply = self.names.get(&address);
        if reply.is_none() {
            self.open_addresses.borrow_mut().insert(address);
        }
        as_lookup(reply)
    }

    /// A server does not list its names.
    fn hosts_in(&self, _domain: &str) -> Vec<HostRecord> {
        Vec::new()
    }
}

fn as_lookup<T: Clone>(reply: Option<&Reply<T>>) -> Lookup<T> {
    let Some(reply) = reply else {
        return Lookup::without_line(Answer::Unknown("it was not asked for".to_owned()));
    };
    let answer = match &reply.records {
        Ok(records) if records.is_empty() => Answer::Absent,
        Ok(records) => Answer::Found(records.clone()),
        Err(failure) => Answer::Broken(failure.to_string()),
    };
    Lookup {
        alias_of: reply.alias_of.clone(),
        ..Lookup::without_line(answer)
    }
}

fn failed<T>(failure: QueryFailure) -> Reply<T> {
    Reply {
        records: Err(failure),
        alias_of: None,
    }
}

/// Waits for all of `tasks`, of which only some run at a time.
pub async fn all_of<T>(tasks: impl Iterator<Item = impl Future<Output = T>>) -> Vec<T> {
    let tasks = stream::iter(tasks);
    tasks.buffered(MAX_CONCURRENT_PROBES).collect().await
}
