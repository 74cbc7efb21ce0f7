//! For a CI server: one test suite for each section of the draft.

use super::text::{details, is_of_the_draft, rule_ids, source};
use crate::{CaseResult, CaseVerdict, Results};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use sinckit_wire::text::printable;
use std::collections::BTreeMap;

pub fn junit(results: &Results) -> String {
    let mut sections: BTreeMap<String, Vec<&CaseResult>> = BTreeMap::new();
    for case in &results.cases {
        let name = match case.section.as_deref() {
            Some(number) if is_of_the_draft(number) => format!("section {number}"),
            other => other.unwrap_or("profile").into(),
        };
        sections.entry(printable(&name)).or_default().push(case);
    }
    let mut report = Report::new("sinckit test");
    for (name, cases) in sections {
        let mut suite = TestSuite::new(name);
        suite.add_test_cases(cases.into_iter().map(test_case));
        report.add_test_suite(suite);
    }
    report.to_string().expect("writing to memory does not fail")
}

/// An inconclusive case is an error, since CI servers take a skipped one for harmless.
fn test_case(case: &CaseResult) -> TestCase {
    let lines = details(case, usize::MAX);
    let mut status = match case.verdict {
        CaseVerdict::Pass => TestCaseStatus::success(),
        CaseVerdict::Unsupported => TestCaseStatus::skipped(),
        CaseVerdict::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
        CaseVerdict::Error | CaseVerdict::Inconclusive => {
            TestCaseStatus::non_success(NonSuccessKind::Error)
        }
    };
    status.set_type(case.verdict.to_string());
    let first_finding =
        case.findings.first().map(|first| printable(&format!("{}: {}", first.rule, first.message)));
    status.set_message(first_finding.or(lines.first().cloned()).unwrap_or_default());
    status.set_description(lines.join("\n"));
    let mut test = TestCase::new(case.id.as_str(), status);
    test.set_classname("sinckit.suite");
    let source = source(case.level, case.section.as_deref());
    let about = format!("{} ({source}) [{}]", printable(&case.title), rule_ids(&case.rules));
    let waived = lines.iter().filter(|_| case.verdict == CaseVerdict::Pass);
    test.set_system_out(waived.fold(about, |text, line| text + "\n" + line));
    test
}
