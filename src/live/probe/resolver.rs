//! Asks a real name server.
//!
//! Every name is asked for as it stands, with no search list and no hosts file, because the nodes
//! have neither of this host's. hickory's `Resolver` would answer some names by itself, and hides a
//! CNAME that leads nowhere, so the queries go to its pool of servers.

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use hickory_resolver::config::{NameServerConfig, ResolverOpts, ServerOrderingStrategy};
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use hickory_resolver::net::xfer::FirstAnswer;
use hickory_resolver::net::{DnsError, DnsHandle, NetError};
use hickory_resolver::proto::op::{DnsRequestOptions, Query, ResponseCode};
use hickory_resolver::proto::rr::{Name, RData, Record, RecordType};
use hickory_resolver::system_conf::read_system_conf;
use hickory_resolver::{NameServerPool, PoolContext, TlsConfig};

use crate::site::dns::reverse_name;

/// A longer chain of CNAME records is taken for a loop.
const MAX_ALIASES: usize = 8;

pub struct Resolver {
    servers: NameServerPool<TokioRuntimeProvider>,
    /// What a sentence calls the servers.
    pub description: String,
    timeout: Duration,
}

/// What a server said about a name.
#[derive(Clone)]
pub struct Reply<T> {
    /// It is empty if the name has no record of the type.
    pub records: Result<Vec<T>, QueryFailure>,
    /// The name at the end of its CNAME records, if it has any.
    pub alias_of: Option<String>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum QueryFailure {
    /// No reply came, for the reason given.
    NoAnswer(String),
    Refused,
    ServerFailure,
    /// The server does not recurse, and only names others to ask.
    Referral,
    Other(String),
}

impl Resolver {
    pub fn at(server: SocketAddr, timeout: Duration) -> Result<Self> {
        let mut config = NameServerConfig::udp_and_tcp(server.ip());
        for connection in &mut config.connections {
            connection.port = server.port();
        }
        Self::new(vec![config], format!("the name server {server}"), timeout)
    }

    /// Without a usable /etc/resolv.conf it has no server, and no query gets an answer.
    pub fn of_system(timeout: Duration) -> Result<Self> {
        let servers = match read_system_conf() {
            Ok((config, _)) => config.name_servers,
            Err(_) => Vec::new(),
        };
        Self::new(servers, "this host's name server".to_owned(), timeout)
    }

    fn new(servers: Vec<NameServerConfig>, description: String, timeout: Duration) -> Result<Self> {
        let mut options = ResolverOpts::default();
        options.timeout = timeout;
        options.server_ordering_strategy = ServerOrderingStrategy::UserProvidedOrder;
        let context = Arc::new(PoolContext::new(options, TlsConfig::new()?));
        Ok(Self {
            servers: NameServerPool::from_config(servers, context, TokioRuntimeProvider::new()),
            description,
            timeout,
        })
    }

    /// The A and AAAA records of `name`. A server with no upstream may refuse the type of which it
    /// has no record, so the query for IPv4 decides unless the other finds something.
    pub async fn addresses(&self, name: &str) -> Reply<IpAddr> {
        let ipv4 = self.follow(name, RecordType::A, RData::ip_addr);
        let ipv6 = self.follow(name, RecordType::AAAA, RData::ip_addr);
        let (mut reply, of_ipv6) = tokio::join!(ipv4, ipv6);
        if let Ok(further) = of_ipv6.records
            && !further.is_empty()
        {
            reply.records = Ok([reply.records.unwrap_or_default(), further].concat());
        }
        reply
    }

    /// The PTR records of `address`.
    pub async fn names(&self, address: IpAddr) -> Reply<String> {
        let target_of = |data: &RData| match data {
            RData::PTR(target) => Some(plain_name(target)),
            _ => None,
        };
        self.follow(&reverse_name(address), RecordType::PTR, target_of)
            .await
    }

    /// A server that does not recurse may answer with a CNAME alone, and is then asked again.
    async fn follow<T: Ord>(
        &self,
        name: &str,
        record_type: RecordType,
        value_of: impl Fn(&RData) -> Option<T>,
    ) -> Reply<T> {
        let mut reply = Reply {
            records: Ok(Vec::new()),
            alias_of: None,
        };
        for _ in 0..MAX_ALIASES {
            let asked = reply.alias_of.as_deref().unwrap_or(name);
            let answers = match self.ask(asked, record_type).await {
                Ok(answers) => answers,
                Err(failure) => {
                    reply.records = Err(failure);
                    break;
                }
            };
            let mut values = Vec::from_iter(answers.iter().filter_map(|it| value_of(&it.data)));
            let target = answers.iter().rev().find_map(alias_target);
            let is_final = target.is_none() || !values.is_empty();
            reply.alias_of = target.or(reply.alias_of);
            if is_final {
                values.sort();
                values.dedup();
                reply.records = Ok(values);
                break;
            }
        }
        reply
    }

    async fn ask(&self, name: &str, record_type: RecordType) -> Result<Vec<Record>, QueryFailure> {
        let absolute = format!("{}.", name.trim_end_matches('.'));
        // A name that DNS cannot hold, such as one that is too long, has no record.
        let Ok(name) = Name::from_ascii(absolute) else {
            return Ok(Vec::new());
        };
        let query = Query::query(name, record_type);
        let exchange = self.servers.lookup(query, DnsRequestOptions::default());
        let result = tokio::time::timeout(self.timeout, exchange.first_answer()).await;
        match result.unwrap_or(Err(NetError::Timeout)) {
            Ok(response) => Ok(response.into_message().answers),
            Err(NetError::Dns(DnsError::NoRecordsFound(nothing))) => {
                let is_referral = nothing.response_code == ResponseCode::NoError
                    && nothing.ns.is_some()
                    && nothing.soa.is_none();
                if is_referral {
                    return Err(QueryFailure::Referral);
                }
                Ok(Vec::new())
            }
            Err(error) => Err(self.failure_of(error)),
        }
    }

    fn failure_of(&self, error: NetError) -> QueryFailure {
        match error {
            NetError::Dns(DnsError::ResponseCode(code)) => match code {
                ResponseCode::Refused => QueryFailure::Refused,
                ResponseCode::ServFail => QueryFailure::ServerFailure,
                code => QueryFailure::Other(code.to_string()),
            },
            NetError::Timeout => QueryFailure::NoAnswer(format!("none came in {:?}", self.timeout)),
            NetError::NoConnections => QueryFailure::NoAnswer("no server could be asked".into()),
            NetError::Io(error) => QueryFailure::NoAnswer(error.to_string()),
            error => QueryFailure::Other(error.to_string()),
        }
    }
}

/// It completes a sentence that starts with the server.
impl fmt::Display for QueryFailure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoAnswer(why) => write!(f, "gave no answer ({why})"),
            Self::Refused => f.write_str("answered REFUSED"),
            Self::ServerFailure => f.write_str("answered SERVFAIL"),
            Self::Referral => f.write_str("only referred to other servers"),
            Self::Other(error) => write!(f, "answered with an error ({error})"),
        }
    }
}

fn alias_target(record: &Record) -> Option<String> {
    match &record.data {
        RData::CNAME(target) => Some(plain_name(target)),
        _ => None,
    }
}

/// In lower case, and with no final dot.
fn plain_name(name: &Name) -> String {
    name.to_ascii().trim_end_matches('.').to_ascii_lowercase()
}
