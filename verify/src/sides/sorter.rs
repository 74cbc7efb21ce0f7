//! Gives each frame its side, once the preview has shown how the capture was taken.

use super::coverage::{Coverage, Premises};
use super::feed::Feed;
use super::glimpse::{Glimpse, Key};
use super::habits::{Habits, Lessons};
use super::hold::{Hold, WARMED_AHEAD};
use super::limit::{Limit, rules_of};
use super::points::Points;
use super::reading::{Member, Reading, Scratch, Terms};
use super::{Preview, Times};
use crate::clock::Clock;
use crate::finding::about;
use crate::{Evidence, Finding, Report, Side};
use foldhash::HashMap;
use sinckit_wire::cache::prefetch_all;
use sinckit_wire::units::MICROSECOND;
use sinckit_wire::{Direction, Frame, FrameBuf, Nanos, Profile, Role, Setup};
use std::collections::VecDeque;

/// By how much a capture may put one frame later than another.
pub(crate) fn jitter(setup: &Setup) -> Nanos {
    setup.capture.jitter.map_or(100 * MICROSECOND, |span| span.0)
}

#[derive(Debug)]
pub(super) struct Sorter<'a> {
    profile: &'a Profile,
    setup: &'a Setup,
    terms: Terms,
    habits: Habits,
    scratch: Scratch,
    coverage: Coverage,
    hold: Hold,
    /// The frames in the hold.
    frames: VecDeque<FrameBuf>,
    now: Nanos,
    /// Of the frames alone, without ticks.
    latest: Nanos,
    /// The whole capture is known, and has none.
    lacks_sinc: bool,
    /// Nobody has said whether the interfaces are ports, and the traffic did not show it.
    doubts_ports: bool,
    /// How far the outputs' clock is off, if that is too far to make up for.
    far_offset: Option<Nanos>,
    pub feed: Feed<'a>,
}

impl<'a> Sorter<'a> {
    pub fn after(
        Preview { options, frames, first_sinc, ignores_ports, .. }: Preview<'a>,
        (profile, setup): (&'a Profile, &'a Setup),
        times: &Times,
        is_last: bool,
        points: &mut Points<'_>,
    ) -> Self {
        let (start, horizon) =
            (times.start.unwrap_or(0), profile.sinc.timeout.0 + profile.sinc.slack.0);
        let mut terms = Terms {
            horizon: horizon + Clock::default().blur(),
            jitter: jitter(setup),
            may_duplicate: setup.capture.duplicates,
            computes: !matches!(options.role, Role::IngressProxy | Role::EgressProxy),
            settled_from: Nanos::MIN,
            settled_until: Nanos::MAX,
        };
        let clock = match options.one_clock || options.role == Role::Host {
            true => Clock::default(),
            false => find_clock(&frames, &profile.in_lab(setup), &terms, points),
        };
        let far_offset = clock
            .offset()
            .filter(|offset| clock.shifted(0) != 0 && offset.abs() > profile.sinc.slack.0 / 5);
        let clock = if far_offset.is_some() { Clock::default() } else { clock };
        let (shift, horizon) = (clock.shifted(0), horizon + clock.blur());
        terms.horizon = horizon;
        if !options.complete {
            terms.settled_from = start.max(times.overlap[0]) + horizon;
            terms.settled_until = if is_last { times.now + shift - horizon } else { Nanos::MAX };
        }
        let habits = learn(&frames, &terms, shift, points);
        let is_direct = |index: usize| !points.all[index].has_sinc || !points.is_indirect(index);
        options.same_ports = !ignores_ports
            && (options.same_ports || points.are_ports())
            && (0..points.all.len()).all(is_direct);
        let mut sorter = Self {
            profile,
            setup,
            terms,
            habits,
            scratch: Scratch::default(),
            coverage: Coverage::default(),
            hold: Hold::new(horizon),
            frames: VecDeque::new(),
            now: start,
            latest: Nanos::MIN,
            lacks_sinc: is_last && first_sinc.is_none(),
            doubts_ports: !ignores_ports && !options.same_ports && points.may_be_ports(),
            far_offset,
            feed: Feed::new((profile, setup, options), clock, start).for_shard(),
        };
        sorter.feed.cover(times.overlap);
        sorter.feed.doubt_sides_until(terms.settled_from);
        for (frame, glimpse) in &frames {
            sorter.add(&frame.frame(), glimpse, points);
        }
        sorter
    }

    #[inline]
    pub fn add(&mut self, frame: &Frame<'_>, glimpse: &Glimpse, points: &mut Points<'_>) {
        // Each side may be in order, as when a file of outputs was appended to one of inputs.
        self.feed.intake.check_order(frame, self.latest);
        self.latest = self.latest.max(frame.time);
        self.now = self.now.max(frame.time);
        self.release(self.now, points);
        let mut kept = self.feed.spare.pop().unwrap_or_default();
        kept.set(frame);
        self.frames.push_back(kept);
        let side = match glimpse.key {
            // The report can then say what there is in place of SINC.
            _ if self.lacks_sinc => Side::In,
            Key::None => points.side(glimpse.point).0.or(glimpse.side).unwrap_or(Side::In),
            _ => return self.hold.add(self.now, glimpse, frame.bytes.len()),
        };
        let shift = if side == Side::Out { self.habits.shift } else { 0 };
        self.hold.pass(side, frame.time + shift, frame.bytes.len());
    }

    pub fn tick(&mut self, now: Nanos, points: &mut Points<'_>) {
        self.now = self.now.max(now);
        self.release(self.now, points);
        self.feed.tick(self.frames.front().map_or(self.now, |frame| frame.time));
    }

    #[inline]
    fn release(&mut self, now: Nanos, points: &mut Points<'_>) {
        let is_host = self.feed.options.role == Role::Host;
        let Self { terms, habits, scratch, coverage, .. } = self;
        let mut read = |members: &mut [Member], is_cut_off| {
            Reading { terms, points, habits, scratch }.read(members);
            habits.follow(members, terms, points);
            coverage.add(members, is_cut_off, terms, points);
            if is_host {
                Reading { terms, points, habits, scratch }.blame_hosts(members);
            }
        };
        while let Some(outcome) = self.hold.release(now, &mut read)
            && let Some(frame) = self.frames.pop_front()
        {
            self.frames.get(WARMED_AHEAD).inspect(|next| prefetch_all(&next.bytes));
            match outcome {
                Some((side, time)) => self.feed.add(side, time, frame),
                None => self.feed.spare.push(frame),
            }
        }
    }

    fn limits(&self, has_gaps: bool, points: &Points<'_>) -> Vec<Limit> {
        let nothing_holds = |reason| {
            let rules = rules_of(self.feed.options.role);
            vec![Limit::new(&[], reason).voiding(&rules).decisive(true)]
        };
        if let Some(link) = points.trunk() {
            return nothing_holds(format!(
                "the interface `{}` seems to join two switches; give their `topology` in a --setup \
                 or, if the capture is of one switch, its `capture.view`",
                sinckit_wire::text::excerpt(link)
            ));
        }
        if let Some(offset) = self.far_offset {
            let reason = format!(
                "the outputs seem to be on a clock that is {} off; give the two sides as --in and \
                 --out or, if the capture has one clock, say so with --one-clock",
                about(offset.abs())
            );
            return nothing_holds(reason);
        }
        let (profile, setup, options) = (self.profile, self.setup, self.feed.options);
        let is_skewed = self.habits.shift != 0;
        self.coverage.limits(&Premises { profile, setup, options, has_gaps, is_skewed })
    }

    pub fn confirm(&mut self, has_drops: bool, points: &Points<'_>) -> Vec<Finding> {
        let limits = self.limits(has_drops, points);
        self.feed.confirm(has_drops, &limits)
    }

    pub fn finish(
        mut self,
        end: Nanos,
        drops: u64,
        evidence: &Evidence,
        points: &mut Points<'_>,
    ) -> Report {
        if !self.feed.options.complete {
            self.terms.settled_until = end + self.habits.shift - self.terms.horizon;
        }
        // The end goes first, since the last frames make the verifier judge those near it.
        self.feed.end(end);
        self.release(Nanos::MAX, points);
        let mut evidence = evidence.clone();
        let has_gaps = drops > 0 || !evidence.limits.is_empty();
        evidence.limits.extend(self.limits(has_gaps, points));
        evidence.notes = self.coverage.notes(self.setup);
        if self.doubts_ports {
            let note = "no file or interface showed both directions at first, so ports are not \
                        judged; if each is one port of the device, say so with --same-ports";
            evidence.notes.push(note.into());
        }
        self.feed.finish(drops, &evidence)
    }
}

fn find_clock(
    frames: &[(FrameBuf, Glimpse)],
    profile: &Profile,
    terms: &Terms,
    points: &mut Points<'_>,
) -> Clock {
    let clock = estimate_clock(frames, profile, terms.jitter, points);
    if !clock.is_unsure() {
        return clock;
    }
    // Where no result shows the clock, forwards may, once a trial has shown whose the flags are.
    learn(frames, terms, 0, points);
    let by_flags = estimate_clock(frames, profile, terms.jitter, points);
    points.forget_inferences();
    if by_flags.offset().is_none_or(|offset| offset < 0) { by_flags } else { clock }
}

/// Before the reading, only D tells the side of a frame whose point does not.
fn estimate_clock(
    frames: &[(FrameBuf, Glimpse)],
    profile: &Profile,
    jitter: Nanos,
    points: &Points<'_>,
) -> Clock {
    let (mut sides, mut seen) = ([Vec::new(), Vec::new()], HashMap::default());
    for (frame, glimpse) in frames {
        let point = &points.all[glimpse.point];
        let is_egress = point.is_erspan() && point.flag == Direction::Out;
        let by_flag = if glimpse.header.done || is_egress { Side::Out } else { Side::In };
        let side = points.side(glimpse.point).0.or(glimpse.side).unwrap_or(by_flag);
        // A mirror's duplicate would pass for a repeat, which says nothing of the clocks.
        let before = seen.insert((side, glimpse.print), frame.time);
        if glimpse.key == Key::None || before.is_none_or(|before| frame.time - before > jitter) {
            sides[side as usize].push(frame.frame());
        }
    }
    let [inputs, outputs] = sides.map(Vec::into_iter);
    Clock::between(inputs, outputs, profile)
}

/// Reads the preview on trial.
fn learn(
    frames: &[(FrameBuf, Glimpse)],
    terms: &Terms,
    shift: Nanos,
    points: &mut Points<'_>,
) -> Habits {
    let (mut hold, mut lessons) = (Hold::new(terms.horizon), Lessons::default());
    let (mut habits, scratch) = (Habits::with_shift(shift), &mut Scratch::default());
    let mut release = |hold: &mut Hold, now| {
        let mut read = |members: &mut [Member], _| {
            Reading { terms, points, habits: &habits, scratch }.read(members);
            habits.follow(members, terms, points);
            lessons.add(members, terms);
        };
        while hold.release(now, &mut read).is_some() {}
    };
    let mut now = 0;
    for (_, glimpse) in frames.iter().filter(|(_, glimpse)| glimpse.key != Key::None) {
        now = glimpse.time.max(now);
        release(&mut hold, now);
        hold.add(now, glimpse, 0);
    }
    release(&mut hold, Nanos::MAX);
    lessons.conclude(&habits, terms, points)
}
