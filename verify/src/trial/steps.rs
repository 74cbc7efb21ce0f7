//! Turns individual requests and their results into steps for the registers.

use super::variant::{Class, Variant};
use super::{Court, Trial};
use crate::{Rule, Side};

use crate::episode::{Follows, Seen};
use crate::finding::{Detail, Mismatch};
use crate::ledger::Charge;
use crate::memory::{Fate, Record};
use crate::register::{Effect, Forbidden, RegisterId, Step};
use sinckit_ops::{ElementType, Operation, Operator};
use sinckit_wire::sinc::Operand;
use sinckit_wire::{Origin, RequestRepeat};

/// The results that a request has had, any of which a repeat may get again from memory.
pub(super) struct Shown {
    /// The latest first.
    values: [Option<u64>; 8],
    /// It may have been executed with a result that we do not know.
    has_unknown: bool,
    /// How many results in this episode can only come from executing it.
    executions: usize,
    pub fate: (Fate, u64),
}

impl Shown {
    #[inline]
    pub fn after(past: Option<&Record>) -> Self {
        let fate = past.map_or((Fate::Passed, 0), |past| (past.fate, past.result));
        let mut values = [None; 8];
        values[0] = (fate.0 == Fate::Answered).then_some(fate.1);
        let has_unknown = matches!(fate.0, Fate::Owed | Fate::AnsweredUnknown);
        Self { values, has_unknown, executions: 0, fate }
    }

    /// Returns whether this result may be a saved one.
    #[inline]
    fn add(&mut self, value: Option<u64>) -> bool {
        let is_first = self.fate.0 == Fate::Passed;
        let is_again = value.is_some() && self.values.contains(&value);
        let may_be_saved = !is_first && (is_again || self.has_unknown || value.is_none());
        if !is_again {
            self.values.rotate_right(1);
            self.values[0] = value;
            self.fate = match value {
                Some(value) if is_first => (Fate::Answered, value),
                _ => (Fate::AnsweredUnknown, 0),
            };
        }
        self.has_unknown |= value.is_none();
        self.executions += usize::from(!may_be_saved);
        may_be_saved
    }
}

impl<'t> Trial<'t, '_> {
    /// What a packet would do to the registers, taken at its word and with no result.
    #[inline]
    pub(super) fn step(&mut self, seen: &Seen) -> Option<Step> {
        let message = seen.message(self.bytes);
        let layout = message.layout(&seen.header, &self.court.profile.sinc).ok()?;
        self.court.step(
            seen,
            layout.operation?,
            message.bytes.get(layout.data_start..).unwrap_or_default(),
        )
    }

    #[inline]
    pub(super) fn keep_answered_step(
        &mut self,
        index: usize,
        mut step: Step,
        shown: &mut Shown,
        answer: &Seen,
    ) {
        let pin = self.court.profile.sinc.repeats.request;
        let saved = shown.values[0];
        if shown.add(step.old) && pin != RequestRepeat::Execute {
            step.effect = Effect::Possible;
        }
        if let (RequestRepeat::Answer, Some(saved), Some(old)) = (pin, saved, step.old) {
            let variant = &self.variants[index];
            let fresh =
                variant.copies.iter().filter(|copy| copy.follows != Follows::Itself).count();
            if shown.executions > fresh + variant.forwards {
                let charge = Charge::new(Rule::AtomicOrder)
                    .ours(true)
                    .doubt(self.court.edges.of_missing_input(answer.time));
                let lead = "a repeat was executed again, but the profile says answer";
                self.charge(charge, answer, || {
                    Detail::of(lead, Mismatch::new("sinc.result", saved, old))
                });
            }
        }
        self.court.keep_answered(step);
    }

    /// A request that may have been executed, with a result that we cannot read.
    pub(super) fn keep_blind_step(&mut self, variant: &Variant<'t>) {
        if let Some(step) = self.step(variant.first()) {
            self.court.registers.add(step);
        }
    }

    #[inline]
    pub(super) fn keep_unanswered_steps(&mut self, variant: &Variant<'t>) {
        let forbidden = match variant.class {
            Class::Request(operation) => {
                // Which of the copies lack a result is unknown, so take those that allow the most.
                if let Some(step) =
                    (variant.open() > 0).then(|| self.step(variant.first())).flatten()
                {
                    let left = variant.latest(i64::MAX).time + self.court.edges.horizon;
                    (0..variant.open())
                        .for_each(|_| self.court.registers.add(Step { left, ..step }));
                }
                match operation.operator() {
                    Operator::Start => Forbidden::Start,
                    _ if variant.forwards > 0 => Forbidden::FellBack,
                    _ => return,
                }
            }
            Class::Damaged(_) => Forbidden::Damaged,
            Class::Stranger | Class::NoChild => Forbidden::Stranger,
            Class::CameDone if self.is_destination() => return self.keep_upstream_step(variant),
            Class::CameDone => Forbidden::CameDone,
            _ => Forbidden::NotExecutable,
        };
        if let Some(step) = self.step(variant.first()) {
            let (left, result) = match self.outputs.first() {
                Some(output) => (output.time.max(step.entered), output.origin),
                None => (step.entered, step.result),
            };
            self.court.registers.add(Step {
                effect: Effect::Forbidden(forbidden),
                left,
                result,
                ..step
            });
        }
    }

    /// A result without a request may belong to one that the capture lacks.
    pub(super) fn keep_orphan_step(&mut self, answer: &Seen) {
        let Some(step) = answer.header.done.then(|| self.step(answer)).flatten() else { return };
        // Which of the episode's results is the one without a request cannot be told.
        let unseen = self.court.edges.earliest_unseen_input(answer.time);
        let profile = &self.court.profile.sinc;
        let data = self.bytes_of(answer).get(profile.offset.data_start(answer.header.offset)..);
        self.court.registers.add(Step {
            old: profile
                .operands_of(step.operation)
                .read(Operand::Result, data.unwrap_or_default()),
            entered: self.inputs.iter().map(|input| input.time).fold(unseen, i64::min),
            left: answer.time,
            request: Origin::default(),
            result: answer.origin,
            ..step
        });
    }
}

impl Court<'_> {
    /// What a request with this data would do to the registers, with no result.
    #[inline(always)]
    pub(super) fn step(&mut self, seen: &Seen, operation: Operation, data: &[u8]) -> Option<Step> {
        let header = &seen.header;
        let (key, action, effect) = match operation.operator() {
            Operator::End => (0, None, Effect::Possible),
            Operator::Start => (0, None, Effect::Forbidden(Forbidden::Start)),
            _ => {
                let request = self.profile.sinc.operands_of(operation).request(data);
                if request.is_none() {
                    self.registers.lose_track();
                }
                request.map(|(key, action)| (key, Some(action), Effect::Possible))?
            }
        };
        let element = operation.element().unwrap_or(ElementType::U64);
        Some(Step {
            register: RegisterId { group: header.group, key, element },
            operation,
            action,
            old: None,
            effect,
            entered: seen.time,
            left: seen.time + self.edges.horizon,
            source: header.source,
            seq: header.seq,
            request: seen.origin,
            result: Origin::default(),
            at_edge: false,
            beside_file: self.edges.leaves_a_file(Side::In, seen.time, seen.time),
            early: self.edges.may_repeat_unseen(seen.time),
            near_start: self.edges.is_near_start(seen.time - self.edges.horizon),
            first_of_source: seen.follows == Follows::Nothing,
        })
    }

    #[inline]
    pub(super) fn keep_answered(&mut self, mut step: Step) {
        // A source's first result may be that of an earlier copy, from before the captures.
        step.at_edge = self.edges.touches(step.entered, step.left)
            || step.first_of_source && self.edges.is_near_start(step.left);
        self.ledger.check(&[Rule::AtomicOrder], usize::from(step.old.is_some()));
        self.registers.add(step);
    }
}
