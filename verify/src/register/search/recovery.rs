//! What the search does when no step can go next.

use super::{Entry, Failure, Position, Search, State, Stuck, TRAIL};
use crate::register::{Effect, Step};
use foldhash::HashSet;
use sinckit_ops::Atomic;

/// The steps that one attempt may look at.
const ATTEMPT: i64 = 1_000_000;

impl Search {
    /// Nothing can go next. Finds another order that gets further, or fails.
    #[cold]
    pub(super) fn recover(&mut self, state: &mut State, credit: &mut i64) -> Option<Failure> {
        let mut furthest = (self.at.head, self.stuck(state));
        let mut proven = self.is_hopeless();
        for attempt in 0..2 {
            if proven || *credit <= 0 {
                break;
            }
            // A hasty choice, or the wrong guess at the serving order, may lie far back.
            if !self.careful || attempt > 0 {
                (self.careful, self.by_arrival) = (true, self.by_arrival != (attempt > 0));
                while self.undo() {}
            }
            let target = furthest.0;
            let mut work = 0;
            while work < ATTEMPT && self.at.head <= target {
                if let Some(pick) = self.choose(true, &mut work) {
                    self.take(pick);
                    continue;
                }
                if self.at.head == target {
                    furthest.1 = furthest.1.or_else(|| self.stuck(state));
                }
                self.dead.insert((self.at.taken, self.at.value));
                if !self.undo() {
                    break;
                }
            }
            *credit -= work;
            if self.at.head > target {
                return None;
            }
            if work < ATTEMPT {
                proven = self.forgotten.is_none();
                break;
            }
        }
        let blind = self.possible.iter().rev().take(TRAIL).any(|entry| entry.step.old.is_none());
        self.restart(furthest.0, state);
        Some(
            furthest
                .1
                .filter(|_| proven)
                .map(Box::new)
                .map_or(Failure::GaveUp { blind }, Failure::NoOrder),
        )
    }

    fn stuck(&self, state: &State) -> Option<Stuck> {
        let (step, value) = (self.certain[self.at.head].step, self.at.value?);
        Some(Stuck { step, value, writer: self.writer(self.trail.len(), state) })
    }

    /// Whether it is plain, without a search, that no order lets the first waiting step go.
    fn is_hopeless(&self) -> bool {
        let Entry { step: head, earliest, .. } = &self.certain[self.at.head];
        let Some(wanted) = head.old.filter(|&old| Some(old) != self.at.value) else { return false };
        // The present value may rest on a choice, however long ago, unless a rising step made it.
        let last = self.trail.back().map(|&(pick, _)| self.entry(pick).step.entered);
        let is_rising =
            last.map_or(*earliest, |last| last.min(*earliest)) - self.longest > self.rising_after;
        if is_rising && (self.careful || !self.has_reads) {
            return true;
        }
        // Count the ways into the wanted value against the ways out of it that have to be used.
        let since = if head.is_read() { head.entered } else { head.left };
        let overlapping = |entry: &&Entry| entry.earliest <= head.left;
        let could_enter = |entry: &Entry| {
            let step = &entry.step;
            let written = match step.action {
                Some(Atomic::Cas { new, .. }) if step.old.is_none() => Some(new),
                _ => step.new_value(),
            };
            let enters = written.is_none_or(|new| new == wanted) && !step.is_read();
            enters && step.entered <= head.left && (!entry.taken || step.effect != Effect::Certain)
        };
        let could_wait = |entry: &Entry| {
            entry.taken && entry.step.old.is_none_or(|old| old == wanted) && !entry.step.is_read()
        };
        let from = self.certain.partition_point(|entry| entry.step.left < since);
        let mut near = self.certain.range(from.min(self.at.head)..).take_while(overlapping);
        // An uncertain step, however old, could have stood in for one that is still waiting.
        self.guess.0 == 0
            && self.forgotten.is_none_or(|left| left < since)
            && !near.any(|entry| could_enter(entry) || could_wait(entry))
            && !self
                .possible
                .iter()
                .take_while(overlapping)
                .any(|entry| could_enter(entry) || could_wait(entry))
    }

    /// Drops what is known, so that one fault is one finding. The steps that overlap the failed
    /// one may or may not have taken effect, and the next result is accepted on trust.
    fn restart(&mut self, failed: usize, state: &mut State) {
        let deadline = self.certain[failed].step.left;
        let overlapping =
            self.certain.range(failed..).take_while(|entry| entry.earliest <= deadline);
        let end = failed + overlapping.count();
        let mut doubtful: Vec<Step> = self.possible.drain(..).map(|entry| entry.step).collect();
        let mut later = Vec::new();
        for entry in self.certain.drain(..end).skip(failed + 1) {
            match entry.step.entered <= deadline {
                true => doubtful.push(Step { effect: Effect::Possible, ..entry.step }),
                false => later.push(Entry { taken: false, ..entry }),
            }
        }
        later.into_iter().rev().for_each(|entry| self.certain.push_front(entry));
        doubtful.retain(|step| step.left >= deadline);
        doubtful.sort_by_key(|step| step.left);
        doubtful.into_iter().for_each(|step| self.push(step));
        self.trail.clear();
        self.dead = HashSet::default();
        self.at = Position { floor: deadline, ..Position::default() };
        (self.forgotten, self.latest) = (None, self.latest.max(deadline));
        (state.value, state.writer) = (None, None);
    }

    fn undo(&mut self) -> bool {
        let Some((pick, before)) = self.trail.pop_back() else { return false };
        self.mark(pick, false);
        self.at = before;
        true
    }
}
