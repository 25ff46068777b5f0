//! Finds the ACLs by which a site restricts who may use its proxy, so that added lines keep them.

use super::near_miss::MissKind;
use super::{Denial, Listener, Request};
use crate::formats::site::squid::{Action, Rule, Term};

impl Listener<'_> {
    /// The ACLs about the client that a line for this request should have, if it stands above the
    /// line whose `order` is given.
    pub(super) fn restriction(
        &self,
        request: &Request,
        denial: &Denial,
        order: usize,
    ) -> Vec<Term> {
        let config = &self.squid.config;
        let mut terms = self.of_allow_line(request, denial);
        // The added line would let a client past a `deny !localnet` that stands below it.
        for rule in &config.http_access {
            if let [term] = rule.terms[..]
                && rule.order >= order
                && rule.action == Action::Deny
                && term.is_negated
            {
                let is_negated = false;
                let required = Term { is_negated, ..term };
                if self.is_client_term(term) && self.matcher(request).test(required).may_match {
                    terms.push(required);
                }
            }
        }
        terms.retain(|&term| config.acl_of(term).order < order);
        // With the login last, Squid asks only the clients that pass the rest for one.
        terms.sort_by_key(|&term| (config.acl_of(term).needs_login, term));
        terms.dedup();
        terms
    }

    fn of_allow_line(&self, request: &Request, denial: &Denial) -> Vec<Term> {
        let rules = &self.squid.config.http_access;
        let mut matcher = self.matcher(request);
        if let Some(miss) = denial.near_miss() {
            if let Some(position) = miss.rule {
                let mut terms = self.client_terms(&rules[position]);
                terms.retain(|&term| matcher.test(term).may_match);
                return terms;
            }
            if let Some(acl) = miss.acl
                && miss.kind == MissKind::UnusedSources
            {
                let is_negated = false;
                return vec![Term { acl, is_negated }];
            }
        }
        for rule in rules.iter().filter(|rule| rule.action == Action::Allow) {
            let terms = self.client_terms(rule);
            if !terms.is_empty() && matcher.test_all(&terms).is_certain_match() {
                return terms;
            }
        }
        Vec::new()
    }

    fn client_terms(&self, rule: &Rule<Action>) -> Vec<Term> {
        let terms = rule.terms.iter().copied();
        terms.filter(|&term| self.is_client_term(term)).collect()
    }

    fn is_client_term(&self, term: Term) -> bool {
        let acl = self.squid.config.acl_of(term);
        acl.is_about_client() && !acl.is_built_in
    }
}
