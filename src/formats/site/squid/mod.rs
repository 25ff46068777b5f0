//! Reads squid.conf, with the files that it includes and its lists, as Squid does.

mod acl;
mod acl_line;
mod domains;
mod ineffective_value;
mod lines;
mod listen;
mod lists;
mod networks;
mod patterns;
mod reader;
mod refusals;
mod rules;
mod values;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub use acl::{Acl, Values};
pub use domains::Domains;
pub use ineffective_value::{IneffectiveValue, Meant, Mistake};
pub use listen::{ListenPort, PortMode};
pub use patterns::{Pattern, Subject};
pub use rules::{Action, BumpAction, Rule, Term};

use super::{Includes, NotLoaded, Refusal, Remarks, UndecidedLine};
use crate::formats::unusable::Unusable;
use crate::source::{File, Location};
use reader::Reader;

/// The ACLs that Squid defines itself. The real `manager` is a pattern for the same requests.
const BUILT_IN_ACLS: &str = "\
acl all src all
acl manager proto cache_object
acl localhost src 127.0.0.1 ::1
acl to_localhost dst 127.0.0.0/8 0.0.0.0/32 ::1/128 ::/128
acl to_linklocal dst 169.254.0.0/16 fe80::/10
acl CONNECT method CONNECT
";

/// The lines of a configuration that decide whether a request gets through.
#[derive(Debug, Clone, Default)]
pub struct Config {
    pub ports: Vec<ListenPort>,
    pub acls: Vec<Acl>,
    pub http_access: Vec<Rule<Action>>,
    /// The `http_access` lines that Squid passes over, as their action is not `allow` or `deny`.
    /// Each has the action that was probably meant.
    pub skipped_rules: Vec<Rule<Action>>,
    pub ssl_bump: Vec<Rule<BumpAction>>,
    pub always_direct: Vec<Rule<Action>>,
    pub never_direct: Vec<Rule<Action>>,
    pub parents: Vec<Parent>,
    pub logins: Logins,
    pub unsupplied_includes: Vec<UnsuppliedInclude>,
    /// The first line that stops Squid 5, which the common distributions ship.
    pub stop: Option<Refusal>,
    /// The position of each ACL in `acls`, by its name in lower case.
    acl_positions: HashMap<String, usize>,
    /// The helpers of `external` ACLs that are given the user's name.
    helpers_with_login: HashSet<String>,
}

/// A `cache_peer` of the type `parent`.
#[derive(Debug, Clone)]
pub struct Parent {
    pub at: Location,
    /// Its `cache_peer_access` lines.
    pub access: Vec<Rule<Action>>,
}

/// What the `auth_param` lines say.
#[derive(Debug, Clone, Default)]
pub struct Logins {
    /// The first line that names the program of a scheme.
    pub program_at: Option<Location>,
    pub has_basic_scheme: bool,
    pub is_case_sensitive: bool,
}

#[derive(Debug, Clone)]
pub struct UnsuppliedInclude {
    /// Its place among all lines, as in [`Rule::order`].
    pub order: usize,
    pub line: UndecidedLine,
}

impl Config {
    pub fn read(file: &Arc<File>, includes: &mut Includes) -> Result<(Self, Remarks), NotLoaded> {
        let mut config = Self::default();
        config.read_own_lines(BUILT_IN_ACLS);
        for acl in &mut config.acls {
            acl.is_built_in = true;
        }

        let mut reader = Reader::new(&mut config, Some(includes));
        reader.read_file(file)?;
        if !reader.has_port_line && file.base_name() != "squid.conf" {
            return Err(NotLoaded::Unusable(Unusable::new(
                "has no `http_port`, so it is only a part of Squid's configuration",
                "supply the squid.conf that includes it",
            )));
        }
        if !reader.has_port_line && reader.config.unsupplied_includes.is_empty() {
            reader.refuse_for_lack_of_port(file);
        }
        let remarks = reader.into_remarks();
        Ok((config, remarks))
    }

    fn has_acl(&self, name: &str) -> bool {
        self.acl_positions.contains_key(&name.to_ascii_lowercase())
    }

    pub fn acl_of(&self, term: Term) -> &Acl {
        &self.acls[term.acl]
    }

    /// Whether the rule is such as `http_access deny all`.
    pub fn matches_everything<A>(&self, rule: &Rule<A>) -> bool {
        let is_all = |term: &Term| !term.is_negated && self.acl_of(*term).name == "all";
        rule.condition.is_none() && rule.terms.iter().all(is_all)
    }

    /// Reads `text` as if it were pasted above the line whose `order` is given.
    pub fn paste(&mut self, text: &str, order: usize) {
        let rules_before = self.http_access.len();
        self.read_own_lines(text);
        for rule in &mut self.http_access[rules_before..] {
            rule.order = order.saturating_sub(1);
        }
        self.http_access.sort_by_key(|rule| rule.order);
    }

    /// For lines that shiftcheck wrote, which name no file and so cannot pass a limit.
    fn read_own_lines(&mut self, text: &str) {
        if let Ok(file) = File::read("the added lines", text.as_bytes()) {
            _ = Reader::new(self, None).read_file(&file);
        }
    }
}
