//! Turns frames, in order of time, into crossings and passages for the judges.

use super::forerunners::Forerunners;
use super::passages::{Matcher, Waiting, point_bit};
use super::points::Points;
use super::sinc::SincNodes;
use super::{Bench, Crossing, Judge, NodeId, PATIENCE, Passage, judges};
use crate::survey::Observations;
use crate::{Limit, Rule, Side};
use sinckit_wire::Nanos;
use sinckit_wire::text::count;
use sinckit_wire::units::MICROSECOND;
use std::rc::Rc;

const TICK: Nanos = 100 * MICROSECOND;

#[derive(Debug)]
pub(super) struct Stream<'a> {
    pub bench: Bench<'a>,
    pub points: Points<'a>,
    pub observed: Observations,
    pub sinc: SincNodes<'a>,
    pub forerunners: Forerunners,
    judges: Vec<Box<dyn Judge>>,
    matcher: Matcher,
    serial: u64,
    pub now: Nanos,
    /// The time of the frame before.
    previous: Nanos,
    next_tick: Nanos,
    /// The latest time of each side, where each has captures of its own.
    covered: [Option<Nanos>; 2],
    /// Some frame could not be read, and may have been of either side.
    pub is_cut: bool,
    /// The frames that a snap length cut, and whether one had INT.
    snapped: (u64, bool),
}

impl<'a> Stream<'a> {
    pub fn new(bench: Bench<'a>) -> Self {
        Self {
            points: Points::new(&bench.map, &bench.setup.capture, bench.options.same_ports),
            observed: Observations::default(),
            sinc: SincNodes::default(),
            forerunners: Forerunners::default(),
            judges: judges::all(&bench),
            matcher: Matcher::default(),
            serial: 0,
            now: 0,
            previous: 0,
            next_tick: 0,
            covered: [None; 2],
            is_cut: false,
            snapped: (0, false),
            bench,
        }
    }

    pub fn take(&mut self, mut crossing: Rc<Crossing>, side: Option<Side>) {
        let step_back = std::mem::replace(&mut self.previous, crossing.time()) - crossing.time();
        if step_back >= MICROSECOND {
            self.observed.disorder.get_or_insert((crossing.frame.origin, step_back));
        }
        self.advance(crossing.time());
        self.serial += 1;
        let unplaced = Rc::get_mut(&mut crossing).expect("no judge has seen it");
        unplaced.serial = self.serial;
        self.points.place(&self.bench.map, unplaced, side);
        self.observe(&crossing);
        self.bench.queues.pause(&self.bench.map, &crossing);
        self.sinc.crossing(&mut self.bench, &crossing);
        self.judges.iter_mut().for_each(|judge| judge.crossing(&mut self.bench, &crossing));
        match (crossing.flow, crossing.from.or(crossing.to)) {
            (None, _) => self.first_seen(&crossing),
            (_, None) => self.sight(&crossing),
            _ => {
                self.leave(&crossing);
                self.enter(&crossing);
            }
        }
        self.make_room();
    }

    pub fn advance(&mut self, time: Nanos) {
        self.now = self.now.max(time);
        if self.covered == [None; 2] {
            self.bench.edges.first = self.bench.edges.first.map(|first| first.min(time));
        }
        if self.now >= self.next_tick {
            self.next_tick = self.now + TICK;
            self.expire(self.now - PATIENCE);
            self.judges.iter_mut().for_each(|judge| judge.tick(&mut self.bench, self.now));
        }
    }

    /// One side's own capture has a frame at `time`.
    pub fn cover(&mut self, side: usize, time: Nanos) {
        self.bench.edges.first[side] = self.bench.edges.first[side].min(time);
        self.covered[side] = self.covered[side].max(Some(time));
    }

    /// One side's own capture has ended.
    pub fn close(&mut self, side: usize) {
        self.bench.edges.last[side] = self.covered[side].unwrap_or(Nanos::MIN);
    }

    pub fn end(&mut self) {
        self.bench.edges.last = self.bench.edges.last.map(|last| last.min(self.now));
        self.expire(Nanos::MAX);
        self.judges.iter_mut().for_each(|judge| judge.finish(&mut self.bench));
    }

    fn observe(&mut self, crossing: &Crossing) {
        let device = self.bench.map.device;
        let side = usize::from(device.is_some() && crossing.sender() == device);
        self.observed.frames[side] += 1;
        self.observed.sinc[side] += u64::from(crossing.has_sinc());
        if crossing.frame.frame().is_cut() {
            self.snapped = (self.snapped.0 + 1, self.snapped.1 || crossing.has_int());
        }
        if let Some(stop) = crossing.unread() {
            self.observed.unreadable[side] += 1;
            self.is_cut = true;
            self.observed
                .first_unreadable
                .get_or_insert_with(|| (crossing.frame.origin, stop.to_string()));
            self.observed.has_cut_header |= stop.layer.is_ours();
        } else if crossing.is_blurred() && crossing.from.or(crossing.to).is_some() {
            let reason = "the snap length leaves too little payload to follow each packet; capture \
                          more of each frame";
            self.note_gap(reason);
            self.observed.has_cut_header = true;
        }
    }

    /// Frames that cannot be read at all have a remark of their own.
    pub fn tell_of_cuts(&mut self) {
        let ((frames @ 1.., has_int), false) = (self.snapped, self.is_cut) else { return };
        let rules =
            [Rule::TransitUnchanged, Rule::IntChecksum, Rule::IntUnchanged, Rule::IntSinkRestores];
        let frames = count(frames, "frame");
        let reason = format!(
            "a snap length cut {frames}, whose last bytes and checksums cannot be compared"
        );
        self.bench.not_judged(&rules[..if has_int { rules.len() } else { 1 }], reason);
    }

    pub fn note_gap(&mut self, reason: &str) {
        if self.bench.limits.iter().all(|limit| limit.reason != reason) {
            self.bench.limits.push(Limit::unsure(reason.into()));
        }
    }

    fn leave(&mut self, output: &Rc<Crossing>) {
        let map = &self.bench.map;
        let Some(node) = output.sender().filter(|&node| map.is_judged(node)) else {
            return self.first_seen(output);
        };
        let (is_host, is_whole) = (map.is_host(node), map.is_whole(node));
        let found = if is_host { None } else { self.matcher.leave(Some(node), output, is_whole) };
        let mut passage = Passage { output: Some(output), ..Passage::at(Some(node)) };
        if let Some(found) = &found {
            passage.input = Some(&found.input.crossing);
            (passage.is_copy, passage.is_ambiguous) = (found.is_copy, found.is_ambiguous);
        }
        if !is_host {
            let ahead = self.bench.queues.depart(map, output, passage.input.map(|input| &**input));
            passage.ahead = ahead.filter(|_| !passage.is_ambiguous);
        }
        match found.is_some() || is_whole {
            true => self.pass(&passage),
            false => self.first_seen(output),
        }
    }

    fn enter(&mut self, input: &Rc<Crossing>) {
        let map = &self.bench.map;
        let Some(node) = input.receiver().filter(|&node| map.is_judged(node) && !input.is_lost)
        else {
            return;
        };
        // A tunnel that ends at a switch has a packet in it that goes on.
        let addressee = input.flow.and_then(|flow| map.by_address(flow.dst));
        if map.is_host(node) || addressee == Some(node) {
            self.end_at(Some(node), input);
        } else {
            self.bench.queues.arrive(node, input);
            self.matcher.enter(Some(node), Waiting::new(input, 0));
        }
    }

    /// With nobody known at either end, a passage joins two sightings.
    fn sight(&mut self, crossing: &Rc<Crossing>) {
        let found = self.matcher.leave(None, crossing, true);
        match &found {
            None => self.first_seen(crossing),
            Some(found) => self.pass(&Passage {
                input: Some(&found.input.crossing),
                output: Some(crossing),
                is_ambiguous: found.is_ambiguous,
                ..Passage::at(None)
            }),
        }
        let visited = found.map_or(0, |found| found.input.visited) | point_bit(crossing);
        self.matcher.enter(None, Waiting::new(crossing, visited));
    }

    fn expire(&mut self, before: Nanos) {
        while let Some((node, input)) = self.matcher.expire(before) {
            self.end_at(node, &input);
        }
    }

    fn make_room(&mut self) {
        while self.matcher.is_full()
            && let Some((node, _)) = self.matcher.expire(Nanos::MAX)
        {
            if node.is_some_and(|node| self.bench.map.is_whole(node)) {
                self.note_gap("more packets waited in the switches than can be followed at once");
            }
        }
    }

    fn end_at(&mut self, node: Option<NodeId>, input: &Rc<Crossing>) {
        if node.is_some_and(|node| self.bench.map.is_whole(node)) {
            self.pass(&Passage { input: Some(input), ..Passage::at(node) });
        }
    }

    fn pass(&mut self, passage: &Passage<'_>) {
        let switch = passage.node.filter(|&node| !self.bench.map.is_host(node));
        match (switch, passage.input, passage.output) {
            (Some(node), None, Some(output)) => self.forerunners.appear(&self.bench, node, output),
            (Some(node), Some(input), None) => self.forerunners.vanish(node, input),
            _ => {}
        }
        self.judges.iter_mut().for_each(|judge| judge.passage(&mut self.bench, passage));
    }

    fn first_seen(&mut self, crossing: &Rc<Crossing>) {
        self.judges.iter_mut().for_each(|judge| judge.first_seen(&mut self.bench, crossing));
    }
}
