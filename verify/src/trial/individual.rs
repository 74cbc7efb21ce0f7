//! The rules for one source's individual request.

use super::steps::Shown;
use super::variant::{Class, Variant};
use super::{Trial, compare};
use crate::Rule;
use crate::episode::Seen;
use crate::finding::Detail;
use crate::ledger::Charge;
use crate::memory::Fate;
use crate::register::{Effect, Step};
use crate::tally::Outcome;
use sinckit_ops::{Operation, Operator};
use sinckit_wire::sinc::{HEADER_LEN, Message, Operand};
use sinckit_wire::text;
use std::ops::Range;

/// An answer is compared with at most this many variants.
const MOST_COMPARED: usize = 64;

impl<'t> Trial<'t, '_> {
    #[inline]
    pub(super) fn judge_individual(&mut self) {
        let mut shown = Shown::after(self.past.first());
        let mut answers = std::mem::take(&mut self.answers);
        let is_crowded = answers.len() > self.variants.iter().map(Variant::open).sum();
        let askers = if self.variants.len() > 1 { self.askers() } else { Vec::new() };
        answers.retain(|&answer| {
            let asker = self.asker_of(answer, &askers);
            let Some(index) = asker.filter(|&index| !is_crowded || self.suits(index, answer))
            else {
                self.keep_orphan_step(answer);
                return true;
            };
            match self.variants[index].class {
                Class::Request(operation) if self.is_result(index, answer) => {
                    if !self.book_answer(index, answer) {
                        self.keep_orphan_step(answer);
                    } else if let Some(mut step) = self.judge_answer(index, operation, answer) {
                        if is_crowded {
                            // It may be the result of an earlier copy that the capture lacks.
                            step.entered = step.entered.min(answer.time - self.court.edges.horizon);
                        }
                        self.keep_answered_step(index, step, &mut shown, answer);
                    }
                }
                _ => {
                    self.charge_altered(index, answer);
                    let variant = self.variants[index];
                    self.keep_blind_step(&variant);
                }
            }
            false
        });
        self.answers = answers;
        self.fate = shown.fate;
        for index in 0..self.variants.len() {
            let variant = self.variants[index];
            self.keep_unanswered_steps(&variant);
            if let Class::Request(operation) = variant.class {
                self.tally_request(&variant, operation);
            }
        }
    }

    #[inline]
    fn tally_request(&mut self, variant: &Variant<'t>, operation: Operation) {
        let header = &variant.first().header;
        let vanished = variant.open().saturating_sub(self.echoes);
        let is_sure = vanished == 0 || self.is_surely_gone(variant);
        if !is_sure && self.is_gone_if_whole(variant) {
            let frames = self.frames();
            self.court.tally.count_at_edge((header.op, operation), vanished, frames);
        }
        let outcomes = [
            (Outcome::Performed, variant.results),
            (Outcome::FellBack, variant.forwards),
            (Outcome::Vanished, if is_sure { vanished } else { 0 }),
        ];
        for (outcome, count) in outcomes.into_iter().filter(|&(_, count)| count > 0) {
            let frames = self.frames();
            self.court.tally.count(
                (header.op, operation),
                header.reserved != 0,
                outcome,
                count,
                frames,
            );
        }
    }

    /// The variants to compare an answer with. Of too many, the earliest requests count, since
    /// nothing is judged once a second one has reused the name.
    #[cold]
    fn askers(&self) -> Vec<usize> {
        let mut askers: Vec<usize> = (0..self.variants.len()).collect();
        if askers.len() > MOST_COMPARED {
            askers.sort_by_key(|&index| {
                let variant = &self.variants[index];
                (!variant.class.is_request(), variant.first().time)
            });
            askers.truncate(MOST_COMPARED);
            askers.sort_unstable();
        }
        askers
    }

    /// The variant that an answer most likely belongs to.
    #[inline]
    fn asker_of(&self, answer: &Seen, askers: &[usize]) -> Option<usize> {
        let rank = |&index: &usize| {
            let variant = &self.variants[index];
            let in_time = variant.first().time <= answer.time;
            let fits = variant.first().header.op == answer.header.op
                && self.keeps_operands(variant, answer);
            (in_time, fits, variant.open() > 0, variant.class.is_request())
        };
        match self.variants.len() {
            1 => Some(0),
            _ => askers.iter().copied().max_by_key(rank),
        }
    }

    /// Among more answers than requests, one that does not suit the request is not its own.
    fn suits(&self, index: usize, answer: &Seen) -> bool {
        let variant = &self.variants[index];
        self.keeps_operands(variant, answer)
            && (variant.is_served_by(answer) || !answer.header.done)
    }

    /// Counts a result as a variant's own, unless it is one too many or precedes the request.
    #[inline]
    fn book_answer(&mut self, index: usize, answer: &Seen) -> bool {
        let variant = self.variants[index];
        if variant.open() == 0 {
            self.charge_surplus(&variant, answer);
            return false;
        }
        self.variants[index].results += usize::from(self.check_not_early(variant.first(), answer));
        answer.time >= variant.first().time
    }

    /// Whether everything behind the header is the request's, but for the result field.
    #[inline]
    fn keeps_operands(&self, variant: &Variant<'t>, answer: &Seen) -> bool {
        let (sent, came) = (variant.bytes, self.bytes_of(answer));
        let field = self.result_field(variant).unwrap_or(usize::MAX..usize::MAX);
        let agree = |start: usize, end: usize| {
            let part = |bytes: &'t [u8]| bytes.get(start..end.min(bytes.len())).unwrap_or_default();
            compare::agree(part(sent), part(came))
        };
        variant.first().wire_len == answer.wire_len
            && agree(variant.data_start, field.start)
            && agree(field.end, usize::MAX)
    }

    /// From the start of the header.
    #[inline]
    fn result_field(&self, variant: &Variant<'t>) -> Option<Range<usize>> {
        let sinc = &self.court.profile.sinc;
        let field = sinc
            .operands_of(sinc.operations.get(variant.first().header.op)?)
            .range(Operand::Result)?;
        Some(variant.data_start + field.start..variant.data_start + field.end)
    }

    /// With D=0, only a change that is confined to the result field makes a result.
    #[inline]
    fn is_result(&self, index: usize, answer: &Seen) -> bool {
        let variant = &self.variants[index];
        answer.header.done || {
            let (sent, came) = (variant.first().header, answer.header);
            let data = self.bytes_of(answer).get(variant.data_start..).unwrap_or_default();
            let looks_done = !compare::agree(variant.data(), data)
                || came.loopback && variant.got_back(answer)
                || self.is_done_inside(variant, answer);
            looks_done
                && (sent.op, sent.offset) == (came.op, came.offset)
                && self.keeps_operands(variant, answer)
        }
    }

    #[inline]
    fn judge_answer(
        &mut self,
        index: usize,
        operation: Operation,
        answer: &'t Seen,
    ) -> Option<Step> {
        let variant = self.variants[index];
        let mut step = self
            .court
            .step(variant.first(), operation, variant.data())
            .filter(|step| step.effect == Effect::Possible);
        let mut is_readable = self.check_result(&variant, answer);
        match variant.is_served_by(answer) {
            true => self.check_result_wrap(&variant, answer),
            false => self.charge_wrong_way(variant.first(), answer),
        }
        if is_readable && !self.keeps_operands(&variant, answer) {
            is_readable = false;
            self.charge_operands(&variant, answer);
        }
        let data = self.bytes_of(answer).get(variant.data_start..).unwrap_or_default();
        let operands = self.court.profile.sinc.operands_of(operation);
        if let Some(step) = &mut step {
            step.old = operands.read(Operand::Result, data).filter(|_| is_readable);
            step.left = answer.time;
            step.result = answer.origin;
            // A swap whose result is cut off may have failed, which is the same as no effect.
            let is_open = step.old.is_none() && operation.operator() == Operator::Cas;
            step.effect = if is_open { Effect::Possible } else { Effect::Certain };
        }
        step
    }

    #[cold]
    fn charge_surplus(&mut self, variant: &Variant<'t>, answer: &Seen) {
        let message = match variant.forwards {
            0 => format!(
                "more results came out than its {}",
                text::count(variant.copies.len() as u64, "request")
            ),
            _ => "the request was both forwarded and answered".into(),
        };
        // The answer to an earlier copy, for which we had stopped waiting, is late but not spurious.
        if !self.had(Fate::Owed) {
            let doubt = self.court.edges.of_missing_input(answer.time);
            self.charge(Charge::new(Rule::Spurious).doubt(doubt), answer, || Detail::new(message));
        }
    }

    #[cold]
    fn charge_operands(&mut self, variant: &Variant<'t>, answer: &Seen) {
        let mut bytes = self.bytes_of(answer).to_vec();
        bytes.splice(..HEADER_LEN.min(bytes.len()), variant.bytes[..HEADER_LEN].iter().copied());
        // The result is meant to differ, and may lie before the operand that does.
        if let Some(field) = self.result_field(variant)
            && let (Some(came), Some(sent)) =
                (bytes.get_mut(field.clone()), variant.bytes.get(field))
        {
            came.copy_from_slice(sent);
        }
        let came = Message::new(&bytes, answer.wire_len as usize);
        let mismatch = compare::messages(
            answer.placement.carrier,
            variant.first().message(self.bytes),
            came,
            &self.court.profile.sinc,
        );
        self.charge(Charge::new(Rule::Header), answer, || {
            let lead = "a result differs from its request";
            mismatch.map_or_else(|| Detail::new(lead), |mismatch| Detail::of(lead, mismatch))
        });
    }
}
