//! Outputs that left as they came, and those that should have.

use super::variant::Class;
use super::{Trial, compare};
use crate::Rule;
use crate::edges::Doubt;
use crate::episode::Seen;
use crate::finding::{Detail, about};
use crate::ledger::{Charge, Unjudged};
use crate::placement::Heading;
use crate::ports::Misled;
use foldhash::HashMap;
use sinckit_wire::Nanos;
use sinckit_wire::units::Span;

/// A cut packet is compared with at most this many inputs.
const MOST_COMPARED: usize = 64;

/// Removes the copies that flooding put on further ports, and counts them.
#[inline]
pub(crate) fn drop_floods(outputs: &mut Vec<Seen>) -> usize {
    let port = Seen::place;
    let same_bytes_elsewhere = |(at, seen): (usize, &Seen)| {
        outputs[..at].iter().any(|other| other.print == seen.print && port(other) != port(seen))
    };
    let suspect = match outputs.len() {
        0..=16 => outputs.iter().enumerate().any(same_bytes_elsewhere),
        _ => outputs.iter().any(|seen| port(seen) != port(&outputs[0])),
    };
    if !suspect {
        return 0;
    }
    // Of several copies, a damaged one is the one to judge.
    outputs.sort_by_key(|seen| !seen.integrity.is_damaged());
    let (before, mut on_port, mut most) = (outputs.len(), HashMap::default(), HashMap::default());
    outputs.retain(|seen| {
        let packet = (seen.print, seen.ends.to());
        let here: &mut usize = on_port.entry((packet, port(seen))).or_default();
        let most: &mut usize = most.entry(packet).or_default();
        *here += 1;
        std::mem::replace(most, (*most).max(*here)) < *here
    });
    outputs.sort_by_key(|seen| seen.time);
    before - outputs.len()
}

impl<'t> Trial<'t, '_> {
    #[inline]
    pub(super) fn match_forwards(&mut self) {
        self.check(&[Rule::Spurious], self.outputs.len());
        let any_came_done = self.inputs.iter().any(|seen| seen.header.done);
        for output in self.outputs {
            let original = (any_came_done || !output.header.done).then(|| self.original_of(output));
            match original.flatten() {
                Some(index) if !self.came_back_undone(index, output) => self.forward(index, output),
                _ => self.answers.push(output),
            }
        }
    }

    /// The variant that has the output's header, gap and data.
    fn original_of(&self, output: &Seen) -> Option<usize> {
        let of_source = self.variants_of(output.header.source);
        let skipped = self.variants[of_source.clone()]
            .partition_point(|variant| variant.first().print < output.print);
        let bytes = self.bytes_of(output);
        let is_equal = |&index: &usize| {
            let variant = &self.variants[index];
            variant.first().wire_len == output.wire_len && compare::agree(variant.bytes, bytes)
        };
        // The same bytes may have come both sound and damaged.
        let rank = |&index: &usize| {
            let variant = &self.variants[index];
            let alike = variant.first().integrity.is_damaged() == output.integrity.is_damaged();
            let next = variant.copies.get(variant.forwards);
            let in_time = next.is_some_and(|copy| copy.time <= output.time);
            (in_time, next.is_some(), variant.first().ends == output.ends, alike)
        };
        let by_print = of_source.clone().skip(skipped).take(2).filter(is_equal).max_by_key(rank);
        let by_print = by_print.filter(|_| !output.is_cut() || of_source.len() > MOST_COMPARED);
        let index =
            by_print.or_else(|| of_source.take(MOST_COMPARED).filter(is_equal).max_by_key(rank))?;
        // A result can have the bytes of a packet that came with D=1, and a partial that timed out
        // further up can come by again.
        let may_be_made = (output.header.done || self.is_own_id(output.header.source))
            && self.variants.iter().any(|v| v.class.is_request() || self.is_answer_from_above(v));
        let variant = &self.variants[index];
        let next = variant.copies.get(variant.forwards);
        (!may_be_made || next.is_some_and(|copy| copy.time <= output.time)).then_some(index)
    }

    /// A request that went back to its source, or got D in its inner header, was treated as done.
    fn came_back_undone(&self, index: usize, output: &Seen) -> bool {
        let variant = &self.variants[index];
        variant.class.is_request()
            && (output.header.loopback && variant.first().heading_of(output) == Heading::Back
                || self.is_done_inside(variant, output))
    }

    fn forward(&mut self, index: usize, output: &'t Seen) {
        if !self.use_copy(index, output) {
            return;
        }
        let variant = self.variants[index];
        let sent = variant.latest(output.time);
        let same_way =
            sent.is_followed_by(output) || variant.copies.iter().any(|c| c.is_followed_by(output));
        self.check(&[Rule::Unchanged], 1);
        // Damage may lie in the addresses, which then say nothing about the right way.
        let is_damaged = matches!(variant.class, Class::Damaged(_));
        if same_way && !is_damaged {
            self.check_forward_wrap(&variant, output);
        } else if !is_damaged {
            let lead = format!("{} was forwarded astray", self.call(variant.source()));
            let detail = || Detail::of(lead, output.astray(&sent.ends));
            self.charge(Charge::new(Rule::Unchanged), output, detail);
        }
        self.check_integrity(sent, output);
        if self.name.source.is_none() && variant.class.is_request() {
            self.check_held(sent.time, output);
        }
        if variant.first().is_cut() || output.is_cut() {
            self.court.ledger.skip(Unjudged::Snap, 1);
        }
    }

    /// Books an output as a copy of a variant that was not performed. False if it is not one.
    pub(super) fn use_copy(&mut self, index: usize, output: &Seen) -> bool {
        let variant = self.variants[index];
        let doubt = self.court.edges.of_missing_input(output.time);
        let Some(copy) = variant.copies.get(variant.forwards) else {
            let detail = || {
                let (source, copies) = (variant.source(), variant.copies.len());
                Detail::new(format!(
                    "source {source} sent {copies} of this packet, and more came out"
                ))
            };
            self.charge(Charge::new(Rule::Spurious).doubt(doubt), output, detail);
            return false;
        };
        if self.check_not_early(copy, output) {
            self.variants[index].note_forward(output.time);
            self.court.ledger.settled += 1;
        }
        output.time >= copy.time
    }

    /// False for an output that may belong to a request from before the captures.
    #[inline]
    pub(super) fn check_not_early(&mut self, input: &Seen, output: &Seen) -> bool {
        if output.time >= input.time {
            return true;
        }
        let edges = &self.court.edges;
        let doubt =
            edges.of_missing_input(output.time) | edges.of_mistimed(input.time - output.time);
        self.charge(Charge::new(Rule::Spurious).doubt(doubt), output, || {
            let early = about(input.time - output.time);
            Detail::new(format!("a packet came out {early} before its request went in"))
        });
        let may_be_foreign = doubt.meets(Doubt::INPUT_EDGE);
        self.early += usize::from(may_be_foreign);
        !may_be_foreign
    }

    /// A contribution that went in at `since` came out in `output`.
    #[inline]
    pub(super) fn check_held(&mut self, since: Nanos, output: &Seen) {
        let horizon = self.court.edges.horizon;
        if self.is_destination() {
            return;
        }
        self.check(&[Rule::BatchTimeout], 1);
        if output.time - since > horizon {
            let limit = Span(self.court.profile.sinc.timeout.0 + self.court.profile.sinc.slack.0);
            let doubt = self.court.edges.of_missing_input(output.time)
                | self.court.edges.of_mistimed(output.time - since - horizon);
            self.charge(Charge::new(Rule::BatchTimeout).doubt(doubt), output, || {
                let held = about(output.time - since);
                Detail::new(format!(
                    "a contribution was held for {held}; timeout + slack is {limit}"
                ))
            });
        }
    }

    /// Only a packet that is otherwise right is on the wrong port.
    #[cold]
    pub(super) fn charge_misled(&mut self, misled: &Misled) {
        let Some(ports) = self.court.ports.as_ref().filter(|_| self.taint.is_none()) else {
            return;
        };
        let (output, (rule, detail)) = (&misled.output, ports.finding(misled));
        if ![Rule::Done, Rule::Header, Rule::Loopback, Rule::Unchanged]
            .iter()
            .any(|&it| self.has_charged(it))
        {
            // The capture may lack a flooded copy on the right port.
            let doubt = self.court.edges.of_missing_output(output.time, output.time);
            self.charge(Charge::new(rule).doubt(doubt), output, || detail);
        }
    }

    /// An output that is a variant, changed, although it is no result.
    pub(super) fn charge_altered(&mut self, index: usize, output: &'t Seen) {
        let variant = self.variants[index];
        if !self.use_copy(index, output) {
            return;
        }
        self.check(&[Rule::Unchanged], 1);
        if !self.check_integrity(variant.first(), output) {
            return;
        }
        let (sent, came) = (variant.first().message(self.bytes), output.message(self.bytes));
        let profile = &self.court.profile.sinc;
        let was_performed = output.header.done && !variant.class.is_request();
        let rule = match was_performed && variant.class.breaks_integrity() {
            true => Rule::Integrity,
            false => Rule::Unchanged,
        };
        let rests_on_profile = matches!(
            variant.class,
            Class::BeyondLimits | Class::Elsewhere | Class::Malformed(_) | Class::OutOfRange(_)
        );
        let charge = Charge::new(rule).ours(was_performed && rests_on_profile);
        // The output may belong to a sound twin that the capture lacks, or be the node's partial of
        // contributions that it lacks.
        let may_be_another = matches!(variant.class, Class::Damaged(_))
            || self.is_answer_from_above(&variant) && !output.header.done;
        let doubt = self.court.edges.of_missing_input(output.time).when(may_be_another);
        let (packet, is_inside) =
            (self.call(variant.source()), self.is_done_inside(&variant, output));
        self.charge(charge.doubt(doubt), output, || {
            let lead = match was_performed {
                true => format!("{packet} was performed although {}", variant.class),
                false => format!("{packet} was forwarded, but changed"),
            };
            match compare::messages(output.placement.carrier, sent, came, profile) {
                Some(mismatch) => Detail::of(lead, mismatch),
                None if is_inside => Detail::new(format!("{packet} got D=1 in its inner header")),
                None => Detail::new(format!("{packet} went back to its source with D=0")),
            }
        });
    }
}
