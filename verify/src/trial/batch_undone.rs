//! The rules for a batch that has no result.

use super::Trial;
use super::batch::Shape;
use super::variant::Variant;
use crate::edges::Doubt;
use crate::episode::Seen;
use crate::memory::Fate;
use crate::tally::Outcome;
use sinckit_wire::Nanos;

impl Trial<'_, '_> {
    pub(super) fn judge_without_result(&mut self, shape: Shape, is_only_shape: bool) {
        let attempt = self.whole_attempt(shape);
        if let Some(saved) = self.saved_result() {
            self.fate = saved.map_or((Fate::AnsweredUnknown, 0), |print| (Fate::Answered, print));
            return self.check_pinned_repeats(shape, 0);
        }
        self.fate = (if attempt.is_some() { Fate::Passed } else { Fate::TimedOut }, 0);
        let is_fresh = self.past.iter().all(|past| past.fate == Fate::TimedOut)
            && !self.was_answered_upstream();
        if let Some(absence) = self.absence().filter(|_| self.past.is_empty()) {
            let (edges, time) = (&self.court.edges, self.inputs[0].time);
            let doubt =
                edges.of_missing_input(time) | edges.of_missing_input(time + self.court.patience);
            self.court.absences.add(absence, doubt.meets(Doubt::INPUT_EDGE));
        }
        let attempt = attempt.filter(|&(start, end)| is_fresh && self.was_executable(start, end));
        let (mut outcome, is_destination) = (Outcome::FellBack, self.is_destination());
        for at in 0..self.members.len() {
            let variant = &mut self.variants[self.members[at]];
            variant.excused |= match attempt {
                Some((start, _)) => {
                    variant.last_forward >= start || variant.latest(Nanos::MAX).time < start
                }
                None => variant.forwards > 0 || variant.known || is_destination,
            };
            if !variant.excused {
                outcome = Outcome::Vanished;
            }
        }
        let is_sure = self.members.iter().all(|&index| {
            self.variants[index].excused || self.is_surely_gone(&self.variants[index])
        });
        let first =
            self.variants.iter().filter(|v| v.class.is_request()).min_by_key(|v| v.first().time);
        let leads = is_only_shape || first.and_then(Variant::shape) == Some(shape);
        let is_sure = is_sure
            && (outcome == Outcome::FellBack || !self.may_predate_captures(self.inputs[0].time));
        if attempt.is_some() && is_sure && leads && self.taint.is_none() {
            self.tally_batch(shape, outcome);
            // Batches from before the captures may have filled the table.
            let start = attempt.map_or(self.now, |(start, _)| start);
            if self.court.limits.batches.is_some() {
                let is_early = self.court.edges.is_near_start(start);
                self.court.tally.doubt(shape.code, if is_early { shape.sources } else { 0 });
            }
        } else if attempt.is_some() {
            let is_gone = self.members.iter().all(|&at| self.is_gone_if_whole(&self.variants[at]));
            if is_gone && leads && self.taint.is_none() {
                let frames = self.frames();
                self.court.tally.count_at_edge(
                    (shape.code, shape.operation),
                    shape.sources,
                    frames,
                );
            }
            self.court.note_progress(self.name, self.inputs[0].time, false);
        }
    }

    /// The first span of at most `timeout` in which the whole batch came.
    fn whole_attempt(&self, shape: Shape) -> Option<(Nanos, Nanos)> {
        if self.members.len() < shape.sources {
            return None;
        }
        let copies = |(at, &index): (usize, &usize)| {
            self.variants[index].copies.iter().map(move |copy: &Seen| (copy.time, at))
        };
        let mut arrivals: Vec<(Nanos, usize)> =
            self.members.iter().enumerate().flat_map(copies).collect();
        arrivals.sort_unstable();
        let (mut start, mut held) = (arrivals.first()?.0, 0);
        let mut held_since = vec![None; self.members.len()];
        for (time, at) in arrivals {
            if time - start >= self.court.patience {
                (start, held) = (time, 0);
            }
            held += usize::from(held_since[at].replace(start) != Some(start));
            if held == shape.sources {
                return Some((start, time));
            }
        }
        None
    }

    /// Whether the switch had no reason not to perform a batch that came from `start` to `end`.
    fn was_executable(&self, start: Nanos, end: Nanos) -> bool {
        let members = self.members.iter().map(|&index| &self.variants[index]);
        let released =
            members.clone().map(|variant| variant.first_forward).filter(|&time| time >= start);
        let until = released.filter(|&time| time < Nanos::MAX).max().unwrap_or(end).max(end);
        // While an earlier try is still held, the copies of this one are mere repeats.
        members
            .clone()
            .all(|variant| variant.first().time >= start || variant.first_forward <= start)
            && !members.flat_map(|variant| variant.copies).any(|copy| copy.table_full)
            && !self.court.was_ended(self.name.group, start, until)
    }
}
