//! Searches for an order of one register's requests that gives their results.
//!
//! Steps wait in the order in which their results came out. The first one waiting sets a deadline,
//! and any step that went in by then, and saw the present value, can go next. The first choice is
//! nearly always right. When it is not, the search backs up along its trail, within a budget.

mod recovery;

use super::step::{Effect, Step};
use foldhash::HashSet;
use sinckit_wire::Nanos;
use std::collections::VecDeque;

/// How much of the trail is kept when requests overlap without a pause.
const TRAIL: usize = 2048;
/// How far a quick choice looks for a better step.
const GLANCE: usize = 16;
/// A guess counts as borne out after this many rounds of requests that all began after it.
const ROUNDS_TO_TRUST: u32 = 8;

/// A step that no order found can reach.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stuck {
    pub step: Step,
    pub value: u64,
    /// The step that gave the register that value.
    pub writer: Option<Step>,
}

pub(super) enum Failure {
    NoOrder(Box<Stuck>),
    /// The budget ran out. `blind` if requests without results were among the choices.
    GaveUp {
        blind: bool,
    },
}

/// What lasts of a register while none of its requests is waiting.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct State {
    /// `None` accepts whatever comes first.
    pub value: Option<u64>,
    pub writer: Option<Step>,
}

#[derive(Debug)]
struct Entry {
    step: Step,
    /// Names it in the hash of a set of steps.
    token: u64,
    taken: bool,
    /// The earliest that it, or any step after it, went in.
    earliest: Nanos,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pick {
    Certain(usize),
    Possible(usize),
}

#[derive(Clone, Copy, Debug, Default)]
struct Position {
    value: Option<u64>,
    /// The first certain step that is not taken.
    head: usize,
    /// No step can take effect before this.
    floor: Nanos,
    /// The hash of the set of steps taken.
    taken: u64,
}

#[derive(Debug, Default)]
pub(super) struct Search {
    /// The step whose result was first accepted on trust, until someone takes it.
    pub trusted: Option<Step>,
    certain: VecDeque<Entry>,
    possible: VecDeque<Entry>,
    at: Position,
    /// Each step taken, and the position before it.
    trail: VecDeque<(Pick, Position)>,
    /// Positions from which no order goes on.
    dead: HashSet<(u64, Option<u64>)>,
    /// The latest result among steps that have left the trail, while they could still matter.
    forgotten: Option<Nanos>,
    /// The latest result among all steps taken, and whether the last step went in after it.
    latest: Nanos,
    follows_pause: bool,
    /// Rounds until the last guess is trusted, and when the present round ends.
    guess: (u32, Nanos),
    /// Past this, every step is certain and none lowers the value, so there is only one order.
    rising_after: Nanos,
    /// The longest that a certain step took.
    longest: Nanos,
    has_reads: bool,
    careful: bool,
    by_arrival: bool,
    tokens: u64,
    trim_at: usize,
}

impl Search {
    pub fn start(&mut self, state: &State) {
        self.at = Position { value: state.value, ..Position::default() };
        (self.latest, self.guess, self.trim_at) = (Nanos::MIN, (0, 0), 2 * TRAIL);
        (self.rising_after, self.longest) = (Nanos::MIN, 0);
        (self.has_reads, self.careful) = (false, false);
    }

    pub fn is_idle(&self) -> bool {
        self.certain.is_empty() && self.possible.is_empty()
    }

    pub fn is_waiting(&self) -> bool {
        self.at.head < self.certain.len()
    }

    /// Steps come in the order of their results.
    #[inline]
    pub fn push(&mut self, step: Step) {
        self.tokens += 1;
        let token = crate::episode::fingerprint(&self.tokens.to_ne_bytes());
        let entry = Entry { step, token, taken: false, earliest: step.entered };
        if step.effect != Effect::Certain || step.old.is_none() || step.new_value() < step.old {
            self.rising_after = self.rising_after.max(step.left);
        }
        if step.effect == Effect::Certain {
            self.longest = self.longest.max(step.left - step.entered);
        }
        self.has_reads |= step.is_read();
        let queue =
            if step.effect == Effect::Certain { &mut self.certain } else { &mut self.possible };
        let later = queue.iter_mut().rev().take_while(|entry| entry.earliest > step.entered);
        later.for_each(|entry| entry.earliest = step.entered);
        queue.push_back(entry);
    }

    /// Goes on until the next deadline is past `safe`, by which every request has been pushed.
    /// After a failure it can be called again, and starts afresh behind the failed step.
    pub fn run(&mut self, safe: Nanos, state: &mut State, credit: &mut i64) -> Option<Failure> {
        while self.certain.get(self.at.head).is_some_and(|head| head.step.left <= safe) {
            let is_plain = !self.has_reads
                && !self.by_arrival
                && self.dead.is_empty()
                && self.at.value.is_some();
            if is_plain && self.certain[self.at.head].step.old == self.at.value {
                self.take(Pick::Certain(self.at.head));
            } else if let Some(pick) = self.choose(self.careful, &mut 0) {
                self.take(pick);
            } else if let Some(failure) = self.recover(state, credit) {
                return Some(failure);
            }
            self.shorten_trail(state);
        }
        if safe == Nanos::MAX {
            self.forget(self.trail.len(), state);
        }
        None
    }

    #[inline]
    fn choose(&self, careful: bool, work: &mut i64) -> Option<Pick> {
        let deadline = self.certain[self.at.head].step.left;
        let careful = careful || self.at.value.is_none();
        let mut best: Option<(usize, (u64, bool, Nanos))> = None;
        let mut offered = [None; 4];
        let live = self.possible.partition_point(|entry| entry.step.left < self.at.floor);
        let next_expiry = self.possible.get(live).map_or(Nanos::MAX, |entry| entry.step.left);
        for (index, entry) in (self.at.head..).zip(self.certain.range(self.at.head..)) {
            if entry.earliest > deadline
                || best.is_some_and(|(at, _)| !careful && index > at + GLANCE)
            {
                break;
            }
            *work += 1;
            let step = &entry.step;
            if !self.can_go(entry, deadline) {
                continue;
            }
            // A read that fits now is never better placed later, unless it would shut a step out.
            let shuts_out = next_expiry < step.entered;
            if self.at.value.is_some() && step.is_read() && !shuts_out {
                return self.is_alive(entry).then_some(Pick::Certain(index));
            }
            let lowest_first = if self.at.value.is_none() { step.old.unwrap_or(0) } else { 0 };
            let time = if self.by_arrival { step.entered } else { step.left };
            let rank = (lowest_first, !step.is_read(), time);
            // Of steps that do the same, the one that runs out first is the one to use.
            let effect = Some((step.old, step.action));
            if offered.contains(&effect) {
                continue;
            }
            offered.rotate_right(1);
            offered[0] = effect.filter(|_| !shuts_out);
            if best.is_none_or(|(_, best)| rank < best) && self.is_alive(entry) {
                best = Some((index, rank));
                if !self.has_reads && !self.by_arrival && self.at.value.is_some() {
                    break;
                }
            }
        }
        best.map(|(index, _)| Pick::Certain(index)).or_else(|| self.choose_possible(deadline, work))
    }

    fn choose_possible(&self, deadline: Nanos, work: &mut i64) -> Option<Pick> {
        let value = self.at.value?;
        let first = self.possible.partition_point(|entry| entry.step.left < self.at.floor);
        let mut refused = None;
        let live = self.possible.range(first..).take_while(|entry| entry.earliest <= deadline);
        for (index, entry) in (first..).zip(live) {
            *work += 1;
            let new = entry.step.apply(value);
            if self.can_go(entry, deadline) && new != value && refused != Some(entry.step.action) {
                if self.is_alive(entry) {
                    return Some(Pick::Possible(index));
                }
                refused = entry.step.old.is_none().then_some(entry.step.action);
            }
        }
        None
    }

    #[inline]
    fn can_go(&self, entry: &Entry, deadline: Nanos) -> bool {
        let fits = entry.step.old.zip(self.at.value).is_none_or(|(old, value)| old == value);
        fits && !entry.taken && entry.step.entered <= deadline
    }

    #[inline]
    fn is_alive(&self, entry: &Entry) -> bool {
        self.dead.is_empty()
            || !self.dead.contains(&(self.at.taken ^ entry.token, self.after(entry)))
    }

    #[inline]
    fn after(&self, entry: &Entry) -> Option<u64> {
        entry.step.new_value().or(self.at.value.map(|value| entry.step.apply(value)))
    }

    #[inline]
    fn entry(&self, pick: Pick) -> &Entry {
        match pick {
            Pick::Certain(index) => &self.certain[index],
            Pick::Possible(index) => &self.possible[index],
        }
    }

    #[inline]
    fn mark(&mut self, pick: Pick, taken: bool) {
        match pick {
            Pick::Certain(index) => self.certain[index].taken = taken,
            Pick::Possible(index) => self.possible[index].taken = taken,
        }
    }

    #[inline]
    fn take(&mut self, pick: Pick) {
        let entry = self.entry(pick);
        let (value, token) = (self.after(entry), entry.token);
        let (entered, left, is_reset) =
            (entry.step.entered, entry.step.left, entry.step.action.is_none());
        if self.at.value.is_none() || is_reset || matches!(pick, Pick::Possible(_)) {
            self.guess = (ROUNDS_TO_TRUST, self.latest.max(left));
        } else if self.guess.0 > 0 && entered > self.guess.1 {
            self.guess = (self.guess.0 - 1, self.latest.max(left));
        }
        (self.follows_pause, self.latest) = (entered > self.latest, self.latest.max(left));
        self.trail.push_back((pick, self.at));
        self.mark(pick, true);
        self.at.value = value;
        self.at.taken ^= token;
        self.at.floor = self.at.floor.max(entered);
        while self.certain.get(self.at.head).is_some_and(|entry| entry.taken) {
            self.at.head += 1;
        }
    }

    /// A step that overlaps no other settles the value, whatever was chosen before it.
    #[inline]
    fn shorten_trail(&mut self, state: &mut State) {
        let Some(&(pick, _)) = self.trail.back() else { return };
        let Step { entered, left, .. } = self.entry(pick).step;
        let next = self.certain.get(self.at.head).map_or(Nanos::MAX, |entry| entry.earliest);
        let quiet = self.possible.back().is_none_or(|entry| entry.step.left < entered);
        if self.follows_pause && left < next && quiet {
            self.forget(self.trail.len(), state);
            self.possible.clear();
            (self.forgotten, self.guess.0) = (None, 0);
        } else if self.trail.len() >= self.trim_at {
            let old = self.trail.range(..self.trail.len() - TRAIL);
            let over = |&&(pick, _): &&(Pick, Position)| match pick {
                Pick::Certain(index) => self.certain[index].step.left < next,
                Pick::Possible(_) => true,
            };
            self.forget(old.take_while(over).count(), state);
            self.trim_at = 2 * self.trail.len().max(TRAIL);
        }
    }

    /// Makes the first `count` steps of the trail final.
    #[inline]
    fn forget(&mut self, count: usize, state: &mut State) {
        state.writer = self.writer(count, state);
        if let Some(&(pick, Position { value: None, .. })) =
            self.trail.front().filter(|_| count > 0)
        {
            self.trusted = self.trusted.or(Some(self.entry(pick).step));
        }
        let lefts = self.trail.range(..count).map(|&(pick, _)| self.entry(pick).step.left);
        self.forgotten = self.forgotten.max(lefts.max());
        self.trail.drain(..count);
        let kept = self.trail.front().map_or(self.at, |&(_, before)| before);
        let expired = self.possible.partition_point(|entry| entry.step.left < kept.floor);
        self.certain.drain(..kept.head);
        self.possible.drain(..expired);
        self.at.head -= kept.head;
        for (pick, before) in &mut self.trail {
            before.head -= kept.head;
            match pick {
                Pick::Certain(index) => *index -= kept.head,
                Pick::Possible(index) => *index -= expired,
            }
        }
        state.value = self.at.value;
        if !self.dead.is_empty() {
            self.dead = HashSet::default();
        }
    }

    /// The last of the trail's first `count` steps that changed the value.
    #[inline]
    fn writer(&self, count: usize, state: &State) -> Option<Step> {
        let mut steps = self.trail.range(..count).rev().map(|&(pick, _)| &self.entry(pick).step);
        let last = steps.clone().next().copied();
        steps.find(|step| !step.is_read()).copied().or(state.writer).or(last)
    }
}
