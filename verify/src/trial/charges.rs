//! How a trial books a check or a violation.

use super::{Trial, compare};
use crate::edges::Doubt;
use crate::episode::Seen;
use crate::finding::Detail;
use crate::ledger::Charge;
use crate::{Rule, Side};
use sinckit_wire::Origin;

impl<'t> Trial<'t, '_> {
    /// Every frame of the episode.
    #[inline]
    pub(super) fn frames(&self) -> impl Iterator<Item = (Side, Origin)> + use<'t> {
        let side = |side: Side| move |seen: &Seen| (side, seen.origin);
        self.inputs.iter().map(side(Side::In)).chain(self.outputs.iter().map(side(Side::Out)))
    }

    /// A source's packet, in a message that starts with the name.
    pub(super) fn call(&self, source: u16) -> String {
        match self.name.source {
            Some(_) => "the packet".into(),
            None => format!("the packet of source {source}"),
        }
    }

    /// Adds the subject, and the doubts that hang over the episode as a whole.
    pub(super) fn about(&self, mut charge: Charge, seen: &Seen) -> Charge {
        if charge.doubt.meets(Doubt::INPUT_GAP) {
            // Any of the outputs may be the one whose input is missing.
            let first_input = self
                .inputs
                .iter()
                .min_by_key(|input| input.time)
                .filter(|_| charge.rule == Rule::BatchTimeout);
            let ends =
                self.outputs.first().into_iter().chain(self.outputs.last()).chain(first_input);
            charge = ends.fold(charge, |charge, end| {
                charge.doubt(self.court.edges.of_missing_input(end.time))
            });
        }
        // Cut packets may have been paired with the wrong one of two that look alike.
        let has_twins = self.variants.windows(2).any(|pair| pair[0].source() == pair[1].source())
            || self.outputs.windows(2).any(|pair| {
                pair[0].wire_len == pair[1].wire_len && pair[0].captured != pair[1].captured
            });
        let is_cut = self.inputs.iter().chain(self.outputs).any(Seen::is_cut);
        let header = &self.inputs.first().unwrap_or(seen).header;
        let operation = self.court.profile.sinc.operations.get(header.op);
        charge.doubt(Doubt::SNAP.when(has_twins && is_cut)).on(Some(self.name.group), operation)
    }

    /// Damage can give a request another's name. If the capture lacks that input, its forward looks
    /// like the other request, changed.
    fn doubt_of_name(&self, rule: Rule, output: &Seen) -> Doubt {
        let is_forward = |output: &Seen| {
            self.variants[self.variants_of(output.header.source)].iter().any(|variant| {
                compare::agree(variant.bytes, self.bytes_of(output))
                    && variant.first().is_followed_by(output)
            })
        };
        if !matches!(rule, Rule::Unchanged | Rule::Checksum)
            || !(output.integrity.is_damaged() || output.may_hide_damage())
            || output.header.done
            || is_forward(output)
        {
            return Doubt::NONE;
        }
        let is_true_output = |other: &Seen| {
            other.header.done || other.header.source == output.header.source && is_forward(other)
        };
        match self.outputs.iter().any(is_true_output) {
            true => self.court.edges.of_missing_input(output.time),
            false => Doubt::BOTH_GAPS,
        }
    }

    pub(super) fn has_charged(&self, rule: Rule) -> bool {
        self.charged & 1 << rule as u32 != 0
    }

    /// Keeps what follows from a fault from being charged as well.
    pub(super) fn preclude(&mut self, rule: Rule) {
        self.charged |= 1 << rule as u32;
    }

    /// Charges an output, unless its episode has already broken that rule.
    #[cold]
    pub(super) fn charge(
        &mut self,
        charge: Charge,
        output: &Seen,
        detail: impl FnOnce() -> Detail,
    ) {
        if self.has_charged(charge.rule) {
            return;
        }
        self.preclude(charge.rule);
        let (name, frames) =
            (self.name, [(Side::Out, output.origin)].into_iter().chain(self.frames()));
        let charge = self.about(charge, output).doubt(self.doubt_of_name(charge.rule, output));
        self.court.ledger.charge(charge, || {
            let detail = detail();
            Detail { message: format!("{name}: {}", detail.message), ..detail }.frames(frames)
        });
    }

    #[inline]
    pub(super) fn check(&mut self, rules: &[Rule], count: usize) {
        self.court.ledger.check(rules, count);
    }
}
