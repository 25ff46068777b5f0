//! `check --format junit`: a suite for each cluster, and a case for each finding and each gap.

use std::collections::HashMap;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::terminal::printable_lines;
use super::{check_summary, left_out};
use crate::checks::{CheckResults, FindingsAndGaps, ReportPart, Threshold};
use crate::diagnostic::prose::{count, group_by_key, printable};
use crate::diagnostic::{Finding, Gap};
use crate::flows::FlowCounts;

pub fn render(results: &CheckResults, threshold: Threshold) -> anyhow::Result<String> {
    let mut junit = Report::new("shiftcheck");
    let mut suite_names = UniqueNames::default();
    for ReportPart {
        cluster,
        report,
        flows,
        ..
    } in &results.parts
    {
        let title = cluster.as_ref().map_or("other files", |cluster| cluster.id);
        let suite_name = suite_names.claim(&printable(title));

        let mut cases = Vec::new();
        if cluster.is_some() && !report.fails(threshold) {
            let passed = TestCase::new("the checks that ran", TestCaseStatus::success());
            cases.push(passed);
        }
        for finding in check_summary::unfolded_findings(report) {
            cases.push(finding_case(finding, threshold));
        }
        cases.extend(report.not_checked.iter().map(gap_case));
        cases.extend(baselined_cases(report));
        cases.extend(ignored_cases(report));
        if cluster.is_none() {
            cases.extend(results.failures.iter().map(|why| unread_input_case(why)));
            cases.extend(left_out_files_case(results));
        }
        if cases.is_empty() {
            continue;
        }
        let mut suite = suite(&suite_name, cases);
        if cluster.is_some() {
            add_flow_counts(&mut suite, *flows);
        }
        junit.add_test_suite(suite);
    }
    Ok(junit.to_string()?)
}

fn suite(name: &str, cases: Vec<TestCase>) -> TestSuite {
    let mut suite = TestSuite::new(name);
    let mut case_names = UniqueNames::default();
    for mut case in cases {
        case.name = case_names.claim(case.name.as_str()).into();
        case.set_classname(name);
        suite.add_test_case(case);
    }
    suite
}

fn add_flow_counts(suite: &mut TestSuite, flows: FlowCounts) {
    for (name, number) in [
        ("flows.allow", flows.allow),
        ("flows.deny", flows.deny),
        ("flows.unknown", flows.unknown),
        ("flows.unchecked", flows.unchecked),
    ] {
        suite.add_property((name.to_owned(), number.to_string()));
    }
    suite.set_system_out(check_summary::describe_flows(flows));
}

/// GitLab shows only the first test case of each name, so a name that comes again is numbered.
#[derive(Default)]
struct UniqueNames {
    uses: HashMap<String, usize>,
}

impl UniqueNames {
    fn claim(&mut self, name: &str) -> String {
        let uses = self.uses.entry(name.to_owned()).or_default();
        *uses += 1;
        if *uses == 1 {
            name.to_owned()
        } else {
            format!("{name} ({uses})")
        }
    }
}

/// A finding below the threshold passes, and its message is the test's output.
fn finding_case(finding: &Finding, threshold: Threshold) -> TestCase {
    let severity = finding.severity.name();
    let name = printable(&format!("{severity}[{}] at {}", finding.rule, finding.at));
    let text = printable_lines(&check_summary::message_with_help(finding));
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

fn gap_case(gap: &Gap) -> TestCase {
    let mut status = TestCaseStatus::skipped();
    status.set_message(printable(&gap.why));
    TestCase::new(printable(gap.kind.id), status)
}

/// One case for each rule. It is skipped, because it did not pass.
fn baselined_cases(report: &FindingsAndGaps) -> Vec<TestCase> {
    let pairs = report.baselined.iter().map(|finding| (finding.rule, ()));
    let mut cases = Vec::new();
    for (rule, alike) in group_by_key(pairs) {
        let mut status = TestCaseStatus::skipped();
        status.set_message(format!("{} in the baseline", count(alike.len(), "finding")));
        cases.push(TestCase::new(format!("baselined {rule}"), status));
    }
    cases
}

/// One case for each rule, or kind of gap, and reason. It is skipped, because it did not pass.
fn ignored_cases(report: &FindingsAndGaps) -> Vec<TestCase> {
    let ignored = report.ignored.iter();
    let pairs = ignored.map(|each| ((each.id(), &each.reason), ()));
    let mut cases = Vec::new();
    for ((id, reason), alike) in group_by_key(pairs) {
        let mut status = TestCaseStatus::skipped();
        let amount = count(alike.len(), "case");
        status.set_message(printable(&format!("{amount} ignored: {reason}")));
        cases.push(TestCase::new(format!("ignored {id}"), status));
    }
    cases
}

fn left_out_files_case(results: &CheckResults) -> Option<TestCase> {
    let message = left_out::files_message(results)?;
    let mut case = TestCase::new("files left out on purpose", TestCaseStatus::success());
    case.set_system_out(message);
    Some(case)
}

fn unread_input_case(why: &str) -> TestCase {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message(printable(why));
    TestCase::new("reading the inputs", status)
}
