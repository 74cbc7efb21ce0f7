//! Contributions that come again after their batch's result.

use super::Trial;
use super::batch::Shape;
use crate::Rule;
use crate::edges::{Doubt, Edges};
use crate::episode::Seen;
use sinckit_wire::ContributionRepeat;

impl Trial<'_, '_> {
    /// Holds the repeats that came after the result to the profile's choice, and excuses them.
    /// `answered` is how many results they got.
    pub(super) fn check_pinned_repeats(&mut self, shape: Shape, answered: usize) {
        let pin = self.court.profile.sinc.repeats.contribution;
        let done = self
            .results
            .first()
            .filter(|_| self.saved_result().is_none())
            .map(|result| result.time);
        let (mut late, mut all, mut forwarded) = (0, 0, 0);
        for &index in &self.members {
            let variant = &mut self.variants[index];
            let after = |copy: &&Seen| done.is_none_or(|time| copy.time > time);
            if variant.known || done.is_some() && variant.excused {
                late += variant.copies.iter().filter(after).count();
                all += variant.copies.len() - usize::from(done.is_some());
                forwarded += variant.forwards;
            }
            variant.excused |= variant.known || variant.forwards > 0;
        }
        if pin == ContributionRepeat::Any
            || late == 0
            // Such a repeat may have got the answer from above in place of the partial.
            || self.below.is_some() && self.members().any(|it| it.first().header.loopback)
            || self.taint.is_some()
            || !self.is_within_retain()
        {
            return;
        }
        // A contribution that came only after its result leaves no telling which copy counted.
        let Some(early) = all.checked_sub(late) else { return };
        let restarted = if shape.loopback {
            answered.next_multiple_of(shape.sources)
        } else {
            answered * shape.sources
        };
        let (rule, fate) = match pin {
            ContributionRepeat::Drop if answered + forwarded > early => {
                (Rule::Spurious, "came out")
            }
            ContributionRepeat::Forward if answered > early => (Rule::Spurious, "was answered"),
            ContributionRepeat::Forward if forwarded < late => (Rule::Lost, "was not forwarded"),
            ContributionRepeat::Answer if answered < late => (Rule::Lost, "was not answered"),
            ContributionRepeat::Restart if restarted > all => (Rule::Spurious, "was answered"),
            ContributionRepeat::Restart if answered + forwarded == 0 => (Rule::Lost, "was dropped"),
            _ => return,
        };
        let last = self.inputs.iter().map(|seen| seen.time).max().unwrap_or(self.now);
        let doubt: Doubt = self.court.edges.of_missing_output(last, last) | Doubt::INPUT_GAP;
        let pin = format!("{pin:?}").to_lowercase();
        self.charge_inputs(
            rule,
            doubt,
            format!("a repeat after the result {fate}, but the profile says {pin}"),
        );
    }

    /// Whether the switch must still have had the result when the last input came. A repeat renews
    /// our memory, but not the switch's.
    fn is_within_retain(&self) -> bool {
        let first = self.first_input().unwrap_or(self.now);
        let age = self.past.iter().map(|past| past.age(self.now)).max().unwrap_or(self.now - first);
        let Edges { horizon, retain, .. } = self.court.edges;
        let began = first - horizon - if self.past.is_empty() { 0 } else { retain };
        age < retain
            && !self.past.iter().any(|past| past.is_renewed)
            && !self.court.was_ended(self.name.group, began, self.now)
    }
}
