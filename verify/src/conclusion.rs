//! Weighs the charges against what the captures may have missed, and gives the verdict.

use crate::edges::Doubt;
use crate::finding::about;
use crate::ledger::{Ledger, Unjudged};
use crate::survey::Observations;
use crate::trial::Court;
use crate::{
    Evidence, Finding, Options, Report, Rule, RuleResult, RuleVerdict, Side, Traffic, Verdict,
    WaiverUse,
};
use sinckit_wire::Origin;
use sinckit_wire::text::count;
use sinckit_wire::units::{Share, Span};
use std::collections::BTreeMap;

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
}

pub(crate) fn conclude(
    court: Court<'_>,
    observed: Observations,
    options: &Options,
    evidence: &Evidence,
) -> Report {
    let Court { profile, mut ledger, tally, edges, .. } = court;
    let tallied = tally.finish(options, &mut ledger);
    let ([frames_in, frames_out], [sinc_in, sinc_out]) = (observed.frames, observed.sinc);
    let report = Report {
        schema: 1,
        verdict: Verdict::Pass,
        profile: profile.name.clone(),
        traffic: Traffic { frames_in, frames_out, sinc_in, sinc_out },
        operations: tallied.operations,
        rules: Rule::ALL.iter().map(|&rule| blank(rule, &ledger)).collect(),
        findings: Vec::new(),
        waived: Vec::new(),
        waivers: options
            .waivers
            .waivers
            .iter()
            .map(|w| WaiverUse { waiver: w.clone(), used: 0 })
            .collect(),
        inconclusive: Vec::new(),
        warnings: evidence.cut.iter().chain(&observed.clocks).cloned().collect(),
        notes: Vec::new(),
    };
    let mut conclusion = Conclusion {
        report,
        options,
        observed: &observed,
        at_edges: 0,
        in_gaps: 0,
        with_past: 0,
        has_short_file: false,
    };
    if sinc_in > 0 || sinc_out > 0 && evidence.excerpt {
        conclusion.weigh(&mut ledger, evidence);
        for (rule, reason) in tallied.inconclusive {
            conclusion.leave_open(&[rule], reason);
        }
        conclusion.account_for_unjudged(&ledger);
        let horizon = Span(profile.sinc.timeout.0 + profile.sinc.slack.0);
        conclusion.account_for_edges(ledger.settled, edges.is_all_edge(), horizon);
    } else {
        conclusion.report.rules.iter_mut().for_each(|rule| rule.checked = 0);
        if !observed.has_cut_header
            && observed.in_other_carriers.values().all(|&packets| packets == 0)
        {
            conclusion.leave_open(&[], observed.survey.explain(profile.sinc.udp_port));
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

impl Conclusion<'_> {
    /// Decides which doubts hold, and so the fate of each charge.
    fn weigh(&mut self, ledger: &mut Ledger<'_>, evidence: &Evidence) {
        let promised = self.options.complete && evidence.cut.is_empty();
        let whole = [evidence.inputs_whole, evidence.outputs_whole].map(|whole| whole || promised);
        let edges = (Doubt::INPUT_EDGE.when(!whole[0]) | Doubt::OUTPUT_EDGE.when(!whole[1]))
            .when(!evidence.excerpt);
        let past = Doubt::PAST.when(whole != [true; 2]);
        let has_gaps = |side: Side| {
            let Observations { drops, unreadable, disorder, .. } = self.observed;
            drops[side as usize] > 0
                || unreadable[side as usize] > 0
                || disorder.is_some()
                || evidence.untimed > 0
        };
        let gaps = Doubt::INPUT_GAP.when(has_gaps(Side::In))
            | Doubt::OUTPUT_GAP.when(has_gaps(Side::Out))
            | Doubt::SNAP;
        let files = (Doubt::INPUT_FILE.when(!whole[0]) | Doubt::OUTPUT_FILE.when(!whole[1]))
            .when(!evidence.excerpt);
        let gaps = gaps | files;
        let rejects_reserved = ledger
            .accounts
            .keys()
            .any(|kind| kind.rule == Rule::ReservedIgnored && !kind.doubt.meets(gaps));
        let mut kept: Vec<(usize, Finding)> = Vec::new();
        for (kind, account) in std::mem::take(&mut ledger.accounts) {
            let rule = &mut self.report.rules[kind.rule as usize];
            if kind.doubt.meets(past) {
                self.with_past += account.count;
            } else if kind.doubt.meets(edges) || kind.doubt.meets(gaps) && kind.waiver.is_none() {
                rule.unchecked += account.count;
                rule.checked = rule.checked.saturating_sub(account.count);
                if kind.doubt.meets(edges) {
                    self.at_edges += account.count;
                } else {
                    rule.verdict = RuleVerdict::Inconclusive;
                    self.in_gaps += account.count;
                    self.has_short_file |= kind.doubt.meets(files);
                }
            } else if !kind.doubt.meets(Doubt::RESERVED.when(rejects_reserved)) {
                match kind.waiver {
                    Some(waiver) => {
                        rule.waived += account.count;
                        self.report.waivers[waiver].used += account.count;
                    }
                    None => rule.violations += account.count,
                }
                kept.extend(account.kept);
            }
        }
        self.tolerate_loss(&mut kept);
        self.keep(kept);
    }

    fn tolerate_loss(&mut self, kept: &mut Vec<(usize, Finding)>) {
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

    fn keep(&mut self, mut kept: Vec<(usize, Finding)>) {
        kept.sort_by_key(|&(order, _)| order);
        let mut taken: BTreeMap<(Rule, bool), usize> = BTreeMap::new();
        for (_, finding) in kept {
            let taken = taken.entry((finding.rule, finding.waived.is_some())).or_default();
            *taken += 1;
            match finding.waived {
                _ if *taken > self.options.max_findings => {}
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

    fn account_for_unjudged(&mut self, ledger: &Ledger<'_>) {
        for (&why, &number) in &ledger.unjudged {
            let (packets, results) = (count(number, "packet"), count(number, "result"));
            let times = count(number, "time");
            let text = match why {
                Unjudged::Snap => format!(
                    "the snap length cut the data of {}, so only headers were judged there; capture whole \
                     frames (tcpdump -s 0)",
                    count(number, "output")
                ),
                Unjudged::Unimplemented => {
                    format!("gf-sum and rs-encode are not judged, and {packets} had one of them")
                }
                Unjudged::SumBudget => format!(
                    "{results} of saturating sums may be right in some order, but there are too many to \
                     try; use at most 8 sources, or values of one sign"
                ),
                Unjudged::OrderBudget => format!(
                    "the search for an order of a register's requests ran past its budget {times}; send \
                     more slowly, so that fewer requests overlap"
                ),
                Unjudged::NameReused => format!(
                    "{packets} went unchecked because a host reused a group, SeqNum and source for \
                     other bytes within `retain`"
                ),
                Unjudged::NameCrowded => format!(
                    "{packets} went unchecked because one group and SeqNum was sent without a pause"
                ),
                Unjudged::ExtraSources => format!(
                    "{packets} went unchecked because more sources sent than their batch has"
                ),
                Unjudged::OrderBlind => format!(
                    "a register's order went unchecked {times}, among requests whose results are missing"
                ),
                Unjudged::UnknownCode => format!(
                    "{packets} had an operation code that the profile lacks, and only had to be \
                     forwarded; if the device knows such codes, list them in `sinc.operations`"
                ),
                Unjudged::Offloaded => format!(
                    "the UDP checksum of {} was left to a NIC and could not be checked",
                    count(number, "output")
                ),
                Unjudged::WideBound => format!(
                    "in {}, the legal rounding error is wide enough to hide a whole contribution",
                    count(number, "float sum")
                ),
            };
            match why {
                Unjudged::Snap => {
                    self.leave_open(&[Rule::BatchValue, Rule::AtomicOrder, Rule::Unchanged], text)
                }
                Unjudged::SumBudget | Unjudged::Unimplemented => {
                    self.leave_open(&[Rule::BatchValue], text)
                }
                Unjudged::OrderBudget => self.leave_open(&[Rule::AtomicOrder], text),
                Unjudged::NameReused | Unjudged::NameCrowded | Unjudged::ExtraSources
                    if number > 10 * ledger.settled =>
                {
                    self.leave_open(&[], text)
                }
                Unjudged::Offloaded | Unjudged::WideBound => self.report.notes.push(text),
                _ => self.report.warnings.push(text),
            }
        }
    }

    fn account_for_edges(&mut self, settled: u64, is_all_edge: bool, horizon: Span) {
        let cases = count(self.at_edges, "packet");
        let advice = "if the captures hold the whole run, say so with --complete";
        if self.at_edges > 0 && is_all_edge {
            let text = format!(
                "the captures are shorter than timeout + slack ({horizon}), so the counterpart of \
                 {cases} may lie outside them; capture for longer or, {advice}"
            );
            self.leave_open(&[], text);
        } else if settled == 0
            && self.report.inconclusive.is_empty()
            && self.report.findings.is_empty()
        {
            let text = match self.observed.sinc[Side::Out as usize] {
                0 => format!(
                    "the output has no SINC, so nothing could be judged; check its capture point or, {advice}"
                ),
                _ => "no output belongs to any input; check that both captures cover the same run"
                    .into(),
            };
            self.leave_open(&[], text);
        } else if self.at_edges > 0 {
            let text = format!("{cases} at the edges of the captures went unchecked; {advice}");
            self.report.warnings.push(text);
        }
        if settled > 0 && self.report.operations.is_empty() {
            self.report.warnings.push("no request was executable, so nothing shows that the switch computes; check that the profile and the setup fit the traffic, and that batches are whole".into());
        }
        if self.with_past > 0 {
            let registers = count(self.with_past, "register");
            self.report.notes.push(format!(
                "the first value of {registers} was not 0, and was accepted as it came"
            ));
        }
    }

    fn account_for_captures(&mut self, evidence: &Evidence) {
        let observed = self.observed;
        let place = |origin: Origin| {
            let file =
                self.options.files.get(origin.file as usize).map_or("a capture", String::as_str);
            format!("frame {} of {file}", origin.number)
        };
        let mut gaps = Vec::new();
        for (drops, side) in
            observed.drops.into_iter().zip(["input", "output"]).filter(|&(drops, _)| drops > 0)
        {
            gaps.push(format!("the {side} capture records {}", count(drops, "dropped frame")));
        }
        if let Some((origin, stop)) = observed.first_unreadable {
            let frames = count(observed.unreadable.iter().sum(), "frame");
            gaps.push(format!(
                "{frames} could not be read far enough to judge ({}: {stop})",
                place(origin)
            ));
        }
        if let Some((origin, step)) = observed.disorder {
            let (frame, step) = (place(origin), about(step));
            gaps.push(format!(
                "time steps back by {step} at {frame}; sort the file with reordercap"
            ));
        }
        if self.has_short_file {
            gaps.push("one port's file starts later or ends earlier than the others; trim them to the time that all cover or, if they hold the whole run, say so with --complete".into());
        }
        if evidence.untimed > 0 {
            gaps.push(format!("{} had no time in the file", count(evidence.untimed, "frame")));
        }
        if self.in_gaps > 0 || observed.has_cut_header {
            let excuse = if gaps.is_empty() {
                "the snap length hides what may excuse them".into()
            } else {
                gaps.join("; ")
            };
            let text = match self.in_gaps {
                0 => excuse,
                open => format!(
                    "{} could not be confirmed: {excuse}",
                    count(open, "possible violation")
                ),
            };
            self.leave_open(&[], text);
        } else {
            self.report.warnings.append(&mut gaps);
        }
        if self.options.complete && !evidence.cut.is_empty() {
            self.leave_open(&[], "--complete was given, but a capture is cut short".into());
        }
        for (carrier, &packets) in
            observed.in_other_carriers.iter().filter(|&(_, &packets)| packets > 0)
        {
            let packets = count(packets, "packet");
            self.leave_open(
                &[],
                format!("{packets} had SINC {carrier}; only SINC directly over UDP is judged"),
            );
        }
        let [done_in, done_out] = observed.done;
        if 2 * done_in > observed.sinc[Side::In as usize] && done_out < done_in {
            self.report.warnings.push(
                "most inputs have D=1 and fewer outputs do; are --in and --out swapped?".into(),
            );
        }
    }

    fn finish(self) -> Report {
        let mut report = self.report;
        for rule in &mut report.rules {
            rule.checked = rule.checked.max(rule.violations + rule.waived);
            rule.verdict = match rule.verdict {
                _ if rule.violations > 0 => RuleVerdict::Fail,
                RuleVerdict::Inconclusive => RuleVerdict::Inconclusive,
                _ if rule.waived > 0 => RuleVerdict::Waived,
                _ if rule.checked > 0 => RuleVerdict::Pass,
                _ => RuleVerdict::Unchecked,
            };
        }
        if report.rules.iter().any(|rule| rule.verdict == RuleVerdict::Fail) {
            report.verdict = Verdict::Fail;
        } else if !report.inconclusive.is_empty() {
            report.verdict = Verdict::Inconclusive;
        }
        report
    }
}
