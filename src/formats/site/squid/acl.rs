//! An ACL: a named test of a request, with the values of all of its lines.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::domains::Domains;
use super::ineffective_value::{IneffectiveValue, Meant};
use super::lines::{WordSpan, quote_or};
use super::networks::Networks;
use super::patterns::{Pattern, Subject};
use super::rules::Term;
use crate::formats::site::UndecidedLine;
use crate::source::Location;

#[derive(Debug, Clone)]
pub struct Acl {
    pub name: String,
    /// Its first line.
    pub at: Location,
    /// The place of that line among all lines, as in a rule.
    pub order: usize,
    /// Its type as Squid names it. `None` if no supplied line defines the ACL.
    pub type_name: Option<&'static str>,
    pub values: Values,
    /// Why it may match more than `values` shows.
    pub doubt: Option<UndecidedLine>,
    /// It never turns a name into an address, or an address into a name.
    pub skips_lookups: bool,
    /// A request without a login gets 407 as soon as this ACL is tested.
    pub needs_login: bool,
    pub is_built_in: bool,
    /// A rule that bears on requests names it, or a group does.
    pub is_used: bool,
    /// The values that do not match what they seem to.
    pub ineffective_values: Vec<IneffectiveValue>,
    /// The position in `ineffective_values` for each domain that one of them was meant to be.
    meant_domains: Domains<usize>,
    /// The positions of those that were not meant to be a domain.
    other_ineffective_values: Vec<usize>,
}

#[derive(Debug, Clone)]
pub enum Values {
    Sources(Networks),
    Destinations(Networks),
    Domains(Domains<WordSpan>),
    Patterns(Subject, Vec<Pattern>),
    Ports(Vec<RangeInclusive<u16>>),
    /// Ports of the proxy itself.
    LocalPorts(Vec<RangeInclusive<u16>>),
    /// In upper case.
    Methods(HashSet<String>),
    /// In upper case.
    Schemes(HashSet<String>),
    Users(Users),
    /// The steps of `ssl_bump`, from 1 to 3.
    BumpSteps(Vec<u8>),
    /// Alternatives, each of which matches if all of its terms do.
    Group(Vec<Vec<Term>>),
    /// A `time` that spans the whole week.
    Always,
    /// A type whose answer is in no file. The ACL's `doubt` says so.
    Unknown,
}

#[derive(Debug, Clone, Default)]
pub struct Users {
    /// `REQUIRED` stands for any user with the right password.
    pub takes_anyone: bool,
    pub ignores_case: bool,
    pub names: HashSet<String>,
}

impl Acl {
    pub(super) fn new(name: &str, at: Location, order: usize) -> Self {
        Self {
            name: name.to_owned(),
            at,
            order,
            type_name: None,
            values: Values::Unknown,
            doubt: None,
            skips_lookups: false,
            needs_login: false,
            is_built_in: false,
            is_used: false,
            ineffective_values: Vec::new(),
            meant_domains: Domains::default(),
            other_ineffective_values: Vec::new(),
        }
    }

    /// Such as "the ACL `localnet`".
    pub fn label(&self) -> String {
        format!("the ACL {}", quote_or(&self.name, "of this line"))
    }

    /// Whether it tests who sends a request.
    pub fn is_about_client(&self) -> bool {
        self.needs_login || matches!(self.values, Values::Sources(_))
    }

    /// Whether it tests the host to which a request goes.
    pub fn is_about_host(&self) -> bool {
        match &self.values {
            Values::Destinations(_) | Values::Domains(_) => true,
            Values::Patterns(subject, _) => matches!(subject, Subject::Host | Subject::Url),
            _ => false,
        }
    }

    /// The value that was meant to match the host `name`, and does not.
    pub fn ineffective_for(&self, name: &str) -> Option<&IneffectiveValue> {
        let position = self.meant_domains.matching(name)?;
        self.ineffective_values.get(*position)
    }

    /// The ineffective values that were not meant to be a domain.
    pub fn other_ineffective_values(&self) -> impl Iterator<Item = &IneffectiveValue> {
        let positions = self.other_ineffective_values.iter();
        positions.map(|&position| &self.ineffective_values[position])
    }

    pub(super) fn add_ineffective(&mut self, ineffective: IneffectiveValue) {
        match &ineffective.meant {
            Meant::Domain(domain) => self
                .meant_domains
                .insert(domain, self.ineffective_values.len()),
            _ => self
                .other_ineffective_values
                .push(self.ineffective_values.len()),
        }
        self.ineffective_values.push(ineffective);
    }
}

impl Values {
    pub(super) fn empty(type_name: &str) -> Self {
        match type_name {
            "src" => Self::Sources(Networks::default()),
            "dst" => Self::Destinations(Networks::default()),
            "dstdomain" | "ssl::server_name" => Self::Domains(Domains::default()),
            "dstdom_regex" | "ssl::server_name_regex" => Self::Patterns(Subject::Host, Vec::new()),
            "url_regex" => Self::Patterns(Subject::Url, Vec::new()),
            "urlpath_regex" => Self::Patterns(Subject::Path, Vec::new()),
            "proxy_auth_regex" => Self::Patterns(Subject::User, Vec::new()),
            "port" => Self::Ports(Vec::new()),
            "localport" => Self::LocalPorts(Vec::new()),
            "method" => Self::Methods(HashSet::new()),
            "proto" => Self::Schemes(HashSet::new()),
            "proxy_auth" => Self::Users(Users::default()),
            "at_step" => Self::BumpSteps(Vec::new()),
            "all-of" | "any-of" => Self::Group(Vec::new()),
            _ => Self::Unknown,
        }
    }
}

impl Users {
    pub fn has(&self, user: &str) -> bool {
        let is_same = |name: &String| name.eq_ignore_ascii_case(user);
        self.takes_anyone
            || self.names.contains(user)
            || (self.ignores_case && self.names.iter().any(is_same))
    }
}
