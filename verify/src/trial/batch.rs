//! Sorts the packets of a batch's name into batches.

use super::Trial;
use super::variant::{Class, Variant};
use crate::Rule;
use crate::episode::Seen;
use crate::ledger::Unjudged;
use crate::memory::Fate;
use crate::tally::Outcome;
use crate::value::{Fit, parities_of};
use sinckit_ops::{Operation, Operator};
use sinckit_wire::Nanos;

/// A name with more shapes than this is not judged.
const MOST_SHAPES: usize = 8;

/// What the contributions of one batch have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub code: u16,
    pub operation: Operation,
    /// How many complete it: in a tree the children, and otherwise `declared`.
    pub sources: usize,
    pub declared: u16,
    pub loopback: bool,
    pub data_len: usize,
    /// The m of `rs-encode`, and otherwise 0.
    pub parities: usize,
}

impl Variant<'_> {
    #[inline]
    pub(super) fn shape(&self) -> Option<Shape> {
        let Class::Request(operation) = self.class else { return None };
        let header = &self.first().header;
        let (sources, loopback) = (self.quorum, header.loopback);
        let parities = match operation.operator() {
            Operator::RsEncode => parities_of(self.data()).into(),
            _ => 0,
        };
        Some(Shape {
            code: header.op,
            operation,
            sources,
            declared: header.sources,
            loopback,
            data_len: self.data_len(),
            parities,
        })
    }
}

impl<'t> Trial<'t, '_> {
    #[inline]
    pub(super) fn judge_batches(&mut self) {
        let (mut shapes, mut count) = ([None; MOST_SHAPES], 0);
        for index in 0..self.variants.len() {
            let shape = self.member_shape(index);
            if shape.is_some() && !shapes[..count].contains(&shape) {
                let Some(free) = shapes.get_mut(count) else {
                    return self.give_up(Unjudged::NameReused);
                };
                (*free, count) = (shape, count + 1);
            }
        }
        self.set_aside_unexecutable();
        for &shape in shapes[..count].iter().flatten() {
            self.members.clear();
            for index in 0..self.variants.len() {
                if self.member_shape(index) == Some(shape) {
                    self.members.push(index);
                }
            }
            if shape.parities > 0 {
                self.pick_indices(shape);
            }
            self.gather_results(shape, &shapes[..count]);
            self.check(&[Rule::BatchComplete, Rule::BatchOnce], 1);
            let Some(shape) = self.count_hosts(shape) else { continue };
            // One partial leaves, as one result does for L=0.
            let shape = Shape { loopback: shape.loopback && self.below.is_none(), ..shape };
            match self.results.is_empty() {
                true => self.judge_without_result(shape, count == 1),
                false => self.judge_results(shape),
            }
        }
    }

    pub(super) fn give_up(&mut self, why: Unjudged) {
        self.variants.iter_mut().for_each(|variant| variant.excused = true);
        self.answers.clear();
        self.fate = (Fate::Tainted, 0);
        self.court.ledger.skip(why, self.inputs.len());
    }

    #[inline]
    fn member_shape(&self, index: usize) -> Option<Shape> {
        let variant = &self.variants[index];
        variant.shape().filter(|_| self.taint.is_none_or(|(from, _)| variant.first().time < from))
    }

    /// Charges the answers that belong to no batch but to a packet that is not executable.
    #[inline]
    fn set_aside_unexecutable(&mut self) {
        if self.variants.iter().all(|variant| variant.class.is_request()) {
            return;
        }
        let mut answers = std::mem::take(&mut self.answers);
        answers.retain(|&answer| {
            let came = &answer.header;
            let is_like = |variant: &Variant<'_>| {
                let sent = &variant.first().header;
                (sent.op, sent.sources, variant.first().wire_len)
                    == (came.op, came.sources, answer.wire_len)
            };
            let mut requests = self.variants.iter().filter(|variant| variant.class.is_request());
            let is_result = requests
                .any(|v| is_like(v) && (came.done || v.source() == came.source))
                || self.is_own_id(came.source)
                    && !came.done
                    && self.variants.iter().any(|v| v.class.is_request());
            let own = self
                .variants_of(came.source)
                .find(|&index| !self.variants[index].class.is_request());
            match own.filter(|_| !is_result) {
                Some(index) => {
                    self.charge_altered(index, answer);
                    // If it was performed, then together with the others of its kind.
                    let class = self.variants[index].class;
                    let others =
                        self.variants.iter_mut().filter(|other| came.done && other.class == class);
                    others.for_each(|other| other.excused |= class != Class::CameDone);
                }
                None => return true,
            }
            false
        });
        self.answers = answers;
    }

    /// Moves this batch's results from `answers` to `results`, and charges its altered forwards.
    #[inline]
    fn gather_results(&mut self, shape: Shape, shapes: &[Option<Shape>]) {
        self.results.clear();
        let mut answers = std::mem::take(&mut self.answers);
        answers.retain(|&answer| {
            let is_foreign = answer.header.op != shape.code
                && answer.wire_len != self.variants[self.members[0]].first().wire_len;
            if is_foreign || shapes.len() > 1 && self.likeliest(shapes, answer) != Some(shape) {
                return true;
            }
            let is_partial = self.is_own_id(answer.header.source);
            if answer.header.done || is_partial || self.is_undone_result(shape, answer) {
                self.results.push(answer);
            } else if let Some(index) = self.member(answer.header.source) {
                self.charge_altered(index, answer);
            } else {
                return true;
            }
            false
        });
        self.answers = answers;
    }

    fn likeliest(&self, shapes: &[Option<Shape>], answer: &Seen) -> Option<Shape> {
        let came = &answer.header;
        let start = self.court.profile.sinc.offset.data_start(came.offset);
        let own = self.variants_of(came.source).find_map(|index| self.member_shape(index));
        shapes.iter().flatten().copied().max_by_key(|shape| {
            let alike = [
                shape.code == came.op,
                shape.declared == came.sources,
                shape.loopback == came.loopback,
                shape.data_len + start == answer.wire_len as usize,
                shape.parities == usize::from(parities_of(self.data_of(answer)))
                    || shape.parities == 0,
            ];
            (alike.iter().filter(|&&same| same).count(), own == Some(*shape))
        })
    }

    /// The variant that a source has in the batch in hand.
    #[inline]
    pub(super) fn member(&self, source: u16) -> Option<usize> {
        let at = self.members.binary_search_by_key(&source, |&index| self.variants[index].source());
        at.ok().map(|at| self.members[at])
    }

    /// Whether an output with D=0 has the batch's result for data.
    fn is_undone_result(&mut self, shape: Shape, answer: &Seen) -> bool {
        let Some(own) = self.member(answer.header.source).map(|index| self.variants[index]) else {
            return false;
        };
        let data = self.bytes_of(answer).get(own.data_start..).unwrap_or_default();
        let seems_done =
            shape.loopback && own.got_back(answer) || self.is_done_inside(&own, answer);
        let inputs = self.members.iter().map(|&index| self.variants[index].data());
        let is_saved = self.saved_result() == Some(Some(crate::episode::fingerprint(data)));
        (seems_done || !super::compare::agree(own.data(), data))
            && answer.wire_len == own.first().wire_len
            && (is_saved
                || self.members.len() == shape.sources
                    && self.court.checker.check(shape.operation, inputs, data) == Fit::Right)
    }

    /// `Some` if an earlier episode had a result, with its fingerprint if that is known.
    #[inline]
    pub(super) fn saved_result(&self) -> Option<Option<u64>> {
        if self.had(Fate::AnsweredUnknown) {
            return Some(None);
        }
        let mut results = self.past.iter().filter(|past| past.fate == Fate::Answered);
        let first = results.next()?.result;
        Some(results.all(|past| past.result == first).then_some(first))
    }

    #[inline]
    pub(super) fn tally_batch(&mut self, shape: Shape, outcome: Outcome) {
        let reserved =
            self.members.iter().any(|&index| self.variants[index].first().header.reserved != 0);
        let frames = self.frames();
        self.court.tally.count(
            (shape.code, shape.operation),
            reserved,
            outcome,
            shape.sources,
            frames,
        );
        let sources = self.members.iter().map(|&index| self.variants[index].source());
        self.court.note_whole(self.name, self.inputs[0].time, sources);
    }

    /// Whether the contributions could be repeats of a batch that ended before the captures began.
    pub(super) fn may_predate_captures(&self, time: Nanos) -> bool {
        let is_newer = |&first: &u32| (self.name.seq.wrapping_sub(first) as i32) > 0;
        self.court.edges.may_repeat_unseen(time)
            && !self.court.first_whole.get(&self.name.group).is_some_and(is_newer)
    }
}
