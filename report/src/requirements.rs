//! What a run says of each rule, by the document that asks for it.

use crate::Outcome;
use crate::stored::{Body, Case, Finding, RuleResult, Run, failure};
use sinckit_verify::{Level, Rule};
use sinckit_wire::Role;
use sinckit_wire::text::count;

pub(crate) struct Requirement {
    pub id: String,
    /// `None` if only a later release knows it.
    rule: Option<Rule>,
    pub level: Level,
    pub outcome: Outcome,
    pub evidence: String,
}

impl Requirement {
    pub fn summary(&self) -> &'static str {
        self.rule.map_or("", Rule::summary)
    }

    pub fn section(&self) -> &'static str {
        self.rule.map_or("", Rule::section)
    }

    /// The heading that it stands under.
    pub fn document(&self) -> &'static str {
        match (self.level, self.source()) {
            (Level::Profile, _) => OF_THE_PROFILE,
            (_, "draft") => "SINC, draft-lou-rtgwg-sinc-02",
            (_, "slides") => "Coordinated congestion management, as sinckit reads the slides",
            (_, other) => other,
        }
    }

    fn source(&self) -> &'static str {
        self.rule.map_or("Rules of a later release", Rule::source)
    }
}

pub(crate) const OF_THE_PROFILE: &str = "The profile's choices, which no specification demands";

/// Every rule of each document that the run has to do with, checked or not.
pub(crate) fn of(run: &Run) -> Vec<Requirement> {
    let (mut all, role): (Vec<Requirement>, Option<Role>) = match &run.body {
        Body::Verify(verified) => (
            verified.rules.iter().map(|result| judged(result, &run.cases)).collect(),
            verified.role.as_ref().and_then(|role| role.parse().ok()),
        ),
        Body::Test => (tested(&run.cases), None),
        Body::Bench(_) => (Vec::new(), None),
    };
    let is_due = |one: &Requirement| {
        one.outcome != Outcome::Unchecked
            || one.rule.zip(role).is_some_and(|(rule, role)| rule.applies_to(role))
    };
    // Rules like those on other traffic serve every role, and do not make a run one of SINC.
    let demands = all.iter().filter(|one| one.level != Level::Profile && is_due(one));
    let sources: Vec<&str> = demands.map(Requirement::source).collect();
    all.retain(|one| is_due(one) || sources.contains(&one.source()));
    for one in all.iter_mut().filter(|one| {
        role.is_some() && one.outcome == Outcome::Unchecked && one.evidence.is_empty()
    }) {
        // A fabric's switch plays all of its roles at once.
        let may_apply = is_due(one) || one.rule.is_none_or(Rule::is_of_a_fabric);
        one.evidence = if may_apply { "nothing to check" } else { "for another role" }.into();
    }
    all
}

/// In the order of their first rules, with the profile last.
pub(crate) fn by_document<T>(
    all: Vec<T>,
    document: impl Fn(&T) -> &'static str,
) -> Vec<(&'static str, Vec<T>)> {
    let mut groups: Vec<(&str, Vec<T>)> = Vec::new();
    for one in all {
        match groups.iter_mut().find(|(name, _)| *name == document(&one)) {
            Some((_, group)) => group.push(one),
            None => groups.push((document(&one), vec![one])),
        }
    }
    groups.sort_by_key(|(name, _)| *name == OF_THE_PROFILE);
    groups
}

fn findings_of<'a>(id: &'a str, cases: &'a [Case]) -> impl Iterator<Item = &'a Finding> {
    cases.iter().flat_map(|case| &case.findings).filter(move |finding| finding.rule == id)
}

fn judged(result: &RuleResult, cases: &[Case]) -> Requirement {
    let RuleResult { id, level, verdict, checked, violations, waived, unchecked } = result;
    let outcome = match verdict {
        Outcome::Fail => failure(findings_of(id, cases)),
        other => *other,
    };
    let counts = [
        (checked, "checked"),
        (violations, "violated"),
        (waived, "waived"),
        (unchecked, "in doubt"),
    ];
    let counts = counts.into_iter().filter(|(number, _)| **number > 0);
    let mut evidence: Vec<String> =
        counts.map(|(number, what)| format!("{number} {what}")).collect();
    let kept = findings_of(id, cases).count() as u64;
    if outcome == Outcome::Dialect && *level != Level::Profile && kept < *violations {
        evidence.push(format!("{kept} kept"));
    }
    let evidence = evidence.join(", ");
    Requirement { id: id.clone(), rule: id.parse().ok(), level: *level, outcome, evidence }
}

fn tested(cases: &[Case]) -> Vec<Requirement> {
    let known = Rule::ALL.iter().map(|rule| (rule.id(), rule.level()));
    let mut all: Vec<(&str, Level)> = known.collect();
    for finding in cases.iter().flat_map(|case| &case.findings) {
        if !all.iter().any(|(id, _)| *id == finding.rule) {
            all.push((&finding.rule, finding.level));
        }
    }
    all.into_iter().map(|(id, level)| tested_rule(id, level, cases)).collect()
}

/// A case speaks for the rules that it names, and against any that it finds violated.
fn tested_rule(id: &str, level: Level, cases: &[Case]) -> Requirement {
    let says = |case: &Case| {
        let has = |findings: &[Finding]| findings.iter().any(|finding| finding.rule == id);
        Some(match case.verdict {
            _ if has(&case.findings) => failure(findings_of(id, std::slice::from_ref(case))),
            _ if has(&case.waived) => Outcome::Waived,
            _ if !case.rules.iter().any(|rule| rule == id) => return None,
            // Another rule failed it, perhaps before this one came into play.
            Outcome::Fail => Outcome::Unchecked,
            other => other,
        })
    };
    let tally = crate::outcome::tally(cases.iter().filter_map(says));
    let outcome = match tally.first() {
        None => Outcome::Unchecked,
        Some((Outcome::Unchecked, _)) => Outcome::Inconclusive,
        Some(&(weightiest, _)) => weightiest,
    };
    let total = count(tally.iter().map(|&(_, cases)| cases as u64).sum(), "case");
    let counts = tally.iter().map(|(outcome, cases)| match outcome {
        Outcome::Unchecked => format!("{cases} failed otherwise"),
        outcome => format!("{cases} {outcome}"),
    });
    let evidence = match tally[..] {
        [] => "no case".into(),
        [(only, _)] if only == outcome => total,
        _ => format!("{total}: {}", counts.collect::<Vec<_>>().join(", ")),
    };
    Requirement { id: id.into(), rule: id.parse().ok(), level, outcome, evidence }
}
