//! Finds who held a round up.

use super::group::{Group, Source, is_after};
use super::rounds::{Part, Round};
use super::stalls::{Ending, Trouble};
use crate::StallCause;
use crate::scene::Scene;
use sinckit_wire::Nanos;
use smallvec::SmallVec;

/// A stall names no more sources.
const MOST_SUSPECTS: usize = 64;
/// A wait of a fiftieth of the timeout is a stall if it is so many times the group's median, which
/// must rest on so many batches.
const UNUSUAL: Nanos = 20;
const ENOUGH_BATCHES: u64 = 8;

/// Why a round is closed now.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Occasion {
    /// Nothing more can come.
    Due,
    Crowded,
    /// The capture ends while the run may go on.
    Cut,
}

#[inline]
pub(super) fn has_waited_long(round: &Round, group: &Group, scene: &Scene) -> bool {
    round.waited_long.unwrap_or_else(|| is_unusual(round.latest - round.began.time, group, scene))
}

#[inline]
pub(super) fn is_unusual(wait: Nanos, group: &Group, scene: &Scene) -> bool {
    let timeout = scene.profile.sinc.timeout.0;
    wait > timeout
        || wait > timeout / 50
            && group.spread.len() >= ENOUGH_BATCHES
            && wait > UNUSUAL.saturating_mul(group.spread.quantile(0.5))
}

/// A round that has no result, or waited long for one.
pub(super) struct Closing<'a> {
    pub round: &'a Round,
    pub occasion: Occasion,
    /// Of any group.
    pub has_results: bool,
}

impl Closing<'_> {
    /// Counts it. Also says whether every source did its part.
    pub fn judge(&self, group: &mut Group, scene: &Scene) -> (Option<Trouble>, bool) {
        let Self { round, occasion, .. } = *self;
        let timeout = scene.profile.sinc.timeout.0;
        let (is_done, is_complete) = (round.result.is_some(), round.present >= round.expected);
        let has_fallen_back = round.was_released || !is_done && self.was_passed_on(group, timeout);
        let shows_results = match round.name.is_batch() {
            true => group.has_results[usize::from(round.loopback)],
            false => self.senders(group).any(|(_, source)| source.is_answered),
        };
        let mut trouble = match occasion {
            _ if round.present == 0 && round.name.is_batch() || round.is_declined => None,
            Occasion::Crowded if !is_complete => None,
            _ => self.blame(group, scene, has_fallen_back || shows_results),
        };
        let has_gaps = round.is_belated
            || scene.last_drop.is_some_and(|time| time >= round.began.time - timeout);
        let waited = if is_complete { round.latest } else { scene.clock.now } - round.began.time;
        trouble.take_if(|trouble| match trouble.cause {
            StallCause::Late | StallCause::Mismatch | StallCause::Damaged => false,
            StallCause::NoResult => occasion != Occasion::Due || has_fallen_back || has_gaps,
            _ if has_fallen_back => false,
            _ => has_gaps || occasion == Occasion::Cut && !is_unusual(waited, group, scene),
        });
        let is_absent = |trouble: &Trouble| match trouble.cause {
            StallCause::NoResult => false,
            StallCause::Late => trouble.waited > timeout,
            _ => round.name.is_batch(),
        };
        if let Some(trouble) = &mut trouble {
            trouble.ending = match occasion {
                _ if has_fallen_back => Ending::FellBack,
                _ if is_done => Ending::Done,
                Occasion::Cut if !is_complete => Ending::Cut(waited),
                _ if is_absent(trouble) => Ending::TimedOut,
                _ => Ending::Unknown,
            };
        }
        let is_doubted = trouble.as_ref().is_some_and(|trouble| trouble.is_doubted);
        let has_timed_out = trouble.as_ref().is_some_and(is_absent) && !is_doubted;
        let stays_open =
            occasion == Occasion::Cut && !has_fallen_back && (shows_results || !is_complete);
        let has_all_in_sight = u32::from(round.present) >= group.contributors;
        let is_sound = is_done || (is_complete || has_all_in_sight) && !stays_open;
        if round.is_control {
            return (trouble, is_sound);
        }
        let batches = &mut group.batches;
        batches.fallen_back += u64::from(has_fallen_back);
        batches.timed_out += u64::from(has_timed_out && !stays_open);
        if !is_done && !stays_open {
            batches.open -= 1;
            if !has_timed_out && !has_fallen_back && round.present > 0 {
                *if is_complete { &mut batches.unanswered } else { &mut batches.unseen } += 1;
            }
        }
        (trouble, is_sound)
    }

    fn senders<'g>(&self, group: &'g Group) -> impl Iterator<Item = (&Part, &'g Source)> {
        let parts = self.round.parts.iter();
        parts.map(|part| (part, &group.sources[usize::from(part.slot)])).filter(|of| !of.1.is_node)
    }

    /// Whether every packet went further than those do which the switch consumes. On a mirror
    /// that marks nothing, that looks like one repeat of each, at once or at the timeout.
    fn was_passed_on(&self, group: &mut Group, timeout: Nanos) -> bool {
        let round = self.round;
        if round.present == 0 {
            return false;
        }
        let is_complete = round.present >= round.expected;
        let went_on = |(part, source): (&Part, &Source)| part.sightings > source.usual_sightings;
        if is_complete && self.senders(group).all(went_on) {
            return true;
        }
        let is_doubled = |(part, _): (&Part, &Source)| {
            let was_held = part.resent - round.began.time >= timeout - timeout / 10;
            part.repeats == 1 && part.sightings == 1 && (was_held || is_complete)
        };
        let is_mirrored = self.has_results && self.senders(group).all(is_doubled);
        if is_mirrored {
            group.repeats = group.repeats.saturating_sub(self.senders(group).count() as u64);
        }
        is_mirrored
    }

    /// `is_proven` says that the capture would show a result if there had been one.
    fn blame(&self, group: &mut Group, scene: &Scene, is_proven: bool) -> Option<Trouble> {
        let round = self.round;
        let of = |cause, parts: &mut dyn Iterator<Item = (&Part, &Source)>| {
            let suspects: SmallVec<_> = parts
                .map(|(part, source)| (source.id, Some(part.at)))
                .take(MOST_SUSPECTS)
                .collect();
            let waited = round.latest - round.began.time;
            (!suspects.is_empty()).then(|| Trouble {
                cause,
                suspects,
                waited,
                ..Trouble::default()
            })
        };
        if round.result.is_none() {
            let shape = self.common_shape(group);
            let mut damaged = self.senders(group).filter(|(part, _)| part.is_damaged);
            let mut odd = self.senders(group).filter(|(part, _)| part.shape != shape);
            let difference =
                self.senders(group).map(|of| of.0.shape ^ shape).find(|&bits| bits != 0);
            let flaw = of(StallCause::Damaged, &mut damaged);
            if let Some(flaw) = flaw.or_else(|| of(StallCause::Mismatch, &mut odd)) {
                return Some(Trouble { difference: difference.unwrap_or(0), ..flaw });
            }
        }
        if round.result.is_none()
            && round.present < round.expected
            && let Some(absence) = self.absence(group, scene, is_proven)
        {
            return Some(absence);
        }
        let waited = round.latest - round.began.time;
        let mut late =
            self.senders(group).filter(|of| of.0.at.time - round.began.time > waited / 2);
        if has_waited_long(round, group, scene) {
            return of(StallCause::Late, &mut late);
        }
        let suspects = self.senders(group).filter(|_| !round.name.is_batch());
        (is_proven && round.result.is_none()).then(|| Trouble {
            cause: StallCause::NoResult,
            suspects: suspects.map(|(part, source)| (source.id, Some(part.at))).collect(),
            unnamed: round.expected.saturating_sub(round.present),
            ..Trouble::default()
        })
    }

    /// That of most parts, or else that of the first.
    fn common_shape(&self, group: &Group) -> u64 {
        let shapes = || self.senders(group).map(|(part, _)| part.shape);
        let (leader, _) = shapes().fold((0, 0), |(leader, lead), shape| match lead {
            0 => (shape, 1),
            _ => (leader, if shape == leader { lead + 1 } else { lead - 1 }),
        });
        let is_common = 2 * shapes().filter(|&shape| shape == leader).count() > shapes().count();
        if is_common { leader } else { shapes().next().unwrap_or(0) }
    }

    /// A source that the capture never shows is missing only if something else proves it.
    fn absence(&self, group: &mut Group, scene: &Scene, is_proven: bool) -> Option<Trouble> {
        let (round, id) = (self.round, self.round.name.group());
        if group.is_blind {
            return None;
        }
        let mark = |group: &mut Group, is_present| {
            let slots = round.parts.iter().map(|part| usize::from(part.slot));
            slots.for_each(|slot| group.sources[slot].is_present = is_present);
        };
        mark(group, true);
        let nodes = round.parts.iter().map(|part| &group.sources[usize::from(part.slot)]);
        let covered: Vec<_> = (nodes.filter(|source| source.is_node))
            .filter_map(|node| scene.setup.sources_below(id, node.id))
            .collect();
        let is_covered = |source: u16| covered.iter().any(|hosts| hosts.contains(&source));
        let mut absent: SmallVec<[&Source; 8]> = (group.sources.iter())
            .filter(|source| source.contributes && !source.is_present && !is_covered(source.id))
            .take(MOST_SUSPECTS)
            .collect();
        // Those that have left the group were heard longest ago.
        let lacking = usize::from(round.expected - round.present);
        absent.sort_by_key(|source| std::cmp::Reverse(source.settled.map(|(at, _)| at.time)));
        absent.truncate(lacking);
        absent.sort_by_key(|source| source.id);

        let mut trouble = Trouble::default();
        let went_on =
            |source: &&Source| source.furthest.is_some_and(|at| is_after(at, round.name.seq()));
        if !absent.is_empty() && absent.iter().all(went_on) {
            trouble.cause = StallCause::Skipped;
        }
        let is_early = round.began.time - scene.clock.began < scene.profile.sinc.timeout.0;
        trouble.is_doubted = is_early
            && !round.was_released
            && trouble.cause == StallCause::Skipped
            && absent.iter().all(|source| source.settled.is_none());
        trouble.suspects.extend(absent.iter().map(|source| (source.id, None)));
        drop(absent);
        mark(group, false);

        let has_unseen = group.contributors < round.expected.into();
        if has_unseen && trouble.suspects.is_empty() && (is_proven || scene.setup.capture.all_ports)
        {
            let listed = scene.setup.groups.get(&id).into_iter().flat_map(|group| &group.sources);
            let never = listed.filter(|&&id| group.slot(id).is_none() && !is_covered(id));
            trouble.suspects.extend(never.take(MOST_SUSPECTS.min(lacking)).map(|&id| (id, None)));
            // Where results came without them, they are out of sight, and any may be at fault.
            if group.has_results.contains(&true) && covered.is_empty() {
                return None;
            }
            if covered.is_empty() {
                trouble.unnamed = (lacking - trouble.suspects.len()) as u16;
            }
        }
        (!trouble.suspects.is_empty() || trouble.unnamed > 0).then_some(trouble)
    }
}
