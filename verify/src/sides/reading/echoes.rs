//! A mirror's duplicates: frames that look alike, and come closer together than its jitter.

use super::{Context, Member, Part, Reading, same_packet, same_source};
use crate::Side;

/// A copy is compared with this many on either side.
const NEIGHBOURS: usize = 8;

impl Reading<'_> {
    #[inline]
    fn are_twins(&self, a: &Member, b: &Member) -> bool {
        a.glimpse.looks_like(&b.glimpse)
            && (a.glimpse.time - b.glimpse.time).abs() <= self.terms.jitter
    }

    /// Whether a copy that is kept on the same side looks like this one.
    pub(super) fn has_twin(&self, copies: &[Member], at: usize) -> bool {
        let near = at.saturating_sub(NEIGHBOURS)..copies.len().min(at + NEIGHBOURS + 1);
        let (copy, mut others) = (&copies[at], near.filter(|&other| other != at));
        others.any(|other| {
            let other = &copies[other];
            other.part.side().is_some()
                && other.glimpse.point == copy.glimpse.point
                && self.are_twins(other, copy)
        })
    }

    /// Of an input and its echo, the earlier has the truer time.
    pub(super) fn keep_the_earlier(&self, copies: &mut [Member], at: usize) {
        let mut later = (at + 1..copies.len()).take(NEIGHBOURS);
        let is_kept = |&other: &usize| {
            copies[other].is(Side::In) && self.are_twins(&copies[at], &copies[other])
        };
        if copies[at].part == Part::Echo(Side::In)
            && let Some(other) = later.find(is_kept)
        {
            (copies[at].part, copies[other].part) = (copies[other].part, copies[at].part);
        }
    }

    /// Where the mirror delivers every frame several times, keeps one of so many.
    pub(super) fn drop_doubles(&self, members: &mut [Member]) {
        if self.habits.copies < 2 {
            return;
        }
        for copies in members.chunk_by_mut(same_packet) {
            for at in 0..copies.len() {
                let kept = copies[at];
                let later = copies[at + 1..].iter_mut().take(NEIGHBOURS * self.habits.copies);
                let is_double = |copy: &&mut Member| {
                    kept.part == Part::Open
                        && copy.part == Part::Open
                        && copy.glimpse.side == kept.glimpse.side
                        && self.are_twins(&kept, copy)
                };
                let doubles = later.filter(is_double).take(self.habits.copies - 1);
                doubles.for_each(|copy| copy.part = Part::Double);
            }
        }
    }

    pub(super) fn drop_surplus_forwards(&self, copies: &mut [Member]) {
        let count = |part| copies.iter().filter(|copy| copy.part == part).count();
        let mut surplus = count(Part::Forward).saturating_sub(count(Part::Passed).max(1));
        if surplus == 0 {
            return;
        }
        // First those for which no input had come yet, or they would pass for a later repeat's.
        let mut inputs = copies.iter().filter(|copy| copy.part == Part::Passed).peekable();
        let lacks_input = |&at: &usize| {
            let latest = copies[at].glimpse.time + self.habits.shift + self.terms.jitter;
            copies[at].part == Part::Forward
                && inputs.next_if(|input| input.glimpse.time <= latest).is_none()
        };
        let early: Vec<usize> = (0..copies.len()).filter(lacks_input).collect();
        for at in early.into_iter().rev() {
            surplus -= usize::from(surplus > 0 && self.drop_echo(copies, at));
        }
        self.drop_outputs(copies, Part::Forward, surplus);
    }

    pub(super) fn drop_surplus_results(&self, members: &mut [Member], context: Context) {
        if context.first_result.is_none() {
            return;
        }
        let is_shared = context.is_batch && !members[0].glimpse.header.loopback;
        for scope in members.chunk_by_mut(|a, b| is_shared || same_source(a, b)) {
            let is_result = |member: &&Member| member.part == Part::Result;
            let results = scope.iter().filter(is_result).count();
            if results < 2 {
                continue;
            }
            let repeats = scope.chunk_by(same_source).map(|of_source| {
                let count = |part| of_source.iter().filter(|member| member.part == part).count();
                // A forward uses up a request, even if a result has claimed that one.
                let taken = count(Part::Forward).saturating_sub(count(Part::Passed));
                (count(Part::Answered) + count(Part::Repeat)).saturating_sub(1 + taken)
            });
            let at_once = match scope[0].glimpse.is_encoding {
                true => scope.chunk_by(same_packet).filter(|all| is_result(&&all[0])).count(),
                false => 1,
            };
            let surplus = results.saturating_sub(at_once * (1 + repeats.sum::<usize>()));
            self.drop_outputs(scope, Part::Result, surplus);
        }
        if members[0].glimpse.is_encoding {
            members.chunk_by_mut(same_source).for_each(|all| self.drop_odd_parities(all));
        }
    }

    /// A repeat gets every parity again, or none.
    fn drop_odd_parities(&self, of_source: &mut [Member]) {
        let results =
            |copies: &[Member]| copies.iter().filter(|copy| copy.part == Part::Result).count();
        let rounds = of_source.chunk_by(same_packet).map(results).filter(|&count| count > 0).min();
        for copies in of_source.chunk_by_mut(same_packet) {
            let surplus = results(copies).saturating_sub(rounds.unwrap_or(0));
            self.drop_outputs(copies, Part::Result, surplus);
        }
    }

    fn drop_outputs(&self, members: &mut [Member], part: Part, mut surplus: usize) {
        for at in (0..members.len()).rev() {
            surplus -=
                usize::from(surplus > 0 && members[at].part == part && self.drop_echo(members, at));
        }
    }

    /// False if the output cannot be a mirror's.
    fn drop_echo(&self, members: &mut [Member], at: usize) -> bool {
        let is_echo = self.terms.may_duplicate != Some(false)
            && self.points.is_indirect(members[at].glimpse.point)
            && self.has_twin(members, at);
        if is_echo {
            members[at].part = Part::Echo(Side::Out);
        }
        is_echo
    }
}
