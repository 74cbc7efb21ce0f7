//! Weighs the charges against what the captures may have missed, and gives the verdict.

mod fabric;
mod hearing;
mod remarks;

pub(crate) use fabric::{conclude_fabric, join};
pub(crate) use hearing::Hearing;

use crate::absence;
use crate::edges::Doubt;
use crate::ledger::{Ledger, Order, Place};
use crate::shard::Books;
use crate::survey::Observations;
use crate::trial::Court;
use crate::{
    Evidence, Finding, Level, Limit, Options, Report, Rule, RuleResult, RuleVerdict, Side, Traffic,
    Verdict, Waiver, WaiverUse,
};
use sinckit_wire::text::count;
use sinckit_wire::units::{Share, Span};
use std::collections::{BTreeMap, BTreeSet};

struct Conclusion<'a> {
    report: Report,
    options: &'a Options,
    observed: &'a Observations,
    /// Possible violations: at the edges, among gaps, and in registers with a past.
    at_edges: u64,
    in_gaps: u64,
    with_past: u64,
    /// Some of them lie where one file of a side has no frames.
    has_short_file: bool,
    /// Some of them would vanish if the outputs had another clock.
    has_unsure_clock: bool,
    /// Some of them lie behind one of the evidence's limits.
    has_hidden: bool,
    /// The rules that each node of a fabric has violated.
    culprits: Vec<(Rule, usize)>,
}

pub(crate) fn conclude(
    court: Court<'_>,
    observed: Observations,
    options: &Options,
    evidence: &Evidence,
) -> Report {
    let shard = court.shard;
    let (hearing, mut ledger, diary) = Hearing::close(court, &observed, options, evidence);
    if let Some(diary) = diary {
        let books = Books::new((hearing, ledger, diary), observed, options, evidence);
        return books.into_report(shard, options);
    }
    ledger.place = Place::LAST;
    draw(hearing, ledger, &observed, options, evidence)
}

/// The report of one process, or of all the shards of a run.
pub(crate) fn draw(
    hearing: Hearing,
    mut ledger: Ledger<'_>,
    observed: &Observations,
    options: &Options,
    evidence: &Evidence,
) -> Report {
    let Hearing { profile, tally, codes, absences, .. } = hearing;
    let tallied = tally.finish(options, &mut ledger);
    let [sinc_in, sinc_out] = observed.sinc;
    let mut conclusion = Conclusion::new(&profile, options, observed, &ledger, evidence);
    conclusion.report.operations = tallied.operations;
    conclusion.report.notes.clone_from(&evidence.notes);
    conclusion.report.notes.extend(codes.iter().map(ToString::to_string));
    conclusion.report.codes = codes;
    if sinc_in > 0 || sinc_out > 0 && evidence.excerpt {
        conclusion.weigh(&mut ledger, evidence);
        for (rule, reason) in tallied.inconclusive {
            conclusion.leave_open(&[rule], reason);
        }
        conclusion.account_for_unjudged(&ledger);
        let lacks_inputs = observed.drops[Side::In as usize] > 0
            || observed.shared_drops > 0
            || evidence.limits.iter().any(Limit::hides_inputs);
        if !lacks_inputs && !evidence.excerpt {
            conclusion.report.warnings.extend(absence::shorten(absences));
        }
        // A shard may have no group.
        if hearing.packets > 0 {
            conclusion.account_for_edges(ledger.settled, hearing.is_all_edge, Span(hearing.wait));
        }
    } else {
        conclusion.report.rules.iter_mut().for_each(|rule| rule.checked = 0);
        if !observed.has_cut_header
            && !evidence.limits.iter().any(Limit::is_decisive)
            && observed.in_other_carriers.values().all(|&packets| packets == 0)
        {
            conclusion.leave_open(&[], hearing.without_sinc);
        }
    }
    conclusion.account_for_captures(evidence);
    conclusion.finish()
}

fn blank(rule: Rule, ledger: &Ledger<'_>) -> RuleResult {
    RuleResult {
        id: rule,
        level: rule.level(),
        verdict: RuleVerdict::Unchecked,
        checked: ledger.checked[rule as usize],
        violations: 0,
        waived: 0,
        unchecked: 0,
    }
}

impl<'a> Conclusion<'a> {
    fn new(
        profile: &str,
        options: &'a Options,
        observed: &'a Observations,
        ledger: &Ledger<'_>,
        evidence: &Evidence,
    ) -> Self {
        let ([frames_in, frames_out], [sinc_in, sinc_out]) = (observed.frames, observed.sinc);
        let unused = |waiver: &Waiver| WaiverUse { waiver: waiver.clone(), used: 0 };
        let report = Report {
            schema: 1,
            verdict: Verdict::Pass,
            profile: profile.into(),
            role: options.role,
            nodes: Vec::new(),
            traffic: Traffic { frames_in, frames_out, sinc_in, sinc_out },
            operations: Vec::new(),
            codes: Vec::new(),
            rules: Rule::ALL.iter().map(|&rule| blank(rule, ledger)).collect(),
            findings: Vec::new(),
            waived: Vec::new(),
            waivers: options.waivers.waivers.iter().map(unused).collect(),
            not_judged: evidence.limits.clone(),
            inconclusive: Vec::new(),
            warnings: evidence.cut.iter().chain(&observed.clocks).cloned().collect(),
            notes: Vec::new(),
            shard: None,
            is_one_sided: false,
            has_two_clocks: observed.clocks.is_some(),
            scope: Rule::ALL.iter().copied().filter(|rule| rule.applies_to(options.role)).collect(),
        };
        let mut conclusion = Self {
            report,
            options,
            observed,
            at_edges: 0,
            in_gaps: 0,
            with_past: 0,
            has_short_file: false,
            has_unsure_clock: false,
            has_hidden: false,
            culprits: Vec::new(),
        };
        for limit in evidence.limits.iter().filter(|limit| limit.is_decisive()) {
            conclusion.leave_open(&limit.rules, limit.reason.clone());
        }
        conclusion
    }

    /// Decides which doubts hold, and so the fate of each charge.
    fn weigh(&mut self, ledger: &mut Ledger<'_>, evidence: &Evidence) {
        let promised = self.options.complete && evidence.cut.is_empty();
        let whole = [evidence.inputs_whole, evidence.outputs_whole].map(|whole| whole || promised);
        let edges = (Doubt::INPUT_EDGE.when(!whole[0]) | Doubt::OUTPUT_EDGE.when(!whole[1]))
            .when(!evidence.excerpt);
        let is_used = self.options.used_registers || evidence.used_registers;
        let past = Doubt::PAST.when(whole != [true; 2] || is_used);
        let has_gaps = |side: Side| {
            let Observations { drops, unreadable, disorder, .. } = self.observed;
            drops[side as usize] > 0
                || self.observed.shared_drops > 0
                || unreadable[side as usize] > 0
                || disorder.is_some()
                || evidence.untimed > 0
        };
        let gaps = Doubt::INPUT_GAP.when(has_gaps(Side::In))
            | Doubt::OUTPUT_GAP.when(has_gaps(Side::Out))
            | Doubt::SNAP;
        let (gaps, behind_limits) = match gaps.of_both_gaps() {
            Doubt::NONE => (gaps, Limit::both_gaps(&evidence.limits, gaps)),
            both => (gaps | both, Doubt::NONE),
        };
        let files = (Doubt::INPUT_FILE.when(!whole[0]) | Doubt::OUTPUT_FILE.when(!whole[1]))
            .when(!evidence.excerpt);
        let clock = Doubt::CLOCK.when(whole != [true; 2] && !evidence.excerpt);
        let gaps = gaps | files | clock;
        // With nothing in common, the captures may be of different moments on different clocks.
        let are_strangers = ledger.settled == 0
            && self.observed.sinc[Side::Out as usize] > 0
            && !(self.options.one_clock || whole[0] && whole[1]);
        let rejects_reserved = ledger
            .accounts
            .keys()
            .any(|kind| kind.rule == Rule::ReservedIgnored && !kind.doubt.meets(gaps));
        let (mut kept, mut excused): (Vec<(Order, Finding)>, u64) = Default::default();
        for (kind, account) in std::mem::take(&mut ledger.accounts) {
            if kind.doubt.meets(Doubt::ANSWERED_EARLY) && !edges.meets(Doubt::INPUT_EDGE) {
                continue;
            }
            let rule = &mut self.report.rules[kind.rule as usize];
            let is_hidden = kind.doubt.meets(behind_limits)
                || evidence.limits.iter().any(|limit| limit.excuses(kind.rule, kind.doubt));
            let is_missing = matches!(kind.rule, Rule::Lost | Rule::Spurious | Rule::TransitLost);
            let edges = edges | Doubt::GAPS.when(are_strangers && is_missing);
            let is_unsure = kind.doubt.meets(gaps) || is_hidden;
            if kind.doubt.meets(past) {
                self.with_past += account.count;
            } else if kind.doubt.meets(evidence.excused) {
                rule.unchecked += account.count;
                rule.checked = rule.checked.saturating_sub(account.count);
                excused += account.count;
            } else if kind.doubt.meets(edges) || is_unsure && kind.waiver.is_none() {
                rule.unchecked += account.count;
                rule.checked = rule.checked.saturating_sub(account.count);
                if kind.doubt.meets(edges) {
                    self.at_edges += account.count;
                } else {
                    rule.verdict = RuleVerdict::Inconclusive;
                    self.in_gaps += account.count;
                    self.has_hidden |= is_hidden;
                    self.has_short_file |= kind.doubt.meets(files);
                    self.has_unsure_clock |= kind.doubt.meets(clock);
                }
            } else if !kind.doubt.meets(Doubt::RESERVED.when(rejects_reserved)) {
                match kind.waiver {
                    Some(waiver) => {
                        rule.waived += account.count;
                        self.report.waivers[waiver].used += account.count;
                    }
                    None => {
                        rule.violations += account.count;
                        self.culprits.extend(kind.node.map(|node| (kind.rule, node)));
                    }
                }
                kept.extend(account.kept);
            }
        }
        if excused > 0 {
            self.report.notes.push(format!(
                "{} went unchecked, since a full queue or a failed link may have taken an output",
                count(excused, "possible violation")
            ));
        }
        self.tolerate_loss(&mut kept);
        self.keep(kept);
    }

    fn tolerate_loss(&mut self, kept: &mut Vec<(Order, Finding)>) {
        let (lost, most) = (&mut self.report.rules[Rule::Lost as usize], self.options.max_loss);
        let share = Share(lost.violations as f64 / lost.checked.max(1) as f64);
        if lost.violations > 0 && share <= most {
            let requests = count(std::mem::take(&mut lost.violations), "request");
            self.report
                .warnings
                .push(format!("{requests} never came out ({share}); --max-loss allows {most}"));
            kept.retain(|(_, finding)| finding.rule != Rule::Lost || finding.waived.is_some());
        }
    }

    fn keep(&mut self, mut kept: Vec<(Order, Finding)>) {
        kept.sort_by_key(|&(order, _)| order);
        let mut taken: BTreeMap<(Rule, bool), usize> = BTreeMap::new();
        // Each node's first finding goes before any node's second.
        let mut nodes = BTreeSet::new();
        let (firsts, others): (Vec<_>, Vec<_>) = kept.into_iter().partition(|(_, finding)| {
            finding.node.clone().is_none_or(|node| nodes.insert((finding.rule, node)))
        });
        let kind = |finding: &Finding| (finding.rule, finding.waived.is_some());
        // A rule's last place waits for a finding against the specification, if there is one.
        let all = firsts.iter().chain(&others).map(|(_, finding)| finding);
        let mut awaited: BTreeSet<_> =
            all.filter(|finding| finding.level != Level::Profile).map(kind).collect();
        for (_, finding) in firsts.into_iter().chain(others) {
            if finding.level != Level::Profile {
                awaited.remove(&kind(&finding));
            }
            let taken = taken.entry(kind(&finding)).or_default();
            if *taken + usize::from(awaited.contains(&kind(&finding))) >= self.options.max_findings
            {
                continue;
            }
            *taken += 1;
            match finding.waived {
                Some(_) => self.report.waived.push(finding),
                None => self.report.findings.push(finding),
            }
        }
    }

    fn leave_open(&mut self, rules: &[Rule], reason: String) {
        for &rule in rules {
            self.report.rules[rule as usize].verdict = RuleVerdict::Inconclusive;
        }
        self.report.inconclusive.push(reason);
    }

    fn finish(self) -> Report {
        let mut report = self.report;
        for rule in report.rules.iter_mut().filter(|rule| !report.scope.contains(&rule.id)) {
            rule.verdict = RuleVerdict::Unchecked;
        }
        for rule in report.rules.iter_mut().filter(|rule| report.scope.contains(&rule.id)) {
            rule.checked = rule.checked.max(rule.violations + rule.waived);
            rule.verdict = match rule.verdict {
                _ if rule.violations > 0 => RuleVerdict::Fail,
                RuleVerdict::Inconclusive => RuleVerdict::Inconclusive,
                _ if rule.waived > 0 => RuleVerdict::Waived,
                _ if rule.checked > 0 => RuleVerdict::Pass,
                _ => RuleVerdict::Unchecked,
            };
        }
        report.verdict = report.own_verdict();
        report
    }
}
