//! Asks the site's real DNS for the cluster's records, and tries the ports behind them.

mod answers;
mod names;
mod ports;
mod results;

use std::time::Duration;

use answers::RealAnswers;
pub use results::{SiteFinding, SiteOutcome, SiteResults, SiteTest, SiteTestKind};

use super::resolver::Resolver;
use crate::diagnostic::{Gap, GapKind};
use crate::site::ClusterSite;
use crate::site::needs::Front;
use crate::site::records::{RecordFault, Records, without_repeats};

/// Each answer can raise a further question, as a PTR record does about the name in it. No real
/// chain of them is this long.
const MAX_ROUNDS: usize = 10;

const SITE_NAMES: GapKind = GapKind::new(
    "site-names",
    "The cluster's names are not known",
    "`probe` cannot ask for a name that depends on a placeholder, or that is not set.",
);

const NODE_ADDRESSES: GapKind = GapKind::new(
    "node-addresses",
    "No node's address is known",
    "`probe` asks for the PTR records of the nodes that the inputs or `site.hosts` list.",
);

/// On a public cloud nothing is tried, because the installer creates the records and balancers.
pub async fn run(site: &ClusterSite<'_>, resolver: &Resolver, timeout: Duration) -> SiteResults {
    let mut results = SiteResults::default();
    if site.needs.front == Front::Cloud {
        return results;
    }
    let answers = gather_answers(site, resolver).await;
    let records = Records::new(site, &answers);
    names::add_tests(&mut results, site, &answers, resolver);
    results.gaps = gaps(site, &records);

    let targets = ports::targets(site, &records, &answers);
    ports::add_tests(&mut results, &targets, timeout).await;
    results.findings.sort_by_key(|finding| finding.severity);
    results
}

async fn gather_answers(site: &ClusterSite<'_>, resolver: &Resolver) -> RealAnswers {
    let mut answers = RealAnswers::default();
    for _ in 0..MAX_ROUNDS {
        // These run only to raise their questions.
        let records = Records::new(site, &answers);
        faults_of(&records);
        ports::targets(site, &records, &answers);
        if !answers.has_open_questions() {
            break;
        }
        answers.ask_open_questions(resolver).await;
    }
    answers
}

fn faults_of(records: &Records) -> Vec<RecordFault> {
    let mut faults = records.faults_of_entrances();
    faults.extend(records.faults_of_wildcards());
    faults.extend(records.faults_of_nodes());
    without_repeats(faults)
}

fn gaps(site: &ClusterSite, records: &Records) -> Vec<Gap> {
    let mut gaps = Vec::new();
    if site.needs.entrances.is_empty() {
        let why = "the cluster's records and ports, as the inputs do not give their names";
        gaps.push(SITE_NAMES.because(why));
    }
    if records.nodes_use_pointers() && records.pointers().is_empty() {
        let why = "the nodes' PTR records, as no node's address is known; list the nodes under \
                   `site.hosts` in shiftcheck.yaml";
        gaps.push(NODE_ADDRESSES.because(why));
    }
    gaps
}
