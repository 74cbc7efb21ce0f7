//! For a terminal.

use crate::{Case, CaseResult, CaseVerdict, Results};
use sinckit_report::finding_text;
use sinckit_verify::{Finding, Level, Rule};
use sinckit_wire::text::{count, printable};

const FINDINGS_SHOWN: usize = 2;

/// A line for each case, id first.
pub fn list(cases: &[Case]) -> String {
    let width = cases.iter().map(|case| case.id().len()).max().unwrap_or(0);
    let source_of = |case: &Case| source(case.level(), case.section());
    let wide = cases.iter().map(|case| source_of(case).chars().count()).fold(12, usize::max);
    let line = |case: &Case| {
        let (id, source, title) = (case.id(), source_of(case), printable(case.title()));
        format!("{id:width$}  {source:wide$}  {title} [{}]\n", rule_ids(case.rules()))
    };
    cases.iter().map(line).collect()
}

/// One line, and below it why the case did not pass.
pub fn case(result: &CaseResult) -> String {
    let CaseResult { id, verdict, .. } = result;
    let (title, source) =
        (printable(&result.title), source(result.level, result.section.as_deref()));
    match (verdict, &result.reason) {
        (CaseVerdict::Unsupported, Some(reason)) => {
            format!("{verdict:12} {id}: {}\n", printable(reason))
        }
        _ => {
            let details =
                details(result, FINDINGS_SHOWN).into_iter().map(|line| format!("    {line}\n"));
            format!("{verdict:12} {id}: {title} ({source})\n") + &details.collect::<String>()
        }
    }
}

/// The warnings, the counts and the verdict.
pub fn summary(results: &Results) -> String {
    use CaseVerdict::{Error, Fail, Inconclusive, Pass, Unsupported};
    let warnings: String = results
        .warnings
        .iter()
        .map(|warning| format!("warning: {}\n", printable(warning)))
        .collect();
    let counts: Vec<String> = [Pass, Fail, Error, Inconclusive, Unsupported]
        .into_iter()
        .filter(|&verdict| results.count(verdict) > 0)
        .map(|verdict| format!("{} {verdict}", results.count(verdict)))
        .collect();
    format!(
        "\n{warnings}{}: {} on {}, profile {}: {}\n",
        results.verdict.to_string().to_uppercase(),
        count(results.cases.len() as u64, "case"),
        printable(&results.device),
        printable(&results.profile),
        counts.join(", ")
    )
}

pub(super) fn source(level: Level, section: Option<&str>) -> String {
    let sign = if section.is_some_and(is_of_the_draft) { "§" } else { "" };
    section.map_or(level.to_string(), |section| format!("{level} {sign}{}", printable(section)))
}

/// Any other section names its source.
pub(super) fn is_of_the_draft(section: &str) -> bool {
    !section.contains(' ')
}

pub(super) fn rule_ids(rules: &[Rule]) -> String {
    rules.iter().map(|rule| rule.id()).collect::<Vec<_>>().join(", ")
}

/// Printable lines, with at most `most` findings of each rule.
pub(super) fn details(result: &CaseResult, most: usize) -> Vec<String> {
    let mut lines: Vec<String> =
        result.reason.iter().flat_map(|reason| reason.lines()).map(String::from).collect();
    for &rule in Rule::ALL {
        let of_rule = |finding: &&Finding| finding.rule == rule;
        let findings = result.findings.iter().filter(of_rule);
        let shown: String = findings.clone().take(most).map(finding_text).collect();
        lines.extend(shown.lines().map(String::from));
        if findings.count() > most {
            lines.push(format!("{rule}: and more"));
        }
        let waiver = result.waived.iter().find(of_rule).and_then(|first| first.waived.as_ref());
        lines.extend(waiver.map(|reason| format!("{rule} is violated, but waived: {reason}")));
    }
    lines.extend(result.artifacts.iter().map(|folder| format!("captures: {folder}")));
    lines.extend(result.repeat.iter().map(|command| format!("repeat: {command}")));
    lines.iter().map(|line| printable(line)).collect()
}
