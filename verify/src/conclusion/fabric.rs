//! The verdict on a fabric: that of its own judges, with the reports of its SINC nodes.

use super::Conclusion;
use crate::fabric::Bench;
use crate::finding::name_numbers;
use crate::survey::Observations;
use crate::{Evidence, Finding, Level, Report, Rule, RuleVerdict, Verdict};
use sinckit_wire::Role;
use sinckit_wire::text::count;
use std::collections::{BTreeMap, BTreeSet};

/// `has_subject` says that the capture has something that the rules are about.
pub(crate) fn conclude_fabric(
    mut bench: Bench<'_>,
    observed: &Observations,
    mut evidence: Evidence,
    sinc_nodes: Vec<(String, Report)>,
    has_subject: bool,
) -> Report {
    let options = bench.options;
    let may_only_forward =
        options.role == Role::Switch || options.role == Role::CcmSwitch && bench.is_baseline();
    evidence.limits.extend(bench.limits.drain(..).filter(|limit| !limit.is_gap()));
    let scope: Vec<Rule> = Rule::ALL.iter().copied().filter(|&rule| bench.covers(rule)).collect();
    if !has_subject {
        bench.ledger.accounts.clear();
    }
    for &rule in Rule::ALL.iter().filter(|rule| !has_subject || !scope.contains(rule)) {
        bench.ledger.checked[rule as usize] = 0;
    }
    let mut conclusion =
        Conclusion::new(&bench.profile.name, options, observed, &bench.ledger, &evidence);
    let map = &bench.map;
    let judged = (0..map.graph.len()).filter(|&node| map.is_judged(node) && map.is_whole(node));
    conclusion.report.nodes = judged.map(|node| map.name(node).into()).collect();
    conclusion.report.is_one_sided = map.device.is_none();
    conclusion.report.notes = bench.notes;
    conclusion.weigh(&mut bench.ledger, &evidence);
    let mut culprits: BTreeMap<Rule, BTreeSet<String>> = BTreeMap::new();
    for (rule, node) in std::mem::take(&mut conclusion.culprits) {
        culprits.entry(rule).or_default().insert(map.name(node).into());
    }
    if conclusion.at_edges > 0 {
        conclusion.report.warnings.push(format!(
            "{} at the edges of the captures went unchecked; if they hold the whole run, say so \
             with --complete",
            count(conclusion.at_edges, "possible violation")
        ));
    }
    conclusion.account_for_captures(&evidence);
    let has_sinc = !sinc_nodes.is_empty();
    for (name, part) in sinc_nodes {
        for rule in part.rules.iter().filter(|rule| rule.violations > 0) {
            culprits.entry(rule.id).or_default().insert(name.clone());
        }
        add(&mut conclusion.report, part, Some(&name), options.max_findings);
    }
    for (rule, nodes) in culprits.into_iter().filter(|(_, nodes)| nodes.len() > 1) {
        let nodes = name_numbers(["node", "nodes"], nodes);
        conclusion.report.notes.push(format!("{rule} is violated at {nodes}"));
    }
    let report = &conclusion.report;
    let is_tested = |rule: &Rule| {
        let result = report.rule(*rule);
        result.checked + result.violations + result.waived + result.unchecked > 0
    };
    let families: BTreeSet<&str> =
        scope.iter().copied().filter(is_tested).map(Rule::family).collect();
    let mut own = report.rules.iter().filter(|rule| may_only_forward || rule.id.is_of_a_fabric());
    let is_idle = own.all(|rule| rule.checked + rule.violations + rule.waived == 0);
    if is_idle && report.inconclusive.is_empty() {
        conclusion.leave_open(&[], explain_idle(observed, has_subject, options.role.name()));
    }
    // The rules of a mechanism that the run does not use at all would only clutter the report.
    let is_relevant = |rule: &Rule| match options.role {
        Role::Switch if rule.is_of_a_fabric() => families.contains(rule.family()),
        Role::Switch => has_sinc || *rule == Rule::TransitUnchanged,
        _ => true,
    };
    conclusion.report.scope = scope.into_iter().filter(is_relevant).collect();
    conclusion.finish()
}

fn explain_idle(observed: &Observations, has_subject: bool, role: &str) -> String {
    match (observed.frames.iter().sum(), has_subject) {
        (0, _) => "the captures have no frames; check that they ran while the traffic did".into(),
        (frames, false) => format!(
            "no C-tag, congestion notification, INT or SINC is in the {}; check the capture point, \
             and the code points in --profile",
            count(frames, "frame")
        ),
        _ => format!(
            "no packet put a rule of the role {role} to the test; check the role, and that the \
             captures have both sides of the same run"
        ),
    }
}

/// One capture's SINC report, with what a fabric's judge found in its other frames. That judge was
/// not asked for, so what it leaves open is only a warning.
pub(crate) fn join(mut sinc: Report, mut other: Report) -> Report {
    other.warnings.append(&mut other.inconclusive);
    for rule in other.rules.iter_mut().filter(|rule| rule.verdict == RuleVerdict::Inconclusive) {
        rule.verdict = RuleVerdict::Unchecked;
    }
    sinc.scope.extend(other.scope.iter().filter(|rule| rule.is_of_a_fabric()));
    for rule in other.rules.iter().filter(|rule| rule.id.is_of_a_fabric()) {
        sinc.rules[rule.id as usize].verdict = rule.verdict;
    }
    if other.verdict == Verdict::Fail {
        sinc.verdict = Verdict::Fail;
    }
    add(&mut sinc, other, None, usize::MAX);
    sinc
}

/// Adds the counts, the findings and the remarks of `part`, which may be that of one node.
fn add(whole: &mut Report, part: Report, node: Option<&str>, most: usize) {
    for (sum, rule) in whole.rules.iter_mut().zip(&part.rules) {
        sum.checked += rule.checked;
        sum.violations += rule.violations;
        sum.waived += rule.waived;
        sum.unchecked += rule.unchecked;
        if rule.verdict == RuleVerdict::Inconclusive {
            sum.verdict = rule.verdict;
        }
    }
    for counts in part.operations {
        match whole.operations.iter_mut().find(|sum| sum.code == counts.code) {
            Some(sum) => {
                sum.executable += counts.executable;
                sum.performed += counts.performed;
                sum.fallback += counts.fallback;
            }
            None => whole.operations.push(counts),
        }
    }
    whole.codes.extend(part.codes);
    whole.waivers.iter_mut().zip(part.waivers).for_each(|(sum, waiver)| sum.used += waiver.used);
    for (all, found) in [(&mut whole.findings, part.findings), (&mut whole.waived, part.waived)] {
        for finding in found {
            let finding = Finding { node: node.map(Into::into).or(finding.node), ..finding };
            let alike = || all.iter().filter(|other| other.rule == finding.rule);
            let is_first_demand = finding.level != Level::Profile
                && alike().all(|other| other.level == Level::Profile);
            if alike().count() < most
                || is_first_demand
                || alike().all(|other| other.node != finding.node)
            {
                all.push(finding);
            }
        }
    }
    for limit in part.not_judged {
        if !whole.not_judged.contains(&limit) {
            whole.not_judged.push(limit);
        }
    }
    for (all, texts) in [
        (&mut whole.inconclusive, part.inconclusive),
        (&mut whole.warnings, part.warnings),
        (&mut whole.notes, part.notes),
    ] {
        let news: Vec<String> = texts.into_iter().filter(|text| !all.contains(text)).collect();
        let at_node = |text| node.iter().fold(text, |text, node| format!("{node}: {text}"));
        all.extend(news.into_iter().map(at_node));
    }
}
