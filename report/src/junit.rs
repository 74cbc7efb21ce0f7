//! JUnit XML, with a test case for each rule of the role.

use crate::finding_text;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use sinckit_verify::{Finding, Report, RuleResult, RuleVerdict, Verdict};
use sinckit_wire::text::{count, printable};

const NAME: &str = "sinckit verify";

/// A last case, `evidence`, is an error if the run is inconclusive, so that no CI shows it green.
pub fn junit(report: &Report) -> String {
    let mut suite = TestSuite::new(NAME);
    suite.add_property(("profile", printable(&report.profile).as_str()));
    let rules = report.rules.iter().filter(|rule| report.covers(rule.id));
    suite.add_test_cases(rules.map(|rule| rule_case(rule, report)));
    suite.add_test_case(evidence_case(report));
    let mut root = quick_junit::Report::new(NAME);
    root.add_test_suite(suite);
    root.to_string().expect("writing to a string cannot fail")
}

fn rule_case(rule: &RuleResult, report: &Report) -> TestCase {
    let describe = |findings: &[Finding]| -> String {
        findings.iter().filter(|finding| finding.rule == rule.id).map(finding_text).collect()
    };
    let (mut status, message) = match rule.verdict {
        RuleVerdict::Pass => (TestCaseStatus::success(), String::new()),
        RuleVerdict::Fail => {
            let first = report.findings.iter().find(|finding| finding.rule == rule.id);
            let first = first.map_or(rule.id.summary(), |finding| &finding.message);
            let message = format!("{}: {}", count(rule.violations, "violation"), printable(first));
            (TestCaseStatus::non_success(NonSuccessKind::Failure), message)
        }
        RuleVerdict::Waived => {
            (TestCaseStatus::skipped(), format!("{} waived", count(rule.waived, "violation")))
        }
        RuleVerdict::Inconclusive => (TestCaseStatus::skipped(), "inconclusive".into()),
        RuleVerdict::Unchecked => (TestCaseStatus::skipped(), "nothing to check".into()),
    };
    status.set_message(message);
    if rule.violations + rule.waived > 0 {
        status.set_description(describe(&report.findings) + &describe(&report.waived));
    }
    let mut case = TestCase::new(rule.id.id(), status);
    case.set_classname(rule.level.to_string());
    case
}

fn evidence_case(report: &Report) -> TestCase {
    let mut status = match report.verdict {
        Verdict::Inconclusive => TestCaseStatus::non_success(NonSuccessKind::Error),
        Verdict::Fail if !report.inconclusive.is_empty() => TestCaseStatus::skipped(),
        _ => TestCaseStatus::success(),
    };
    status.set_message(printable(&report.inconclusive.join("; ")));
    let mut case = TestCase::new("evidence", status);
    let remarks = crate::text::warnings(report).chain(report.notes.iter().cloned());
    let remarks: String = remarks.map(|remark| printable(&remark) + "\n").collect();
    if !remarks.is_empty() {
        case.set_system_out(remarks);
    }
    case.set_classname("verify");
    case
}
