//! Tells what the captures could not show, and what to try.

use super::Conclusion;
use crate::finding::about;
use crate::ledger::{Ledger, Unjudged};
use crate::trial::Court;
use crate::{Evidence, Rule, Side};
use sinckit_wire::text::count;
use sinckit_wire::units::Span;
use sinckit_wire::{Origin, Role};

impl Conclusion<'_> {
    pub(super) fn account_for_unjudged(&mut self, ledger: &Ledger<'_>) {
        for (&why, &number) in &ledger.unjudged {
            let (packets, results) = (count(number, "packet"), count(number, "result"));
            let times = count(number, "time");
            let text = match why {
                Unjudged::Snap => format!(
                    "the snap length cut the data of {}, so only headers were judged there; capture whole \
                     frames (tcpdump -s 0)",
                    count(number, "output")
                ),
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
                Unjudged::Unplaced => format!(
                    "{packets} went unchecked because the setup's trees have several switches; name \
                     this one as `topology.device`"
                ),
                Unjudged::Overlap => format!(
                    "{packets} went unchecked because hosts came both alone and inside partials, in \
                     too many ways to try"
                ),
                Unjudged::OrderBlind => format!(
                    "a register's order went unchecked {times}, among requests whose results are missing"
                ),
                Unjudged::UnknownCode => format!(
                    "{packets} had an operation code that the profile lacks, and only had to be \
                     forwarded; if the device knows such codes, list them in `sinc.operations`"
                ),
                Unjudged::Overrun => format!(
                    "over {} batches and requests were open at once, so the last {packets} went \
                     unchecked; send more slowly, or lower `sinc.timeout` or `sinc.slack`",
                    self.options.capacity
                ),
                Unjudged::ManyRegisters => format!(
                    "only the first {} registers and groups are followed, so the order of {} went \
                     unchecked; use fewer keys, or judge the groups apart with --shard",
                    self.options.capacity,
                    count(number, "request")
                ),
                Unjudged::Garbled => {
                    format!("{packets} went unchecked, being damaged or shorter than a SINC header")
                }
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
                    use Rule::{AtomicOrder, BatchValue, ProxyDecap, ProxyEncap, Unchanged};
                    self.leave_open(
                        &[BatchValue, AtomicOrder, Unchanged, ProxyEncap, ProxyDecap],
                        text,
                    )
                }
                Unjudged::SumBudget => self.leave_open(&[Rule::BatchValue], text),
                Unjudged::OrderBudget | Unjudged::ManyRegisters => {
                    self.leave_open(&[Rule::AtomicOrder], text)
                }
                Unjudged::Unplaced | Unjudged::Overrun => self.leave_open(&[], text),
                Unjudged::NameReused
                | Unjudged::NameCrowded
                | Unjudged::ExtraSources
                | Unjudged::Overlap
                    if number > 10 * ledger.settled =>
                {
                    self.leave_open(&[], text)
                }
                Unjudged::Offloaded | Unjudged::WideBound => self.report.notes.push(text),
                _ => self.report.warnings.push(text),
            }
        }
    }

    pub(super) fn account_for_edges(&mut self, settled: u64, is_all_edge: bool, horizon: Span) {
        let cases = count(self.at_edges, "packet");
        let advice = "if the captures hold the whole run, say so with --complete";
        if self.at_edges > 0 && is_all_edge {
            let wait = Court::name_of_wait(self.options.role);
            let text = format!(
                "the captures are shorter than {wait} ({horizon}), so the counterpart of \
                 {cases} may lie outside them; capture for longer or, {advice}"
            );
            self.leave_open(&[], text);
        } else if (settled == 0 || self.at_edges > 0 && self.observed.sinc[Side::Out as usize] == 0)
            && self.report.inconclusive.is_empty()
            && self.report.findings.is_empty()
        {
            let text = match self.observed.sinc[Side::Out as usize] {
                _ if self.options.role == Role::Host => {
                    "no packet was a sound request of a host; capture what the sources send".into()
                }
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
        if settled > 0
            && self.report.operations.is_empty()
            && Rule::Executes.applies_to(self.options.role)
        {
            self.report.warnings.push("no request was executable, so nothing shows that the switch computes; check that the profile and the setup fit the traffic, and that batches are whole".into());
        }
        if self.with_past > 0 {
            let registers = count(self.with_past, "register");
            self.report.notes.push(format!(
                "the first value of {registers} was not 0, and was accepted as it came"
            ));
        }
    }

    pub(super) fn account_for_captures(&mut self, evidence: &Evidence) {
        let observed = self.observed;
        let place = |origin: Origin| {
            let file =
                self.options.files.get(origin.file as usize).map_or("a capture", String::as_str);
            format!("frame {} of {file}", origin.number)
        };
        let mut gaps = Vec::new();
        let drops = observed.drops.into_iter().chain([observed.shared_drops]);
        for (drops, side) in drops.zip(["input ", "output ", ""]).filter(|&(drops, _)| drops > 0) {
            gaps.push(format!("the {side}capture records {}", count(drops, "dropped frame")));
        }
        if self.has_hidden {
            gaps.push("the capture does not show enough (see what is not judged)".into());
        }
        if let Some((origin, ref stop)) = observed.first_unreadable {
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
        if self.has_unsure_clock {
            gaps.push("nothing came out promptly, so the outputs may be on another clock; if there is only one, say so with --one-clock".into());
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
                format!("{packets} had SINC {carrier}; only the profile's carriers and tunnels are judged"),
            );
        }
        let [done_in, done_out] = observed.done;
        if 2 * done_in > observed.sinc[Side::In as usize]
            && done_out < done_in
            && self.options.role == Role::Switch
        {
            self.report.warnings.push(
                "most inputs have D=1 and fewer outputs do; are --in and --out swapped?".into(),
            );
        }
    }
}
