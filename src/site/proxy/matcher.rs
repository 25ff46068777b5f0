//! Tests a request against ACLs in three values, and finds the rules of a list that may act.

use std::collections::HashMap;

use super::request::{Request, Unseen};
use crate::formats::site::UndecidedLine;
use crate::formats::site::squid::{Acl, Config, ListenPort, Rule, Term, Values};
use crate::net::Addresses;

/// Groups may name one another in a circle.
const MAX_GROUP_DEPTH: usize = 32;

/// Tests one request, for which it remembers the result of each ACL.
pub struct Matcher<'a> {
    pub config: &'a Config,
    pub request: &'a Request,
    pub port: Option<&'a ListenPort>,
    pub phase: Phase,
    /// An include that was not supplied is taken to add values to any ACL.
    pub includes_add_values: bool,
    /// The first `src` ACL that held only some of the sender's addresses.
    pub dividing_sources: Option<&'a Addresses>,
    /// Squid answers a denial with 407 if the last ACL that it tested was about the login.
    pub last_tested_login: bool,
    results: HashMap<usize, Match>,
    depth: usize,
}

/// The moment at which Squid looks at a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// As the client sends it, which for HTTPS is a CONNECT.
    Arrival,
    /// A step of `ssl_bump`, from 1 to 3.
    BumpStep(u8),
    /// The GET inside a connection that Squid has opened.
    Decrypted,
}

/// What may come of a test. If more than one thing may, `doubt` says why.
#[derive(Debug, Clone, Default)]
pub struct Match {
    pub may_match: bool,
    pub may_miss: bool,
    pub may_ask_for_login: bool,
    pub doubt: Option<UndecidedLine>,
}

/// The rules of a list that may act on a request, in their order.
pub struct Candidates<'a, A> {
    /// Each of these may act, or may not.
    pub possible: Vec<(&'a Rule<A>, Match)>,
    /// The rule that acts if none of those does.
    pub certain: Option<(&'a Rule<A>, Match)>,
    /// An include above that rule which was not supplied.
    pub include: Option<&'a UndecidedLine>,
}

impl Match {
    pub fn of(matches: bool) -> Self {
        Self {
            may_match: matches,
            may_miss: !matches,
            ..Self::default()
        }
    }

    pub fn unknown(doubt: UndecidedLine) -> Self {
        Self {
            may_match: true,
            may_miss: true,
            may_ask_for_login: false,
            doubt: Some(doubt),
        }
    }

    pub fn is_certain_match(&self) -> bool {
        self.may_match && !self.may_miss && !self.may_ask_for_login
    }

    fn negated(self) -> Self {
        Self {
            may_match: self.may_miss,
            may_miss: self.may_match,
            ..self
        }
    }

    /// Squid tests `next` only after a match.
    fn and(self, next: Self) -> Self {
        let mut both = Self {
            may_match: next.may_match,
            may_miss: self.may_miss || next.may_miss,
            may_ask_for_login: self.may_ask_for_login || next.may_ask_for_login,
            doubt: self.doubt.or(next.doubt),
        };
        let possibilities = [both.may_match, both.may_miss, both.may_ask_for_login];
        if possibilities.iter().filter(|&&may| may).count() == 1 {
            both.doubt = None;
        }
        both
    }

    /// Squid tests `next` only after a miss.
    fn or(self, next: Self) -> Self {
        self.negated().and(next.negated()).negated()
    }
}

impl<'a> Matcher<'a> {
    pub fn new(config: &'a Config, request: &'a Request, port: Option<&'a ListenPort>) -> Self {
        Self {
            config,
            request,
            port,
            phase: Phase::Arrival,
            includes_add_values: false,
            dividing_sources: None,
            last_tested_login: false,
            results: HashMap::new(),
            depth: 0,
        }
    }

    pub fn enter(&mut self, phase: Phase) {
        self.phase = phase;
        self.results.clear();
    }

    pub fn is_connect(&self) -> bool {
        self.request.target.tls && self.phase != Phase::Decrypted
    }

    /// The first include that was not supplied, unless such includes do not count.
    pub fn unsupplied_include(&self) -> Option<&'a UndecidedLine> {
        self.unsupplied_include_above(usize::MAX)
    }

    fn unsupplied_include_above(&self, order: usize) -> Option<&'a UndecidedLine> {
        let first = self.config.unsupplied_includes.first()?;
        let counts = self.request.unseen == Unseen::MayDecide && first.order < order;
        counts.then_some(&first.line)
    }

    pub fn candidates<A>(
        &mut self,
        rules: impl IntoIterator<Item = &'a Rule<A>>,
    ) -> Candidates<'a, A> {
        let mut possible = Vec::new();
        for rule in rules {
            let result = self.test_rule(rule);
            if result.doubt.is_some() {
                possible.push((rule, result.clone()));
            }
            if !result.may_miss {
                return Candidates {
                    possible,
                    certain: Some((rule, result)),
                    include: self.unsupplied_include_above(rule.order),
                };
            }
        }
        Candidates {
            possible,
            certain: None,
            include: self.unsupplied_include(),
        }
    }

    pub fn test_rule<A>(&mut self, rule: &Rule<A>) -> Match {
        let result = self.test_all(&rule.terms);
        match &rule.condition {
            Some(condition) => Match::unknown(condition.clone()).and(result),
            None => result,
        }
    }

    pub fn test_all(&mut self, terms: &[Term]) -> Match {
        let mut result = Match::of(true);
        for &term in terms {
            if result.may_match {
                result = result.and(self.test(term));
            }
        }
        result
    }

    pub fn test(&mut self, term: Term) -> Match {
        let acl = self.config.acl_of(term);
        let result = match self.results.get(&term.acl) {
            Some(result) => result.clone(),
            None => self.test_acl(acl),
        };
        self.results.insert(term.acl, result.clone());
        if !matches!(acl.values, Values::Group(_)) {
            self.last_tested_login = acl.needs_login;
        }
        if term.is_negated {
            result.negated()
        } else {
            result
        }
    }

    fn test_acl(&mut self, acl: &'a Acl) -> Match {
        if acl.needs_login && !self.has_usable_login() {
            return Match {
                may_ask_for_login: true,
                ..Match::default()
            };
        }
        let result = self.test_values(acl);
        let mut further_values = acl.doubt.as_ref();
        if self.includes_add_values && !acl.is_built_in {
            further_values = further_values.or(self.unsupplied_include());
        }
        match further_values {
            Some(doubt) if result.may_miss => result.or(Match::unknown(doubt.clone())),
            _ => result,
        }
    }

    pub(super) fn test_group(&mut self, acl: &Acl, alternatives: &[Vec<Term>]) -> Match {
        if self.depth >= MAX_GROUP_DEPTH {
            let why = format!("{} is nested too deep in other groups", acl.label());
            return Match::unknown(UndecidedLine::new(&acl.at, why));
        }
        self.depth += 1;
        let mut result = Match::of(false);
        for terms in alternatives {
            if result.may_miss {
                result = result.or(self.test_all(terms));
            }
        }
        self.depth -= 1;
        result
    }

    /// A cluster sends its login in the Basic scheme.
    pub fn has_usable_login(&self) -> bool {
        let logins = &self.config.logins;
        let may_take_basic = logins.has_basic_scheme || !self.config.unsupplied_includes.is_empty();
        self.request.user.is_some() && may_take_basic
    }
}
