//! `check --format junit`: a suite for each cluster, and a case for each finding and each gap.

use std::collections::HashMap;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::printable_lines;
use crate::checks::{CheckResults, Threshold};
use crate::diagnostic::prose::printable;
use crate::diagnostic::{Finding, Gap};

pub fn render(outcome: &CheckResults, threshold: Threshold) -> anyhow::Result<String> {
    let mut report = Report::new("shiftcheck");
    let mut suite_names = Names::default();
    for (cluster, part) in &outcome.parts {
        let name = suite_names.unique(&printable(
            cluster.as_ref().map_or("other files", |cluster| cluster.id),
        ));
        let findings = part
            .listed_findings()
            .filter(|finding| !finding.is_folded)
            .map(|finding| of_finding(finding, threshold));
        let passed = cluster.is_some() && !part.fails(threshold);
        let whole = passed.then(|| TestCase::new("the checks that ran", TestCaseStatus::success()));
        let mut cases = Vec::from_iter(
            whole
                .into_iter()
                .chain(findings)
                .chain(part.not_checked.iter().map(of_gap)),
        );
        cases.extend(
            outcome
                .failures
                .iter()
                .filter(|_| cluster.is_none())
                .map(|why| of_failure(why)),
        );
        let mut case_names = Names::default();
        for case in &mut cases {
            case.name = case_names.unique(case.name.as_str()).into();
            case.set_classname(&name);
        }
        if !cases.is_empty() {
            let mut suite = TestSuite::new(name);
            suite.add_test_cases(cases);
            report.add_test_suite(suite);
        }
    }
    Ok(report.to_string()?)
}

/// GitLab shows only the first test case of each name, so a name that comes again is numbered.
#[derive(Default)]
struct Names(HashMap<String, usize>);

impl Names {
    fn unique(&mut self, name: &str) -> String {
        let uses = self.0.entry(name.to_owned()).or_default();
        *uses += 1;
        if *uses == 1 {
            name.to_owned()
        } else {
            format!("{name} ({uses})")
        }
    }
}

fn of_finding(finding: &Finding, threshold: Threshold) -> TestCase {
    let name = printable(&format!(
        "{}[{}] at {}",
        finding.severity.name(),
        finding.rule,
        finding.at
    ));
    let text = printable_lines(&super::with_help(finding));
    let mut case = TestCase::new(name, TestCaseStatus::success());
    if threshold.includes(finding.severity) {
        case.status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        case.status
            .set_type(finding.rule)
            .set_message(printable(finding.title()))
            .set_description(text);
    } else {
        case.set_system_out(text);
    }
    case
}

fn of_gap(gap: &Gap) -> TestCase {
    let mut status = TestCaseStatus::skipped();
    status.set_message(printable(&gap.why));
    TestCase::new(printable(gap.kind.id), status)
}

fn of_failure(why: &str) -> TestCase {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message(printable(why));
    TestCase::new("reading the inputs", status)
}
