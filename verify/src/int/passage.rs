//! Tells from a packet's two sightings which role was played, and hands it to that role's rules.

use super::checksums::{self, Sums};
use super::header::{Form, Header, Signal};
use super::sheet::{Rules, Sheet};
use super::step::{self, Step};
use super::transit::{self, Deed};
use super::{Int, examine, headers, original, post, sink, subject};
use crate::Rule;
use crate::edges::Doubt;
use crate::fabric::{Bench, Crossing, Passage};
use sinckit_wire::{IntMode, Integrity};

pub(super) fn has_wrong_ip_checksum(crossing: &Crossing) -> bool {
    let damage = match crossing.packet.integrity(crossing.bytes()) {
        Integrity::Damaged(damage) => damage,
        _ => return false,
    };
    !damage.is_length() && !checksums::is_of_transport(damage)
}

/// A packet whose only INT is for the sink has no stack to judge, but must still get there unchanged.
fn pass_lone_destination_header(
    sheet: &mut Sheet,
    step: &Step<'_>,
    [input, output]: [&Crossing; 2],
) {
    let [old, new] = [input, output].map(|it| Vec::from_iter(transit::for_the_sink(it)));
    if !old.is_empty() && step.duty.is_some_and(|duty| !duty.sink) {
        sheet.require(Rule::IntUnchanged, old == new, "a destination header was changed");
        if let Some(mismatch) = original::difference(input, output) {
            sheet.differ(Rule::IntUnchanged, mismatch);
        }
    }
}

impl Int {
    pub(super) fn pass(
        &mut self,
        bench: &mut Bench<'_>,
        passage: &Passage<'_>,
        frames @ [input, output]: [&Crossing; 2],
    ) {
        let step = Step::new(bench, passage.node, frames);
        let [came, left] = frames.map(|crossing| headers(bench.setup, crossing));
        passage.node.into_iter().for_each(|node| self.losses.leave(node, output));
        let mut inherited = examine(bench, input).broken();
        if let Some(node) = passage.node.filter(|_| passage.is_ambiguous) {
            inherited.add(self.nodes.entered[node]);
        }
        let mut sheet = examine(bench, output);
        sheet.forgive(inherited);
        // Packets that are alike without INT all call for the same of a source.
        let is_unsure = passage.is_ambiguous && !(came.is_empty() && passage.node.is_some());
        if inherited.meets(Rules::GARBLING) || is_unsure {
            if let Some(node) = passage.node.filter(|_| !left.is_empty()) {
                self.reports.allow_intermediate(node, input.time());
            }
            if inherited.meets(Rules::GARBLING) || passage.node.is_none() {
                return;
            }
        } else if came.is_empty() && left.is_empty() {
            if sheet.broken().is_empty() && !passage.is_copy {
                self.pass_plain(&mut sheet, bench, &step);
                pass_lone_destination_header(&mut sheet, &step, frames);
            }
        } else {
            self.has_passages = true;
            self.has_nodes |= passage.node.is_some();
            self.lacks_mtu |= passage.node.is_some() && step.mtu.is_none() && !left.is_empty();
            if passage.node.is_some_and(|node| bench.map.is_whole(node)) {
                sheet.check(&[Rule::IntLost]);
                left.iter().for_each(|_| sheet.check(&[Rule::IntFragment]));
            }
            self.pass_int(&mut sheet, bench, &step, [&came, &left]);
        }
        // A clone is its packet's twin, so an input that the capture missed may be the true one.
        let may_be_twin = match (came.first(), left.first()) {
            (Some(header), None) => header.is_copy(),
            (None, Some(header)) => header.is_copy() && step.duty.is_some_and(|it| !it.source),
            _ => false,
        };
        let doubt = bench.edges.of_missing_input(output.time()).when(may_be_twin)
            | Doubt::INPUT_GAP.when(frames.into_iter().any(Crossing::is_indistinct));
        sheet.file(
            bench,
            (passage.node, doubt),
            subject(input),
            &[output.sent(), input.received()],
        );
    }

    fn pass_plain(&mut self, sheet: &mut Sheet, bench: &mut Bench<'_>, step: &Step<'_>) {
        self.sources.judge_plain(sheet, bench, step);
        let (Some(int), Some(node), Some(duty)) = (&bench.setup.int, step.node, step.duty) else {
            return;
        };
        let is_reporter = match int.mode {
            IntMode::Xd => duty.transit,
            _ => duty.source && duty.sink,
        };
        if is_reporter && int.sample == 1 && post::is_watched(bench, step.input) {
            self.has_nodes = true;
            self.reports.expect(bench, node, step.input);
        }
    }

    fn pass_int(
        &mut self,
        sheet: &mut Sheet,
        bench: &mut Bench<'_>,
        step: &Step<'_>,
        [came, left]: [&[Header<'_>]; 2],
    ) {
        // A tunnel may carry INT of its own around a packet's, so the innermost ones are one.
        let [outer_came, outer_left] =
            [came.len().saturating_sub(left.len()), left.len().saturating_sub(came.len())];
        let mut is_due = false;
        if let Some(header) = came[..outer_came].first() {
            is_due = self.pass_sink(sheet, bench, step, header);
        }
        if let Some(header) = left[..outer_left].first() {
            is_due = self.pass_source(sheet, bench, step, header);
        }
        for (old, new) in came[outer_came..].iter().zip(&left[outer_left..]) {
            is_due |= self.pass_transit(sheet, bench, step, [old, new]);
        }
        if !left.is_empty() && !sheet.broken().meets(Rules::GARBLING) {
            sheet.check(&[Rule::IntUnchanged]);
            if let Some(mismatch) = original::difference(step.input, step.output) {
                sheet.differ(Rule::IntUnchanged, mismatch);
            }
        }
        if sheet.broken().is_empty()
            && step.node.is_some()
            && let Some(mismatch) = original::damage_behind(step.input, step.output, bench.profile)
        {
            let rule = if left.is_empty() { Rule::IntSinkRestores } else { Rule::IntUnchanged };
            sheet.differ(rule, mismatch);
        }
        if let Some(node) = step.node.filter(|_| is_due) {
            self.reports.expect(bench, node, step.input);
        }
    }

    /// Each of the three says whether a report is due.
    fn pass_source(
        &mut self,
        sheet: &mut Sheet,
        bench: &mut Bench<'_>,
        step: &Step<'_>,
        header: &Header<'_>,
    ) -> bool {
        let before = Sums::of(step.input, bench.profile);
        let after = Sums::at(step.output, header.shim.ip, bench.profile);
        if step.node.is_none() {
            *self.unmarked.entry(step.output.identity, || before) = before;
        }
        let is_own_header = header.shim.transport.is_some()
            && header.shim.transport == original::transport(step.output);
        checksums::judge(sheet, header, after, is_own_header.then_some(before));
        if sheet.broken().meets(Rules::GARBLING) {
            return false;
        }
        if is_own_header && header.shim.npt() != Some(2) {
            // The complement is the last word, behind what only the source adds.
            let block = header
                .stack()
                .filter(|it| step.node.is_some() && step::top(header).is_some() && !it.is_empty());
            checksums::judge_update(sheet, header, [before, after], block);
        }
        self.sources.judge_added(sheet, bench, step, header);
        header.form == Form::Mx && step.duty.is_some()
    }

    fn pass_transit(
        &mut self,
        sheet: &mut Sheet,
        bench: &mut Bench<'_>,
        step: &Step<'_>,
        [came, left]: [&Header<'_>; 2],
    ) -> bool {
        let sums = [(step.input, came), (step.output, left)]
            .map(|(crossing, header)| Sums::at(crossing, header.shim.ip, bench.profile));
        checksums::judge(sheet, left, sums[1], Some(sums[0]));
        // A node owes nothing to INT inside a tunnel, or to a payload that only looks like it.
        let is_meant = step.input.packet.ip() == Some(came.shim.ip)
            && (came.shim.signal() != Signal::Structure
                || came.shim.contents() != left.shim.contents());
        let step = &Step { duty: step.duty.filter(|_| is_meant), ..*step };
        if step.duty.is_some_and(|duty| duty.sink) {
            sink::judge_kept(sheet, came);
            return true;
        }
        let deed = transit::judge(sheet, bench, step, [came, left]);
        if matches!(deed, Deed::Pushed | Deed::Restarted) && came.shim.transport.is_some() {
            let block = step::top(left).filter(|_| step.node.is_some());
            checksums::judge_update(sheet, left, sums, block);
        }
        if let Some(node) = step.node.filter(|_| matches!(deed, Deed::Restarted | Deed::Unclear)) {
            self.reports.allow_intermediate(node, step.input.time());
        }
        deed == Deed::Restarted || came.form == Form::Mx && step.duty.is_some_and(|it| it.transit)
    }

    fn pass_sink(
        &mut self,
        sheet: &mut Sheet,
        bench: &mut Bench<'_>,
        step: &Step<'_>,
        header: &Header<'_>,
    ) -> bool {
        // Between two points, a clone may be followed by the packet that it was made of.
        if step.node.is_none() && header.is_copy() {
            return false;
        }
        let unmarked = self.unmarked.get(&step.input.identity).copied();
        sink::judge_removed(sheet, bench, step, (header, unmarked));
        let is_restored = !sheet.broken().has(Rule::IntSinkRestores);
        self.restored += u64::from(unmarked.is_some() && is_restored);
        step.duty.is_some_and(|duty| duty.sink)
    }
}
