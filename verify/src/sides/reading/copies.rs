//! The copies of one packet: the packet, its retransmissions, and their forwards.

use super::{Context, Member, Part, Reading};
use crate::Side;
use sinckit_wire::Nanos;
use std::cmp::Reverse;

impl Reading<'_> {
    /// `copies` are in order of time, as are `results`, the times of those that stand for one.
    /// Gives the time of the latest input that the capture has behind its own output.
    pub(super) fn read_copies(
        &mut self,
        copies: &mut [Member],
        results: &[Nanos],
        context: Context,
    ) -> Option<Nanos> {
        let has_forwards = self.find_forwards(copies);
        let mut overtaken = self.claim(copies, results.iter().copied(), Part::Answered);
        if has_forwards {
            let forwards = copies.iter().filter(|copy| copy.part == Part::Forward);
            let times: Vec<Nanos> = forwards.map(|forward| forward.glimpse.time).collect();
            overtaken = overtaken.max(self.claim(copies, times.into_iter(), Part::Passed));
            self.drop_surplus_forwards(copies);
        }
        let first = copies.iter().find(|copy| copy.part == Part::Open).map(|copy| copy.glimpse);
        let Some(first) = first else { return overtaken };
        let may_be_output = first.side.is_none()
            && !has_forwards
            && !self.habits.routes
            && self.points.is_mirror(first.point);
        if may_be_output {
            self.pair_up(copies, context);
        }
        let is_explained = copies.iter().any(|copy| copy.is(Side::In));
        let mut is_first = !is_explained;
        for at in 0..copies.len() {
            if copies[at].part == Part::Open {
                copies[at].part = match is_first {
                    false if self.is_echo(copies, at, context) => Part::Echo(Side::In),
                    false if may_be_output && self.may_be_leak(copies, at, context) => Part::Repeat,
                    _ if (at == 0 || !is_explained) && self.is_orphan(&copies[at], context) => {
                        Part::Orphan
                    }
                    _ => Part::Alone,
                };
                is_first = false;
                self.keep_the_earlier(copies, at);
            }
        }
        overtaken
    }

    /// Marks the copies that are known to be outputs, or that passed elsewhere than the input.
    fn find_forwards(&self, copies: &mut [Member]) -> bool {
        let open = copies.iter().filter(|copy| copy.part == Part::Open);
        let input = open.filter(|copy| copy.glimpse.side != Some(Side::Out)).min_by_key(|copy| {
            let (glimpse, is_unknown) = (&copy.glimpse, copy.glimpse.side.is_none());
            // Of two at one moment, the input is on the path that has the more copies.
            let near =
                copies.iter().take(16).filter(|other| other.glimpse.path() == glimpse.path());
            (is_unknown, Reverse(glimpse.rank), glimpse.time, Reverse(near.count()), copy.serial)
        });
        let input = input.map(|input| input.glimpse.way());
        let mut has_forwards = false;
        for copy in copies.iter_mut().filter(|copy| copy.part == Part::Open) {
            let is_elsewhere = Some(copy.glimpse.way()) != input;
            if copy.glimpse.side.map_or(is_elsewhere, |side| side == Side::Out) {
                copy.part = if input.is_some() { Part::Forward } else { Part::Orphan };
                has_forwards = input.is_some();
            }
        }
        has_forwards
    }

    /// Gives each output the latest open copy before it, or one that a mirror delayed past it.
    fn claim(
        &mut self,
        copies: &mut [Member],
        outputs: impl Iterator<Item = Nanos>,
        part: Part,
    ) -> Option<Nanos> {
        let (stack, mut next, mut overtaken) = (&mut self.scratch.stack, 0, None);
        stack.clear();
        for output in outputs.map(|time| time.saturating_add(self.habits.shift)) {
            while let Some(copy) = copies.get(next) {
                let glimpse = &copy.glimpse;
                if copy.part == Part::Open {
                    if glimpse.time > output {
                        let may_lag = self.points.is_indirect(glimpse.point)
                            || self.points.side(glimpse.point).0.is_none();
                        let is_close = glimpse.time - output <= self.terms.jitter;
                        if !(stack.is_empty() && may_lag && is_close) {
                            break;
                        }
                        overtaken = Some(glimpse.time);
                    }
                    stack.push(next);
                }
                next += 1;
            }
            if let Some(at) = stack.pop() {
                copies[at].part = part;
            }
        }
        overtaken
    }

    /// Takes the open copies two by two, as a packet and its forward.
    fn pair_up(&mut self, copies: &mut [Member], context: Context) {
        let mut open = std::mem::take(&mut self.scratch.stack);
        open.clear();
        open.extend((0..copies.len()).filter(|&at| copies[at].part == Part::Open));
        let time = |at: usize| copies[at].glimpse.time;
        if open.len() % 2 == 1 {
            let echo = open.iter().rposition(|&at| self.has_twin(copies, at));
            let last = open.len() - 1;
            let is_pending = time(open[last]) > self.terms.settled_until;
            let is_early = time(open[0]) < self.terms.settled_from;
            open.remove(if is_pending { last } else { echo.filter(|_| !is_early).unwrap_or(0) });
        }
        let mut rest = &open[..];
        while let [sent, came, ..] = *rest {
            let (input, output) = (copies[sent].glimpse, copies[came].glimpse);
            if output.time - input.time > self.terms.horizon {
                rest = &rest[1..];
                continue;
            }
            let is_harmless = context.is_batch && context.first_result.is_some();
            let mut near = copies[came.saturating_sub(8)..came].iter();
            let is_guess = is_harmless || near.any(|copy| copy.glimpse.ip_id == output.ip_id);
            copies[sent].part = Part::Passed;
            copies[came].part = if is_guess { Part::Guess } else { Part::Renumbered };
            rest = &rest[2..];
        }
        self.scratch.stack = open;
    }

    /// Whether a copy that nothing came of is a mirror's.
    fn is_echo(&self, copies: &[Member], at: usize, context: Context) -> bool {
        let glimpse = &copies[at].glimpse;
        // A contribution may be repeated in vain, and a request's answer may be still to come.
        let is_legal = context.is_batch
            && (glimpse.side.is_some() || context.first_result.is_none())
            || !context.is_batch && glimpse.time > self.terms.settled_until;
        self.terms.may_duplicate.unwrap_or(!is_legal)
            && self.points.is_indirect(glimpse.point)
            && self.has_twin(copies, at)
    }

    /// Whether a spare copy came when a switch would leak a contribution that it counts: at once,
    /// with the result, or later.
    fn may_be_leak(&self, copies: &[Member], at: usize, context: Context) -> bool {
        let glimpse = &copies[at].glimpse;
        let is_counted = |copy: &Member| copy.part == Part::Answered;
        let Some(counted) = copies.iter().find(|copy| is_counted(copy)) else { return false };
        let later = glimpse.time.max(counted.glimpse.time);
        let is_with_result = |result: Nanos| later + self.terms.jitter >= result;
        context.is_batch
            && glimpse.looks_like(&counted.glimpse)
            && (self.has_twin(copies, at)
                // The last contribution always comes just before the result.
                || context.first_result.is_some_and(is_with_result))
    }

    /// Whether a copy without a partner is an output whose input the capture lacks.
    fn is_orphan(&self, copy: &Member, context: Context) -> bool {
        let glimpse = &copy.glimpse;
        let is_result = glimpse.header.done && !glimpse.is_damaged && self.terms.computes;
        let is_from_before = glimpse.time < self.terms.settled_from
            && self.habits.sees_outputs
            && !(context.is_batch && context.first_result.is_some_and(|at| at >= glimpse.time))
            && !self.habits.follows_an_input(glimpse);
        glimpse.side.is_none() && (is_result || is_from_before)
    }
}
