//! What the traffic shows of the way in which it was captured.

use super::glimpse::{Glimpse, Key};
use super::points::Points;
use super::reading::{Member, Part, Terms, same_packet};
use crate::Side;
use foldhash::HashMap;
use sinckit_wire::units::MICROSECOND;
use sinckit_wire::{Direction, Nanos, View};

/// Fewer frames than this on a path may be chance.
const ENOUGH: u64 = 4;
/// No mirror makes more copies of every frame.
const MOST_COPIES: usize = 4;

/// By point and link.
type Paths = HashMap<(usize, u64), [u64; 2]>;

#[derive(Debug, Default)]
pub(super) struct Habits {
    /// How often the capture has every frame; 0 or 1 for once.
    pub copies: usize,
    /// What is added to the time of an output.
    pub shift: Nanos,
    /// A forward differs from its input, so copies that look alike are on one side.
    pub routes: bool,
    pub sees_outputs: bool,
    /// The paths that lead only one way.
    one_way: HashMap<(usize, u64), Side>,
    /// By group and source, the first SeqNum that surely went in, near the start.
    first_inputs: HashMap<(u32, u16), u32>,
}

impl Habits {
    pub fn with_shift(shift: Nanos) -> Self {
        Self { shift, ..Self::default() }
    }

    #[inline]
    pub fn side_of(&self, glimpse: &Glimpse) -> Option<Side> {
        self.one_way.get(&glimpse.path()).copied()
    }

    /// Whether its source was seen to send an earlier SeqNum.
    pub fn follows_an_input(&self, glimpse: &Glimpse) -> bool {
        let header = &glimpse.header;
        let first = self.first_inputs.get(&(header.group, header.source));
        first.is_some_and(|&first| header.seq.wrapping_sub(first) as i32 > 0)
    }

    /// Learns what may change at any time from a name that has been read.
    #[inline]
    pub fn follow(&mut self, members: &[Member], terms: &Terms, points: &mut Points<'_>) {
        let is_sure = |member: &&Member| matches!(member.part, Part::Answered | Part::Passed);
        let Some(Member { glimpse: input, .. }) = members.iter().find(is_sure) else { return };
        if !matches!(input.key, Key::Sinc(_)) {
            return;
        }
        if input.time < terms.settled_from {
            for Member { glimpse: Glimpse { header, .. }, .. } in members.iter().filter(is_sure) {
                self.first_inputs.entry((header.group, header.source)).or_insert(header.seq);
            }
        }
        let outputs = members.iter().filter(|member| member.is(Side::Out));
        for Member { glimpse: output, part, .. } in outputs {
            let is_onward = output.point == input.point && output.dst == input.dst;
            points.all[output.point].sees_through |= is_onward && *part != Part::Guess;
            self.routes |= *part == Part::Forward
                && (output.point, output.print) == (input.point, input.print)
                && output.rank < input.rank
                && terms.computes;
        }
    }
}

/// What is learned once, from the first frames.
#[derive(Debug, Default)]
pub(super) struct Lessons {
    /// By side, how many answered requests and results took each path.
    paths: Paths,
    /// Likewise for forwards and their requests, which only their times tell apart.
    forward_paths: Paths,
    sees_outputs: bool,
    /// Of answered requests and of results: how many came once, twice, and so on.
    copies: [[u64; MOST_COPIES + 1]; 2],
}

impl Lessons {
    pub fn add(&mut self, members: &[Member], terms: &Terms) {
        let has = |part| members.iter().any(|member| member.part == part);
        if !matches!(members[0].glimpse.key, Key::Sinc(_))
            || !has(Part::Answered) && !has(Part::Passed)
        {
            return;
        }
        self.sees_outputs = true;
        // Two copies at one moment say nothing, unless a hop lies between them.
        let first = |part| members.iter().find(|member| member.part == part).map(|it| it.glimpse);
        let passage = first(Part::Passed).zip(first(Part::Forward));
        let has_forward = passage.is_some_and(|(sent, came)| {
            came.time - sent.time > MICROSECOND || came.rank < sent.rank
        });
        for member in members {
            let (paths, side) = match member.part {
                Part::Answered => (&mut self.paths, Side::In),
                Part::Result => (&mut self.paths, Side::Out),
                Part::Passed if has_forward => (&mut self.forward_paths, Side::In),
                Part::Forward if has_forward => (&mut self.forward_paths, Side::Out),
                _ => continue,
            };
            paths.entry(member.glimpse.path()).or_default()[side as usize] += 1;
        }
        for copies in members.chunk_by(same_packet).filter(|_| has(Part::Result)) {
            let first = &copies[0].glimpse;
            let is_twin = |copy: &&Member| {
                copy.glimpse.looks_like(first)
                    && (copy.glimpse.time - first.time).abs() <= terms.jitter
            };
            let count = copies.iter().filter(is_twin).count().min(MOST_COPIES);
            self.copies[usize::from(first.header.done)][count] += 1;
        }
    }

    /// `trial` is what the reading of the preview followed.
    pub fn conclude(mut self, trial: &Habits, terms: &Terms, points: &mut Points<'_>) -> Habits {
        let (routes, shift) = (trial.routes, trial.shift);
        let has_results = !self.paths.is_empty();
        if !has_results {
            self.paths = std::mem::take(&mut self.forward_paths);
        }
        points.inferred_views = [false, true].map(|is_erspan| self.view(is_erspan, points));
        if shift == 0 {
            for (path, counts) in self.forward_paths {
                self.paths.entry(path).or_insert(counts);
            }
        }
        let usual = |counts: &[u64; MOST_COPIES + 1]| {
            let all: u64 = counts.iter().sum();
            counts.iter().position(|&count| count >= ENOUGH && 4 * count >= 3 * all)
        };
        let [requests, results] = self.copies.each_ref().map(usual);
        let copies = requests.filter(|_| requests == results && terms.may_duplicate != Some(false));
        let is_one_way = |&(&(point, _), _): &(&(usize, u64), &[u64; 2])| {
            copies <= Some(1) && (routes || !points.is_mirror(point))
        };
        let one_way =
            self.paths.iter().filter(is_one_way).filter_map(|(&path, &[inputs, outputs])| {
                Some((path, [Side::In, Side::Out][majority([inputs, outputs], ENOUGH)?]))
            });
        Habits {
            copies: copies.unwrap_or(1),
            shift,
            routes,
            sees_outputs: self.sees_outputs,
            one_way: one_way.collect(),
            ..Habits::default()
        }
    }

    /// Whose the flags are, by which of them the requests have, and which their outputs.
    fn view(&self, is_erspan: bool, points: &Points<'_>) -> Option<View> {
        let [inputs, outputs] = [Side::In, Side::Out].map(|side| {
            [Direction::In, Direction::Out].map(|flag| {
                let has_flag = |&(&(point, _), _): &(&(usize, u64), &[u64; 2])| {
                    (points.all[point].flag, points.all[point].is_erspan()) == (flag, is_erspan)
                };
                self.paths.iter().filter(has_flag).map(|(_, sides)| sides[side as usize]).sum()
            })
        });
        match [inputs, outputs].map(|flags| majority(flags, 1)) {
            [Some(0), Some(1)] => Some(View::Switch),
            [Some(1), Some(0)] => Some(View::Tester),
            // ERSPAN's bit is the switch's, but some devices never set it.
            _ if is_erspan && outputs[0] == 0 && inputs[1] == 0 => Some(View::Switch),
            _ => None,
        }
    }
}

/// Which of two counts has nine tenths of all, and at least `least`.
fn majority(counts: [u64; 2], least: u64) -> Option<usize> {
    (0..2).find(|&at| counts[at] >= least.max(9 * counts[1 - at]))
}
