//! Turns the name server's answers into tests and findings.

use std::collections::HashSet;
use std::fmt::Display;

use super::super::resolver::{QueryFailure, Reply, Resolver};
use super::answers::RealAnswers;
use super::{SiteFinding, SiteOutcome, SiteResults, SiteTest, SiteTestKind, faults_of};
use crate::diagnostic::Severity;
use crate::diagnostic::prose::{self, quote};
use crate::site::ClusterSite;
use crate::site::records::{Records, made_up_name_in};

/// If more names than this fail for one reason, the rest are only counted.
const MAX_NAMES_LISTED: usize = 3;

/// The tests so far, with what is needed to judge the next.
struct NameTests<'a> {
    answers: &'a RealAnswers,
    /// The names and addresses that an error or a warning is about.
    faulty: HashSet<String>,
    tests: Vec<SiteTest>,
    /// The names that the cluster needs, and for which the server gave no usable answer.
    unanswered: Vec<(String, &'a QueryFailure)>,
}

pub fn add_tests(
    results: &mut SiteResults,
    site: &ClusterSite,
    answers: &RealAnswers,
    resolver: &Resolver,
) {
    let records = Records::new(site, answers);
    let faults = faults_of(&records);
    let mut tests = NameTests {
        answers,
        faulty: faulty_subjects(&records),
        tests: Vec::new(),
        unanswered: Vec::new(),
    };
    tests.add_needed_names(site, &records);
    for domain in records.searched_domains() {
        tests.add_wildcard(&domain);
    }
    for pointer in records.pointers() {
        let reply = answers.names.get(&pointer.address);
        tests.add(SiteTestKind::Ptr, pointer.address.to_string(), reply);
    }

    results.findings.extend(faults.into_iter().map(Into::into));
    results.findings.extend(tests.findings_of_server(resolver));
    results.tests.extend(tests.tests);
}

fn faulty_subjects(records: &Records) -> HashSet<String> {
    let mut faults = records.faults_of_nodes();
    // Each entrance is judged alone, because swapped records are one fault and two failed tests.
    for entrance in records.needed_entrances() {
        faults.extend(records.faults_of_entrance(entrance));
        faults.extend(records.faults_of_name(entrance));
    }
    faults.retain(|fault| fault.severity != Severity::Note);
    faults.into_iter().map(|fault| fault.subject).collect()
}

impl NameTests<'_> {
    fn add_needed_names(&mut self, site: &ClusterSite, records: &Records) {
        let mut names = Vec::new();
        for entrance in records.needed_entrances() {
            names.push(entrance.name.clone());
            if entrance.service.is_for_routes()
                && let Some(domain) = &site.needs.routes_domain
            {
                names.push(format!("*.{domain}"));
            }
        }
        if site.ocp4().is_none() {
            let nodes = records.nodes().iter().filter(|node| node.role.is_some());
            names.extend(nodes.filter_map(|node| site.full_name_of(node)));
        }
        let mut seen = HashSet::new();
        for name in names {
            if seen.insert(name.clone()) {
                self.add_needed_name(name);
            }
        }
    }

    fn add_needed_name(&mut self, name: String) {
        let asked = name.strip_prefix("*.").map(made_up_name_in);
        let Some(reply) = self.answers.addresses.get(asked.as_ref().unwrap_or(&name)) else {
            return;
        };
        match &reply.records {
            Ok(addresses) if !addresses.is_empty() => {}
            Ok(_) => _ = self.faulty.insert(name.clone()),
            Err(failure) => {
                self.faulty.insert(name.clone());
                self.unanswered.push((name.clone(), failure));
            }
        }
        self.add(SiteTestKind::Record, name, Some(reply));
    }

    fn add_wildcard(&mut self, domain: &str) {
        let subject = format!("*.{domain}");
        let Some(reply) = self.answers.addresses.get(&made_up_name_in(domain)) else {
            return;
        };
        let outcome = match &reply.records {
            _ if reply.alias_of.is_some() => SiteOutcome::Failed,
            Ok(addresses) if addresses.is_empty() => SiteOutcome::Passed,
            Ok(_) => SiteOutcome::Failed,
            Err(_) => SiteOutcome::Undecided,
        };
        self.tests.push(SiteTest {
            kind: SiteTestKind::Wildcard,
            subject,
            outcome,
            why: describe(reply),
        });
    }

    fn add<T: Display>(&mut self, kind: SiteTestKind, subject: String, reply: Option<&Reply<T>>) {
        let Some(reply) = reply else {
            return;
        };
        let outcome = match &reply.records {
            _ if self.faulty.contains(&subject) => SiteOutcome::Failed,
            Ok(records) if !records.is_empty() => SiteOutcome::Passed,
            _ => SiteOutcome::Undecided,
        };
        self.tests.push(SiteTest {
            kind,
            subject,
            outcome,
            why: describe(reply),
        });
    }

    /// One error for each way in which the server failed.
    fn findings_of_server(&self, resolver: &Resolver) -> Vec<SiteFinding> {
        let unanswered = self.unanswered.iter();
        let by_failure = unanswered.map(|(name, failure)| (*failure, quote(name)));
        let mut findings = Vec::new();
        for (failure, names) in prose::group_by_key(by_failure) {
            let names = prose::and_at_most(names, MAX_NAMES_LISTED);
            findings.push(SiteFinding {
                rule: match failure {
                    QueryFailure::NoAnswer(_) => "dns-no-answer",
                    _ => "dns-server-error",
                },
                severity: Severity::Error,
                message: format!("asked for {names}, {} {failure}", resolver.description),
                help: remedy(failure).to_owned(),
            });
        }
        findings
    }
}

fn describe<T: Display>(reply: &Reply<T>) -> String {
    let answer = match &reply.records {
        Ok(records) if records.is_empty() => "no record".to_owned(),
        Ok(records) => prose::and_at_most(records, MAX_NAMES_LISTED),
        Err(failure) => format!("the server {failure}"),
    };
    match &reply.alias_of {
        Some(target) => format!("alias of {target}: {answer}"),
        None => answer,
    }
}

fn remedy(failure: &QueryFailure) -> &'static str {
    match failure {
        QueryFailure::NoAnswer(_) => {
            "check that the server runs and listens on this address, and that port 53 is open from \
             here; --resolver names another server"
        }
        QueryFailure::Refused => {
            "the server has no zone for the name and does not pass it on, or `allow-query` leaves \
             out this host; --resolver names another server"
        }
        QueryFailure::ServerFailure => {
            "the zone did not load, or the server's upstream failed; read its log, or give its \
             files to `shiftcheck check`"
        }
        QueryFailure::Referral | QueryFailure::Other(_) => {
            "name the server that the nodes will use with --resolver; it must answer, not refer"
        }
    }
}
